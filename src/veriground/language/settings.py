"""Reads what is said of the whole picture: "at night", "indoors", "a close up of"."""

import re
from dataclasses import replace
from itertools import pairwise

from veriground.language import lexicon, words
from veriground.language.inflection import a_or_an, article
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    ends_there,
    has_no_object,
    read_as,
    rewrite_all,
    spanning,
    tagged,
)

_HOURS = "night|dusk|dawn|sunset|sunrise|twilight|noon|midday|midnight"
_SEASONS = "winter|summer|spring|autumn|fall"
_WEATHER = "sunny|cloudy|rainy|snowy|foggy|misty|stormy|overcast|windy|hazy|gloomy|frosty|clear"
_FINE = f"(?:{_WEATHER}|{_SEASONS}|bright|dark|cold|hot|warm|wet|gr[ae]y|nice|beautiful|starry)"
_MONOCHROME = "(?:black (?:and|&) white|b & w|gr[ae]yscale|monochrome)"
PICTURE = "(?:photo|picture|image|photograph|shot|view|scene|footage)"
_ALONE = (
    "^(?:(?:is )?it (?:is )?|(?:is )?the weather (?:is )?|an? |the )?"
    "(?:{})(?: scene| photo| picture)?(?: [.?!])?$"
)
_TAKEN = {
    "close up|closeup|up close|macro": "up close",
    "aerial|overhead|top down|birds?(?: 's)? eye|high angle|drone": "from above",
    "low angle|worms?(?: 's)? eye": "from below",
    "(?:street|ground|eye) level": "at eye level",
    "blurry|blurred": "out of focus",
    "night|nighttime": "at night",
    "indoor|interior": "indoors",
    "outdoor|outside|exterior": "outdoors",
    "underwater": "underwater",
    "clear|sharp": "in focus",
    "side|profile": "from the side",
    "front|frontal": "from the front",
    "rear|back": "from behind",
    "portrait": "as a portrait",
    "colou?r(?:ful)?|(?:brightly )?colou?red": "in colour",
    "full (?:length|body)": "at full length",
    "long exposure": "with a long exposure",
    "old|vintage|antique": "long ago",
    "dark|dim": "in the dark",
    "distant|wide(?: angle)?|panoramic": "from far away",
    "tilted|crooked": "at a slant",
    "grainy|noisy|pixelated": "in low quality",
    "overexposed|washed out": "overexposed",
    "sepia": "in sepia",
    _MONOCHROME: "in black and white",
}
"""What a picture may be called, to how it was taken."""
CALLED = f"(?:{'|'.join(_TAKEN)})"


def _at_home(found: Found) -> list[Token] | None:
    """No house is seen from inside it, and whose it is never shows."""
    if not ends_there(found) or found.following == "with":
        return None
    first, *_, house = found.inside
    indoors = [replace(first, word="indoors", tag="setting")] * (first.word != "at")
    return [*indoors, replace(house if indoors else found.token, tag="unread")]


def _on_such_a(template: str) -> Reader:
    """Reads "overcast" as "on an overcast day"."""

    def read(found: Found) -> list[Token] | None:
        return tagged("setting", f"on {article(found.match.expand(template))}")(found)

    return read


def _in_or_out(found: Found) -> list[Token] | None:
    """ "Outside" is a setting unless it has an object, or "a box with a cat inside" implies one."""
    contained = found.match[0] == "inside" and any(each.word == "with" for each in found.before)
    after_article = bool(found.before) and found.before[-1].word in words.ARTICLES
    if contained or after_article or not has_no_object(found):
        return None
    word = "indoors" if found.match[0] == "inside" else "outside"
    return [replace(found.token, word=word, tag="setting")]


def _monochrome(found: Found) -> list[Token] | None:
    """ "A man in black and white" speaks of his clothes."""
    nouns = filter(None, (lexicon.noun_form(token.word) for token in found.before))
    dressed = any(lexicon.kind(noun) == "person" for noun, _ in nouns)
    return None if dressed else tagged("setting", "in black and white")(found)


