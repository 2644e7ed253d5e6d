import numpy
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toys import TEXT

from spacy_idrr import DiscoursePair, IdrrError
from spacy_idrr.models.architectures import build_pair_encoder_v1, build_paragraph_encoder_v1
from spacy_idrr.models.encoder import Query, group_by_length
from spacy_idrr.models.torch.adapters import AdaptedLinear
from spacy_idrr.models.torch.encoders import CheapDropout
from spacy_idrr.pipeline.candidates import adjacent_sentences


def ready(encoder):
    encoder.initialize([])
    return encoder


def show(encoder, ids):
    return encoder.wordpieces.tokenizer.decode(
        [int(piece) for piece in ids], skip_special_tokens=False
    ).strip()


def query_of(doc):
    pairs = adjacent_sentences(doc)
    return Query(doc, pairs, pairs)


def layout(encoder, query):
    return [show(encoder, one.ids) for one in encoder.passes([query])]


@pytest.fixture(scope="module")
def paragraphs(roberta):
    return ready(build_paragraph_encoder_v1(str(roberta), max_length=40))


@pytest.mark.parametrize("family", ["roberta", "bert"])
def test_the_pair_encoder_matches_transformers(request, english, family):
    from transformers import AutoModel, AutoTokenizer

    folder = request.getfixturevalue(family)
    encoder = build_pair_encoder_v1(str(folder))
    module = encoder.initialize([]).eval()
    [batch] = encoder.batches(
        [query_of(english("Tom likes tea. We took a taxi."))], torch.device("cpu"), False
    )
    inputs = AutoTokenizer.from_pretrained(folder)(" Tom likes tea.", " We took a taxi.", return_tensors="pt")
    expected = AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0]
    words = [position for position, text in enumerate(inputs.sequence_ids()) if text is not None]
    encoded = module(batch.inputs)
    torch.testing.assert_close(encoded.summary[0], expected[0])
    torch.testing.assert_close(encoded.tokens[0], expected[words])
    assert int(encoded.arg1_mask.sum()) == inputs.sequence_ids().count(0)


def test_the_mask_token_is_the_global_vector(roberta, english):
    encoder = ready(build_pair_encoder_v1(str(roberta), mask_token=True))
    [one] = encoder.passes([query_of(english("The bus had gone. We took a taxi."))])
    assert show(encoder, one.ids) == "<s> The bus had gone.<mask> we took a taxi.</s>"
    assert one.ids[one.readouts[0].anchor] == encoder.wordpieces.special.mask


def test_a_paragraph_is_one_pass(paragraphs, english):
    assert layout(paragraphs, query_of(english(TEXT + "\n\nAlone."))) == [
        "<s> The bus had gone.<mask> we took a taxi.<mask> tom likes tea.<mask> ann prefers coffee.</s>",
        "<s> It was bright.<mask> she walked away.</s>",
    ]


def test_a_long_paragraph_is_cut_where_the_least_is_read_twice(paragraphs, english):
    sentences = [" ".join(["tea"] * count) + "." for count in (8, 10, 1, 12, 12)]
    first, second = layout(paragraphs, query_of(english(" ".join(sentences))))
    assert first.endswith("<mask> tea.</s>")
    assert second.startswith("<s><mask> tea.<mask>")


def test_a_pair_off_the_candidates_gets_its_own_pass(paragraphs, english):
    query = query_of(english("The bus had gone. We took a taxi to go home."))
    doc = query.doc
    query.pairs = [DiscoursePair(doc[5:9], doc[9:]), DiscoursePair([doc[5:7], doc[9:]], doc[2:4])]
    assert layout(paragraphs, query) == [
        "<s> We took a taxi<mask> to go home.</s>",
        "<s><mask> had gone We took to go home.</s>",
    ]


def test_typography_changes_nothing(paragraphs, english):
    plain = layout(paragraphs, query_of(english('Tom said "tea". It isn\'t here.')))
    assert layout(paragraphs, query_of(english("Tom\xa0said  “tea”.\r\nIt isn’t\n here."))) == plain


def test_decomposed_accents_change_nothing(paragraphs, english):
    composed, decomposed = (query_of(english(f"The caf{e} shut. We left.")) for e in ("\xe9", "e\u0301"))
    assert layout(paragraphs, decomposed) == layout(paragraphs, composed)


