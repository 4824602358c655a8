"""Tells the photos that are sought from photos that are in the picture: "beach photos" show a
beach, while "old photos on a wall" are things."""

import re
from dataclasses import replace

from veriground.language import settings, words
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    read_as_two,
    rewrite,
    unread,
    untyped,
)

PICTURE = "(?:image|picture|photo|photograph|pic|scene|shot|snapshot|frame|video)"
_SOME = "(?:(?:all (?:of )?)?(?:an?|the|that|those|any|some|every|all|my|our) )?"
_PICTURES = f"{_SOME}(?:{PICTURE}s?|clips?|footage)"
_SOUGHT = "(?:(?:(?:all|any|some|my|our) )?(?:photo|picture|image|pic)s|an? (?:photo|image))"
"""As a collection is asked for them. "The pictures" may be things in the picture."""
_STRETCH = f"(?:{_PICTURES}|{_SOME}(?:moment|part|bit|time|one|point)s?)"
"""Of a video or a collection."""
_SIDE = f"(?:{'|'.join(words.PLACES)}|side|edge|corner)"
_SHOWING = "(?:show|depict|contain|featur|includ)"

LEAD_INS = (
    f"(?!that ){_PICTURES} of|that (?:photo|picture|pic) of",
    f"{_PICTURES} (?:{_SHOWING}ing|taken|(?:that|which) {_SHOWING}e?s?)",
    f"{_STRETCH} (?:where|when|in which)|the moment(?: that)?(?= (?:an?|the|some[a-z]*) )",
    f"{_SOME}(?:{PICTURE}s|clips|footage) (?:with|that have)|(?:every|each|any) frame with",
    f"{_PICTURES} (?:that|which) (?:was|were) taken",
    f"{_SOUGHT} (?:at|from)(?= (?:an?|the) (?!{_SIDE}))",
    f"{_SOUGHT}(?= (?:at|during|from) (?!the {_SIDE})| (?:in|out)doors| #$)",
    f"{_SOME}(?:photo|image|picture|pic) (?:with|that has)(?!.* frames?(?: |$))",
    f"(?:only|just|other|more|a few)(?= (?:the )?{PICTURE}s (?:of|with|without|where|that) )",
    "the (?:first|last) (?:time(?: that)?(?= (?:an?|the|some[a-z]*) )|frame (?:with|where))",
    "(?:an? )?portraits? of(?!.* (?:wall|frame|hang[a-z]*|hung|painted|drawn)(?: |$))",
)
"""Openings that speak only of the photos, and can be dropped."""

_LACKING = (
    f"^(?:(?:an? )?{PICTURE}|{_SOME}(?:{PICTURE}s|clips)) "
    f"(?:without|lacking|excluding|not {_SHOWING}ing|except (?:those|ones) (?:with|of)"
    f"|(?:that|which) (?:lacks?|(?:do|does)(?: not|n'?t) (?:have|{_SHOWING}e?)))"
    "(?: any| an?)?(?= [a-z])"
)
_SHOWS = (
    r"(?:(?<=[a-z] photo )|(?<=[a-z] photograph )|(?<=[a-z] image )|(?<=[a-z] shot ))"
    "(?:shows|depicts|captures|features)"
)
_TAKEN = "(?<=[a-z] )(?:, )?taken(?= (?:at|in|on|from|during|indoors|outdoors|outside)(?: |$))"
_DATED = (
    "(?:(?<=photos )|(?<=pictures )|(?<=pics ))from"
    " (?:(?:19|20)[0-9]{2}|yesterday|(?:last|this|my|our) (?:[a-z]+ )?"
    "(?:week|weekend|month|year|spring|summer|autumn|fall|winter|trip|holiday|vacation))$"
)
_CALLED = f"^(?:is )?(?:the|this) (photo|picture|image) (?:is )?({settings.CALLED})(?=$| [.?]$)"
_AFTER_A_THING = "(?:photos|pictures|pics|images)(?=$| #$| with(?:out)? | at | , no )(?!.* frame)"


def _shows(found: Found) -> list[Token] | None:
    """ "The black and white photo shows a bus" speaks of a black and white photo of a bus."""
    article, *said = (token.word for token in found.before)
    described = all(word in ("and", "up") or word not in FUNCTION_WORDS for word in said)
    return read_as("of")(found) if described and article in ("the", "this") else None


def _of_the_photo(found: Found) -> list[Token] | None:
    """In "a photo of a dog taken at night", it is not the dog that was taken."""
    said = " ".join(token.word for token in found.before)
    return [] if re.search(rf"\b{PICTURE}s? of |selfie|(?:group|family) photo", said) else None


def _sitters(found: Found) -> list[Token] | None:
    """A group photo shows a group, unless it is a thing in the picture, as one "on a wall" is."""
    if found.after and found.following not in ("at", "outdoors", "indoors"):
        return None
    return found.inside[:-1]


def _called(found: Found) -> list[Token]:
    """ "The photo is blurry" and "photos that are blurry" ask for a blurry photo, and not for a
    blurry thing."""
    said = len(found.match[2].split())
    picture = next(token for token in found.inside if token.word.startswith(found.match[1]))
    return [*found.inside[-said:], replace(picture, word="photo")]


def _with_or_without(found: Found) -> list[Token]:
    """ "Indoor photos with a dog" are of a dog, and those "without people" of no people."""
    *picture, link = found.inside
    of = untyped("of", link.span[0])
    return [*picture, of, replace(link, word="no")] if found.match[1] else [*picture, of]


def _said_again(found: Found) -> list[Token] | None:
    """As in "photos of dogs or photos of cats"."""
    return [] if found.inside[0].word in (token.word for token in found.before) else None


RULES: tuple[tuple[str, Reader], ...] = (
    (_LACKING, read_as("no")),
    ("^close ups(?= of )", read_as_two("close", "up")),
    ("action shot(?= [a-z])", read_as("photo")),
    (_SHOWS, _shows),
    (_TAKEN, _of_the_photo),
    ("^(?:an? )?(?:group|family) (?:photo|portrait)s?", _sitters),
    (_CALLED, _called),
    (f"^{_SOME}(photo|picture|image|pic)s (?:that|which) are ({settings.CALLED})$", _called),
    (f"^(?:an? )?{settings.CALLED} {PICTURE}s? with(out)?(?= [a-z])(?!.* frame)", _with_or_without),
    (_DATED, unread),
    ("(?<=or )(?:photos|pictures|pics|images) of", _said_again),
)


def _of_a_thing(found: Found) -> list[Token] | None:
    named = [each.word not in FUNCTION_WORDS and not each.tag for each in found.before]
    thing = found.before and kind_named(found.before[-1]) not in ("", "sensitive")
    describes = found.previous == "wall" or re.fullmatch(settings.CALLED, found.previous)
    return [] if thing and all(named) and not describes else None


def what_they_show(phrase: str, tokens: list[Token]) -> list[Token]:
    """ "Dog photos" asks for a dog, but "framed photos" for photos."""
    return rewrite(phrase, tokens, _AFTER_A_THING, _of_a_thing)
