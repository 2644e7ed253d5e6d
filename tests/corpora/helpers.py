"""Writing small corpora in each format, and running the command on them."""

import json
from pathlib import Path

from hypothesis import settings
from spacy.tokens import DocBin
from spacy.vocab import Vocab
from typer.testing import CliRunner

from spacy_idrr import get_relations
from spacy_idrr.cli import app
from spacy_idrr.relations import parts_text

ROOT = Path(__file__).parents[2]
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)

RESULT = {"class": "Contingency", "type": "Contingency.Cause", "subtype": "Contingency.Cause.Result"}
CONJUNCTION = {"class": "Expansion", "type": "Expansion.Conjunction", "subtype": "Expansion.Conjunction"}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def load(folder):
    return {
        path.stem: list(DocBin().from_disk(path).get_docs(Vocab())) for path in sorted(folder.glob("*.spacy"))
    }


def relations(docs):
    return [relation for doc in docs for relation in get_relations(doc)]


def texts(relation):
    return parts_text(relation.arg1_parts), parts_text(relation.arg2_parts)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def pipe_row(width, cells):
    return "|".join(cells.get(place, "") for place in range(width)) + "\n"


def spans(text, *pieces):
    return ";".join(f"{text.index(piece)}..{text.index(piece) + len(piece)}" for piece in pieces)


def annotator_row(kind, arg1, arg2, sense="", conn="", span="", more=None):
    return pipe_row(34, {0: kind, 1: span, 7: conn, 8: sense, 14: arg1, 20: arg2, **(more or {})})


def pdtb2_row(sense, conn="so", *, kind="Implicit", section="02", more=None):
    cells = {0: kind, 1: section, 2: "07", 9: conn, 11: sense, 24: '"Prices fell', 34: "Buyers came back"}
    return pipe_row(48, cells | (more or {}))


GUM_RAW = "Rain It did n't stop . We left , cuz Ann 's boat leaked ."
_GUM_SENTENCES = [
    ("# newpar", "1 Rain"),
    ("# newpar", "1 It", "2-3 didn't", "2 did", "3 n't", "4 stop SpaceAfter=No", "5 ."),
    (
        *("# newpar_block = p", "1 We", "2 left SpaceAfter=No", "2.1 left", "3 ,", "4 cuz", "5-6 Ann's"),
        *("5 Ann", "6 's", "7 boat", "8 leaked SpaceAfter=No", "9 ."),
    ),
]
GUM_SPLITS = {
    "train": ["GUM_news_rain", "GUM_fiction_rain", "GUM_reddit_rain"],
    "dev": ["GUM_bio_rain"],
    "test": ["GUM_vlog_rain"],
    "test2": ["GENTLE_poetry_rain"],
}


def write_gum(folder):
    """A made-up corpus in GUM's layout, with the same text under every name."""

    def conllu_line(line):
        number, form, *misc = line.split()
        return line if number == "#" else "\t".join([number, form, *"_" * 7, *(misc or "_")])

    conllu = "".join("\n".join(map(conllu_line, sentence)) + "\n\n" for sentence in _GUM_SENTENCES)
    pieces = ("Rain", "It did n't stop .", "We left ,", "cuz", "Ann 's boat leaked .")
    title, first, second, cuz, third = (spans(GUM_RAW, piece) for piece in pieces)
    gold = (
        annotator_row("Implicit", title, first, "NoRel", "_")
        + annotator_row("Implicit", first, second, "Contingency.Cause.Result ", "So")
        + annotator_row("Explicit", second, third, "Contingency.Cause.Reason", "cuz", cuz)
        + annotator_row("Explicit", second, third, "Cmparison.Contrast", "cuz", cuz)
    )
    listing = ""
    for split, names in GUM_SPLITS.items():
        listing += f"## {split}\n\n" + "".join(f"  * {name}\n" for name in names)
        for name in names:
            write(folder / f"dep/{name}.conllu", conllu)
            write(folder / f"rst/gdtb/pdtb/raw/00/{name}", GUM_RAW)
            write(folder / f"rst/gdtb/pdtb/gold/00/{name}", gold)
    write(folder / "splits.md", listing)
    write(folder / "LICENSE.txt", "Made up for a test.\n")
    return folder


def write_conll_folder(folder, name, text, rows):
    """Tokens are what spaces separate. A row is a type, senses, two arguments and a connective."""
    tokens, position = [], 0
    for word in text.replace(".START", "      ").split():
        position = text.index(word, position)
        tokens.append((word, position, position + len(word)))
        position += len(word)

    def span(piece, is_in_text=True):
        if not piece or not is_in_text:
            return {"RawText": piece, "CharacterSpanList": [], "TokenList": []}
        start = text.index(piece)
        end = start + len(piece)
        inside = [[a, b, i, 0, i] for i, (_, a, b) in enumerate(tokens) if start <= a < end]
        return {"RawText": piece, "CharacterSpanList": [[start, end]], "TokenList": inside}

    records = [
        {"DocID": name, "ID": 100 + i, "Type": kind, "Sense": senses}
        | {"Arg1": span(arg1), "Arg2": span(arg2), "Connective": span(connective, kind != "Implicit")}
        for i, (kind, senses, arg1, arg2, connective) in enumerate(rows)
    ]
    words = [[word, {"CharacterOffsetBegin": a, "CharacterOffsetEnd": b}] for word, a, b in tokens]
    write(folder / "relations.json", "".join(json.dumps(record) + "\n" for record in records))
    write(folder / "parses.json", json.dumps({name: {"sentences": [{"words": words}]}}))
    write(folder / "raw" / name, text)
    return folder


CONLL_TEXT = ".START \n\nThe well-known mill shut. Workers left town. They had cars but no fuel.\n"
_MILL, _WORKERS = "The well-known mill shut.", "Workers left town."
CONLL_ROWS = [
    ("Implicit", ["Contingency.Cause.Result", "Expansion.Conjunction"], _MILL, _WORKERS, "so"),
    ("EntRel", ["EntRel"], _WORKERS, "They had cars but no fuel.", ""),
    ("Explicit", ["Comparison.Contrast"], "They had cars", "no fuel.", "but"),
]


def write_rels(path, year, rows):
    """A row is two units, a direction, a kind, the source's senses and the task's label."""
    lines = []
    for unit1, unit2, direction, kind, senses, label in rows:
        cells = {"doc": "d1", "unit1_toks": "1-3", "unit2_toks": "4-6"}
        cells |= {"unit1_txt": unit1.replace(".", " ."), "unit2_txt": unit2.replace(".", " .")}
        cells |= {"u1_raw": unit1, "u2_raw": unit2} if year >= 2024 else {}
        cells |= {"s1_toks": "1-3", "s2_toks": "4-6", "unit1_sent": unit1, "unit2_sent": unit2}
        cells |= {"dir": direction} | ({"rel_type": kind} if year >= 2024 else {})
        cells |= {"orig_label": senses, "label": label}
        lines.append("\t".join(cells.values()))
    return write(path, "\n".join(["\t".join(cells), *lines, ""]))
