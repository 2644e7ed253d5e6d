"""The `spacy-idrr` command."""

# Each module adds its commands.
from . import annotate, benchmark, convert, evaluate, experiment, export, fetch, init, render  # noqa: F401
from .app import app, main

__all__ = ["app", "main"]
