"""The ways of saving time must not change what a model computes."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toys import NAME, make_pipeline, pair_encoder

from spacy_idrr import DiscoursePair
from spacy_idrr.models.collation import end_to_end, pack_rows
from spacy_idrr.models.encoder import Query
from spacy_idrr.models.passes import Pass
from spacy_idrr.models.torch.dropout import CheapAttentionDropout


@given(st.lists(st.integers(3, 90), max_size=40), st.integers(1, 600))
def test_every_pass_is_packed_once_within_the_budget(lengths, budget):
    batches = list(pack_rows([Pass([number] * n) for number, n in enumerate(lengths)], budget))
    assert sorted(one.ids[0] for rows in batches for row in rows for one in row) == list(range(len(lengths)))
    for rows in batches:
        assert len(rows) == 1 or len(rows) * max(sum(len(one.ids) for one in row) for row in rows) <= budget


@given(st.lists(st.integers(3, 90), max_size=40), st.integers(1, 600))
def test_a_row_overruns_the_budget_by_less_than_a_pass(lengths, budget):
    rows = [row for [row] in end_to_end([Pass([number] * n) for number, n in enumerate(lengths)], budget)]
    assert sorted(one.ids[0] for row in rows for one in row) == list(range(len(lengths)))
    assert all(sum(len(one.ids) for one in row[:-1]) < budget for row in rows)


@pytest.mark.parametrize("family", ["roberta", "bert"])
def test_passes_that_share_a_row_do_not_see_each_other(family, request):
    nlp = make_pipeline(pair_encoder(request.getfixturevalue(family)))
    model, doc = (
        nlp.get_pipe(NAME).model,
        nlp.make_doc("The bus had gone. We took a taxi. Tom likes tea. " * 2),
    )
    query = Query(
        doc,
        [
            DiscoursePair(doc[start : start + n], doc[n + start : start + 2 * n])
            for start, n in [(0, 12), (1, 2), (5, 3), (9, 1)]
        ],
    )
    reader, cpu = model.network.eval().encoder, torch.device("cpu")
    [packed] = model.encoder.batches([query], cpu, True)
    assert len(packed.inputs.owners) < len(query.pairs)
    for index, summary in zip(packed.indices, reader(packed.inputs).summary, strict=True):
        [alone] = model.encoder.batches([Query(doc, [query.pairs[index]])], cpu, False)
        assert torch.allclose(summary, reader(alone.inputs).summary[0], atol=1e-5)


def test_attention_with_cheap_dropout_is_unbiased():
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 1, 2, 6, 4).expand(3, 4000, 2, 6, 4)
    mask = torch.rand(6, 6) < 0.7
    attend = torch.nn.functional.scaled_dot_product_attention
    with CheapAttentionDropout():
        dropped = attend(query, key, value, attn_mask=mask, dropout_p=0.2)
    assert torch.allclose(dropped.mean(dim=0), attend(query, key, value, attn_mask=mask)[0], atol=0.05)
    assert dropped.std(dim=0).mean() > 0.1
