"""From a corpus on disk to one `.spacy` file a split."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spacy.tokens import DocBin

from ..errors import IdrrError
from ..files import atomic_path
from .docs import make_doc
from .formats import FORMATS, detect_format
from .label_sets import LABEL_SETS, apply_label_set
from .language import CHINESE, blank_pipeline, detect_language, strip_chinese_spaces
from .offsets import respace
from .readers.gum import drop_noncommercial
from .readers.table import read_user_table
from .records import Document, Report
from .senses import KINDS, UNKNOWN_KIND
from .splits import NO_SPLIT, SPLITS, apply_split

_SPLIT_ORDER = ("train", "dev", "test")


@dataclass
class Corpus:
    splits: dict[str, list[Document]]
    format: str
    lang: str
    depth: int
    report: Report


def read_corpus(
    source: Path,
    *,
    format: str | None = None,
    lang: str | None = None,
    encoding: str | None = None,
    split: str | None = None,
    seed: int = 0,
    labels: str | None = None,
    default_kind: str | None = None,
    commercial: bool = False,
    keep_spaces: bool = False,
) -> Corpus:
    """Read a corpus. The options are those of `spacy-idrr convert`."""
    _check_choice("format", format, FORMATS)
    _check_choice("split", split, SPLITS)
    _check_choice("label set", labels, LABEL_SETS)
    _check_choice("kind", default_kind, KINDS)
    if not source.exists():
        raise IdrrError(f"{source}: there is no such file or folder.")
    format = format or detect_format(source)
    if commercial and format != "gum":
        raise IdrrError(f"--commercial knows the licences of GUM only, and {source} is not GUM.")
    if encoding and format != "table":
        raise IdrrError(f"--encoding is for tables of your own, and {source} has the format {format!r}.")
    report = Report()
    read = partial(read_user_table, encoding=encoding) if encoding else FORMATS[format].read
    documents = _drop_masked(list(read(source, report)), source, report)
    if commercial:
        documents = drop_noncommercial(documents, report)
    for relation in (relation for document in documents for relation in document.relations):
        if relation.kind == UNKNOWN_KIND:
            relation.kind = default_kind or UNKNOWN_KIND
    _check_not_empty(documents, source, format, report)
    # The split comes first, so that every label set has the same one.
    if split:
        documents = apply_split(documents, split, seed, report)
    if labels:
        documents = apply_label_set(documents, labels, report)
    _check_not_empty(documents, source, format, report)
    lang = lang or detect_language(documents)
    documents = [respace(document, document.text.strip()) for document in documents]
    if lang == CHINESE and not keep_spaces:
        documents = [strip_chinese_spaces(document) for document in documents]
    lengths = [len(sense.parts) for d in documents for relation in d.relations for sense in relation.senses]
    depth = LABEL_SETS[labels].depth if labels else max([FORMATS[format].min_depth, *lengths])
    return Corpus(_group_by_split(documents), format, lang, depth, report)


def write_corpus(corpus: Corpus, folder: Path) -> list[Path]:
    """Write one file a split. No file is replaced until all are written."""
    if folder.exists() and not folder.is_dir():
        raise IdrrError(f"{folder}: this is a file. Give a folder for the .spacy files.")
    nlp = blank_pipeline(corpus.lang)
    nlp.max_length = max(len(document.text) for split in corpus.splits.values() for document in split) + 1
    files = {}
    for name, documents in corpus.splits.items():
        docs = (make_doc(nlp, document, corpus.depth) for document in documents)
        files[folder / f"{name}.spacy"] = DocBin(store_user_data=True, docs=docs).to_bytes()
    with ExitStack() as stack:
        for path, data in files.items():
            stack.enter_context(atomic_path(path)).write_bytes(data)
    return list(files)


def _check_choice(what: str, name: str | None, choices: Collection[str]) -> None:
    if name is not None and name not in choices:
        raise IdrrError(f"There is no {what} {name!r}. Choose one of {', '.join(choices)}.")


def _check_not_empty(documents: list[Document], source: Path, format: str, report: Report) -> None:
    if not any(document.relations for document in documents):
        skips = "".join(f" Skipped {len(places)}: {why}." for why, places in report.skipped.items())
        raise IdrrError(f"{source}: found no relations to convert in the format {format!r}.{skips}")


def _is_masked(text: str) -> bool:
    return text.count("_") > 0.8 * len("".join(text.split()))


def _drop_masked(documents: list[Document], source: Path, report: Report) -> list[Document]:
    masked = [document for document in documents if _is_masked(document.text)]
    if 2 * len(masked) > len(documents):
        raise IdrrError(
            f"{source}: the text is masked with underscores, because its licence forbids sharing it, "
            "and no model can learn from that. Restore it with the corpus's own script "
            "(DISRPT's is process_underscores), then convert again."
        )
    for document in masked:
        report.skip(document.id, "the text is masked with underscores")
    return [document for document in documents if not _is_masked(document.text)]


def _group_by_split(documents: list[Document]) -> dict[str, list[Document]]:
    unsplit = [document for document in documents if document.split is None]
    if 0 < len(unsplit) < len(documents):
        where = unsplit[0].relations[0].where if unsplit[0].relations else unsplit[0].id
        raise IdrrError(f"{where}: this has no split, though others do. Give it one, or use --split random.")
    splits: dict[str, list[Document]] = {name: [] for name in _SPLIT_ORDER}
    for document in documents:
        splits.setdefault(document.split or NO_SPLIT, []).append(document)
    return {name: members for name, members in splits.items() if members}
