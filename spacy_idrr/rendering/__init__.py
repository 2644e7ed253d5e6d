"""Self-contained HTML pages."""

from collections.abc import Iterable
from html import escape
from typing import Any

from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ..errors import IdrrError
from ..relations import DiscourseRelation
from ..storage import RELATIONS_KEY
from .documents import render_documents
from .explanation import render_explanation


def render(
    subject: Doc | Iterable[Doc] | DiscourseRelation,
    *,
    component: Any = None,
    relations_key: str = RELATIONS_KEY,
    jupyter: bool | None = None,
) -> str | None:
    """A page of Docs with their relations, or of why `component` read one relation as it did.

    In Jupyter it is displayed, as with displaCy. Elsewhere, or with `jupyter=False`, it is returned.
    """
    if isinstance(subject, DiscourseRelation):
        if not hasattr(component, "inspect"):
            raise IdrrError(
                'To see inside one relation, pass `component=nlp.get_pipe("discourse_relation")`.'
            )
        page = render_explanation(subject, component.inspect(subject))
    else:
        docs = [subject] if isinstance(subject, Doc | str) else list(subject)
        if not all(isinstance(doc, Doc) for doc in docs):
            raise IdrrError("Give `render` a Doc, several Docs, or one relation: render(nlp(text)).")
        page = render_documents(docs, relations_key)
    if not (is_in_jupyter() if jupyter is None else jupyter):
        return page
    from IPython.display import HTML, display

    # The frame keeps the page's styles and script apart from the notebook's.
    style = "width: 100%; height: 34rem; border: 0"
    display(
        HTML(f'<div><iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe></div>')
    )
    return None
