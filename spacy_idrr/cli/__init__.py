"""The `spacy-idrr` command. Importing a module adds its command."""

from .app import app, main

__all__ = ["app", "main"]
