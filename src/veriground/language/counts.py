"""Reads numbers: counts with their bounds, ordinals, and the numbers that count nothing."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    Found,
    Token,
    before_function_word,
    ends_there,
    kind_named,
    read_as,
    rewrite_all,
    spanning,
    tagged,
    unread,
    untyped,
)

_VAGUE = ("single", "both", *words.VAGUE_NUMBERS)
_WORDS = "|".join(word for word in words.NUMBERS if word not in _VAGUE)
_DECADES = "twen|thir|for|fif|six|seven|eigh|nine"
_TENS = f"(?:{_DECADES})ty"
_N = rf"(?:{_TENS} (?:{_WORDS})|(?:a )?dozen|{_WORDS}|[1-9][0-9]{{0,2}})"
IN_WORDS = rf"{_TENS}[ -](?:{_WORDS})|{_WORDS}"
_ORDINAL = rf"(?:{'|'.join(words.ORDINALS)}|[1-9][0-9]?(?:st|nd|rd|th))"
_NO_ROW = (
    "base|baseman|basemen|floor|story|storey|aid|hand|class|place|prize|grade|birthday|century"
)
_UNITS = "inch|cm|mm|oz|ounce|lb|pound|kg|ml|litre|liter|gallon|ton|tonne"
DISTANCES = "(?:met(?:er|re)s?|feet|yards?|steps?|inches)"
_TELLING = "(?:that )?(?:show|read|say)(?:s|ing)"
_OFF = "(?:behind|ahead|in front|above|below|to the (?:left|right))"
_BOUNDS = {
    "exactly|precisely|only|just|a total of": (0, 0),
    "at least|as many as|(?:no|not) (?:fewer|less) than|a minimum of|>=": (0, None),
    "at most|up to|(?:no|not) more than|a maximum of|<=": (None, 0),
    "(?:more|greater) than|upwards of|over|>": (1, None),
    "(?:fewer|less) than|under|<": (None, -1),
    "about|around|roughly|approximately": (-1, 1),
}
"""The words before a number, to what they add to it for the least and the most; None is open."""
_BOUNDS_AFTER = {
    **dict.fromkeys(("or more", "at least"), (True, False)),
    **dict.fromkeys(("or fewer", "or less", "at most"), (False, True)),
    **dict.fromkeys(("exactly", "only", "in total", "in all", "and no more"), (True, True)),
}
"""The words after a counted noun, to whether its number is the least, and whether the most."""
_ALSO_PREPOSITIONS = ("over", "under", "around", "up to")
_AGE_GROUPS = ((2, "baby"), (13, "child"), (20, "teenager"), (65, "adult"))
"""Each apparent age group, after the age at which it ends. Beyond them a person is "old"."""


def value(number: str) -> int:
    """Of digits or words: "21", "twenty one", "a dozen", "3rd"."""
    if number[0].isdecimal():
        return int(number.rstrip("stndrh"))
    parts = number.replace("-", " ").split()
    return sum(words.NUMBERS.get(word) or words.ORDINALS.get(word, 0) for word in parts)


def age_group(modifier: str) -> str | None:
    """What shows of "30 year old" on a person; None if the modifier is no age."""
    number, _, unit = modifier.partition(" ")
    if unit not in ("year old", "month old", "week old", "day old") or not number.isdecimal():
        return None
    years = int(number) if unit == "year old" else 0
    return next((group for end, group in _AGE_GROUPS if years < end), "old")


def _count(found: Found, least: int, most: int | None) -> list[Token] | None:
    if not found.after or (most is not None and most < least):
        return None
    return [replace(found.token, word=str(least), tag="count", bounds=(least, most))]


def _bounded(found: Found) -> list[Token] | None:
    *leads, number = found.match.groups()
    lead, (below, above) = next(
        pair for pair in zip(leads, _BOUNDS.values(), strict=True) if pair[0]
    )
    after_noun = bool(found.before) and found.before[-1].word not in (*words.RELATIONS, "and")
    if lead in _ALSO_PREPOSITIONS and after_noun:
        return None  # "a cat under two chairs"
    count = value(number)
    if (above, count) == (-1, 1):
        return [replace(found.token, word="no")]
    least = 1 if below is None else max(count + below, 1)
    return _count(found, least, None if above is None else count + above)


def _bounded_twice(found: Found) -> list[Token] | None:
    """ "More than two dogs but fewer than five" is three or four dogs."""
    least = value(found.match["least"]) + (found.match["lower"] == "more than")
    most = value(found.match["most"]) - (found.match["upper"] in ("fewer than", "less than"))
    start = len(f"{found.match['lower']} {found.match['least']}".split())
    noun = found.inside[start : start + len(found.match["noun"].split())]
    if most < least or not (noun or found.after):
        return None
    said = spanning(found.phrase, found.inside[0], found.inside[start - 1], "") if noun else None
    return [replace(said or found.token, word=str(least), tag="count", bounds=(least, most)), *noun]


def _open_ended(found: Found) -> list[Token] | None:
    count = value(found.match[1])
    return _count(found, *((count, None) if found.match[2] == "more" else (1, count)))


def _bound_after(found: Found) -> list[Token]:
    """ "Ten people or more" is ten or more people."""
    count, (is_least, is_most) = value(found.match[1]), _BOUNDS_AFTER[found.match[2]]
    start, end = (len(found.match[group].split()) for group in (1, 2))
    number = spanning(found.phrase, found.inside[0], found.inside[start - 1], "")
    bounds = count if is_least else 1, count if is_most else None
    counted = replace(number, word=str(bounds[0]), tag="count", bounds=bounds)
    return [counted, *found.inside[start:-end]]


def _too_many(found: Found) -> list[Token]:
    """No more can be checked of a hundred things than that there are many."""
    first, *rest = found.inside
    return [replace(first, word="many"), *(replace(token, tag="unread") for token in rest)]


def _fraction(found: Found) -> list[Token]:
    """ "A third of the cake" is some of it, and not the third cake."""
    return [*unread(found), untyped("part", found.token.span[1])]


def _range(found: Found) -> list[Token] | None:
    return _count(found, *(value(number) for number in found.match.groups() if number))


def _comes_in_pairs(found: Found) -> bool:
    return any(token.word in words.PAIRS for token in before_function_word(found.after))


def _pair(found: Found) -> list[Token] | None:
    """A pair of scissors is one thing."""
    return None if _comes_in_pairs(found) else _count(found, 2, None)


def _pairs(found: Found) -> list[Token] | None:
    """Five pairs of scissors are five of the things called scissors."""
    return found.inside[:1] if _comes_in_pairs(found) else None


def _couple(found: Found) -> list[Token] | None:
    """As in "a couple benches", but not "a couple walks"."""
    if found.after[0].plural:
        return read_as("multiple")(found)
    noun = lexicon.noun_form(found.following)
    counted = noun and noun[1] and kind_named(found.after[0]) and lexicon.classes(noun[0])[0] == "n"
    return read_as("multiple")(found) if counted else None


def _lots(found: Found) -> list[Token] | None:
    """Only people and animals are counted: lots of leaves or lights are seldom told apart."""
    noun = lexicon.noun_form(found.following)
    counted = noun and noun[1] and kind_named(found.after[0]) in ANIMATE
    return read_as("many")(found) if counted else None


def _dashed_range(found: Found) -> list[Token] | None:
    return _range(found) if {*"-\u2013"} & {*found.token.text} else None


def _party(found: Found) -> list[Token] | None:
    """ "A family of four" is four people."""
    if not ends_there(found):
        return None
    *_, group, _, number = found.inside
    count = replace(number, tag="count", bounds=(value(number.word), None))
    return [count, replace(group, word="people")]


def _modifier(found: Found, word: str) -> list[Token]:
    return [replace(found.token, word=word, tag="modifier")]


def _decade(found: Found) -> list[Token]:
    years = value(found.match[1] or f"{found.match[2]}ty")
    return [replace(found.token, word=f"{years} year old", tag="predicate")]


def _height(found: Found) -> list[Token] | None:
    """In "a six foot man" there is no foot."""
    described = bool(found.after) and found.after[0].word in words.PEOPLE
    return _modifier(found, "tall" if value(found.match[1]) > 5 else "short") if described else None


def _ordinal(found: Found) -> list[Token]:
    """Its word is the rank, and the direction if that follows at once."""
    direction = {"last": "right"}.get(found.match[2]) or words.POSITIONS.get(found.match[2], "")
    return [
        replace(found.token, word=f"{value(found.match[1])} {direction}".strip(), tag="ordinal")
    ]


def _number_last(found: Found) -> list[Token] | None:
    """As in "dogs: 3" and "dogs, three of them". "The number of dogs is 3" allows no fourth."""
    lead, noun, number = (len(found.match[group].split()) for group in (1, 2, 3))
    named, count = found.inside[lead : lead + noun], value(found.match[3])
    if not (lexicon.is_plural(named[-1].word) or found.inside[lead + noun].word == "x"):
        return None  # "bus, 42"
    said = found.inside[lead + noun + 1 :][:number]
    whole = spanning(found.phrase, said[0], said[-1], str(count))
    return [replace(whole, tag="count", bounds=(count, count if lead else None)), *named]


_RULES = (
    (
        f"^((?:the number of )?)([a-z]+(?: [a-z]+){{0,2}}?) (?:is|x|[:,]) ({_N})(?: of them)?$",
        _number_last,
    ),
    (f"({_N}) (?:separate|distinct|individual)(?= [a-z]+s(?: |$)| people)", read_as(r"\1")),
    (
        f"(?:aged |about |around )?({_N}) (year|yr|month|week|day)s? olds?",
        lambda found: _modifier(
            found, f"{value(found.match[1])} {found.match[2].replace('yr', 'year')} old"
        ),
    ),
    (
        "aged? (?:about |around )?([0-9]{1,2})",
        lambda found: _modifier(found, f"{found.match[1]} year old"),
    ),
    (f"in (?:his|her|their) (?:early |late |mid )?(?:([2-9]0)(?: ')?s|({_DECADES})ties)", _decade),
    ("([2-9]|two|three|four) dozen", lambda found: _count(found, 12 * value(found.match[1]), None)),
    ("([1-9][0-9]?) ([1-9][0-9]?)(?= [a-z])", _dashed_range),
    (f"(?:an? |the )?(?:family|party|group|team) of (?:{_WORDS}|[2-9])", _party),
    (
        f"size (?:[0-9]+|x*[sl]|m)|[0-9]+ (?:{_UNITS})(?= [a-z])|[0-9]+(?:{_UNITS}|l|g|gb)"
        f"|[0-9]+[.][0-9]+[a-z]*(?! {DISTANCES} from)(?: (?:{_UNITS}|{DISTANCES})s?)?",
        unread,
    ),
    (
        "(?:(?:giv(?:e|es|ing)|doing)(?: each other)? )?"
        "(?:a )?high fiv(?:e|es|ing)(?: each other)?",
        tagged("predicate", "giving a high five", alone=False),
    ),
    (f"(?:{_N}|a few) {DISTANCES} away$", unread),
    (f"(?:{_N}|a few|several) {DISTANCES}(?= {_OFF} )", unread),
    (f"({_N}) or so", lambda found: _count(found, max(value(found.match[1]) * 3 // 4, 1), None)),
    (f"(?:{_TELLING} |at )?(?:{_N}|half|(?:a )?quarter) past {_N}(?: o ' clock)?$", unread),
    (f"{_TELLING} (?:{_N} o ?clock|noon|midnight)$", unread),
    ("one in each hand", unread),
    (f"(?<=ed )(?:{_N}) (?:high|deep|abreast)", unread),
    (f"{_N} pairs of", _pairs),
    ("half a dozen|(?:a )?half dozen", lambda found: _count(found, 6, None)),
    ("^([1-9][0-9]?)x", lambda found: _count(found, int(found.match[1]), None)),
    (f"({_N}) (?:foot|feet|ft)(?: tall)?", _height),
    (
        f"(?P<lower>more than|at least) (?P<least>{_N})(?P<noun>(?: [a-z]+){{0,2}}?) (?:, )?"
        f"(?:but|and) (?P<upper>(?:fewer|less|no more|not more) than|at most) (?P<most>{_N})",
        _bounded_twice,
    ),
    (f"(?:{'|'.join(f'({lead})' for lead in _BOUNDS)}) ({_N})", _bounded),
    (f"({_N}) or (more|fewer|less)", _open_ended),
    (f"between ({_N}) and ({_N})|({_N}) (?:or|to) ({_N})", _range),
    (
        "(?:(?:only|just) )?(?:a|one) (?:single(?! (?:bed|decker|file))|lone|solitary)",
        lambda found: _count(found, 1, 1),
    ),
    (f"({_N})(?: [a-z]+){{1,2}}? ({'|'.join(_BOUNDS_AFTER)})$", _bound_after),
    (f"(?:an?|{_N}) (?:hundred|thousand)(?= (?!of )[a-z])", _too_many),
    ("(?:an?|one|two|three) (?:third|quarter|fourth|fifth)s?(?= of )", _fraction),
    ("(?:a )?pair of", _pair),
    ("(?:a )?couple of(?= [a-z])", read_as("multiple")),
    ("a couple(?= [a-z])", _couple),
    ("(?:(?:lots|a lot|loads|plenty|dozens|hundreds) of|numerous)(?= [a-z])", _lots),
    ("(?:a )?trio of", lambda found: _count(found, 3, None)),
    (f"{_TENS} (?:{_WORDS})", lambda found: _count(found, value(found.match[0]), None)),
    ("(top|bottom|upper|lower|left|right|middle) (?:third|quarter)(?= of |$)", read_as(r"\1")),
    ("next to last", lambda found: [replace(found.token, word="2 right", tag="ordinal")]),
    (
        f"({_ORDINAL})(?! (?:{_NO_ROW})\\b)"
        "(?: (?:from|to|on)(?: the)? (left|right|top|bottom|front|back|last))?",
        _ordinal,
    ),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one tagged token of each expression of number. A bare "three" is left as it is."""
    return rewrite_all(phrase, tokens, _RULES)
