"""Paragraphs and sentences of a Doc, found without changing it."""

import re
import unicodedata
from itertools import pairwise

import numpy
from spacy.attrs import IS_ALPHA, IS_SPACE, SENT_START
from spacy.tokens import Doc, Span

_PLAIN_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"")

_LINE_BREAK = re.compile(r"\r\n|[\r\n\x85\u2028]")
_PAGE_OR_PARAGRAPH_MARK = re.compile(r"[\f\u2029]")
_TERMINAL = re.compile(r"[.!?…。！？؟।]+$")
_WIDE_TERMINALS = "。！？"
_CLOSERS = frozenset("\"'”’»)]}）」』》】")
_LIST_MARKER = re.compile(r"[-*•–—‣◦]\s|\(?(\d{1,3}|[a-z])[.)]\s|#+\s")
_MARKDOWN_HEADING = re.compile(r"#+\s")
_MAX_HEADING = 14
_CITATION = re.compile(r"\[\d{1,3}\]")
_CITED_END = re.compile(r"[.!?][\"'”’)]*(\s*\[\d{1,3}\])+$")
# What follows a quotation that ends in "!" or "?", and belongs to its sentence.
_ATTRIBUTION = re.compile(
    r"([A-Z][\w.]*\s+){1,3}(said|says?|asked|asks?|cried|shouted|replied|called|whispered|yelled|exclaimed)\b"
)
# Abbreviations that stand before a name or a number, and so end no sentence.
_LEADING_ABBREVIATION = re.compile(
    r"(mrs?|ms|dr|prof|st|mt|gen|gov|sen|rep|rev|hon|lt|col|capt|sgt|figs?|eqs?|vol|pp?|ch|sec|art"
    r"|approx|ca|cf|vs?|viz|e\.g|i\.e)\.?$",
    re.IGNORECASE,
)
# These may end a sentence, but do so only before a capital.
_TRAILING_ABBREVIATION = re.compile(r"(etc|al|no|inc|ltd|co|corp|jr|sr|dept|est|ft|in|oz|lbs?|[a-z])$", re.I)


def plain_word(word: str) -> str:
    """With straight quotes and composed accents, since typography must not change a relation."""
    return word if word.isascii() else unicodedata.normalize("NFC", word).translate(_PLAIN_QUOTES)


def is_paragraph_break(whitespace: str) -> bool:
    """A blank line ends a paragraph. A single line break, as in wrapped text, does not."""
    return len(_LINE_BREAK.findall(whitespace)) > 1 or bool(_PAGE_OR_PARAGRAPH_MARK.search(whitespace))


def find_paragraphs(doc: Doc) -> list[Span]:
    """The paragraphs of a Doc, without the whitespace around them."""
    return [doc[words[0] : words[-1] + 1] for words in _words_by_paragraph(doc)]


def find_sentences(doc: Doc) -> list[list[Span]]:
    """The sentences of each paragraph. Boundaries that the Doc has are kept, and rules decide the rest."""
    marks, is_alpha = doc.to_array([SENT_START, IS_ALPHA]).astype("int64").T.tolist()
    return [part for words in _words_by_paragraph(doc) for part in _split(doc, words, marks, is_alpha)]


def _words_by_paragraph(doc: Doc) -> list[list[int]]:
    paragraphs: list[list[int]] = []
    previous = -1
    for word in numpy.flatnonzero(doc.to_array(IS_SPACE) == 0).tolist():
        gap = doc[previous + 1 : word] if word > previous + 1 else ()
        if not paragraphs or (gap and is_paragraph_break("".join(token.text for token in gap))):
            paragraphs.append([])
        paragraphs[-1].append(word)
        previous = word
    return paragraphs


def _split(doc: Doc, words: list[int], marks: list[int], is_alpha: list[int]) -> list[list[Span]]:
    """One paragraph's sentences. A heading that no blank line sets off is a paragraph of its own too."""
    paragraphs: list[list[Span]] = [[]]
    start = words[0]
    for previous, current in pairwise(words):
        # A parser often starts the sentence at the whitespace before its first word.
        marked, has_gap = 1 in marks[previous + 1 : current + 1], current > previous + 1
        if not marked and (marks[current] or (is_alpha[previous] and not has_gap)):
            continue
        is_heading = has_gap and _is_heading(doc, start, previous, current)
        if marked or is_heading or _starts_sentence(doc, start, previous, current):
            paragraphs[-1].append(doc[start : previous + 1])
            paragraphs += [[]] if is_heading else []
            start = current
    paragraphs[-1].append(doc[start : words[-1] + 1])
    return paragraphs


