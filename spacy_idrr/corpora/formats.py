"""The formats that can be read, and telling which one a file or folder has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..errors import IdrrError
from .readers import conll, discogem, disrpt, gum, pdtb2, pdtb3, table
from .records import Document, Report
from .senses import SENSE_LEVELS


@dataclass(frozen=True)
class Format:
    matches: Callable[[Path], bool]
    read: Callable[[Path, Report], Iterable[Document]]
    # How many levels its hierarchy has, even where a corpus's senses all stop earlier.
    min_depth: int = len(SENSE_LEVELS)


# In the order of detection. GUM holds files of two other formats, and any file may be a table.
FORMATS = {
    "gum": Format(gum.is_gum, gum.read_gum),
    "conll": Format(conll.is_conll, conll.read_conll),
    "pdtb3": Format(pdtb3.is_pdtb3, pdtb3.read_pdtb3),
    "pdtb2-csv": Format(pdtb2.is_pdtb2_csv, pdtb2.read_pdtb2_csv),
    "pdtb2-pipe": Format(pdtb2.is_pdtb2_pipe, pdtb2.read_pdtb2_pipe),
    "disrpt": Format(disrpt.is_disrpt, disrpt.read_disrpt),
    "discogem": Format(discogem.is_discogem, discogem.read_discogem),
    "table": Format(table.is_table, table.read_user_table, min_depth=1),
}


def detect_format(source: Path) -> str:
    for name, format_ in FORMATS.items():
        if format_.matches(source):
            return name
    raise IdrrError(
        f"{source}: found no corpus in this folder. Looked for GUM, gold/ or ann/ beside raw/, "
        "relations.json, and .pipe, .rels, .csv, .tsv and .jsonl files."
    )
