import json
from statistics import mean, stdev

import pytest
from spacy.util import load_model_from_config
from toys import NAME, ROOT, save_corpus

from spacy_idrr.training.experiment_plan import read_plan

PLAN = f"""
config: {json.dumps(str(ROOT / "configs/sgcn.cfg"))}
seeds: 1
overrides: {{training.max_steps: 1, training.eval_frequency: 1}}
variants:
  SGCN: {{}}
  Baseline:
    components.{NAME}.model.head: {{"@architectures": spacy_idrr.BiLSTM.v1}}
tables:
  - title: Toy
    columns: {{F1: class_macro_f, Absent: class_per_label/Nothing/f}}
    paper: {{dev: {{SGCN: [47.38, null]}}}}
"""


def test_an_experiment_carries_on_and_tabulates(command, english, tmp_path):
    (tmp_path / "toy.yml").write_text(PLAN)
    arguments = [
        "experiment",
        tmp_path / "toy.yml",
        save_corpus(english, tmp_path / "corpus"),
        "-o",
        tmp_path,
    ]

    def results():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("runs/*/result.json")}

    assert command(*arguments)[0] == 0
    first = results()
    status, output, _ = command(*arguments, "--seeds", 3)
    assert (status, len(first), len(results())) == (0, 2, 6)
    assert first.items() < results().items()
    runs = [json.loads(file.read_text()) for file in results()]
    scores = [
        100 * run["scores"]["dev"]["discourse_class_macro_f"] for run in runs if run["variant"] == "SGCN"
    ]
    assert f"| SGCN | 3 | {mean(scores):.1f} ± {stdev(scores):.1f} (47.38) | – |" in output
    assert (tmp_path / "toy.md").read_text(encoding="utf-8").strip() == output.strip()
    command(*arguments, "--training.optimizer.learn_rate", 0.5)
    assert len(results()) == 8


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds: 1", "seed: 1", "'seed'"),
        ("seeds: 1", "seeds: [1", "line 3"),
        ("seeds: 1", "extends: toy.yml", "extends itself"),
        ("seeds: 1", "seeds: many", "`seeds`"),
        ("{SGCN: [", "{GCN: [", "'GCN', which is not a variant"),
        (", null]", "]", "one `paper` figure for each column"),
        ("seeds: 1", "splits: [blind]", "blind.spacy is missing"),
        ("F1: class_macro_f", "F1: class_marco_f", "no score 'class_marco_f'"),
    ],
)
def test_a_faulty_plan(command, english, tmp_path, old, new, message):
    (tmp_path / "toy.yml").write_text(PLAN.replace(old, new))
    status, _, error = command(
        "experiment", tmp_path / "toy.yml", save_corpus(english, tmp_path), "-o", tmp_path
    )
    assert status == 1
    assert message in error


@pytest.mark.parametrize(
    "file", sorted((ROOT / "configs/experiments").glob("*.yml")), ids=lambda file: file.stem
)
def test_every_shipped_variant_is_a_valid_and_distinct_config(file):
    plan = read_plan(file)
    configs = [plan.make_config(variant, {}) for variant in plan.variants]
    assert len({config.to_str() for config in configs}) == len(configs)
    for config in configs[:8]:
        assert load_model_from_config(config, auto_fill=True).pipe_names == [NAME]
