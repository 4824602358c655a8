"""Parts a caption into its object and its context, by spaCy's dependency parse."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from veriground.audit.objects import category_of, vocabulary
from veriground.language import lexicon, words

RULES = ("default", "strict")
_NOUNS = ("NOUN", "PROPN")
_BELOW_HEAD = ("pobj", "dobj", "poss")


class Split(NamedTuple):
    before: str
    object: str
    after: str
    plural: bool


def plain(caption: str) -> str:
    return " ".join(caption.encode(errors="replace").decode().lower().split())


def _strict(doc: Any) -> Any:
    """The one noun that is the root, or the subject of a verb that is."""
    roots = [token for token in doc if token.dep_ == "ROOT"]
    subjects = [each for root in roots for each in root.lefts if each.dep_.startswith("nsubj")]
    heads = [each for each in roots if each.pos_ in _NOUNS]
    heads = heads or [each for each in subjects if each.pos_ in _NOUNS]
    return heads[0] if len(heads) == 1 else None


def _visible(token: Any) -> bool:
    form = lexicon.noun_form(token.text)
    if form is None or token.text in words.SHADES or token.text in words.POSITIONS:
        return False
    return bool(lexicon.kind(form[0])) and form[0] not in words.PORTIONS


def _names_category(token: Any) -> bool:
    return token.text not in words.POSITIONS and bool(category_of(token.text))


def _repaired(doc: Any) -> Any:
    """The parser was trained on sentences, and takes "bear facing camera" for an order.

    So a noun that names a category comes first, unless a preposition or an owner's "'s" shows
    that it belongs to the context. Next comes the parse's head, then any noun that can be seen.
    """
    head = _strict(doc)
    first_link = next((t.i for t in doc if t.i and t.text in words.RELATIONS), len(doc))
    for token in doc[:first_link]:
        following = doc[token.i + 1] if token.i + 1 < len(doc) else None
        colour = token.text in words.SHADES and following is not None and following.i < first_link
        last = following is None or following.pos_ == "VERB" or not _names_category(following)
        if _names_category(token) and token.dep_ != "poss" and last and not colour:
            return token
    if head is not None and _visible(head):
        return head
    named = [token for token in doc if _names_category(token) and token.text not in words.SHADES]
    seen = [token for token in doc if _visible(token)]
    nouns = [token for token in doc if token.pos_ in _NOUNS or token.text in words.GENERIC]
    above = [token for token in seen if token.dep_ not in _BELOW_HEAD]
    return next(iter(named + above + [head] * (head is not None) + seen + nouns), None)


def _is_name(text: str) -> bool:
    singular = (lexicon.noun_form(text) or (text,))[0]
    known = singular in vocabulary() or singular in words.SYNONYMS
    return known or (bool(lexicon.kind(singular)) and singular.split()[0] not in words.SHADES)


def _split(doc: Any, head: Any) -> Split:
    """The object takes in a neighbour with which it makes one name, such as "teddy bear"."""
    pairs = (doc[max(head.i - 1, 0) : head.i + 1], doc[head.i : head.i + 2])
    span = next((p for p in pairs if len(p) == 2 and _is_name(p.text)), doc[head.i : head.i + 1])
    form = lexicon.noun_form(span.text)
    plural = (form[1] if form else span[-1].tag_ == "NNS") or span.text in words.PAIRS
    return Split(doc.text[: span.start_char], span.text, doc.text[span.end_char :], plural)


def split_all(pipeline: Any, captions: Sequence[str], rule: str) -> list[Split | None]:
    """None for a caption without a clear head."""
    find = _strict if rule == "strict" else _repaired
    docs = pipeline.pipe(map(plain, captions), batch_size=256)
    return [None if (head := find(doc)) is None else _split(doc, head) for doc in docs]
