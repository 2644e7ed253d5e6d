"""Turning a file's bytes into text, however an editor or a spreadsheet saved it."""

import codecs
import re
from pathlib import Path

from charset_normalizer import from_bytes

from ..errors import IdrrError

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_BINARY_SIGNATURES = {
    b"%PDF-": "a PDF file",
    b"PK\x03\x04": "a ZIP archive, or an Excel or Word file",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
_LEGACY_ENCODINGS = [
    *("cp1252", "cp1250", "cp1251", "cp1254", "mac_roman"),
    *("gb18030", "big5", "cp932", "cp949", "utf_16_le", "utf_16_be"),
]
_CONTROL = re.compile("[\x00-\x08\x0e-\x19]")
# Western text in Windows-1252 has at most a few accents or quotes in a row. Other scripts have long runs.
_NON_ASCII_RUN = re.compile("[^\x00-\x7f]{4}")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The text of a file, with no byte-order mark and with `\\n` ending its lines."""
    return decode(path.read_bytes(), str(path), encoding)


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """Like `read_text`, for bytes from elsewhere. `name` stands for them in messages."""
    for signature, kind in _BINARY_SIGNATURES.items():
        if data.startswith(signature):
            raise IdrrError(f"{name}: this is {kind}, not text. Save its contents as plain text or CSV.")
    encoding = encoding or detect_encoding(data)
    if encoding is None:
        cause = "a binary file: it holds NUL bytes" if b"\0" in data else "binary, or in an unknown encoding"
        raise IdrrError(f"{name}: this is {cause}. Save it as plain text in UTF-8.")
    try:
        text = data.decode(encoding)
    except LookupError:
        raise IdrrError(f"There is no encoding {encoding!r}. Give one such as utf-8 or cp1250.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise IdrrError(f"{name}, line {line}: this is not valid {encoding}. Save it as UTF-8.") from None
    if "\0" in text:
        raise IdrrError(f"{name}: this is a binary file: it holds NUL bytes. Save it as plain text in UTF-8.")
    return normalize_newlines(text.removeprefix("\ufeff"))


def normalize_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def detect_encoding(data: bytes) -> str | None:
    """The likeliest encoding, or None for what is not text. Outside UTF-8, 16 and 32 it is a guess."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    if b"\0" not in data:
        as_utf8 = data.decode("utf-8", "replace")
        # A stray byte in a UTF-8 file is an error to report, not a reason to garble the rest.
        damaged = as_utf8.count("\ufffd") - data.count("\ufffd".encode())
        if not damaged or len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) > 3 * damaged:
            return "utf-8"
        # Statistical detection mistakes short Western text for other code pages.
        western = data.decode("cp1252", "replace")
        if "\ufffd" not in western and not _NON_ASCII_RUN.search(western) and not _CONTROL.search(western):
            return "cp1252"
    match = from_bytes(data, cp_isolation=_LEGACY_ENCODINGS).best()
    return match.encoding if match and not _CONTROL.search(str(match)) else None
