"""Puts back the marks left out between statements: "the cat is black the dog is white"."""

import re

from veriground.language import lexicon, verbs, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    is_name,
    kind_named,
    rewrite_all,
    untyped,
)

_FINITE = "is|are|has|have|wears|holds"
_PLACE = "on|in|under|behind|near|by|at"
_SIDE = "left|right"
_COLOUR = "|".join(words.COLOURS)


def _after(mark: str, found: Found) -> list[Token]:
    return [untyped(mark, found.token.span[0]), *found.inside]


def _ends_statement(found: Found) -> bool:
    """Whether a whole statement comes before, with its verb and nothing left open."""
    stated = any(token.word in _FINITE.split("|") for token in found.before[1:])
    return stated and found.previous not in FUNCTION_WORDS


def _new_subject(found: Found) -> list[Token] | None:
    _, *named = found.inside
    is_object = (lexicon.verb_form(found.previous) or ("",))[0] in verbs.TRANSITIVE
    last = found.after[-1].word  # "the laptop a child is working on"
    describes = kind_named(found.before[-1]) and (last in words.RELATIONS or last.endswith("ing"))
    opens = is_name(named) and not (is_object or describes)
    return _after("and", found) if opens and _ends_statement(found) else None


def _same_subject(found: Found) -> list[Token] | None:
    return _after(",", found) if _ends_statement(found) else None


def _each_one(found: Found) -> list[Token] | None:
    """ "Two dogs one black one white"."""
    several = any(lexicon.is_plural(token.word) for token in found.before[:3])
    the_one = any(token.word in words.ARTICLES for token in found.before[-2:])
    opens = found.previous not in (*FUNCTION_WORDS, *words.POSITIONS) and not the_one
    return _after(",", found) if several and opens and found.before[0].word != "one" else None


def _second_in_shorthand(found: Found) -> list[Token] | None:
    """ "Cat on bed dog on floor" has no bed dog."""
    first, second = kind_named(found.before[0]), kind_named(found.inside[0])
    is_compound = lexicon.knows(f"{found.previous} {found.match[0]}")
    said = " ".join(token.word for token in found.before[1:])
    placed = (
        re.fullmatch(f"(?:{_PLACE}) [a-z]+|{_SIDE}", said) and found.previous not in FUNCTION_WORDS
    )
    alike = first in ANIMATE and second in ANIMATE and not lexicon.describes(said.partition(" ")[2])
    parallel = (found.following in _SIDE.split("|")) == (len(found.before) == 2)
    return _after("and", found) if placed and alike and parallel and not is_compound else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"(?<=[a-z] )(?:the|an?)(?: (?!the |an? )[a-z]+){{1,3}}?(?= (?:{_FINITE}) )", _new_subject),
    (f"(?<=[a-z] )(?:he|she|they)(?= (?:{_FINITE}) [a-z]+ [a-z])", _same_subject),
    (f"(?<=[a-z] )one(?= (?:is|has) | (?:{_COLOUR}|[a-z]+ing)(?: one |$))", _each_one),
    (f"(?<=[a-z] )[a-z]+(?= (?:(?:{_PLACE}) [a-z]+|{_SIDE})$)", _second_in_shorthand),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    return rewrite_all(phrase, tokens, _RULES)
