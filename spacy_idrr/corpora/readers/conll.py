"""The CoNLL-2015 and 2016 shared tasks, English and Chinese: one folder a split."""

import json
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ...errors import IdrrError
from ...relations import EXPLICIT, IMPLICIT
from ..decoding import read_text
from ..folders import check_one_corpus, file_start, find_files
from ..offsets import fit_ranges, same_but_for_spacing
from ..records import Document, Ranges, Relation, Report, Sense
from ..senses import read_kind, read_senses
from ..splits import split_in_name, wsj_section
from ..tables import Row, json_rows
from .pairs import pair_document
from .raw_text import read_raw_text

SPAN_KEYS = ("Arg1", "Arg2", "Connective")
_RELATION_FILES = ("relations.json", "pdtb-data.json")
_PARSE_FILES = ("parses.json", "pdtb-parses.json")
_DOCUMENT_TOKEN = 2
_MIN_TEXT_SIMILARITY = 0.8


def is_conll(source: Path) -> bool:
    paths = find_files(source, *_RELATION_FILES)
    return any('"DocID"' in file_start(path) for path in paths)


def read_conll(source: Path, report: Report) -> Iterator[Document]:
    by_split: dict[str | None, list[Path]] = defaultdict(list)
    for path in find_files(source, *_RELATION_FILES):
        by_split[split_in_name(path.resolve().parent.name)].append(path)
    if len(by_split) > 1:
        for path in by_split.pop(None, ()):
            report.skip(str(path), "the name of the folder tells no split, such as train or blind-test")
    for split, paths in by_split.items():
        check_one_corpus(source, [path.parent for path in paths])
        for document in _read_folder(paths[0], report):
            document.split, document.section = split, wsj_section(document.source)
            yield document


def _read_folder(path: Path, report: Report) -> Iterator[Document]:
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in json_rows(read_text(path), path):
        _check_shape(row)
        rows[row.values["DocID"]].append(row)
    if not (path.parent / "raw").is_dir():
        yield from (_read_pair(row, report) for group in rows.values() for row in group)
        return
    raw_paths = {raw.name: raw for raw in find_files(path.parent / "raw", "*")}
    token_starts = _read_token_starts(path.parent)
    for name, group in rows.items():
        if name not in raw_paths:
            raise IdrrError(f"{group[0].where}: the raw text {path.parent / 'raw' / name} is missing.")
        text = read_raw_text(raw_paths[name])
        relations = [relation for row in group if (relation := _read_relation(row, text, report))]
        document = Document(name, text, relations, source=name)
        if name in token_starts:
            document.sentence_starts = [sentence[0] for sentence in token_starts[name] if sentence]
            document.scorer_token_starts = [start for sentence in token_starts[name] for start in sentence]
        yield document


def _check_shape(row: Row) -> None:
    values = row.values
    if values.get("Type") == "":
        raise IdrrError(f"{row.where}: the relation has no Type or Sense. Give the task's relations.json.")
    for key, type_ in {"DocID": str, "Type": str, "Sense": list, **dict.fromkeys(SPAN_KEYS, dict)}.items():
        if not isinstance(values.get(key), type_):
            raise IdrrError(f"{row.where}: {key} is missing, or is not what CoNLL's format has there.")
    for key in SPAN_KEYS:
        span = values[key]
        ranges, tokens = span.get("CharacterSpanList", []), span.get("TokenList", [])
        if not (_are_offsets(ranges, 2) and _are_offsets(tokens, 5) and isinstance(span.get("RawText"), str)):
            raise IdrrError(f"{row.where}: {key} needs CoNLL's RawText, CharacterSpanList and TokenList.")


def _are_offsets(entries: Any, length: int) -> bool:
    return isinstance(entries, list) and all(
        isinstance(entry, list) and len(entry) == length and all(isinstance(n, int) and n >= 0 for n in entry)
        for entry in entries
    )


def _read_labels(row: Row, report: Report) -> tuple[str, list[Sense]]:
    kind = read_kind(row.values["Type"], row.where)
    connective = row.values["Connective"]["RawText"]
    slots = [(connective, str(sense), "") for sense in row.values["Sense"]]
    return kind, read_senses(kind, slots, row.where, report)


def _scorer_meta(row: Row) -> dict[str, Any]:
    tokens = {
        key: [entry[_DOCUMENT_TOKEN] for entry in row.values[key].get("TokenList", ())] for key in SPAN_KEYS
    }
    return {"conll_tokens": tokens}


def _read_pair(row: Row, report: Report) -> Document:
    kind, senses = _read_labels(row, report)
    arg1, arg2, connective = (row.values[key]["RawText"] for key in SPAN_KEYS)
    return pair_document(
        [arg1],
        [arg2],
        senses,
        id=row.values.get("ID", row.line),
        source=row.values["DocID"],
        where=row.where,
        kind=kind,
        own_connective=connective if kind == EXPLICIT else "",
        meta=_scorer_meta(row),
    )


def _read_relation(row: Row, text: str, report: Report) -> Relation | None:
    kind, senses = _read_labels(row, report)
    arg1, arg2 = (_read_ranges(row, key, text, report) for key in SPAN_KEYS[:2])
    if not arg1 or not arg2:
        report.skip(row.where, "an argument is empty")
        return None
    connective = () if kind == IMPLICIT else _read_ranges(row, "Connective", text, report)
    return Relation(kind, arg1, arg2, row.where, connective, senses, row.values.get("ID"), _scorer_meta(row))


def _read_ranges(row: Row, key: str, text: str, report: Report) -> Ranges:
    span = row.values[key]
    ranges = fit_ranges(tuple(map(tuple, span.get("CharacterSpanList", ()))), text, row.where, report)
    found = " ".join(text[start:end] for start, end in ranges)
    if ranges and not same_but_for_spacing(found, span["RawText"]):
        if SequenceMatcher(None, found, span["RawText"], autojunk=False).ratio() < _MIN_TEXT_SIMILARITY:
            raise IdrrError(
                f"{row.where}: the offsets of {key} give {found[:60]!r}, not its RawText. "
                "Check that the raw file is the one that was annotated."
            )
        report.mend(row.where, "RawText differs a little from the raw file, whose text was used")
    return ranges


def _read_token_starts(folder: Path) -> dict[str, list[list[int]]]:
    """Where each token starts, by document and sentence. The parses' `Linkers` give gold away: not read."""
    path = next((folder / name for name in _PARSE_FILES if (folder / name).is_file()), None)
    if path is None:
        return {}
    try:
        return {
            name: [[int(word[1]["CharacterOffsetBegin"]) for word in s["words"]] for s in parse["sentences"]]
            for name, parse in json.loads(read_text(path)).items()
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise IdrrError(f"{path}: these are not CoNLL's parses ({type(error).__name__}: {error}).") from None
