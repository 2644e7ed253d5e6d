"""The `spacy-idrr` command."""

from . import annotate, convert, evaluate, experiment, fetch, render  # noqa: F401 (each adds its command)
from .app import app, main

__all__ = ["app", "main"]