def against(word: str) -> str:
    """The setting of a background that is so described."""
    return f"against {a_or_an(word)} {word} background"


def background_word(setting: str) -> str:
    """The reverse of `against`; empty for any other setting."""
    match = re.fullmatch("against an? (.+) background", setting)
    return match[1] if match else ""


def _background(found: Found) -> list[Token] | None:
    """ "A shoe on a white background" is neither white nor in the background. Each describing
    word becomes a setting of its own."""
    said = [
        token
        for token in found.inside
        if token.word in {*found.match[found.match.lastindex or 0].split()} - {"and"}
    ]
    describes = all(lexicon.describes(each.word) for each in said)
    if not describes or any(each.word in (*words.POSITIONS, *words.DETERMINERS) for each in said):
        return None
    if not (said and ends_there(found)):
        return None
    names = [against(words.ATTRIBUTE_SYNONYMS.get(each.word, each.word)) for each in said]
    return _settings(found, [found.inside.index(each) for each in said], names)


def _settings(found: Found, starts: list[int], names: list[str]) -> list[Token]:
    """Shares the match out among settings, whose own words begin at these of its tokens."""
    cuts = pairwise([0, *starts[1:], len(found.inside)])
    ends = [(found.inside[start], found.inside[stop - 1]) for start, stop in cuts]
    return [
        replace(spanning(found.phrase, *each, name), tag="setting")
        for each, name in zip(ends, names, strict=True)
    ]


def _kind_of_picture(found: Found) -> list[Token]:
    """ "An old, blurry photo of" says two things."""
    text = found.match[0]
    said = list(re.finditer(rf"\b{CALLED}\b", text))
    names = [next(_TAKEN[key] for key in _TAKEN if re.fullmatch(key, each[0])) for each in said]
    return _settings(found, [text.count(" ", 0, each.start()) for each in said], names)


