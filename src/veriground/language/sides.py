"""Reads the many names for a side of the picture: "extreme left", "top row", "left of the pic"."""

from dataclasses import replace
from itertools import takewhile

from veriground.language import lexicon, words
from veriground.language.settings import PICTURE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    before_function_word,
    dropped,
    ends_there,
    kind_named,
    read_as,
    rewrite_all,
    spanning,
    unread,
    untyped,
)

_EDGES = "left|right|top|bottom|upper|lower"
_SIDE = f"(?:{_EDGES}|middle|cent(?:er|re)|front|back|background|foreground)"
_PART = "(?:hand )?(?:side|edge|half|part|corner)"
_PLACE = f"{_SIDE}(?: {_SIDE})*(?: {_PART})?"


def _of_the_frame(found: Found) -> list[Token] | None:
    """ "On the left of the picture" is on the left, but "to the left of" or "in front of" it may
    mean a picture on the wall. "The screen" may be the viewer's, and then goes unchecked."""
    place = list(takewhile(lambda token: token.word != "of", found.inside))
    frame, said = found.inside[-1], [token.word for token in place]
    sideways = said in (["left"], ["right"])
    towards = sideways and "to" in (token.word for token in found.before[-2:])
    in_depth = said in (["front"], ["back"]) and found.previous == "in"
    if (towards and frame.word == "picture") or in_depth:
        return None
    if frame.word == "screen" and (sideways or not found.before):
        return None
    is_terse = found.inside[-2].word == "of" and found.following not in ("frame", "of")
    if not (ends_there(found) or is_terse):
        return None
    at = [untyped("at", found.token.span[0])] * bool(found.before and kind_named(found.before[-1]))
    screen = [replace(frame, tag="unread")] * (frame.word == "screen")
    return [*at, *(token for token in place if token.word != "edge"), *screen]


def _row(found: Found) -> list[Token] | None:
    """ "The donut in the top row" is at the top, while "the top row" alone is a row."""
    others = [*found.before, *found.after]
    named = any(kind_named(token) or token.tag == "ordinal" for token in others)
    if not named or found.following == "of":
        return None
    *leading, side, row = found.inside
    at = [replace(token, word="at") for token in leading[:1]]
    return [*at, spanning(found.phrase, side, row, side.word)]


def _then_dressed(found: Found) -> list[Token] | None:
    """In "man on left white hat" he wears the hat, and is not on it."""
    said = before_function_word(found.after)
    noun = next((each for each in said if kind_named(each) and each.word not in words.TONES), None)
    worn = noun is not None and (kind_named(noun) == "clothing" or noun.word == "hair")
    if not (worn and found.follows_person):
        return None
    return [*found.inside, untyped("with", found.token.span[1])]


def _origin(found: Found) -> list[Token] | None:
    """The "from left" of "second cup from left, bottom row" ends there, with or without a comma."""
    counted = any(token.tag == "ordinal" for token in found.before)
    ends = found.following in FUNCTION_WORDS or found.following in (*words.PLACE_WORDS, "hand")
    return [*found.inside, untyped(",", found.token.span[1])] if counted and not ends else None


def _one_of_them(found: Found) -> list[Token]:
    """ "Of the cars, the one on the left" is the car on the left."""
    _, article, *named, _, _, _ = found.inside
    return [article, *named[:-1], replace(named[-1], word=lexicon.singular(named[-1].word))]


_RULES: tuple[tuple[str, Reader], ...] = (
    ("(?:the viewer 's|screen|camera) (left|right)$", read_as(r"\1")),
    ("(left|right) of cent(?:er|re)$", read_as(r"\1")),
    (
        "(?<=[a-z] )(?:over|most)(?= (?:on|to) the (?:left|right)$)"
        "|outermost(?= .*(?:left|right)$)",
        dropped,
    ),
    ("^of the(?: [a-z]+){1,3} , the one(?= [a-z])", _one_of_them),
    (f"(?:(?:far|extreme|most) )+({_EDGES}|back)", read_as(r"\1")),
    (f"({_SIDE}) most", read_as(r"\1")),
    ("(?:(?<=on )|(?<=to ))(?:our|your|my) (left|right)(?! (?:hand|arm|leg))", read_as(r"\1")),
    (f"{_PLACE} of (?:the |this )?(?:{PICTURE}|pic|frame|screen)", _of_the_frame),
    ("(?<=top )corners|(?<=bottom )corners", read_as("corner")),
    (f"(?:(?<=on )|(?<=at )|(?<=the ))({_EDGES}) edge$", read_as(r"\1")),
    ("(?:on|at|to) (left|right) (?:hand )?side of", read_as(r"\1 of")),
    ("(?:on|at) the (?:far )?(left|right) end of (?:an?|the) (?:line|row)$", read_as(r"\1")),
    ("(?:on|at) the (left|right) (?:end|half|edge) of(?= (?:an?|the) )", read_as(r"\1 of")),
    ("(?:^|(?<=^the ))(front|back|rear) (?:end|side)(?= of )", read_as(r"\1")),
    (f"^the (?:{_EDGES}) (?:half|part) of(?=(?: [a-z]+){{2,3}} (?:is|are) )", unread),
    (f"from (?:the )?{_SIDE}(?= [a-z])", _origin),
    (f"(?:(?:in|on) (?:the )?)?{_SIDE} (?:row|column|lane)", _row),
    (f"(?:on|at|in|to) (?:the )?{_PLACE}(?= [a-z])", _then_dressed),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave only the plain words for each side."""
    return rewrite_all(phrase, tokens, _RULES)
