import csv

import pytest
from corpora.helpers import CONJUNCTION, RESULT, annotator_row, pdtb2_row, relations, spans, texts, write

from spacy_idrr import IdrrError

TEXT = "The mill shut.\nWorkers, however, stayed in the café."
MILL, WORKERS = "The mill shut", "Workers"


def write_talk(folder, rows, raw=TEXT, name="talk.txt"):
    write(folder / "raw/01" / name.strip(), raw)
    write(folder / "ann/01" / name, rows)
    return folder


def implicit_row(text=TEXT, sense="Contingency.Cause.Result", conn="so", more=None):
    return annotator_row("Implicit", spans(text, MILL), spans(text, WORKERS), sense, conn, more=more)


def test_pipe_rows_become_pairs_without_the_inserted_connective(tmp_path, convert):
    rows = (
        pdtb2_row("Contingency.Cause.Result", "So", more={10: "and", 13: "Expansion.Conjunction"})
        + pdtb2_row("Comparison", "", kind="Explicit", more={5: "even though", 8: "though"})
        + pdtb2_row("", "", kind="EntRel")
    )
    write(tmp_path / "pdtb/02/wsj_0207.pipe", rows)
    implicit, explicit, entity = relations(convert(tmp_path / "pdtb")[0]["all"])
    assert implicit.doc.text == '"Prices fell Buyers came back'
    assert implicit.label_paths == [RESULT | {"connective": "so"}, CONJUNCTION | {"connective": "and"}]
    assert implicit.meta == {"doc": "wsj_0207"}
    assert explicit.doc.text == '"Prices fell even though Buyers came back'
    assert explicit.labels == {"class": "Comparison", "connective": "though"}
    assert (entity.kind, entity.label_paths) == ("EntRel", [])


