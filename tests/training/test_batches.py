import random

import pytest
from spacy.tokens import DocBin
from toys import PAIRS, TEXT_PAIRS, as_example, gold_doc

from spacy_idrr import DiscourseRelation, IdrrError
from spacy_idrr.training.batcher import build_batch_by_relations_v1
from spacy_idrr.training.reader import build_corpus_v1


def arguments(examples):
    return [
        (each.arg1.text, each.arg2.text) for eg in examples for each in eg.reference._.discourse_relations
    ]


def test_the_reader_cuts_only_where_no_relation_crosses(english, tmp_path):
    doc = gold_doc(english)
    first, second, *_ = relations = doc._.discourse_relations
    doc._.discourse_relations = [*relations, DiscourseRelation(first.arg2, second.arg1, kind="EntRel")]
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "train.spacy")
    examples = list(build_corpus_v1(tmp_path)(english))
    assert [len(eg.reference._.discourse_relations) for eg in examples] == [3, 1, 1, 1, 1]
    assert "".join(eg.predicted.text for eg in examples) == doc.text
    assert arguments(examples) == arguments([as_example(english, doc)])
    assert not any(eg.predicted.user_data for eg in examples)


def test_the_reader_can_cut_between_relations(english, tmp_path):
    DocBin(docs=[gold_doc(english, separator=" ")], store_user_data=True).to_disk(tmp_path / "train.spacy")
    examples = list(build_corpus_v1(tmp_path, split_relations=True)(english))
    assert [arguments([eg]) for eg in examples] == [[pair] for pair in TEXT_PAIRS]


def test_the_reader_names_a_bad_corpus(english, tmp_path):
    DocBin(docs=[gold_doc(english)]).to_disk(tmp_path / "bare.spacy")
    (tmp_path / "text.spacy").write_text("arg1,arg2")
    for name, message in [("bare", "store_user_data"), ("text", "damaged"), ("missing", "no such corpus")]:
        with pytest.raises(IdrrError, match=rf"{name}\.spacy: .*{message}"):
            list(build_corpus_v1(tmp_path / f"{name}.spacy")(english))


def test_a_step_has_a_set_number_of_shuffled_relations(english):
    doc = gold_doc(english, PAIRS * 3)
    doc._.discourse_relations = [
        *doc._.discourse_relations,
        DiscourseRelation(doc[:2], doc[2:4], kind="EntRel"),
    ]
    examples = [as_example(english, doc), as_example(english, english("None here."))]
    random.seed(0)
    epochs = [[arguments(batch) for batch in build_batch_by_relations_v1(4)(examples)] for _ in range(2)]
    assert epochs[0] != epochs[1]
    for batches in epochs:
        assert [len(batch) for batch in batches] == [4, 4, 4, 4, 2]
        assert sorted(pair for batch in batches for pair in batch) == sorted(TEXT_PAIRS * 3)
    assert len(doc._.discourse_relations) == 19


def test_runs_keep_neighbours_together(english):
    examples = [as_example(english, gold_doc(english))]
    batches = [arguments(batch) for batch in build_batch_by_relations_v1(3, run_length=3)(examples)]
    assert sorted(batches) == sorted([TEXT_PAIRS[:3], TEXT_PAIRS[3:]])
    with pytest.raises(IdrrError, match="no labelled relation of kind AltLex"):
        list(build_batch_by_relations_v1(3, kinds=["AltLex"])(examples))
