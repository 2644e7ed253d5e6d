import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_idrr.segmentation import find_paragraphs, find_sentences


def texts(doc):
    return [sentence.text for paragraph in find_sentences(doc) for sentence in paragraph]


@pytest.mark.parametrize(
    ("gap", "count"),
    [("\n", 1), ("\r\n", 1), (" \n ", 1), ("\n\n", 2), ("\r\n\r\n", 2), ("\n \t\n", 2), ("\u2029", 2)],
)
def test_only_a_blank_line_ends_a_paragraph(english, gap, count):
    assert len(find_paragraphs(english(f"\n\nIt rained.{gap}We left.\n\n"))) == count


@pytest.mark.parametrize(
    "sentences",
    [
        ["It rained\nall day.", "We left."],
        ["Dr. Lee met Mr. J. Smith at 3.30 p.m. on Friday.", "They talked."],
        ["We met at the cafe\u0301.", "Rain fell."],
        ["She moved to the U.S.", "The move was hard."],
        ["The U.S. Army came.", "See Fig. 3 and Ito et al. (2010) for more."],
        ['"Why?" he asked.', '"Because I say so."', "He left."],
        ["He waited... and waited.", "Nothing came!", "Why not?"],
        ["it rained.", "we left."],
        ["It ended in 1999.", "2000 was calmer."],
        ["(It was late.)", "We slept."],
        ["The score was 3.", "We lost."],
        ["Prices rose.", "Up 5.", "Then they fell."],
        ["The dam broke. [2] [14]", "A town was lost.[3]", "It was rebuilt."],
        ['"Get down!" Mira shouted.', '"Now!"', "Mira ducked."],
    ],
)
def test_sentences(english, sentences):
    assert texts(english(" ".join(sentences))) == sentences


def test_list_items_are_sentences(english):
    lines = ["Bring these:", "- a tent", "- a stove", "1. Pack the car.", "2. Drive north."]
    assert texts(english("\n".join(lines))) == lines
    assert len(texts(english("It was late\n- too late - for us."))) == 1


@pytest.mark.parametrize("heading", ["Getting There", "## Why go?", "2 Methods and data"])
def test_a_heading_without_a_blank_line_is_its_own_paragraph(english, heading):
    doc = english(f"{heading}\nThe ferry leaves from the north pier every morning. It takes an hour.")
    assert [len(paragraph) for paragraph in find_sentences(doc)] == [1, 2]


@given(st.integers(12, 80))
def test_wrapping_changes_no_sentence(english, width):
    text = "Last spring Ann Lee took Tom Ray to Rome Airport. Kim met Ann Lee there. Then Tom flew to Oslo."
    wrapped = find_sentences(english(textwrap.fill(text, width)))
    assert [[" ".join(each.text.split()) for each in paragraph] for paragraph in wrapped] == [
        texts(english(text))
    ]


def test_chinese():
    assert texts(spacy.blank("zh")("下雨了。他说：“走吧！”我们走了。")) == [
        "下雨了。",
        "他说：“走吧！”",
        "我们走了。",
    ]


def test_existing_boundaries_are_respected(english):
    doc = english("It rained. We left and we slept. So did they.")
    doc[3].is_sent_start = False
    doc[5].is_sent_start = True
    assert texts(doc) == ["It rained. We left", "and we slept.", "So did they."]


@given(st.lists(st.sampled_from([*"Aa.?!\"'”。(-1 \n\r\t\xa0", "Mr.", "U.S.", "\n\n"]), max_size=25))
def test_sentences_hold_every_word_once(english, pieces):
    doc = english("".join(pieces))
    sentences = [sentence for paragraph in find_sentences(doc) for sentence in paragraph]
    words = [token.i for sentence in sentences for token in sentence if not token.is_space]
    assert words == [token.i for token in doc if not token.is_space]
    assert not any(sentence[0].is_space or sentence[-1].is_space for sentence in sentences)
