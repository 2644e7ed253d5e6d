"""Tiny encoders, Docs and pipelines for the tests. The sentences and their labels are model-written."""

import re
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import fix_random_seed, registry

from spacy_idrr import DiscourseRelation, IdrrError

ROOT = Path(__file__).parent.parent
NAME = "discourse_relation"

PAIRS = [
    ("The ferry stayed in port.", "A gale was blowing.", "Contingency.Cause", "because"),
    ("The bus had gone.", "We took a taxi.", "Contingency.Cause", "so"),
    ("Tom likes tea.", "Ann prefers coffee.", "Comparison.Contrast", "but"),
    ("She locked the door.", "She walked away.", "Temporal.Asynchronous", "then"),
    ("Many birds live here.", "Herons nest by the lake.", "Expansion.Instantiation", "for example"),
    ("The room was large.", "It was bright too.", "Expansion.Conjunction", "and"),
]
TEXT_PAIRS = [pair[:2] for pair in PAIRS]
TEXT = (
    "The bus had gone. We took a taxi. Tom likes tea. Ann prefers coffee.\n\nIt was bright. She walked away."
)

LDSGM = {"@architectures": "spacy_idrr.LDSGM.v1", "hidden_width": 24, "label_width": 8, "dropout": 0.0}
SGCN = {"@architectures": "spacy_idrr.SGCN.v1", "lstm_width": 12, "gcn_width": 16, "hidden_width": 16}
BILSTM = {"@architectures": "spacy_idrr.BiLSTM.v1", "lstm_width": 12, "hidden_width": 16}
VECTORS = {
    "@architectures": "spacy_idrr.Tok2VecEncoder.v1",
    "tok2vec": {"@architectures": "spacy_idrr.WordVectors.v1", "width": 16, "rows": 200},
}


def pair_encoder(folder, **settings):
    return {"@architectures": "spacy_idrr.PairEncoder.v1", "name": str(folder), **settings}


def paragraph_encoder(folder, **settings):
    return {
        "@architectures": "spacy_idrr.ParagraphEncoder.v1",
        "name": str(folder),
        "adapter_rank": 0,
        **settings,
    }


def save_toy_encoder(folder, family):
    """A randomly initialised one-layer "roberta" or "bert", with a tokenizer learnt from PAIRS."""
    import torch
    import transformers

    texts = [" " + text for pair in TEXT_PAIRS for text in pair]
    texts += [text.lower() for text in texts]
    if family == "roberta":
        tokenizer = transformers.RobertaTokenizer().train_new_from_iterator(texts, 420, show_progress=False)
    else:
        # WordPiece's trainer numbers its pieces differently on each run.
        words = sorted(set(re.findall(r"\w+|\.", " ".join(texts).lower())))
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
        tokenizer = transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(pieces)})
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=65 + tokenizer.pad_token_id,
        initializer_range=0.3,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def label_path(sense, connective):
    return {"class": sense.split(".")[0], "type": sense, "connective": connective}


def gold_doc(nlp, pairs=PAIRS, separator="\n\n"):
    """One Doc of all the pairs, by default a paragraph each."""
    doc = nlp.make_doc(separator.join(f"{arg1} {arg2}" for arg1, arg2, *_ in pairs))
    relations, start = [], 0
    for arg1, arg2, sense, connective in pairs:
        middle = start + len(arg1) + 1
        spans = doc.char_span(start, middle - 1), doc.char_span(middle, middle + len(arg2))
        relations.append(DiscourseRelation(*spans, labels=label_path(sense, connective)))
        start = middle + len(arg2) + len(separator)
    doc._.discourse_relations = relations
    return doc


def as_example(nlp, reference):
    return Example(nlp.make_doc(reference.text), reference)


def make_examples(nlp, pairs=PAIRS):
    return [as_example(nlp, gold_doc(nlp, [pair])) for pair in pairs]


def add_component(nlp, encoder, head=LDSGM, name=NAME, **settings):
    model = {"@architectures": "spacy_idrr.RelationModel.v1", "encoder": encoder, "head": head}
    return nlp.add_pipe(NAME, name=name, config={"model": model, **settings})


def make_optimizer(**settings):
    return registry.get("optimizers", "spacy_idrr.AdamW.v1")(
        **{"learn_rate": 0.02, "encoder_learn_rate": 0.01, **settings}
    )


def make_pipeline(encoder, head=LDSGM, steps=0, nlp=None, **settings):
    """A pipeline that is initialized on PAIRS, and trained on them for some steps."""
    fix_random_seed(0)
    nlp = nlp or spacy.blank("en")
    add_component(nlp, encoder, head, **settings)
    examples = make_examples(nlp)
    optimizer = nlp.initialize(lambda: examples, sgd=make_optimizer())
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def flat_scores(relations):
    return [score for relation in relations for level in relation.scores.values() for score in level.values()]


def records(doc):
    return [relation.to_dict() for relation in doc._.discourse_relations]


def save_corpus(nlp, folder, splits=("train", "dev")):
    folder.mkdir(exist_ok=True)
    for split in splits:
        DocBin(docs=[gold_doc(nlp)], store_user_data=True).to_disk(folder / f"{split}.spacy")
    return folder


def ready_pipeline(**config):
    """One with the shipped weights. The test is skipped if their encoder cannot be fetched."""
    nlp = spacy.blank("en")
    try:
        nlp.add_pipe(NAME, config=config).load()
    except IdrrError as error:
        if "Could not load the encoder" not in str(error):
            raise
        pytest.skip(str(error).splitlines()[0])
    return nlp
