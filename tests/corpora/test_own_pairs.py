import json

import pytest
from corpora.helpers import CONJUNCTION, RESULT, ROOT, load, relations, run, texts, write

from spacy_idrr import IdrrError


def test_the_sample_corpus(convert):
    splits, output = convert(ROOT / "assets/sample.csv")
    assert {name: len(docs) for name, docs in splits.items()} == {"train": 92, "dev": 18, "test": 18}
    assert {tuple(r.labels) for r in relations(splits["train"])} == {
        ("class", "type", "subtype", "connective")
    }
    assert "format table, language en" in output
    assert ["Implicit", "92", "18", "18"] in [line.split() for line in output.splitlines()]


def test_a_spreadsheet_with_flat_labels(tmp_path, convert):
    table = (
        "ID;Arg 1;Arg 2;Label;Connective;Split;Topic\n"
        "7;It  rained;We left; cause ;So;Training;weather\n"
        "8;It snowed;We stayed;cause;;ｄｅｖ;\n"
        "9;It hailed;We hid;Cause;;validation;\n"
        "10;It cleared;We went;;;test;\n"
    )
    splits, output = convert(write(tmp_path / "pairs.csv", table))
    [relation] = relations(splits["train"])
    assert (relation.doc.text, relation.id, relation.meta["Topic"]) == ("It rained We left", "7", "weather")
    assert relation.labels == {"class": "cause", "connective": "so"}
    assert [r.labels for r in relations(splits["dev"])] == [{"class": "cause"}] * 2
    assert f"Skipped 1: the row has no sense\n    {tmp_path / 'pairs.csv'}, line 5" in output


@pytest.mark.parametrize(
    ("senses", "paths"),
    [
        (["A.b", "C"], [{"class": "A", "type": "A.b"}, {"class": "C"}]),
        (["Contingency.Cause.Result", "Expansion.Conjunction"], [RESULT, CONJUNCTION]),
        (["A.b.c.d"], [{"class": "A", "type": "A.b", "subtype": "A.b.c", "level4": "A.b.c.d"}]),
        (3, [{"class": "3"}]),
    ],
)
def test_dotted_labels_give_levels(tmp_path, convert, senses, paths):
    path = write(tmp_path / "pairs.jsonl", json.dumps({"arg1": "One", "arg2": "two", "sense": senses}))
    assert [relation.label_paths for relation in relations(convert(path)[0]["all"])] == [paths]


def test_a_chinese_pair_has_no_space(tmp_path, convert):
    [doc] = convert(write(tmp_path / "pairs.tsv", "arg1\targ2\tsense\n下雨了\t我们回家\t因果\n"))[0]["all"]
    assert doc.text == "下雨了我们回家"
    assert [texts(relation) for relation in relations([doc])] == [("下雨了", "我们回家")]


def test_a_guessed_encoding_is_told_and_can_be_overruled(tmp_path, convert):
    path = write(tmp_path / "pairs.csv", "arg1,arg2,sense\nPadało,Wróciłem,x\n".encode("cp1250"))
    assert "was read as cp1252; --encoding" in convert(path)[1]
    assert convert(path, "--encoding", "cp1250")[0]["all"][0].text == "Padało Wróciłem"


def test_file_names_in_a_folder_are_splits(tmp_path, convert):
    for name in ("train", "valid"):
        write(tmp_path / f"pairs/{name}.csv", f"arg1,arg2,sense\n{name},b,c\n")
    splits, _ = convert(tmp_path / "pairs")
    assert {name: docs[0].text for name, docs in splits.items()} == {"train": "train b", "dev": "valid b"}


def test_discogem_labels_become_whole_senses(tmp_path, convert):
    table = (
        "Genre,Datasource,Itemid,SemClass,Arg1_RawText,Arg2_RawText\n"
        "novel,book,i1,result,It rained.,We left.\nnovel,book,i2,conjunction,We ate.,We drank.\n"
    )
    first, second = relations(convert(write(tmp_path / "dev.csv", table))[0]["dev"])
    assert (first.labels, second.labels) == (RESULT, CONJUNCTION)
    assert (first.id, first.meta) == ("i1", {"doc": "book", "genre": "novel"})


@pytest.mark.parametrize(
    ("row", "options", "message"),
    [
        ("a,,x,train", (), "line 3: Arg2 is empty"),
        ("a,b,x,", (), "line 3: this has no split, though others do"),
        ("a,b,x,../up", (), "line 3: the split '../up' cannot name a file"),
        ("", ("--split", "ji"), "goes by Wall Street Journal section"),
        ("", ("--split", "random"), "needs at least 3 documents"),
        ("", ("--labels", "4-way"), "no relations to convert.*'x', which is outside the label set"),
        ("", ("--format", "xml"), "There is no format 'xml'. Choose one of gum"),
        ("", ("--format", "disrpt"), "lacks DISRPT's columns"),
        ("", ("--lang", "klingon"), "cannot tokenize the language 'klingon'"),
        ("", ("--encoding", "runes"), "There is no encoding 'runes'"),
        ("", ("--commercial",), "GUM only"),
    ],
)
def test_a_fault_writes_nothing(tmp_path, convert, row, options, message):
    path = write(tmp_path / "pairs.csv", f"arg1,arg2,sense,split\nc,d,x,train\n{row}\n")
    with pytest.raises(IdrrError, match=message):
        convert(path, *options)
    assert list(tmp_path.iterdir()) == [path]


def test_a_source_without_a_corpus(tmp_path, convert):
    with pytest.raises(IdrrError, match="no such file or folder"):
        convert(tmp_path / "lost")
    with pytest.raises(IdrrError, match="found no corpus in this folder"):
        convert(tmp_path)


def test_files_from_an_earlier_run_are_kept_and_pointed_out(tmp_path):
    path = write(tmp_path / "pairs.csv", "arg1,arg2,sense,split\na,b,x,dev\n")
    run("convert", path, tmp_path / "out")
    assert "also holds dev.spacy" in run("convert", path, tmp_path / "out", "--split", "none")
    assert sorted(load(tmp_path / "out")) == ["all", "dev"]
