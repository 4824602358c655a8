"""Reads what is not happening now: a use ("something to sit on"), or another time ("about to
jump", "after swimming")."""

from dataclasses import replace

from veriground.language import lexicon
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    read_as,
    rewrite_all,
    tagged,
    unread,
)

_ABOUT_TO = "(?:about|(?:get(?:s|ting)? )?ready) to"


def _usable(found: Found) -> list[Token]:
    """ "Things that you can drink from" are things to drink from."""
    return [replace(found.token, word=f"to {found.match[1]}", tag="predicate")]


def _another_time(found: Found) -> list[Token] | None:
    """No picture shows what a dog that rests "after playing catch" did before."""
    chased = (lexicon.verb_form(found.previous) or ("",))[0] in ("run", "chase", "go")
    doing = next(token for token in found.inside if token.word.endswith("ing"))
    return unread(found) if lexicon.verb_form(doing.word) and not chased else None


_FOR_USE = {
    **dict.fromkeys(("sit", "sit on", "sit in", "sit down"), "seat"),
    **dict.fromkeys(("drink from", "drink out of"), "drinkware"),
    **dict.fromkeys(("sleep", "sleep on", "sleep in"), "bed"),
    **{"eat": "food", "drink": "beverage", "wear": "clothes", "drive": "vehicle"},
    **{"eat with": "cutlery", "cut with": "blade", "write with": "pen", "play with": "toy"},
}
"""The category that serves each use."""


def _category(found: Found) -> list[Token] | None:
    """A noun is found far better than a use is: something to sit on is a seat."""
    noun = _FOR_USE.get(found.match[1])
    return read_as(noun)(found) if noun else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "(?:(?:some|any)(?:thing|where)|things?|(?:an? )?place|^object|^where)"
        " (?:to|(?:that )?(?:you|i|we|people) can|can (?:you|i|we))"
        " ([a-z]+(?: (?:on|in|with|from|down|out of))?)$",
        _category,
    ),
    ("something edible", read_as("food")),
    ("(?<=[a-z] )(?<!getting )(?:is |are )?ready to (?:be [a-z]+|eat|use|go)$", unread),
    ("(?<=[a-z] )(?:is |are )?about to be [a-z]+$", unread),
    (f"(?:is |are )?{_ABOUT_TO} ([a-z]+)$", tagged("predicate", r"about to \1")),
    (f"(?:is |are )?{_ABOUT_TO}", read_as("to")),
    ("(?<=[a-z,#] )(?:just )?(?:after|before) (?:being |[a-z]+ing)(?: ?[a-z#]+)*", _another_time),
    ("(?<=[a-z] )how to", read_as("to")),
    (
        "(?:(?<=something )|(?<=anything ))to ([a-z]+(?: on| in| with)?)$",
        tagged("predicate", r"to \1"),
    ),
    (
        "(?:(?<=thing )|(?<=things )|(?<=object ))(?:that )?(?:you|people|one|we) (?:can |use to )"
        "([a-z]+(?: [a-z]+)?)$",
        _usable,
    ),
    ("(?<=[a-z] )used (?:for|to) [a-z]+(?: [a-z]+)?$", tagged("predicate")),
    ("(?<=thing )that can [a-z]+$", tagged("predicate")),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each, which is unread if no picture could show it."""
    return rewrite_all(phrase, tokens, _RULES)
