"""Reads which side of the picture a thing is turned to: "facing left", "walking to the right"."""

from dataclasses import replace

from veriground.language import lexicon
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    ends_there,
    kind_named,
    read_as,
    rewrite,
    rewrite_all,
    spanning,
    tagged,
    unread,
    unread_part,
    untyped,
)

FACING = ("facing left", "facing right")
"""The attributes that all these are read as."""

_TURNING = "(?:fac|gaz|star|mov|go)(?:ing|es)|look(?:ing|s)|head(?:ing|ed|s)|turned|oriented"
_TURNING += "|travell?ing"
_TRAVELS = "walk run trot gallop fly swim ride drive sail ski skate surf cycle jog jump".split()
_MOVES = (*_TRAVELS, "carry", "hit", "kick", "lead", "pull", "push", "throw")
_TOWARDS = "(?:off |downhill |uphill |from (?:the )?(?:left|right) )?(?:to|towards?) (?:the )?"
_SIDE = "(left|right)(?:wards?)?(?: side)?(?: of the (?:picture|photo|image|frame))?"
_ANY_WAY = "(?:to|towards?|from) the (?:left|right)(?! of)"
_ENDS = "(?= (?:and|or|but|with|while|,|[.?!])(?: |$)|$)"
_GOES_ON = "(?! (?:of|at|into|hand|side|corner|edge)(?: |$))"
"""Unlike "to the left of the tree" and "right at the camera"."""
_VERB_AND_SIDE = f"[a-z]+ (?:(?:{_TOWARDS}){_SIDE}{_GOES_ON}|{_SIDE}{_ENDS})"


def _turned(found: Found) -> list[Token] | None:
    """In "a boy on a swing looks left" it is the boy that does, as if "is" stood there."""
    said = tagged("predicate", r"facing \1\2\3")(found)
    is_finite = found.inside[0].word.endswith("s")
    return [untyped("is", found.token.span[0]), *said] if said and is_finite else said


def _travelling(found: Found) -> list[Token] | None:
    """Whoever walks to the right faces that way."""
    verb, *way = found.inside
    base, ending = lexicon.verb_form(verb.word) or ("", "")
    if base not in _TRAVELS or ending not in ("ing", "s") or not any(map(kind_named, found.before)):
        return None
    if not ends_there(found):  # "walking to the left door"
        return None
    side = spanning(found.phrase, way[0], way[-1], f"facing {found.match[1] or found.match[2]}")
    return [verb, replace(side, tag="predicate")]


def _way_unread(found: Found) -> list[Token] | None:
    """What leans to the left, or comes from it, need not be on the left."""
    verb, *way = found.inside
    return [verb, *unread_part(found, way)] if ends_there(found) else None


def _after_an_object(found: Found) -> list[Token] | None:
    """Whoever is "riding a wave toward the left" need not be on the left."""
    moves = any((lexicon.verb_form(token.word) or ("",))[0] in _MOVES for token in found.before[1:])
    return unread(found) if moves else None


def _before_the_noun(found: Found) -> list[Token] | None:
    """As in "a left-facing bird", but not "the man on the left facing camera"."""
    hyphenated = "-" in found.token.text
    read = tagged("modifier", r"facing \1", alone=False)
    return read(found) if hyphenated or found.previous == "a" else None


_RULES: tuple[tuple[str, Reader], ...] = (
    ("(?:facing|turned) towards?(?= (?:an?|the) (?!left|right))", read_as("facing")),
    (f"(?:{_TURNING}) (?:{_TOWARDS})?(?:left or right|right or left)", unread),
    (
        f"(?:with (?:its|his|her) head )?(?:{_TURNING}) (?:{_TOWARDS}|the ){_SIDE}{_GOES_ON}"
        f"|(?:with (?:its|his|her) head )?(?:{_TURNING}) {_SIDE}{_ENDS}"
        "|facing (left|right)(?= (?:on|in|by|near|next|under|behind) )",
        _turned,
    ),
    (f"(?:lean|tilt|bend|slop|curv|coming|comes|enter)[a-z]* {_ANY_WAY}", _way_unread),
    (_VERB_AND_SIDE, _travelling),
    (f"(?<=[a-z] )towards? the {_SIDE}{_ENDS}", _after_an_object),
    ("(left|right) facing(?= [a-z])", _before_the_noun),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each. A thing's own left and right ("to his left") are left alone."""
    return rewrite_all(phrase, tokens, _RULES)


def keep_whole(caption: str, tokens: list[Token]) -> list[Token]:
    """Make one token of "walks to the right", which in halves would say where the walker is."""
    whole = tagged("predicate")
    return rewrite(
        caption, tokens, _VERB_AND_SIDE, lambda found: _travelling(found) and whole(found)
    )
