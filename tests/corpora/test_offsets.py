import spacy
from corpora.helpers import quick
from hypothesis import assume, given
from hypothesis import strategies as st

from spacy_idrr import get_relations
from spacy_idrr.corpora.docs import make_doc
from spacy_idrr.corpora.language import strip_chinese_spaces
from spacy_idrr.corpora.offsets import parse_ranges, trim_ranges
from spacy_idrr.corpora.records import Document, Relation

NLP = spacy.blank("en")
text = st.text("ab'.雨。 \n\xa0", min_size=12, max_size=24)
ranges = st.lists(
    st.tuples(st.integers(0, 12), st.integers(0, 12)).map(sorted).map(tuple), min_size=1, max_size=3
)


def document_of(text, arg1, arg2):
    relation = Relation("EntRel", trim_ranges(arg1, text), trim_ranges(arg2, text), "here")
    assume(relation.arg1 and relation.arg2)
    return Document("d", text, [relation], "d")


@quick
@given(ranges)
def test_spans_are_read_as_written(ranges):
    assert parse_ranges(";".join(f"{start}..{end}" for start, end in ranges), "here") == tuple(ranges)


@quick
@given(text, ranges)
def test_trimming_keeps_exactly_the_visible_characters(text, ranges):
    def visible(ranges):
        return [i for start, end in ranges for i in range(start, end) if not text[i].isspace()]

    assert visible(trim_ranges(ranges, text)) == sorted(set(visible(ranges)))


@quick
@given(text, ranges, ranges)
def test_tokens_break_at_argument_edges(text, arg1, arg2):
    document = document_of(text, arg1, arg2)
    doc = make_doc(NLP, document, depth=3)
    [relation] = get_relations(doc)
    assert doc.text == text
    assert tuple((part.start_char, part.end_char) for part in relation.parts) == document.relations[0].ranges


@quick
@given(text, ranges, ranges)
def test_stripping_spaces_keeps_each_arguments_characters(text, arg1, arg2):
    def pieces(document):
        return [document.text[start:end].replace(" ", "") for start, end in document.relations[0].ranges]

    document = document_of(text, arg1, arg2)
    stripped = strip_chinese_spaces(document)
    assert pieces(stripped) == pieces(document)
    assert "雨 " not in stripped.text and " 雨" not in stripped.text
