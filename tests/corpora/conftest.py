import itertools

import pytest
from corpora.helpers import load, run


@pytest.fixture
def convert(tmp_path):
    """Run `convert` into a new folder. Gives the Docs by split, and what was printed."""
    numbers = itertools.count()

    def convert(source, *options):
        folder = tmp_path / f"converted{next(numbers)}"
        output = run("convert", source, folder, *options)
        return load(folder), output

    return convert
