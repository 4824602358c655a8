"""Reads the compounds that the lexicon lacks, and whose parts would mislead one by one: "a dog
walking area", "the front door", "a hatless man"."""

from dataclasses import replace
from itertools import takewhile

from veriground.language import lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    ends_there,
    kind_named,
    read_as,
    rewrite_all,
    spanning,
    tagged,
    unread,
    untyped,
)

_VENUES = "area|zone|station|spot|site|field|grounds?|rink|arena|lesson|class|contest|competition"
"""No verb takes one of these for its object without an article."""
_BRANDED = ("thing", "clothing")
_FORE_OR_AFT = "cover|desk|door|entrance|garden|gate|lawn|pocket|porch|room|seat|step|window"
_WORN = {f"{noun}ed": noun for noun in ("shirt", "jacket", "helmet", "coat", "suit")}
_WORN |= {"hatted": "hat", "capped": "cap", "bespectacled": "glasses", "clad": "clothes"}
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


def _make(found: Found) -> list[Token] | None:
    """The capitals of "a Dunkin Donuts cup" mark one name, which says what make the cup is."""
    name = list(takewhile(lambda token: token.text.istitle(), found.inside))
    rest = found.inside[len(name) :]
    if len(name) < 2 or not (rest and rest[0].text.islower() and kind_named(rest[0]) in _BRANDED):
        return None
    acts = (lexicon.verb_form(rest[0].word) or ("", ""))[1] == "s"
    if acts or any(token.word in FUNCTION_WORDS for token in name):  # "A Great Dane stands."
        return None
    word = " ".join(token.word for token in name)
    is_person = lexicon.is_forename(name[0].word) and word not in words.BRANDS
    whole = spanning(found.phrase, name[0], name[-1], word)
    return [replace(whole, tag="unread" if is_person else "modifier"), *rest]


def _named_for_its_place(found: Found) -> list[Token] | None:
    """A front door need not be in the foreground."""
    last = found.inside[-1]
    if not (form := lexicon.noun_form(last.word)) or found.previous in words.POSITIONS:
        return None
    noun = f"{found.inside[0].word} {form[0]}"
    return [replace(found.token, noun=noun, plural=form[1], kind=kind_named(last))]


def _unclad(found: Found) -> list[Token] | None:
    """ "A hatless man" is a man without a hat, which the detectors can look for."""
    described, *named = found.inside
    if not (kind_named(named[-1]) and ends_there(found)):
        return None
    lacked = replace(described, word=found.match[1] or "leash")
    return [*named, untyped("without", described.span[0]), lacked]


def _clad(found: Found) -> list[Token] | None:
    """ "A red-shirted man" is a man in a red shirt."""
    *colour, garment, wearer = found.inside
    if kind_named(wearer) != "person" or not ends_there(found):
        return None
    if not (colour or garment.word in ("helmeted", "hatted", "bespectacled")):
        return None  # "a scantily clad man"
    worn = replace(garment, word=_WORN[garment.word])
    return [wearer, untyped("wearing", found.token.span[0]), *colour, worn]


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"[a-z]+ [a-z]+ing (?:{_VENUES})", _venue),
    (f"({_LENGTHS}) length(?= hair(?: |$))", tagged("modifier", r"\1-length", False)),
    ("(?:bmx|motocross|inline) (?:rider|biker|racer|skater)s?", _athlete),
    ("walkie talkie(s?)", read_as(r"walkie-talkie\1")),
    ("versions? of(?: an?| the)?(?= [a-z])", _version),
    ("(?:(red) head|([a-z]+) hair)(?= [a-z])", _haired),
    ("(?:(?<=^a )|(?<= a )|(?<=an )|(?<=the ))[a-z]+(?: [a-z]+){2,3}", _make),
    (
        f"(?:front|back) (?:{_FORE_OR_AFT})s?|corner (?:shop|store|desk|sofa|couch|cabinet|unit)s?",
        _named_for_its_place,
    ),
    ("(?:non stick|zero emissions?|never ending)(?= [a-z])", tagged("modifier", alone=False)),
    ("back flip(s?)", read_as(r"backflip\1")),
    ("(?:(hat|helmet|tie|cap|glove|mask|collar|rider|driver)less|unleashed) [a-z]+", _unclad),
    (f"(?:(?:{'|'.join(words.COLOURS)}|grey) )?(?:{'|'.join(_WORN)}) [a-z]+", _clad),
    # Neither boxes nor SigLIP 2 tell which end of a bike or a dog these are at.
    ("(?:front|back|rear)(?= (?:bumper|paw|tire|tyre|wheel)s?(?: |$))|front(?= legs?)", unread),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each, or the plain words that it stands for."""
    return rewrite_all(phrase, tokens, _RULES)
