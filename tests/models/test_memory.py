"""The settings that keep memory level. `benchmark --scale` measures their effect."""

import os

import pytest
from toys import make_pipeline, pair_encoder

SIZES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16", "LRU_CACHE_CAPACITY": "1"}


@pytest.mark.parametrize("own", SIZES)
def test_a_model_limits_only_the_caches_that_the_user_has_not_sized(roberta, monkeypatch, own):
    for name in SIZES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(own, "1024")
    make_pipeline(pair_encoder(roberta))
    assert {name: os.environ[name] for name in SIZES} == {**SIZES, own: "1024"}
