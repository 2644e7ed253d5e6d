"""A tiny corpus with every kind of relation, and models that learn it. It is model-written."""

import spacy
from spacy.tokens import DocBin
from spacy.util import fix_random_seed
from toys import LDSGM, NAME, as_example, make_optimizer

from spacy_idrr import DiscourseRelation

# Each text with its relations: kind, Arg1, Arg2, connective in the text, sense, inserted connective.
TEXTS = {
    "The bus had gone. We took a taxi.": [
        ("Implicit", ["The bus had gone."], ["We took a taxi."], [], "Contingency.Cause.Result", "so")
    ],
    "We took a taxi because the bus had gone.": [
        ("Explicit", ["We took a taxi"], ["the bus had gone."], ["because"], "Contingency.Cause.Reason", None)
    ],
    "When the bus had gone, we walked away.": [
        ("Explicit", ["we walked away."], ["the bus had gone,"], ["When"], "Temporal.Synchronous", None)
    ],
    "Tom likes tea and coffee. Ann however prefers the lake.": [
        (
            "Explicit",
            ["Tom likes tea and coffee."],
            ["Ann", "prefers the lake."],
            ["however"],
            "Comparison.Contrast",
            None,
        )
    ],
    "She locked the door and walked away.": [
        (
            "Implicit",
            ["She locked the door"],
            ["and walked away."],
            [],
            "Temporal.Asynchronous.Precedence",
            "then",
        ),
        ("Explicit", ["She locked the door"], ["walked away."], ["and"], "Expansion.Conjunction", None),
    ],
    "Herons nest here. The lake is large.": [
        ("EntRel", ["Herons nest here."], ["The lake is large."], [], None, None)
    ],
}
EXTRACTOR = {"@architectures": "spacy_idrr.ClauseExtractor.v1", "rows": 211, "width": 16, "lstm_width": 24}


def gold_doc(nlp, text):
    doc = nlp.make_doc(text)
    relations = []
    for kind, *roles, sense, inserted in TEXTS[text]:
        spans = [
            [doc.char_span(text.index(part), text.index(part) + len(part)) for part in role] for role in roles
        ]
        parts = (sense or "").split(".")
        path = {"class": parts[0], "type": ".".join(parts[:2]), "subtype": sense}
        path["connective"] = inserted or " ".join(roles[2]).lower()
        relations.append(DiscourseRelation(*spans, kind=kind, labels=path if sense else None))
    doc._.discourse_relations = relations
    return doc


def make_examples(nlp):
    return [as_example(nlp, gold_doc(nlp, text)) for text in TEXTS]


def save_corpus(nlp, path, copies=1):
    DocBin(docs=[gold_doc(nlp, text) for text in TEXTS] * copies, store_user_data=True).to_disk(path)
    return path


def outline(doc):
    """Everything about its relations but the scores."""
    return [
        (each.kind, each.labels, *([part.text for part in role] for role in roles(each)))
        for each in relations(doc)
    ]


def relations(doc):
    return doc._.discourse_relations


def roles(pair):
    return pair.arg1_parts, pair.arg2_parts, pair.connective_parts


def fit(nlp, steps, examples=None):
    examples = examples or make_examples(nlp)
    optimizer = nlp.initialize(lambda: examples, sgd=make_optimizer(total_steps=steps))
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def train_extractor():
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_arguments", config={"model": {**EXTRACTOR, "dropout": 0.1}})
    return fit(nlp, 100)


def parser_model(encoder, **settings):
    return {
        "@architectures": "spacy_idrr.RelationParser.v1",
        "encoder": {"@architectures": "spacy_idrr.ParagraphEncoder.v1", "name": str(encoder), **settings},
        "head": LDSGM,
        "kind_width": 24,
    }


def train_parser(encoder, extractor, steps=100, **initialize):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME, config={"model": parser_model(encoder, adapter_rank=4)})
    nlp.config["initialize"]["components"][NAME] = {"extractor": extractor and str(extractor), **initialize}
    return fit(nlp, steps)
