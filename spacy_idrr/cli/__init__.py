"""The `spacy-idrr` command."""

from . import annotate, convert, evaluate, experiment, fetch  # noqa: F401 (importing one adds its command)
from .app import app, main

__all__ = ["app", "main"]
