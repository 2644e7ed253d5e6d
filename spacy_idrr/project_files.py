"""The configs, `project.yml` and samples, which a wheel carries inside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_PATTERNS = ("project.yml", "configs/**/*.cfg", "configs/**/*.yml", "assets/sample.*")


def project_folder() -> Path:
    """In a checkout they lie beside the package."""
    return _PACKAGE / "project" if (_PACKAGE / "project/project.yml").is_file() else _PACKAGE.parent


def project_files() -> list[Path]:
    """Relative to `project_folder`."""
    folder = project_folder()
    return [path.relative_to(folder) for pattern in _PATTERNS for path in sorted(folder.glob(pattern))]