def _is_heading(doc: Doc, start: int, previous: int, current: int) -> bool:
    """A whole line, without a full stop, that ends sooner than wrapping would have ended it."""
    if previous - start > _MAX_HEADING or not _LINE_BREAK.search(doc[previous + 1 : current].text):
        return False
    line, following = doc[start : previous + 1].text, doc[current : current + 40].text
    if _LINE_BREAK.search(line) or (start and not _LINE_BREAK.search(doc[start - 1].text)):
        return False
    if _MARKDOWN_HEADING.match(line):
        return True
    next_line = " ".join(_LINE_BREAK.split(following)[0].split())
    breaks_off = not line[-1].isalnum() or (doc[previous].is_stop and doc[previous].is_lower)
    if breaks_off or line[0].islower() or _LIST_MARKER.match(line):
        return False
    would_have_fitted = len(line) + len(next_line.split()[0]) < 0.8 * len(next_line)
    return would_have_fitted and next_line.lstrip("\"'“‘(")[:1].isupper()


def _starts_sentence(doc: Doc, start: int, previous: int, current: int) -> bool:
    """Whether a new sentence begins at `current`, given that the last one began at `start`."""
    if current > previous + 1 and _starts_list_item(doc, start, previous, current):
        return True
    last = previous
    if doc[last].text == "]":
        # A citation mark after the full stop, as in "won. [2]", stays with its sentence.
        cited = _CITED_END.search(doc[max(start, last - 20) : last + 1].text)
        if cited and doc[current].text != "[":
            return bool(doc[previous].whitespace_ or current > previous + 1) and not doc[current].is_lower
    while last > start and doc[last].text in _CLOSERS:
        last -= 1
    terminal = _TERMINAL.search(doc[last].text)
    if terminal is None:
        return False
    word = doc[current]
    if terminal[0][-1] in _WIDE_TERMINALS:
        return word.text not in _CLOSERS and not _TERMINAL.match(word.text)
    if not (doc[previous].whitespace_ or current > previous + 1) or word.text in ",;:)]":
        return False
    if word.text == "[" and _CITATION.match(doc[current : current + 3].text) and current == previous + 1:
        return False
    if last < previous and terminal[0][-1] != "." and _ATTRIBUTION.match(doc[current : current + 5].text):
        return False
    is_lower = word.text[0].islower()
    if terminal[0] != ".":
        return not is_lower or (last == previous and terminal[0][-1] in "!?")
    if terminal.start() > 0 and unicodedata.combining(doc[last].text[terminal.start() - 1]):
        # The tokenizer splits no full stop from a decomposed accent.
        return not is_lower or last == previous
    if terminal.start() > 0:
        # The tokenizer kept the full stop, as in "U.S.": only a word such as "The" shows a new sentence.
        abbreviation = doc[last].text
        is_initial = len(abbreviation) == 2
        return (
            word.is_title and word.is_stop and not (is_initial or _LEADING_ABBREVIATION.match(abbreviation))
        )
    if last == start or (last == start + 1 and doc[start].like_num):
        return False
    before = doc[last - 1]
    if not before.whitespace_ and last == previous:
        if _LEADING_ABBREVIATION.match(before.text):
            return False
        if _TRAILING_ABBREVIATION.match(before.text):
            return word.text[0].isupper() or word.is_quote
    return not is_lower or last == previous


def _starts_list_item(doc: Doc, start: int, previous: int, current: int) -> bool:
    starts_line = _LINE_BREAK.search(doc[previous + 1 : current].text)
    if not starts_line or not _LIST_MARKER.match(doc[current : current + 4].text):
        return False
    # A line of wrapped text may happen to begin with a dash or a number too.
    return doc[previous].text in ":;.!?" or bool(_LIST_MARKER.match(doc[start : start + 4].text))
