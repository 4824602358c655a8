"""Reads the names of shades: "mustard yellow" is a yellow, with no mustard in the picture."""

from veriground.language import words
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    rewrite_all,
    unread,
)

_LIKENESSES = {
    "black": "coal pitch",
    "blue": "electric ice midnight ocean powder steel",
    "brown": "coffee",
    "gr[ae]y": "ash charcoal slate steel",
    "green": "army forest hunter kelly mint moss pea sage",
    "orange": "burnt",
    "pink": "baby bubblegum coral rose salmon",
    "red": "blood brick cherry ruby rust wine",
    "white": "bone cream snow",
    "yellow": "canary lemon mustard",
}
"""What each colour is often named after."""
_COLOUR = "|".join((*words.COLOURS, "grey"))
_NAMED = "|".join(
    f"(?:{'|'.join(names.split())}) {colour}" for colour, names in _LIKENESSES.items()
)
_TINGED = "|".join(word for word in words.SHADES if word.endswith("ish"))


def _as_colour(found: Found) -> list[Token] | None:
    """Only where a colour can stand: "is the cherry red" speaks of a cherry."""
    goes_on = bool(found.after) and found.following not in FUNCTION_WORDS
    said_of = found.previous in ("in", "is", "are", "wearing", "and")
    return read_as(found.inside[-1].word)(found) if goes_on or said_of else None


def _painted(found: Found) -> list[Token] | None:
    """A bench "painted green" is a green bench, however it came to be. A face is not so."""
    return [] if {"person", "body"}.isdisjoint(map(kind_named, found.before)) else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"(?<=[a-z]{{2}} )painted(?= (?:{_COLOUR})(?: |$))", _painted),
    (f"half(?= (?:{_COLOUR})(?:$| and | , | half ))", unread),
    (f"{_NAMED}|(?:{_TINGED}) (?:{_COLOUR})", _as_colour),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each, whose word is its colour."""
    return rewrite_all(phrase, tokens, _RULES)
