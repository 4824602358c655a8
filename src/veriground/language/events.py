"""Reads a change as the state that it ends in, which a frame can show: "the light turns green"."""

from dataclasses import replace

from veriground.language import lexicon
from veriground.language.appearance import is_action
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    rewrite_all,
    untyped,
)

_END_STATES = {"opens": "open", "closes": "closed", "shuts": "closed"}


def _stopped(found: Found) -> list[Token] | None:
    """Whoever "stops walking" is not walking."""
    acts = is_action(found.following) and kind_named(found.before[-1]) in ANIMATE
    return read_as("not")(found) if acts else None


def _happening(found: Found) -> list[Token] | None:
    """In "the door opens" and "the plane lands", the last word is no plural."""
    if not kind_named(found.before[-1]):
        return None
    state = _END_STATES.get(found.match[0], lexicon.participle(found.match[0]))
    return [untyped("is", found.token.span[0]), replace(found.token, word=state)]


def _lost(found: Found) -> list[Token] | None:
    return read_as("without")(found) if any(map(kind_named, found.before)) else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "(?:(?<=light )|(?<=lights )|(?<=signal )|(?<=screen )|(?<=tv )|(?<=lamp ))"
        "(?:(?:turn|switche|change|come)s?|go(?:es)?)(?: to)?"
        "(?= (?:red|green|yellow|amber|black|dark|on|off)$)",
        read_as("is"),
    ),
    ("(?<=[a-z] )(?:(?:has|have) )?(?:stops?|stopped|finished)(?= [a-z]+ing$)", _stopped),
    (
        "(?<=[a-z] )(?:opens|closes|shuts|cheers|(?:(?<=plane )|(?<=bird )|(?<=jet ))lands)$",
        _happening,
    ),
    (
        "(?<=[a-z] )(?:(?:that|which|who) )?(?:has|have) (?:lost|shed|taken off|removed)"
        "(?: all)?"
        "(?= (?:its|their|his|her|an?) )",
        _lost,
    ),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave the words for the state."""
    return rewrite_all(phrase, tokens, _RULES)