def test_special_tokens_in_the_text_are_text(paragraphs, english):
    [one] = paragraphs.passes([query_of(english("Type <mask> here. Then </s> and <pad> too."))])
    special = paragraphs.wordpieces.special
    assert [one.ids.count(piece) for piece in (special.mask, special.suffix[0], special.pad)] == [1, 1, 0]
    assert "Type <mask> here" in show(paragraphs, one.ids)


@pytest.mark.parametrize("build", [build_pair_encoder_v1, build_paragraph_encoder_v1])
@pytest.mark.parametrize("arg2_first", [False, True])
def test_long_text_is_cut_away_from_the_boundary(roberta, english, build, arg2_first):
    encoder = ready(build(str(roberta), max_length=1000))
    doc = english("bus " * 200 + "tea. Taxi " + "lake " * 200)
    arguments = [doc[:202], doc[202:]]
    pair = DiscoursePair(*(arguments[::-1] if arg2_first else arguments))
    [one] = encoder.passes([Query(doc, [pair], [pair])])
    assert len(one.ids) == encoder.max_length == 64
    [readout] = one.readouts
    found = [
        show(encoder, numpy.array(one.ids)[positions]).lower() for positions in (readout.arg1, readout.arg2)
    ]
    earlier, later = found[::-1] if arg2_first else found
    assert earlier.endswith("bus tea.")
    assert later.startswith("taxi lake")


@given(st.lists(st.tuples(st.integers(1, 45), st.sampled_from([" ", "\n", "\n\n"])), max_size=8))
def test_every_pair_is_read_once_from_its_own_words(paragraphs, english, sentences):
    words = ["bus", "tea", "taxi", "lake"]
    text = "".join(" ".join([words[i % 4]] * length) + "." + gap for i, (length, gap) in enumerate(sentences))
    query, seen = query_of(english(text)), []
    for one in paragraphs.passes([query]):
        assert len(one.ids) <= 40
        for readout in one.readouts:
            seen.append(readout.index)
            arg1, arg2 = query.pairs[readout.index]
            ids = numpy.array(one.ids)
            assert ids[readout.anchor] == paragraphs.wordpieces.special.mask
            assert readout.arg1[-1] + 1 == readout.anchor == readout.arg2[0] - 1
            assert arg1.text.endswith(show(paragraphs, ids[readout.arg1]))
            assert arg2.text.startswith(show(paragraphs, ids[readout.arg2]))
            if len(arg1) + len(arg2) < 36:
                assert (len(readout.arg1), len(readout.arg2)) == (len(arg1), len(arg2))
    assert sorted(seen) == list(range(len(query.pairs)))


@given(st.lists(st.integers(1, 300)), st.integers(1, 1000))
def test_batches_keep_to_the_budget(lengths, budget):
    groups = list(group_by_length(lengths, budget))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or len(group) * max(lengths[i] for i in group) <= budget for group in groups)


def test_an_adapter_adds_a_low_rank_product():
    base, inputs = torch.nn.Linear(5, 4), torch.randn(2, 3, 5)
    adapted = AdaptedLinear(base, rank=2, scale=2.0)
    torch.testing.assert_close(adapted(inputs), base(inputs))
    torch.nn.init.normal_(adapted.up)
    torch.testing.assert_close(adapted(inputs), base(inputs) + 2 * inputs @ (adapted.up @ adapted.down).T)


def test_cheap_dropout_drops_its_share_everywhere():
    torch.manual_seed(0)
    dropout, ones = CheapDropout(0.2), torch.ones(20001, 4)
    dropped = dropout(ones)
    assert dropped.unique().tolist() == [0.0, 1.25]
    assert (dropped == 0).float().mean(dim=0).tolist() == pytest.approx([0.2] * 4, abs=0.01)
    assert dropout.eval()(ones).equal(ones)


def test_an_encoder_that_cannot_be_loaded(tmp_path, roberta):
    with pytest.raises(IdrrError, match=r"(?s)Could not load the encoder.*hf download"):
        build_pair_encoder_v1(str(tmp_path / "missing")).initialize([])
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).write_bytes((roberta / name).read_bytes())
    with pytest.raises(IdrrError, match="has no tokenizer"):
        build_pair_encoder_v1(str(tmp_path)).initialize([])
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(IdrrError, match="Could not load the encoder"):
        build_pair_encoder_v1(str(tmp_path)).initialize([])