def test_potts_csv(tmp_path, convert):
    row = dict.fromkeys(["Connective_RawText", "ConnHead", "Conn2", "Conn2SemClass1", "Conn2SemClass2"], "")
    row |= {"Relation": "Implicit", "Section": "21", "FileNumber": "3", "Conn1": "because"}
    row |= {"ConnHeadSemClass1": "Contingency.Pragmatic_cause.NONE", "ConnHeadSemClass2": ""}
    row |= {"Arg1_Trees": "(S\n x)|||(y)", "Arg1_RawText": "Sell,\nnow", "Arg2_RawText": 'He said "sell"'}
    with (tmp_path / "pdtb2.csv").open("w", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    [relation] = relations(convert(tmp_path, "--split", "ji")[0]["test"])
    assert texts(relation) == ("Sell, now", 'He said "sell"')
    assert (relation.sense, relation.meta["doc"]) == ("Contingency.Pragmatic cause", "wsj_2103")


def test_pdtb3_offsets_count_bytes_and_the_start_line(tmp_path, convert):
    text = f".START \n\nOlé. {TEXT}"
    write(tmp_path / "data/raw/22/wsj_2201", text.encode("latin-1"))
    write(tmp_path / "data/gold/22/wsj_2201", implicit_row(text))
    [relation] = relations(convert(tmp_path, "--split", "lin")[0]["dev"])
    assert relation.doc.text == f"Olé. {TEXT}"
    assert texts(relation) == (MILL, WORKERS)


def test_a_byte_order_mark_and_crlf_each_count_as_one_character(tmp_path, convert):
    text = f"\ufeffŽ. {TEXT}"
    arg2, however = spans(text, WORKERS, "stayed in the café"), spans(text, "however")
    row = annotator_row("Explicit", spans(text, MILL), arg2, "comparison.contrast", span=however)
    write_talk(tmp_path, row, raw=text.replace("\n", "\r\n"))
    [relation] = relations(convert(tmp_path)[0]["all"])
    assert relation.doc.text == f"Ž. {TEXT}"
    assert [part.text for part in relation.arg2_parts] == [WORKERS, "stayed in the café"]
    assert (relation.sense, relation.labels["connective"]) == ("Comparison.Contrast", "however")


def test_untidy_rows_are_mended_or_skipped_aloud(tmp_path, convert):
    rows = (
        implicit_row(sense="Contingency.Cause.Result (Arg1-gives-evidence)", conn=" i (and) ")
        + implicit_row(more={27: "Rejected"})
        + annotator_row("EntRel", "", "0..3")
        + annotator_row("Implicit", "0..14", f"15..{len(TEXT) + 1}", "Temporal", "NONE")
    )
    splits, output = convert(write_talk(tmp_path, rows, name="talk.txt  "))
    first, second = relations(splits["all"])
    assert first.labels == RESULT | {"connective": "i"}
    assert (second.labels, second.arg2.text) == ({"class": "Temporal"}, TEXT[15:])
    for reason in ("the annotators rejected", "an argument is empty", "one character past", "'NONE' is no"):
        assert reason in output


def test_the_halves_of_a_talk_are_one_document(tmp_path, convert):
    write_talk(tmp_path, implicit_row(), name="talk_inter.txt")
    write_talk(tmp_path, annotator_row("NoRel", "0..3", "4..8"), name="talk_intra.txt")
    splits, output = convert(write_talk(tmp_path, implicit_row()))
    assert [doc.user_data["id"] for doc in splits["all"]] == ["talk"]
    assert [relation.kind for relation in relations(splits["all"])] == ["NoRel", "Implicit"]
    assert "Skipped 1: the file repeats" in output


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), ("我们看了TED Talk", "大家都很高兴")),
        (("--keep-spaces",), ("我们 看 了 TED Talk", "大家 都 很 高兴")),
    ],
)
def test_chinese_loses_its_spaces(tmp_path, convert, options, expected):
    text = "我们 看 了 TED Talk ， 大家 都 很 高兴 。"
    row = annotator_row(
        "Implicit", "0..16", spans(text, "大家 都 很 高兴"), "Contingency.Cause.Result", "所以"
    )
    splits, output = convert(write_talk(tmp_path, row, raw=text), *options)
    assert [texts(relation) for relation in relations(splits["all"])] == [expected]
    assert "language zh" in output


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Implicit|0..3\n", "line 2: the row has 2 columns"),
        (annotator_row("Implied", "0..3", "4..8"), "line 2: the kind 'Implied'"),
        (annotator_row("Implicit", "0-3", "4..8"), "line 2: '0-3' is not a list of spans"),
        (annotator_row("Implicit", "8..4", "0..3"), "line 2: '8..4' is not a list of spans"),
        (annotator_row("Implicit", "0..3", "4..800"), "line 2: a span ends at character 800"),
        (annotator_row("Implicit", "1..6", "11..17"), "4 of its 8 argument edges lie inside words"),
    ],
)
def test_a_malformed_row_is_named(tmp_path, convert, row, message):
    with pytest.raises(IdrrError, match=f"talk.txt[,:] {message}"):
        convert(write_talk(tmp_path, implicit_row() + row))


def test_a_short_pipe_row_is_named(tmp_path, convert):
    with pytest.raises(IdrrError, match=r"a\.pipe, line 2: the row has 2 columns"):
        convert(write(tmp_path / "a.pipe", pdtb2_row("Expansion") + "Implicit|02\n"))


def test_one_corpus_and_one_file_can_be_chosen(tmp_path, convert):
    for language in ("English", "German"):
        write_talk(tmp_path / "ted" / language, implicit_row())
        write_talk(tmp_path / "ted" / language, implicit_row(), name="other.txt")
    with pytest.raises(IdrrError, match=r"several corpora.*English.*German"):
        convert(tmp_path / "ted")
    splits, _ = convert(tmp_path / "ted/German/ann/01/other.txt")
    assert [doc.user_data["id"] for doc in splits["all"]] == ["other"]


def test_a_missing_raw_file_is_named(tmp_path, convert):
    write(write_talk(tmp_path, implicit_row()) / "ann/01/lost.txt", implicit_row())
    with pytest.raises(IdrrError, match=r"lost\.txt: its raw text .* is missing"):
        convert(tmp_path)
