"""Labels in plain words. "First" is Arg1 and "second" is Arg2."""

# Each by the last part of a label. Arg1-as-... and Arg2-as-... are below.
_GLOSSES = {
    # Kinds
    "implicit": "No word in the text states the link; a reader infers it.",
    "explicit": "A connective in the text, such as 'because', states the link.",
    "altlex": "A phrase that is not a connective, such as 'this is why', states the link.",
    "altlexc": "A grammatical construction, such as 'so big that', states the link.",
    "hypophora": "The first asks a question and the second answers it.",
    "entrel": "The second says more about someone or something in the first, with no other link.",
    "norel": "The two stand side by side with no link.",
    # Classes
    "temporal": "The two are related in time.",
    "contingency": "One is the cause, condition or purpose of the other.",
    "comparison": "The two are compared.",
    "expansion": "One adds to the other or fills it out.",
    # Temporal
    "asynchronous": "One happens before the other.",
    "precedence": "The first happens, and then the second.",
    "succession": "The first happens after the second.",
    "synchronous": "The two happen at the same time.",
    # Contingency
    "cause": "One causes or explains the other.",
    "reason": "The second gives the reason for the first.",
    "result": "The second is a result of the first.",
    "negresult": "The first prevents the second.",
    "cause+belief": "One is the evidence for believing the other.",
    "reason+belief": "The second is the evidence for believing the first.",
    "result+belief": "The second is a conclusion drawn from the first.",
    "cause+speechact": "One explains why the other is said or asked.",
    "reason+speechact": "The second explains why the first is said or asked.",
    "result+speechact": "The first explains why the second is said or asked.",
    "condition": "One holds if the other does.",
    "condition+speechact": "One is said or asked in case the other holds.",
    "negative-condition": "One holds unless the other does.",
    "negative-condition+speechact": "One is said or asked in case the other does not hold.",
    "purpose": "One is done in order to bring about the other.",
    # Comparison
    "concession": "One leads you to expect something, and the other denies it.",
    "concession+speechact": "One denies what saying the other implies.",
    "expectation": "The second leads you to expect something, and the first denies it.",
    "contra-expectation": "The first leads you to expect something, and the second denies it.",
    "contrast": "The two differ in some way that is pointed out.",
    "similarity": "The two are alike in some way that is pointed out.",
    # Expansion
    "conjunction": "The second adds another point of the same sort.",
    "disjunction": "The two are alternatives.",
    "equivalence": "The two say the same thing in different words.",
    "exception": "One is an exception to the other.",
    "instantiation": "One is an example of the other.",
    "level-of-detail": "One describes the other in more detail.",
    "restatement": "The second says the first again, in more, less or the same detail.",
    "specification": "The second describes the first in more detail.",
    "generalization": "The second sums up the first.",
    "manner": "One tells how the other is done.",
    "substitution": "One is ruled out, and the other holds instead.",
    "chosen alternative": "The first is ruled out, and the second holds instead.",
    "list": "The two are items of a list.",
    "progression": "The second goes a step further than the first.",
    "background": "One gives the background to the other.",
}
_SYNONYMS = {
    "synchrony": "synchronous",
    "causation": "cause",
    "conditional": "condition",
    "alternative": "disjunction",
    "pragmatic cause": "cause+belief",
    "justification": "reason+belief",
    "pragmatic condition": "condition+speechact",
    "pragmatic concession": "concession+speechact",
    "pragmatic contrast": "contrast",
}
_ROLES = {
    "cond": "The {this} is the condition under which the {other} holds.",
    "negcond": "The {other} holds unless the {this} does.",
    "goal": "The {this} is the goal of the {other}.",
    "denier": "The {other} leads you to expect something, and the {this} denies it.",
    "excpt": "The {this} is an exception to the {other}.",
    "instance": "The {this} is an example of the {other}.",
    "detail": "The {this} describes the {other} in more detail.",
    "manner": "The {this} tells how the {other} is done.",
    "subst": "The {other} is ruled out, and the {this} holds instead.",
}
_GLOSSES |= {name: _GLOSSES[same] for name, same in _SYNONYMS.items()}
_GLOSSES |= {f"arg1-as-{role}": text.format(this="first", other="second") for role, text in _ROLES.items()}
_GLOSSES |= {f"arg2-as-{role}": text.format(this="second", other="first") for role, text in _ROLES.items()}


def explain(label: str) -> str | None:
    """A sense or kind in plain words, or None if it is unknown. A rare subtype gets its type's gloss."""
    parts = label.strip().lower().split(".")
    return next((_GLOSSES[part] for part in reversed(parts) if part in _GLOSSES), None)
