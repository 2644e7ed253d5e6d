"""The raw texts that stand-off annotations point into."""

import re
from pathlib import Path

from ..decoding import decode, normalize_newlines
from ..splits import wsj_section

_HEADER = re.compile(r"\A\ufeff?(\.START\b)?")


def read_raw_text(path: Path) -> str:
    """The text as the offsets count it: CRLF is one character, and so is a byte-order mark."""
    data = path.read_bytes()
    if wsj_section(path.name) is not None:
        # The Treebank is not all valid UTF-8, and its offsets count bytes.
        text = normalize_newlines(data.decode("latin-1"))
    else:
        text = ("\ufeff" if data.startswith("\ufeff".encode()) else "") + decode(data, str(path))
    # The mark and the Treebank's `.START` line are not text. Spaces keep the offsets true.
    return _HEADER.sub(lambda match: " " * len(match[0]), text)
