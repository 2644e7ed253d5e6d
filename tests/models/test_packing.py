"""The ways in which training saves time must not change what a model computes."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from toys import NAME, make_pipeline, pair_encoder

from spacy_idrr import DiscoursePair
from spacy_idrr.models.collation import pack_rows
from spacy_idrr.models.encoder import Query
from spacy_idrr.models.passes import Pass
from spacy_idrr.models.torch.dropout import CheapAttentionDropout


@given(st.lists(st.integers(3, 90), max_size=40), st.integers(1, 600))
def test_every_pass_is_packed_once_within_the_budget(lengths, budget):
    batches = list(pack_rows([Pass([number] * n) for number, n in enumerate(lengths)], budget))
    assert sorted(one.ids[0] for rows in batches for row in rows for one in row) == list(range(len(lengths)))
    for rows in batches:
        assert len(rows) == 1 or len(rows) * max(sum(len(one.ids) for one in row) for row in rows) <= budget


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
    summaries = []
    for is_train in (False, True):
        batches = list(model.encoder.batches([query], torch.device("cpu"), is_train))
        assert ("position_ids" in batches[0].inputs.features) == is_train
        rows = [
            row
            for b in batches
            for row in zip(b.indices, model.network.eval().encoder(b.inputs).summary, strict=True)
        ]
        summaries.append(torch.stack([summary for _, summary in sorted(rows, key=lambda row: row[0])]))
    assert torch.allclose(*summaries, atol=1e-5)


def test_attention_with_cheap_dropout_is_unbiased():
    torch.manual_seed(0)
    query, key, value = torch.randn(3, 1, 2, 6, 4).expand(3, 4000, 2, 6, 4)
    mask = torch.rand(6, 6) < 0.7
    attend = torch.nn.functional.scaled_dot_product_attention
    with CheapAttentionDropout():
        dropped = attend(query, key, value, attn_mask=mask, dropout_p=0.2)
    assert torch.allclose(dropped.mean(dim=0), attend(query, key, value, attn_mask=mask)[0], atol=0.05)
    assert dropped.std(dim=0).mean() > 0.1
