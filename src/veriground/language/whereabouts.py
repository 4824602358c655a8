"""Reads the set phrases that say where: "closest to us", "at 3 o'clock", "zebra behind"."""

from dataclasses import replace

from veriground.language import counts, lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    dropped,
    kind_named,
    read_as,
    rewrite_all,
    tagged,
    unread,
    untyped,
)

_HOUR_HAND = (
    *("top", "top right", "top right", "right", "bottom right", "bottom right"),
    *("bottom", "bottom left", "bottom left", "left", "top left", "top left"),
)
"""Where it points at each hour from twelve on."""
_ROW = "(?:an?|the) (?:line|row|queue|group)"
_CLOSE_TO_US = "(?:to|from) (?:us|me|you|u|(?:the )?(?:camera|cam|viewer))"


def _dropped_if_last(found: Found) -> list[Token] | None:
    """ "The sky above" is just the sky."""
    return None if found.after else []


def _at_their_side(found: Found) -> list[Token]:
    """A woman's right may be either side of the picture."""
    first, article, noun, _, side, *_ = found.inside
    return [replace(first, word="next to"), article, noun, replace(side, tag="unread")]


def _clock_position(found: Found) -> list[Token] | None:
    """ "The orange at 3 o'clock" is on the right, but a clock at 3 o'clock shows that time."""
    if not found.before or any(token.word in ("clock", "watch") for token in found.before):
        return tagged("predicate")(found)
    sides = _HOUR_HAND[counts.value(found.match[1]) % 12]
    return [replace(found.token, word=side) for side in ("on", *sides.split())]


def _if_last(word: str) -> Reader:
    """For a preposition that ends the phrase, and so says where in the picture: "zebra behind"."""

    def read(found: Found) -> list[Token] | None:
        said = {token.word for token in found.before}
        plain = bool(said) and said.isdisjoint((*words.RELATIONS, *words.CLAUSE_WORDS, "and"))
        acts = plain and found.before[-1].word.endswith("ing")  # "looking behind"
        return [replace(found.token, word=word)] if plain and not acts else None

    return read


def _placed(found: Found) -> list[Token]:
    return [replace(found.token, word=word) for word in ("at", found.match[1])]


def _not_on(found: Found) -> list[Token] | None:
    """A dog that is "off the couch" is not on it, while one "jumping off" it may still be."""
    still = found.previous in words.COPULAS or (
        bool(kind_named(found.before[-1])) and not any(map(_is_verb, found.before))
    )
    return [untyped("not", found.token.span[0]), replace(found.token, word="on")] if still else None


def _is_verb(token: Token) -> bool:
    return (lexicon.verb_form(token.word) or ("", ""))[1] in ("ing", "s", "ed")


def _beside_it(found: Found) -> list[Token] | None:
    """As in "a cup with a laptop to its right". An animal's right is its own, and is left alone."""
    kinds = [kind for kind in map(kind_named, found.before) if kind]
    if kinds[:1] != ["thing"] or all(token.word != "with" for token in found.before):
        return None
    return [replace(found.token, word=f"{found.match[1]} of"), untyped("it", found.token.span[1])]


def _stress(found: Found) -> list[Token] | None:
    """The dog "right in the middle" is not on the right."""
    return [] if found.before else None


def _before_animate(found: Found) -> list[Token] | None:
    """ "The rear horse" is at the back, whereas "the rear wheel" is a sort of wheel."""
    place = {"rear": "back", "mid": "middle"}[found.match[1]]
    return read_as(place)(found) if kind_named(found.after[0]) in ANIMATE else None


def _second(found: Found) -> list[Token]:
    return [replace(found.token, word="2", tag="ordinal")]


def _off_centre(found: Found) -> list[Token]:
    off, centre = found.inside
    return [replace(off, word="not"), replace(centre, word="middle")]


def _said_already(found: Found) -> list[Token] | None:
    """The end of "the closest car to the camera" adds nothing."""
    depths = (words.POSITIONS.get(token.word) for token in found.before)
    return [] if not {"front", "back"}.isdisjoint(depths) and len(found.before) < 5 else None


