"""Spells out contractions: "the dog's sleeping" owns nothing, and "theres" is "there is"."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    rewrite_all,
)

_BEFORE_IS = "that who what here there where it he she nobody everybody".split()


def _with_is(found: Found) -> list[Token]:
    """ "Theres" lacks its apostrophe."""
    return [replace(found.token, word=found.match[1]), replace(found.token, word="is")]


def _its(found: Found) -> list[Token] | None:
    """ "With it's mouth open" means "its", as "on it's side" does."""
    owns = found.previous in words.RELATIONS or found.previous.endswith("ing")
    return read_as("its")(found) if owns and found.following not in FUNCTION_WORDS else None


def _is_short_for_is(found: Found) -> list[Token] | None:
    """In "the cat's under the table" and "the dog's sleeping", nothing is owned."""
    word, later = found.following, [token.word for token in found.after[1:2]]
    placed = word in words.RELATIONS and bool(later) and later[0] in words.DETERMINERS
    doing = word.endswith("ing") and lexicon.verb_form(word) and not kind_named(found.after[0])
    said = placed or word in ("not", "a", "an") or (doing and FUNCTION_WORDS.issuperset(later))
    return read_as("is")(found) if said and kind_named(found.before[-1]) else None


_RULES: tuple[tuple[str, Reader], ...] = (
    ("^(there|what|where|who|that)s(?= [a-z])", _with_is),
    ("it 's(?= [a-z])", _its),
    ("|".join(rf"(?<=\b{word} )'s" for word in _BEFORE_IS), read_as("is")),
    ("(?<=[a-z] )'s(?= [a-z])", _is_short_for_is),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave an "'s" only where something is owned."""
    return rewrite_all(phrase, tokens, _RULES)
