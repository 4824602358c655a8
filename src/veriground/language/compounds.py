"""Joins the compounds that the lexicon lacks, and whose words would mislead one by one: "a dog
walking area", "waist length hair"."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    ends_there,
    kind_named,
    read_as,
    rewrite_all,
    tagged,
)

_VENUES = "area|zone|station|spot|site|field|grounds?|rink|arena|lesson|class|contest|competition"
"""No verb takes one of these for its object without an article."""
_LENGTHS = "ankle|calf|chin|elbow|floor|full|knee|medium|mid|shoulder|waist"


def _venue(found: Found) -> list[Token] | None:
    """There need be no dog in "a dog walking area"."""
    owner, doing, _ = found.inside
    named = kind_named(owner) in ("animal", "thing") and lexicon.singular(owner.word) == owner.word
    if not (named and lexicon.verb_form(doing.word) and ends_there(found)):
        return None
    return [replace(found.token, noun=found.token.word, kind="place")]


def _athlete(found: Found) -> list[Token]:
    sport, role = (token.word for token in found.inside)
    noun = f"{sport} {lexicon.singular(role)}"
    return [replace(found.token, noun=noun, plural=role.endswith("s"), kind="person")]


def _version(found: Found) -> list[Token] | None:
    """ "A toy version of a truck" is a toy truck."""
    return None if found.previous in ("", *words.DETERMINERS) else []


def _haired(found: Found) -> list[Token] | None:
    """As in "a red head girl" and "a long-hair cat", but not "a girl with long-hair"."""
    joined = "-" in found.token.text or found.match[0] == "red head"
    named = kind_named(found.after[0]) in ANIMATE and not ends_there(found)
    return read_as(r"\1\2-haired")(found) if joined and named else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"[a-z]+ [a-z]+ing (?:{_VENUES})", _venue),
    (f"({_LENGTHS}) length(?= hair(?: |$))", tagged("modifier", r"\1-length", False)),
    ("(?:bmx|motocross|inline) (?:rider|biker|racer|skater)s?", _athlete),
    ("walkie talkie(s?)", read_as(r"walkie-talkie\1")),
    ("versions? of(?: an?| the)?(?= [a-z])", _version),
    ("(?:(red) head|([a-z]+) hair)(?= [a-z])", _haired),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each."""
    return rewrite_all(phrase, tokens, _RULES)
