import json
import os
import pickle
import shutil
import subprocess
import sys
from importlib.metadata import distribution

import pytest
import spacy
from toys import NAME, TEXT, make_pipeline, paragraph_encoder, records

from spacy_idrr import IdrrError


def run_python(script, *args):
    environment = {**os.environ, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "2"}
    done = subprocess.run(
        [sys.executable, script, *map(str, args)],
        capture_output=True,
        text=True,
        env=environment,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


FRESH_PROCESS = """
import json, multiprocessing, sys
import spacy

if __name__ == "__main__":
    nlp = spacy.load(sys.argv[1])
    # Long enough for torch to start its threads, which a forked worker must then do without.
    texts = [sys.argv[2], "", "\\n\\n".join([sys.argv[2]] * 50)]
    results = [[nlp(text) for text in texts]]
    for method in ("fork", "spawn"):
        multiprocessing.set_start_method(method, force=True)
        results.append(list(nlp.pipe(texts, n_process=2, batch_size=1)))
    print(json.dumps([[[r.labels for r in doc._.discourse_relations] for doc in docs] for docs in results]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_fresh_offline_process_and_its_workers(roberta, tmp_path):
    encoder = shutil.copytree(roberta, tmp_path / "encoder")
    nlp = make_pipeline(paragraph_encoder(encoder), steps=20)
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(encoder)
    (tmp_path / "script.py").write_text(FRESH_PROCESS)
    labels = [relation.labels for relation in nlp(TEXT)._.discourse_relations]
    assert run_python(tmp_path / "script.py", tmp_path / "pipeline", TEXT) == [[labels, [], labels * 50]] * 3


def test_importing_the_package_does_not_import_transformers(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys, spacy_idrr.cli\nprint(int('transformers' in sys.modules))")
    assert run_python(script) == 0


QUICK_START = """
import json, sys, spacy
saved, weights, text = sys.argv[1:]
found = []
for precision in ("float32", "int8"):
    ready = spacy.blank("en")
    ready.add_pipe("discourse_relation", config={"weights": weights, "precision": precision})
    loaded = spacy.load(saved, config={"components.discourse_relation.precision": precision})
    found += [nlp.get_pipe("discourse_relation").classify([(text, text)]) for nlp in (ready, loaded)]
print(json.dumps([sum(map(len, found)), sorted({"transformers.modeling_utils", "sympy"} & set(sys.modules))]))
"""


def test_predicting_on_a_cpu_skips_the_slowest_imports(trained_path, weights, tmp_path):
    (tmp_path / "script.py").write_text(QUICK_START)
    assert run_python(tmp_path / "script.py", trained_path, weights, "It rained.") == [4, []]


def test_every_entry_point_loads():
    entry_points = distribution("spacy-idrr").entry_points
    assert {"discourse_relation", "discourse_arguments", "spacy_idrr.LDSGM.v1"} <= entry_points.names
    assert all(callable(entry_point.load()) for entry_point in entry_points)


def test_bytes_and_pickle(trained):
    expected = records(trained(TEXT))
    from_bytes = spacy.util.load_model_from_config(trained.config).from_bytes(trained.to_bytes())
    assert records(from_bytes(TEXT)) == expected
    assert records(pickle.loads(pickle.dumps(trained))(TEXT)) == expected


def test_the_files_are_json_and_safetensors(trained_path):
    assert {path.suffix for path in (trained_path / NAME).iterdir()} == {".json", ".safetensors"}


def test_settings_can_be_overridden_on_loading(trained_path):
    nlp = spacy.load(trained_path, config={"components": {NAME: {"relations_key": "elsewhere"}}})
    doc = nlp(TEXT)
    assert (len(doc._.elsewhere), doc._.discourse_relations) == (4, [])
    with pytest.raises(IdrrError, match="does not fit the model in the config"):
        spacy.load(trained_path, config={f"components.{NAME}.model.head.hidden_width": 7})


@pytest.mark.parametrize("name", ["weights.safetensors", "wordpieces.json", "labels.json", "manifest.json"])
@pytest.mark.parametrize("damage", ["missing", "cut short"])
def test_a_damaged_model(trained_path, tmp_path, name, damage):
    file = shutil.copytree(trained_path, tmp_path / "copy") / NAME / name
    file.unlink() if damage == "missing" else file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(IdrrError, match=f"copy/{NAME} is damaged: {name} is .*again"):
        spacy.load(tmp_path / "copy")


def test_damaged_bytes(trained):
    with pytest.raises(IdrrError, match="damaged"):
        trained.get_pipe(NAME).from_bytes(trained.get_pipe(NAME).to_bytes()[:-20])


def test_a_newer_format(trained_path, tmp_path):
    (shutil.copytree(trained_path, tmp_path / "copy") / NAME / "manifest.json").write_text('{"version": 99}')
    with pytest.raises(IdrrError, match="newer spacy-idrr"):
        spacy.load(tmp_path / "copy")
