"""Tells which relation a preposition means: one who is "on" the phone is holding it."""

from itertools import takewhile

from veriground.language import lexicon, words
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    rewrite_all,
)

_OWNED = "(?:(?:an?|the|his|her|their) )?"
_RESTING = ("sitting", "standing", "lying", "stepping", "leaning", "sits", "stands", "steps")
_WITH_A_DEVICE = "talking talks texting texts speaking chatting working works typing types".split()
_SEATED = frozenset("sit sits sitting seated sat".split())
_FACED = frozenset(
    "bowl cake computer donut food keyboard laptop meal microphone pizza plate sandwich".split()
)
_PUTTING = ("put", "place", "pour", "dip", "insert", "load")


def _using(instead: str) -> Reader:
    """A person who is on the phone, or working on a laptop, is not on top of it."""

    def read(found: Found) -> list[Token] | None:
        kinds = [kind for kind in map(kind_named, found.before) if kind not in ("", *words.WORN)]
        nearest = kinds[:1] if instead == "holding" else []  # "a man in a chair on the phone"
        is_user = "person" in (*nearest, *kinds[-1:]) and found.previous not in _RESTING
        return read_as(instead)(found) if is_user or found.previous in _WITH_A_DEVICE else None

    return read


def _is_seated(found: Found) -> bool:
    """Whether the "in" is that of "a man in a red chair", whose box he does not fit in."""
    described = takewhile(lambda token: "chair" not in token.word, found.after)
    plain = all(token.word not in FUNCTION_WORDS - words.DETERMINERS for token in described)
    return plain and (found.previous in _SEATED or found.follows_person)


def _facing(found: Found) -> list[Token] | None:
    """Whoever sits in front of a meal or a laptop faces it, and may well be behind it."""
    said = takewhile(
        lambda token: token.word not in FUNCTION_WORDS - words.DETERMINERS, found.after
    )
    nouns = [lexicon.noun_form(token.word) for token in said if kind_named(token)]
    noun = nouns[-1][0] if nouns and nouns[-1] else ""
    seated = not _SEATED.isdisjoint(token.word for token in found.before)
    faced = noun in _FACED or (seated and noun in ("table", "desk", "counter"))
    return read_as("at")(found) if faced and found.follows_person else None


def _goal(found: Found) -> list[Token] | None:
    """What is being put in an oven need not be in it yet."""
    said = takewhile(lambda token: token.word not in words.RELATIONS, reversed(found.before))
    forms = [lexicon.verb_form(token.word) for token in said]
    is_put = any(form and form[0] in _PUTTING and form[1] in ("ing", "s") for form in forms[1:])
    word = "onto" if found.match[0] == "on" else "into"
    return read_as(word)(found) if is_put and found.follows_person else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "not (?:very |too |that )?far (?:away )?from|in (?:close )?proximity (?:to|of)"
        "|in the vicinity of|a short (?:distance|way) from",
        read_as("near"),
    ),
    ("against (?:an?|the) (?:backdrop|background) of", read_as("in front of")),
    ("(?<=[a-z,#] )surrounded by", read_as("among")),
    ("on(?= (?:an? |its |their )?(?:leash|leashes|lead)(?: |$))", read_as("with")),
    (
        f"in(?= {_OWNED}(?:[a-z]+ ){{0,2}}(?:arm|wheel)?chairs?(?: |$))",
        lambda found: read_as("on")(found) if _is_seated(found) else None,
    ),
    (
        f"in(?= {_OWNED}skis(?: |$))",
        lambda found: read_as("on")(found) if found.follows_person else None,
    ),
    ("in front of", _facing),
    ("(?:in|inside|on)(?= (?:an?|the) )", _goal),
    (
        "(?:in|within)(?: the (?:middle|cent(?:er|re)) of)?"
        "(?= an? (?:[a-z]+ )?(?:crowd|group|row|line|flock|herd|pile) of )",
        read_as("among"),
    ),
    ("in the (?:middle|cent(?:er|re)) of(?= (?:the )?two (?!lane))", read_as("between")),
    ("in the (?:middle|cent(?:er|re)) of(?= (?:three|four|five|several) )", read_as("among")),
    (f"on(?= {_OWNED}(?:cell |mobile )?(?:cell|smart|tele)?phones?(?: |$))", _using("holding")),
    (
        f"on(?= {_OWNED}(?:laptop|computer|tablet|keyboard|(?:nintendo )?wii|xbox)s?(?: |$))",
        _using("at"),
    ),
    ("off(?= (?:(?:the|a|its|his|her) )?(?:leash|lead)(?: |$))", read_as("without")),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Give each such preposition the word for the relation that it means."""
    return rewrite_all(phrase, tokens, _RULES)