_RULES: tuple[tuple[str, Reader], ...] = (
    (
        "after dark|late at night|in the middle of the night|when it is dark(?: out(?:side)?)?$",
        tagged("setting", "at night"),
    ),
    (
        "^(?:the )?(?:inside|interior)(?: view)? of(?= an? | the )",
        tagged("setting", "from the inside", alone=False),
    ),
    (
        f"^(?:an? |the )?{PICTURE} (from (?:above|below|behind|the (?:side|front))) of(?= [a-z])",
        tagged("setting", r"\1", alone=False),
    ),
    (
        f"^(?:an? |the |this )?(?:{CALLED} (?:, )?){{0,2}}{CALLED}"
        f"(?: {PICTURE}(?: of|(?! (?:frame|on|and|in|is|hang[a-z]*) ))|(?<=up) o[fn]"
        f"| {PICTURE}s(?: of|$))",
        _kind_of_picture,
    ),
    (
        f"(?:at|by) ({_HOURS})(?: time)?|(?:at|in the|during the) (night) ?time",
        tagged("setting", r"at \1\2"),
    ),
    (
        "(?:in|during) the (?:day ?time|day|daylight)|(?:in|by|at) (?:broad )?day(?:light| ?time)",
        tagged("setting", "in the daytime"),
    ),
    (f"(?:in|during)(?: the)? ({_SEASONS})(?: ?time)?", tagged("setting", r"in \1")),
    (f"(?:during|in) (?:the |a )?({_HOURS})", tagged("setting", r"at \1")),
    (
        "(?:in|during) (?:the |a )?(?:(?:heavy|light|pouring|thick|bright|early|late) )?"
        "(?:morning|evening|afternoon|dark|darkness|rain|fog|mist|sunshine|sunlight|storm|snowstorm"
        f"|blizzard)(?! wear)|in the sun|in {_FINE} weather"
        f"|(?:on|during) (?:an? )?(?:{_FINE} (?:, |and )?)+(?:day|night|morning|evening|afternoon)",
        tagged("setting"),
    ),
    (
        _ALONE.format("night(?: ?time)?|dusk|dawn|twilight"),
        lambda found: tagged(
            "setting", "at " + next(hour for hour in _HOURS.split("|") if hour in found.match[0])
        )(found),
    ),
    (
        "in (?:the )?(?:(?:soft|warm) )?(morning|evening|afternoon) (?:light|sun)",
        tagged("setting", r"in the \1"),
    ),
    ("(?:in|at|during) (?:the )?golden hour", tagged("setting", "at sunset")),
    (
        "in (?:natural|artificial|low|dim|bright|soft|harsh) light(?:ing)?$"
        "|(?:by|in(?: the)?) (?:candle|moon|fire)light",
        tagged("setting"),
    ),
    (f"^(?:in )?(?:{_MONOCHROME})$", tagged("setting", "in black and white")),
    ("^(?:in )?sepia$", tagged("setting", "in sepia")),
    ("^in colou?r$", tagged("setting", "in colour")),
    ("^(?:it is |is it )?dark (?:outside|out)$", tagged("setting", "in the dark")),
    (_ALONE.format("day ?time|daylight|day"), tagged("setting", "in the daytime")),
    (_ALONE.format("(winter|summer|autumn)"), tagged("setting", r"in \1")),
    (
        _ALONE.format(f"((?:{_FINE} )+(?:day|night|morning|evening))"),
        _on_such_a(r"\1"),
    ),
    (
        _ALONE.format(f"({_WEATHER.removesuffix('|clear')})(?: weather)?"),
        _on_such_a(r"\1 day"),
    ),
    (
        "(?:(?:while |when |as )?it (?:is|'s) |^is it |^)(rain|snow)ing",
        tagged("setting", r"in the \1"),
    ),
    (
        "(?:while|when|as) it (rain|snow)s",
        tagged("setting", r"in the \1"),
    ),
    ("(?:in the |the )?(indoors|outdoors)", tagged("setting", r"\1", alone=False)),
    (
        f"^(an? (?:{_FINE} )+(?:day|night|morning|evening))(?= (?:at|in|on|by) )",
        tagged("setting", r"on \1"),
    ),
    ("^(?:an? )?night ?time(?= [a-z])", tagged("setting", "at night", alone=False)),
    (
        "(?:(?:on|against|with|over|in front of) (?:an? |the )?|^(?:an? )?)"
        "((?:[a-z]+ ){1,3})background",
        _background,
    ),
    ("(?:(?<=background is )|(?<=background ))out of focus$", read_as("blurry")),
    ("^the background is ([a-z]+)$|(?<=[a-z] )with the background (blurry|blurred)$", _background),
    ("(?<=[a-z] )(?:at home|in(?:side)? (?:the|his|her|their) (?:house|home))", _at_home),
    ("under ?water", tagged("setting", "underwater")),
    ("from (?:the )?outside$", tagged("setting", "outside")),
    ("outside|inside(?! out(?: |$))", _in_or_out),
    (f"in {_MONOCHROME}", _monochrome),
    (
        "(?:at|in the middle of) (?:an?|the) (?:game|match)"
        "|during (?:an?|the) (?:[a-z]+ )?(?:game|match|race|competition|event|tournament|show)"
        "|(?:at|on|during) (?:christmas|halloween|easter|thanksgiving)(?: day| eve| morning)?",
        tagged("setting"),
    ),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each setting. One that stands alone may be denied: "it is not sunny"."""
    said = [token.word for token in tokens[:3]]
    if "not" in said and {*said[: (at := said.index("not"))]} <= {"it", "is"}:
        denied = rewrite_all(phrase, tokens[at + 1 :], _RULES)
        if [token.tag for token in denied] == ["setting"]:
            return [tokens[at], *denied]
    return rewrite_all(phrase, tokens, _RULES)
