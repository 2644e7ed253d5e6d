import shutil
from pathlib import Path

import typer

from ..errors import IdrrError
from ..files import atomic_path
from ..project_files import project_files, project_folder
from .app import app


@app.command("init-project")
def init_project(
    folder: Path = typer.Argument(Path("."), help="Where to write them."),
    force: bool = typer.Option(False, "--force", help="Replace files that differ."),
) -> None:
    """Write the training configs, project.yml and the samples, as a checkout has them."""
    source = project_folder()
    changed = [
        name.as_posix()
        for name in project_files()
        if (folder / name).exists() and (folder / name).read_bytes() != (source / name).read_bytes()
    ]
    if changed and not force:
        raise IdrrError(
            f"{folder}: {', '.join(changed)} would be replaced. Name another folder, or add --force."
        )
    for name in project_files():
        with atomic_path(folder / name) as temporary:
            shutil.copyfile(source / name, temporary)
    typer.secho(f"Wrote the project to {folder}. There, try `spacy project run demo`.", err=True, fg="green")
