"""The `spacy-idrr` command. Importing a module adds its command."""

from . import convert, fetch
from .app import app, main

__all__ = ["app", "main"]
