from pathlib import Path

import typer

from ..corpora import gum_download
from .app import app


@app.command()
def fetch_gum(
    dest: Path = typer.Argument(..., help="The folder to hold the files."),
    local: str = typer.Option("", metavar="PATH", help="A copy of GUM to use instead. Empty means none."),
    repo: str = typer.Option(
        "", metavar="URL_OR_PATH", help="GUM's git repository. By default, its makers'."
    ),
    commit: str = typer.Option(
        "", metavar="SHA", help="The commit to fetch. By default, the release V11.1.0."
    ),
    digest: str | None = typer.Option(
        None,
        metavar="SHA256",
        help="The digest that the files must have, or none. By default only the pinned commit has one.",
    ),
) -> None:
    """Fetch and verify the files of the GUM corpus that hold GDTB, the default training data."""
    repo, commit = repo or gum_download.REPOSITORY, commit or gum_download.COMMIT
    local_copy = Path(local).expanduser() if local.strip() else None
    typer.echo(f"Checking {dest}, and getting GUM from {local_copy or repo} if it is not there")
    if gum_download.fetch_gum(dest, local=local_copy, repo=repo, commit=commit, digest=digest):
        typer.secho(f"Wrote {dest}", fg="green")
    else:
        typer.secho(f"{dest} is up to date", fg="green")