_RULES: tuple[tuple[str, Reader], ...] = (
    ("in side(?= (?:an?|the|of) )", read_as("inside")),
    ("(?<=[a-z] )(?<!the )(?<!a )closet(?= to )", read_as("closest")),
    ("off cent(?:er|re)(?:e?d)?$", _off_centre),
    ("infront of", read_as("in front of")),
    ("(?<=[a-z] )(?<!the )(?<!on )right (?:there|here)", dropped),
    ("(?:(?<=ing )|(?<=ing down )|(?<=stands ))apart from", read_as("far from")),
    (f"(?:closer|nearer)(?: {_CLOSE_TO_US})? than", read_as("in front of")),
    (f"(?:further|farther)(?: away| back)?(?: {_CLOSE_TO_US})? than", read_as("behind")),
    ("(?<=something )off (?:camera|screen)$", unread),
    ("within (?:easy |arm 's )?reach of", read_as("near")),
    ("(?<=[a-z] )(?<!in )(?<!on )each(?= (?:holding|carrying|wearing|riding|with) )", dropped),
    ("nowhere near|(?:a long way|at a distance|well away)(?: away)? from", read_as("far from")),
    (
        "(?:further|farther|more)(?: to the)? (left|right) than"
        "|at the (left|right) hand side of|(?<=[a-z] )(left) to(?= (?:an?|the) (?!right|left))",
        read_as(r"\1\2\3 of"),
    ),
    ("(?<=[a-z] )(?:to|on) its (left|right)(?: side)?$", _beside_it),
    ("(?:partly|partially|half)(?= (?:behind|under|in front|inside) )", dropped),
    ("(?<=[a-z] )off(?= (?:the|a|its|his|her) (?!leash|lead)[a-z]+$)", _not_on),
    (
        "(?<!the )(?<!on )(?<!to )(?:right|smack)(?= (?:in|at) the (?:middle|cent(?:er|re)))",
        _stress,
    ),
    ("(?:dead|very)(?= (?:middle|cent(?:er|re)))|by far", dropped),
    ("(?:(?<=in the )|(?<=at the ))rear$", read_as("back")),
    ("(?:^|(?<=^the ))(rear|mid)(?= [a-z])", _before_animate),
    ("(?:in )?between the (?:other two|two others)$", _if_last("middle")),
    ("next(?= (?:biggest|largest|tallest|smallest|closest) )", _second),
    ("counting from", read_as("from")),
    ("near by", read_as("nearby")),
    (
        f"(?:closest|closer|nearest|nearer|close|near) (?:{_CLOSE_TO_US}|us|me|(?:the )?camera$)"
        "|^near(?= [a-z]+$)|(?<=^the )near(?= [a-z])",
        read_as("closest"),
    ),
    (
        f"(?:furthest|farthest|further|farther|far)(?: away)?(?: {_CLOSE_TO_US})",
        read_as("furthest"),
    ),
    ("(?<=[a-z] )(?<!the )nearest(?= (?:an?|the) )", read_as("nearest to")),
    (f"{_CLOSE_TO_US}$", _said_already),
    (
        "(?:furthest|farthest|further|farther|far) away(?! from)|(?<=in the )(?:far )?distance",
        read_as("furthest"),
    ),
    (
        "(?:furthest|farthest|far) (?:to|on) the (left|right)(?! of)"
        "|(?:furthest|farthest) (left|right)",
        read_as(r"\1\2"),
    ),
    (
        f"(?:at )?(1[0-2]|[1-9]|{'|'.join(list(words.NUMBERS)[:12])}) [o0] ?clock",
        _clock_position,
    ),
    (  # No picture tells the hour, and it may be meant as a direction.
        "(?:(?:at|near|around|about) )?[0-9]{1,2}(?: : [0-9]{2})? ?[ap]m"
        "|at [0-9]{1,2}(?: : [0-9]{2}|00$|$)",
        lambda found: unread(found) if found.before else None,
    ),
    (
        "(?<!the )(?<!on )(?<!to )right(?= (?:next|behind|beside|above|below|under|in front) )",
        read_as("just"),
    ),
    ("along side|(?<=[a-z] )(?<!the )next(?= (?:an?|the) )", read_as("next to")),
    ("in the midst of", read_as("in")),
    (f"(?<=[a-z] )on the (?:{'|'.join(words.ORDINALS)}) floor", unread),
    (f"(?:at|in) the (front|back|middle|cent(?:er|re)) of {_ROW}$", _placed),
    (f"at the (?:far )?end of {_ROW}|at the far end(?! of)|(?<=at the )far(?= end of )", unread),
    ("at the head of", read_as("at")),
    ("(?<=[a-z] )'s edge", dropped),
    ("on (?:either|each|both) sides? of", read_as("next to")),
    ("on the (?:other|far|opposite) side of", read_as("beyond")),
    ("(?:on|to|at) (?:the|an?) (?!viewer)[a-z]+ 's (?:left|right)(?: side)?$", _at_their_side),
    ("behind$", _if_last("back")),
    ("(?:in )?between$", _if_last("middle")),
    ("(?<=sky )(?:above|overhead)|(?<=ground )below|(?<=water )below", _dropped_if_last),
    ("above$", _if_last("top")),
    ("(?:below|underneath)$", _if_last("bottom")),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Give each the plain position or preposition that it comes to."""
    return rewrite_all(phrase, tokens, _RULES)
