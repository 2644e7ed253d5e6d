import csv
import io
import json
from pathlib import Path

import pytest
from corpora.helpers import quick, write
from hypothesis import given
from hypothesis import strategies as st

from spacy_idrr import IdrrError
from spacy_idrr.corpora.decoding import decode
from spacy_idrr.corpora.tables import parse_table, read_table

LAYOUT = ("arg1", "arg2")
CLEAN = 'arg1,arg2\n"Well, ""no""",The café’s shut\n'
RECORD = {"arg1": 'Well, "no"', "arg2": "The café’s shut"}


def cells(text, name="pairs.csv"):
    return [tuple(map(row.text, LAYOUT)) for row in parse_table(text, Path(name), LAYOUT)]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'sep=;\n ARG 1 ;Arg_2;\n;;\n\n"Well, ""no""";The café’s shut;\n',
        'My "pairs,,\n\n,arg2,arg1\n1, The café’s shut, "Well, ""no"""\n,arg2,arg1\n',
        'arg1\targ2\nWell, "no"\tThe café’s shut',
        json.dumps(RECORD) + "\n\n",
        json.dumps([RECORD], indent=2),
    ],
)
def test_saved_forms_read_alike(tmp_path, content):
    [row] = read_table(write(tmp_path / "pairs.txt", content), LAYOUT)
    assert {name: row.text(name) for name in LAYOUT} == RECORD


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('"Go," he said\tWe went\n', [('"Go," he said', "We went")]),
        ('"Go\tNow\nStop"\tThen\n', [('"Go', "Now"), ('Stop"', "Then")]),
        ('"Go\nnow"\tWe went\n', [("Go\nnow", "We went")]),
    ],
)
def test_a_quotation_in_a_tsv_file_swallows_no_rows(rows, expected):
    assert cells(f"arg1\targ2\n{rows}") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "the file is empty"),
        ("first,second\na,b\n", "line 1: found no header with the columns arg1, arg2"),
        ("arg1,arg2,Arg 2\n", "line 1: the column 'arg2' occurs twice"),
        ('Title\narg1,arg2\n"a\nb",c\nWell, no,d\n', "line 5: the row has more cells"),
        ('arg1,arg2\na,b\n"c,d\ne,f\n', "line 3: a cell that opens with a quotation mark"),
        ('{"arg1": 1, "arg2": 2}\n\n{"arg1": 1\n', "line 3: this is not valid JSON"),
        ('{"arg1": 1, "arg2": 2}\n{"arg1": 1}', "line 2: the record needs the keys arg1, arg2"),
        ('{"arg1": ["a"], "arg2": "b"}', "line 1: arg1 must be text"),
        ('{"arg1": "\\ud83d", "arg2": "b"}', "line 1: a text holds half of a character"),
        ('[{"arg1": "a", "arg2": "b"},', "the array is not closed"),
    ],
)
def test_a_fault_names_its_line(text, message):
    with pytest.raises(IdrrError, match=message):
        cells(text)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Naïve crème brûlée – “voilà”", "cp1252"),
        ("Утром шёл сильный дождь, и поэтому мы остались дома и читали книги.", "cp1251"),
        ("今天早上下了很大的雨，所以我们都在家里看书，没有出去。", "gb18030"),
    ],
)
def test_legacy_encodings(text, encoding):
    assert decode(text.encode(encoding), "notes") == text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%PDF-1.7\n", "notes: this is a PDF file"),
        (b"PK\x03\x04abc", "an Excel or Word file"),
        (bytes(range(256)), "notes: this is a binary file"),
        ("Žąsys ėjo į žolę\n".encode() + b"\xff", "notes, line 2: this is not valid utf-8"),
    ],
)
def test_what_is_not_text_is_named(data, message):
    with pytest.raises(IdrrError, match=message):
        decode(data, "notes")


cell = st.text('ab é,;|\t"\n', max_size=8).map(lambda text: f"{text}x".strip())


@quick
@given(st.lists(st.tuples(cell, cell), min_size=1, max_size=4), st.sampled_from(",;|"))
def test_what_csv_writes_is_read_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows([LAYOUT, *rows])
    assert cells(file.getvalue()) == rows


@quick
@given(st.sampled_from([b"", b"arg1,arg2\n", b"arg1\targ2\n", b"{"]), st.binary(max_size=30))
def test_any_bytes_give_rows_or_a_message(start, rest):
    try:
        assert all(row.has("arg2") for row in parse_table(decode(start + rest, "x"), Path("x"), LAYOUT))
    except IdrrError as error:
        assert str(error).startswith(("x:", "x, line"))
