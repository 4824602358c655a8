"""Reads what a vessel holds. The water in "a glass of water" has no box of its own, so it
is judged as a state of the glass."""

from dataclasses import replace

from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    dropped,
    ends_there,
    rewrite_all,
    spanning,
)

_VESSELS = "glass|cup|mug|bottle|can|jug|jar|pitcher|carafe|bucket|pail|bowl|pot|carton|pint"
_DRINKS = "water|(?:(?:red|white) )?wine|beer|milk|(?:orange )?juice|coffee|tea|soda|champagne"
_OF = "(?:(?:is |are )?(?:full of|filled with)|of|with|containing)"


def _filled(found: Found) -> list[Token] | None:
    """Not in "a glass of water or milk", where the list would go on from the wrong word."""
    if not ends_there(found) or found.following == "or":
        return None
    vessel, *said = found.inside
    drink = [token for token in said if token.word in found.match[1].split()]
    word = f"filled with {found.match[1]}"
    return [vessel, replace(spanning(found.phrase, drink[0], drink[-1], word), tag="predicate")]


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        f"(?:{_VESSELS})(?:e?s)? {_OF} ({_DRINKS})(?: in (?:it|them))?",
        _filled,
    ),
    ("(?:(?<=puddle )|(?<=puddles ))of water", dropped),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one predicate of each drink."""
    return rewrite_all(phrase, tokens, _RULES)
