"""Writing predictions in the formats that the shared tasks' scorers read."""

from .conll import write_conll
from .disrpt import write_disrpt

__all__ = ["write_conll", "write_disrpt"]
