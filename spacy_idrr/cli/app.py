import os
import sys

import typer

from ..errors import IdrrError

app = typer.Typer(
    name="spacy-idrr",
    help="Find discourse relations in text, and train and compare the models that do.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _commands() -> None:
    pass


def main() -> None:
    """Run the command line. A fault that the user can mend is one message, with no traceback."""
    try:
        app()
    except BrokenPipeError:
        # The reader of our output, such as `head`, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (IdrrError, OSError) as error:
        typer.secho(f"Error: {error}", err=True, fg="red")
        sys.exit(1)
