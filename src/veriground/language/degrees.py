"""Reads comparatives and superlatives: "the darker horse", "the least ripe banana".

Those of size and place ("tallest", "closer") are positions, and "darker than" is a link.
"""

import re
from dataclasses import replace
from typing import cast

from veriground.language import counts, lexicon, words
from veriground.language.drafts import Draft
from veriground.language.query import Degree
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    ends_there,
    kind_named,
    read_as,
    rewrite_all,
    unread,
)

_ALSO_THINGS = ("cleaner", "lighter", "warmer", "drier", "wetter", "fuller", "rounder")
_NO_DEGREES = FUNCTION_WORDS | {*"earnest former gamer hinder honest later lesser modest".split()}
_CHILDREN = ("boy", "girl", "child", "baby")


def _adjective(word: str) -> str | None:
    """The one that this is the comparative or superlative of: "riper" and "ripest" give "ripe"."""
    stem = word.removesuffix("er").removesuffix("est")
    forms = f"{stem}e", stem, re.sub(r"(.)\1$", r"\1", stem), re.sub("i$", "y", stem)
    return next((form for form in forms if len(form) > 2 and _is_gradable(form)), None)


def _is_gradable(word: str) -> bool:
    closed = (words.POSITIONS, words.NUMBERS, words.PEOPLE, FUNCTION_WORDS)
    return "a" in lexicon.classes(word) and not any(word in group for group in closed)


def _inflected(found: Found) -> list[Token] | None:
    word = found.match[0]
    hyphenated = found.phrase[found.token.span[1] :].startswith("-")
    if word in _NO_DEGREES or word in words.POSITIONS or hyphenated or found.following == "than":
        return None
    describes = word in _ALSO_THINGS and not ends_there(found)
    names = "n" in lexicon.classes(word) and not describes
    if names or lexicon.is_forename(word) or (adjective := _adjective(word)) is None:
        return None
    degree: Degree = "most" if word.endswith("est") else "more"
    return [replace(found.token, word=adjective, tag="modifier", degree=degree)]


def _with_adverb(found: Found) -> list[Token] | None:
    """Unlike "more red cars" and "most young people", which say how many."""
    degree, word = cast(Degree, found.match[1]), found.match[2]
    form = lexicon.verb_form(word)
    describes = lexicon.classes(word)[:1] == "a" or (form is not None and form[1] == "ed")
    if word in words.POSITIONS:
        return read_as(word)(found) if degree in ("more", "most") else None
    if not describes or word in FUNCTION_WORDS or found.following == "than":
        return None
    return [replace(found.token, word=word, tag="modifier", degree=degree)]


def _second_most(found: Found) -> list[Token] | None:
    """As in "the second oldest": only sizes and places are counted along."""
    rank, graded = found.inside
    return unread(found) if rank.tag == "ordinal" and graded.degree else None


def _among(found: Found) -> list[Token] | None:
    """ "The darkest dog of the three" is one dog."""
    compared = any(token.degree or token.word in words.POSITIONS for token in found.before)
    return [] if compared and any(map(kind_named, found.before)) else None


_RULES: tuple[tuple[str, Reader], ...] = (
    ("(?:(?<=the )|(?<= is )|(?<=^a )|(?<= a )|^)(more|most|less|least) ([a-z]+)", _with_adverb),
    ("[a-z]{3,}(?:er|est)", _inflected),
    ("# #", _second_most),
    ("in the (?:group|herd|bunch)$", _among),
    ("(?<=est )among(?:st)?(?= the )", read_as("of")),
    (f"(?<=[a-z] )of (?:the|these|all) (?:{counts.IN_WORDS})$", _among),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each, whose word is the plain adjective."""
    return rewrite_all(phrase, tokens, _RULES)


def comparative(link: str) -> tuple[str, Degree] | None:
    """The adjective and degree of a link such as "darker than" or "less muddy than"."""
    *said, last = link.split()
    if last != "than" or link in words.LINKS:
        return None
    if len(said) == 2 and said[0] in ("more", "less"):
        return said[1], cast(Degree, said[0])
    adjective = _adjective(said[0]) if len(said) == 1 and said[0].endswith("er") else None
    return (adjective, "more") if adjective else None


def compares(token: Token, draft: Draft) -> bool:
    """Whether a word with a degree sets the thing against the others in the picture. "An older
    man" and "darker clouds" are only old and dark, but an older child is not old."""
    noun = draft.noun and draft.noun.word
    if token.degree != "more" or not noun or (token.word == "old" and noun in _CHILDREN):
        return True
    bare = not (draft.determiner or draft.plural or token.word in ("old", "young"))
    return bare or draft.determiner == "the"
