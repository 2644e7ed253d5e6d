"""Copies the project's files into the wheel, for `spacy-idrr init-project`. The rest is in pyproject.toml.

The backend must be setuptools: `spacy package` finds requirements by the top_level.txt that only it writes.
"""

import runpy
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithProject(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        for name in runpy.run_path("spacy_idrr/project_files.py")["project_files"]():
            target = Path(self.build_lib, "spacy_idrr/project", name)
            self.mkpath(str(target.parent))
            self.copy_file(str(name), str(target))


setup(cmdclass={"build_py": BuildWithProject})
