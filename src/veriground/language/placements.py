"""Reads where one thing lies on another: "with candles on top", "at his side", "tied to"."""

from dataclasses import replace

from veriground.language import words
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    kind_named,
    of_the_last_noun,
    read_as,
    read_as_two,
    rewrite_all,
    unread,
)


def _fastened(found: Found) -> list[Token] | None:
    """What is tied to a post stands by it."""
    how, to = found.inside
    return [how, replace(to, word="next to")] if found.following in words.ARTICLES else None


def _as_a_side(found: Found) -> list[Token] | None:
    """It is not the burger "with fries on the side" that lies on its side."""
    return unread(found) if any(token.word == "with" for token in found.before) else None


def _on_a_side(found: Found) -> list[Token] | None:
    """Nor does a train "with graffiti on its side"."""
    laden = any(token.word in ("with", "has") for token in found.before)
    return read_as_two("on", "it")(found) if laden and kind_named(found.before[-1]) else None


def _on_land(found: Found) -> list[Token] | None:
    """A boat "out of the water" is not in it, while a dog "coming out of" it may well be."""
    alone = sum(token.word in words.ARTICLES for token in found.before) < 2
    still = found.previous == "is" or (alone and found.before and kind_named(found.before[-1]))
    return read_as_two("not", "in")(found) if still else None


def _on_top(found: Found) -> list[Token] | None:
    """ "A cake with candles on top" is not the top cake, as "the cake on top" is."""
    kinds = [kind for kind in map(kind_named, found.before) if kind]
    laden = "with" in (token.word for token in found.before) and kinds[-1:] != ["clothing"]
    return read_as_two("on", "it")(found) if laden and kinds[:1] != ["person"] else None


def _of_the_colour(found: Found) -> list[Token] | None:
    """A bus that is "red on top" need not be at the top."""
    said_of_it = "is" in (token.word for token in found.before) and found.previous in words.SHADES
    return unread(found) if said_of_it else None


def _of_its_owner(found: Found) -> list[Token]:
    """ "On the horse's back" is on the horse, and not on one at the back."""
    is_linked = any(token.word in words.RELATIONS for token in found.before)
    return [] if is_linked else [replace(found.token, word="seen from behind", tag="predicate")]


def _beside_its_owner(found: Found) -> list[Token]:
    """ "At the man's side" is next to the man."""
    by, *owner, _, _ = found.inside
    return [replace(by, word="beside"), *owner]


_RULES: tuple[tuple[str, Reader], ...] = (
    ("(?<=[a-z] )'s backs?(?=$| [,.]| and | with | in | on | while )", _of_its_owner),
    ("(?:on|at) (?:the )?(?:top|bottom)(?=$| and | ,)", _of_the_colour),
    ("on (?:the )?top(?=$| and | with | ,)", _on_top),
    ("(?:on|down|along|across) its (?:side|front|nose)s?", _on_a_side),
    ("(?:at|by) (?:his|her) (?:sides?|feet)", read_as_two("next to", "him")),
    ("(?:at|by)(?: the)? [a-z]+ 's side", _beside_its_owner),
    ("(?:at|by) (?:its|their) sides?", read_as_two("next to", "it")),
    ("(?:at|on) the (?:foot|end|edge|top|bottom|base) of it", read_as_two("on", "it")),
    ("outside(?: of)?(?= (?:an?|the) windows?(?: |$))", read_as("beyond")),
    ("(?<=[a-z] )on the horizon", of_the_last_noun),
    ("all over(?= (?:it|them|the|his|her|its) |$| it$| them$)", read_as("on")),
    (
        "out of(?= (?:the )?water$| (?:the|its) (?:box|cage|crate|basket|case|pool|bath|tub)$)",
        _on_land,
    ),
    ("on (?:the side|both sides|(?:each|either) side)(?=$| and | ,)", _as_a_side),
    ("(?:tied|locked|chained|hitched|tethered|strapped|clipped|taped|pinned) to", _fastened),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave a plain preposition for each."""
    return rewrite_all(phrase, tokens, _RULES)
