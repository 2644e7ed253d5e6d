import pytest
from corpora.helpers import RESULT, texts, write, write_gum

from spacy_idrr import IdrrError, get_relations


@pytest.fixture
def gum(tmp_path):
    return write_gum(tmp_path / "gum")


def names(splits):
    return {split: [doc.user_data["id"] for doc in docs] for split, docs in splits.items()}


def test_text_is_natural_with_paragraphs_and_sentences(gum, convert):
    [doc] = convert(gum)[0]["dev"]
    assert doc.text == "Rain\n\nIt didn't stop. We left, cuz Ann's boat leaked."
    assert [s.text for s in doc.sents] == ["Rain\n\n", "It didn't stop.", "We left, cuz Ann's boat leaked."]


def test_relations_are_carried_over_and_mended(gum, convert):
    splits, output = convert(gum)
    no_relation, implicit, explicit = get_relations(splits["dev"][0])
    assert (no_relation.kind, no_relation.label_paths) == ("NoRel", [])
    assert texts(implicit) == ("It didn't stop.", "We left,")
    assert implicit.label_paths == [RESULT | {"connective": "so"}]
    assert implicit.meta == {"doc": "GUM_bio_rain", "genre": "bio"}
    assert explicit.connective_span.text == "cuz"
    assert [(path["subtype"], path["connective"]) for path in explicit.label_paths] == [
        ("Contingency.Cause.Reason", "because"),
        ("Comparison.Contrast", "because"),
    ]
    assert "Mended 4: the sense 'Cmparison.Contrast' was read as 'Comparison.Contrast'" in output
    assert "GUM_bio_rain, line 4" in output


def test_reddit_and_gentle_are_in_no_split(gum, convert):
    splits, output = convert(gum)
    assert names(splits) == {
        "train": ["GUM_fiction_rain", "GUM_news_rain"],
        "dev": ["GUM_bio_rain"],
        "test": ["GUM_vlog_rain"],
    }
    assert "Skipped 1: GUM masks the text of its Reddit documents" in output
    assert "Skipped 1: GENTLE" in output


def test_commercial_leaves_out_genres(gum, convert):
    splits, output = convert(gum, "--commercial")
    assert names(splits)["train"] == ["GUM_news_rain"]
    assert "non-commercial use only\n    GUM_fiction_rain" in output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "GUM_bio_rain.conllu: this file of GUM is missing"),
        ("1\tSnow" + "\t_" * 8, "its words are not those of"),
        ("# newpar\n1\tRain\t_", "GUM_bio_rain.conllu, line 2: this is not a CoNLL-U word"),
    ],
)
def test_a_damaged_copy_writes_nothing(gum, tmp_path, convert, content, message):
    path = gum / "dep/GUM_bio_rain.conllu"
    path.unlink()
    if content:
        write(path, content)
    with pytest.raises(IdrrError, match=message):
        convert(gum)
    assert list(tmp_path.iterdir()) == [gum]
