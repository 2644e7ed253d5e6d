"""CoNLL and DISRPT: reading their files, and writing predictions for their scorers."""

import json
import shutil

import pytest
import spacy
from corpora.helpers import (
    CONJUNCTION,
    CONLL_ROWS,
    CONLL_TEXT,
    RESULT,
    relations,
    texts,
    write,
    write_conll_folder,
    write_rels,
)

from spacy_idrr import DiscourseRelation, IdrrError, get_relations, set_relations
from spacy_idrr.corpora.writers import write_conll, write_disrpt

RELS_ROWS = [
    (
        '"It rained.',
        "We <*> went home.",
        "1>2",
        "implicit",
        "contingency.cause.result;expansion.conjunction",
        "x",
    ),
    ("Why?", "Guess.", "1<2", "hypophora", "hypophora", "x"),
    ("We ate.", "We slept.", "1<2", "explicit", "expansion.conjunction", "x"),
]


@pytest.fixture
def english(tmp_path):
    return write_conll_folder(tmp_path / "en.dev", "wsj_2201", CONLL_TEXT, CONLL_ROWS)


@pytest.fixture
def parsed():
    """A Doc from raw text, with predictions."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    doc = nlp("To stay dry, we ran.\n\nAnn, however, walked. She was calm.")
    purpose = DiscourseRelation(doc[4:6], doc[0:3], sense="Contingency.Purpose.Arg2-as-goal")
    contrast = DiscourseRelation(doc[4:6], [doc[8:9], doc[12:13]], doc[10:11], kind="Explicit")
    contrast.sense = "Comparison.Contrast"
    senseless = [DiscourseRelation(doc[8:13], doc[14:17], kind=kind) for kind in ("EntRel", "NoRel")]
    set_relations(doc, [purpose, contrast, *senseless])
    return doc


def predict(docs, sense):
    """Stand in for a model: the gold pairs, with their id and meta, under one sense."""
    for doc in docs:
        gold = get_relations(doc)
        set_relations(doc, [DiscourseRelation(*r, sense=sense, id=r.id, meta=r.meta) for r in gold])
    return docs


def read_json_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_rels(path):
    header, *rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_conll_english(english, convert):
    implicit, entity, explicit = relations(convert(english)[0]["dev"])
    assert implicit.doc.text == CONLL_TEXT.removeprefix(".START").strip()
    assert (implicit.id, implicit.connective_span) == (100, None)
    assert implicit.label_paths == [RESULT | {"connective": "so"}, CONJUNCTION | {"connective": "so"}]
    assert (entity.kind, entity.sense) == ("EntRel", None)
    assert (*texts(explicit), explicit.connective_span.text) == ("They had cars", "no fuel.", "but")


def test_conll_without_raw_text_gives_pairs(english, convert):
    shutil.rmtree(english / "raw")
    docs = convert(english / "relations.json")[0]["dev"]
    assert docs[0].text == "The well-known mill shut. Workers left town."
    assert docs[2].text == "They had cars but no fuel."


def test_cdtb_has_flat_labels_and_a_blind_test(tmp_path, convert):
    text = "天 下雨 了 ， 比赛 取消 了 。 这 场 比赛 很 重要 。"
    rows = [
        ("Implicit", ["Causation"], "天 下雨 了", "比赛 取消 了", ""),
        ("EntRel", ["EntRel"], "比赛 取消 了", "这 场 比赛 很 重要", ""),
        ("AltLex", ["Causation"], "天 下雨 了", "很 重要", "这 场"),
    ]
    for name in ("train", "dev", "test", "blind-test", "trial"):
        write_conll_folder(tmp_path / f"zh/conll16st-zh-{name}", "chtb_0001", text, rows)
    splits, output = convert(tmp_path / "zh", "--labels", "cdtb")
    assert sorted(splits) == ["blind-test", "dev", "test", "train"]
    assert [(r.kind, r.labels, *texts(r)) for r in relations(splits["blind-test"])] == [
        ("Implicit", {"class": "Causation"}, "天下雨了", "比赛取消了"),
        ("Implicit", {"class": "EntRel"}, "比赛取消了", "这场比赛很重要"),
    ]
    assert "Skipped 4: the label set 'cdtb' has no AltLex relations" in output
    assert "conll16st-zh-trial" in output


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("relations.json", '"Type": "EntRel"', '"Type": ""', "line 2: the relation has no Type or Sense"),
        ("relations.json", '["EntRel"]', '"EntRel"', "line 2: Sense is missing"),
        ("relations.json", '"ID": 102,', '"ID": 102', "line 3: this is not valid JSON"),
        ("relations.json", "[[9, 34]]", "[[9]]", "line 1: Arg1 needs CoNLL's"),
        ("raw/wsj_2201", "The", "Long ago, they say, the", "line 1: the offsets of Arg1 give"),
        ("parses.json", "words", "tokens", "these are not CoNLL's parses"),
    ],
)
def test_damaged_conll_files_are_named(english, convert, name, old, new, message):
    write(english / name, (english / name).read_text().replace(old, new))
    with pytest.raises(IdrrError, match=message):
        convert(english)


@pytest.mark.parametrize("keeps_meta", [True, False])
def test_conll_output_has_the_tasks_token_numbers(english, tmp_path, convert, keeps_meta):
    docs = predict(convert(english)[0]["dev"], "Expansion.Level-of-detail.Arg2-as-detail")
    if not keeps_meta:
        set_relations(docs[0], [DiscourseRelation(*r, sense=r.sense) for r in get_relations(docs[0])])
    assert write_conll(docs, tmp_path / "output.json") == 3
    assert read_json_lines(tmp_path / "output.json")[0] == {
        "DocID": "wsj_2201",
        "ID": 100 if keeps_meta else 0,
        "Type": "Implicit",
        "Sense": ["Expansion.Restatement"],
        "Arg1": {"TokenList": [0, 1, 2, 3]},
        "Arg2": {"TokenList": [4, 5, 6]},
        "Connective": {"TokenList": []},
    }


def test_conll_output_from_raw_text(parsed, tmp_path):
    write_conll([parsed], tmp_path / "output.json")
    assert [
        (r["DocID"], r["Type"], r["Sense"], r["Arg2"]["TokenList"], r["Connective"]["TokenList"])
        for r in read_json_lines(tmp_path / "output.json")
    ] == [
        ("doc1", "Implicit", ["Contingency.Cause.Result"], [0, 1, 2], []),
        ("doc1", "Explicit", ["Comparison.Contrast"], [7, 11], [9]),
        ("doc1", "EntRel", ["EntRel"], [13, 14, 15], []),
    ]


def test_disrpt_units_stay_in_text_order(tmp_path, convert):
    path = write_rels(tmp_path / "eng.pdtb.x_test.rels", 2025, RELS_ROWS)
    implicit, hypophora, explicit = relations(convert(path)[0]["test"])
    assert implicit.doc.text == '"It rained. We went home.'
    assert [part.text for part in implicit.arg2_parts] == ["We", "went home."]
    assert implicit.label_paths == [RESULT, CONJUNCTION]
    assert [(r.kind, r.sense) for r in (hypophora, explicit)] == [
        ("Hypophora", None),
        ("Explicit", "Expansion.Conjunction"),
    ]


@pytest.mark.parametrize(("options", "kind"), [((), "Unknown"), (("--default-kind", "Implicit"), "Implicit")])
def test_other_frameworks_have_flat_labels_and_no_kind(tmp_path, convert, options, kind):
    row = ("We ate.", "We slept.", "1<2", "_", "joint-sequence", "joint ")
    [relation] = relations(
        convert(write_rels(tmp_path / "eng.rst.x_dev.rels", 2023, [row]), *options)[0]["dev"]
    )
    assert (relation.kind, relation.labels) == (kind, {"class": "joint"})


def test_masked_text_is_refused(tmp_path, convert):
    masked = ("__ <*> ____", "___ _", *RELS_ROWS[0][2:])
    with pytest.raises(IdrrError, match="masked with underscores"):
        convert(write_rels(tmp_path / "x_dev.rels", 2024, [masked]))


def test_a_short_disrpt_row_is_named(tmp_path, convert):
    path = write_rels(tmp_path / "x_dev.rels", 2024, RELS_ROWS)
    with pytest.raises(IdrrError, match=r"x_dev\.rels, line 5: the row has 2 cells, not 15"):
        convert(write(path, path.read_text() + "d1\t1-3\n"))


@pytest.mark.parametrize(
    ("year", "gold", "predicted"),
    [
        (2023, "Contingency.Cause", "Expansion.Manner"),
        (2024, "contingency.cause", "expansion.manner"),
        (2025, "causal", "mode"),
    ],
)
def test_disrpt_output_matches_the_gold_file_row_by_row(tmp_path, convert, year, gold, predicted):
    rows = [
        (unit, unit, "1>2", "implicit", "Contingency.Cause.Result", gold) for unit in ("One", "___", "Two")
    ]
    source = write_rels(tmp_path / "x_dev.rels", year, rows)
    docs = predict(convert(source)[0]["dev"], "Expansion.Manner.Arg2-as-manner")
    assert write_disrpt(reversed(docs), tmp_path / "out.rels") == 2
    written, original = read_rels(tmp_path / "out.rels"), read_rels(source)
    assert [row["label"] for row in written] == [predicted, "_", predicted]
    assert list(written[2].items())[:-2] == list(original[2].items())[:-2]


def test_disrpt_output_from_raw_text(parsed, tmp_path):
    parsed.user_data["id"] = "walk"
    assert write_disrpt([parsed], tmp_path / "out.rels") == 2
    first, second = read_rels(tmp_path / "out.rels")
    assert [first[name] for name in ("doc", "unit1_toks", "unit2_toks", "s1_toks", "dir", "label")] == [
        *("walk", "1-3", "5-6", "1-7", "1>2", "purpose")
    ]
    assert [second[name] for name in ("unit2_toks", "u2_raw", "unit2_sent", "rel_type")] == [
        *("8,12", "Ann <*> walked", "Ann , however , walked .", "explicit")
    ]


def test_disrpt_output_is_for_one_gold_file(parsed, tmp_path, convert):
    docs = convert(write_rels(tmp_path / "x_dev.rels", 2024, RELS_ROWS))[0]["dev"]
    with pytest.raises(IdrrError, match=r"these are from x_dev\.rels, other text"):
        write_disrpt([*docs, parsed], tmp_path / "out.rels")
    assert not (tmp_path / "out.rels").exists()
