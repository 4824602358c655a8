"""Reads a word that no lexicon has as the everyday word that was likeliest meant.

This is a noisy channel: a reading is the likelier, the commoner its word and the easier its slip.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import pairwise

from veriground.core.coco import COCO_CLASSES
from veriground.core.files import ASSETS
from veriground.language import appearance, lexicon, words
from veriground.language.foreign import FOREIGN_WORDS
from veriground.language.tokens import FUNCTION_WORDS, Token

_PICTURE_WORDS = frozenset(
    (
        *words.SHADES,
        *words.POSITIONS,
        *words.PEOPLE,
        *words.SYNONYMS,
        *words.MATERIALS,
        *words.RELATIONS,
        *words.NUMBERS,
        *words.SENSITIVE,
        *COCO_CLASSES,
        *(word for word, kind in words.KINDS.items() if kind != "abstract"),
        *"the and people women children men".split(),
    )
)
"""The likeliest words in a phrase. A misspelt sensitive word is thus withheld like any other."""
_CLOSED = FUNCTION_WORDS | _PICTURE_WORDS
_CLOSED |= {
    *("fiving", "ontop", "seater"),
    *words.BRANDS,
    *words.GENERIC,
    *words.NOBODY,
    *words.ATTRIBUTE_SYNONYMS,
    *words.PATTERNS,
}
_READ_AS = dict(
    pair.split(":")
    for pair in (
        "ppl:people blk:black wht:white grn:green brn:brown lft:left rt:right rght:right "
        "btwn:between btm:bottom bg:background bkgd:background lil:little ol:old pls:please "
        "plz:please righthand:right lefthand:left tye:tie siting:sitting waring:wearing "
        "waling:walking ridding:riding holing:holding preforming:performing whit:white "
        "yong:young whist:whilst googles:goggles"
    ).split()
)
"""Short forms, and the common slips that happen to be rare words."""
_KEYS = {
    letter: complex(column + row / 2, row)
    for row, letters in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, letter in enumerate(letters)
}
_ALIKE = ("aeiouy", "bp", "dt", "dg", "ck", "sz", "cs", "mn")

# A cost is minus the log of a probability. A reading's is that of its slip plus that of its word.
_DOUBLED, _SWAPPED, _DROPPED, _NEAR_KEY, _ANY_KEY = 3.0, 3.5, 4.0, 6.0, 8.5
_ADDED_NEAR, _ADDED = 6.0, 7.5
_AT_THE_START = 2.5
"""A first letter is seldom wrong."""
_SEEN_ONCE = 13.0
"""The cost of a word that the counted captions have once."""
_LISTED_COUNT = 24
"""Each of the `_PICTURE_WORDS` is taken to be at least so common."""
_VISIBLE_WORD, _OTHER_WORD, _PER_LEVEL = 12.5, 14.0, 0.04
"""For words that the captions lack, by their level in the spelling table."""
_MOST_COST = {3: 11.5, 4: 15.0, 5: 17.5, 6: 19.5, 7: 21.0, 8: 22.5}
"""What it costs to leave a word as typed, by its length: the longer it is, the less likely that it
lies near a common word by chance."""
_MOST_COST_IF_LONG, _LONGEST = 24.0, 24
_PART, _AS_COMPOUND = 4, 17.5
"""A word with two halves of so many letters may be a compound, at this cost: "backsplash"."""
_LONG, _CLOSE, _MOST_CLOSE = 6, 0.75, 5
"""From so many letters, two slips are tried, to the few words that share this much with it."""


@cache
def _counts() -> dict[str, int]:
    """How often captions use each word; scripts/count_words.py makes the file."""
    lines = (line.split() for line in (ASSETS / "word-counts.txt").read_text().splitlines())
    counts = {word: int(count) for count, *listed in lines for word in listed}
    return counts | {word: max(counts.get(word, 0), _LISTED_COUNT) for word in _PICTURE_WORDS}


def _are_near(letter: str, other: str) -> bool:
    return abs(_KEYS[letter] - _KEYS[other]) < 1.2


def _slips(typed: str) -> dict[str, float]:
    """What may have been meant, with the cost of the slip."""
    found = [(typed + letter, _DOUBLED if letter == typed[-1] else _DROPPED) for letter in _KEYS]
    for at, letter in enumerate(typed):
        before, after, early = typed[:at], typed[at + 1 :], _AT_THE_START * (not at)
        found.append((before + after[:1] + letter + after[1:], _SWAPPED + early))
        brushed = any(_are_near(letter, other) for other in before[-1:] + after[:1])
        added = _DOUBLED if letter == before[-1:] else _ADDED_NEAR if brushed else _ADDED
        found.append((before + after, added + early))
        for other in _KEYS:
            dropped = _DOUBLED if other == letter else _DROPPED
            found.append((before + other + letter + after, dropped + early))
            alike = any(letter in group and other in group for group in _ALIKE)
            cost = _NEAR_KEY if alike or _are_near(letter, other) else _ANY_KEY
            found.append((before + other + after, cost + early))
    return dict(sorted(found, key=lambda each: -each[1]))


def _two_slips(typed: str, slips: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    """Only to words that captions use, as "outstreached" is to "outstretched"."""
    alike = [word for word in _counts() if word[0] == typed[0] and word.isalpha()]
    for word in get_close_matches(typed, alike, _MOST_CLOSE, _CLOSE):
        for halfway in slips.keys() & _slips(word).keys():
            yield word, slips[halfway] + _slips(halfway).get(word, math.inf)


def _cost(word: str) -> float:
    """Infinite if the word is too rare to be guessed at."""
    if word in _counts():
        return _SEEN_ONCE - math.log(_counts()[word])
    if not (level := lexicon.standing(word)).isdecimal():
        return math.inf
    noun, verb = lexicon.noun_form(word), lexicon.verb_form(word)
    acts = verb is not None and verb[1] == "ing" and appearance.is_action(word)
    visible = acts or (noun and lexicon.kind(noun[0])) or lexicon.sorts(word) & {"look", "shape"}
    return (_VISIBLE_WORD if visible else _OTHER_WORD) + _PER_LEVEL * int(level)


def is_word(word: str) -> bool:
    """Whether it is English, however rare, or a name."""
    if word in _CLOSED or lexicon.knows(word) or lexicon.standing(word):
        return True
    return any(
        base in words.BRANDS or lexicon.standing(base) in ("name", "rare")
        for base in lexicon.singulars(word)
    )


def _halves(typed: str, least: int) -> Iterator[tuple[str, str]]:
    return ((typed[:at], typed[at:]) for at in range(least, len(typed) - least + 1))


def _most_cost(typed: str) -> float:
    halves = _halves(typed, _PART)
    if any(all(lexicon.standing(half).isdecimal() for half in pair) for pair in halves):
        return _AS_COMPOUND
    return _MOST_COST.get(len(typed), _MOST_COST_IF_LONG)


def _spaced(typed: str) -> str | None:
    """The compound noun whose space was left out: "parkinglot"."""
    nouns = ((pair, lexicon.noun_form(" ".join(pair))) for pair in _halves(typed, 3))
    return next((" ".join(pair) for pair, noun in nouns if noun and lexicon.kind(noun[0])), None)


@lru_cache(maxsize=10_000)
def nearest(typed: str) -> str | None:
    """The word that was most likely meant, if that is likelier than a word that we do not know."""
    if typed in _READ_AS:
        return _READ_AS[typed]
    if not (typed.isascii() and typed.isalpha() and min(_MOST_COST) <= len(typed) <= _LONGEST):
        return None
    if compound := _spaced(typed):
        return compound
    slips = _slips(typed)
    readings = [*slips.items(), *(_two_slips(typed, slips) if len(typed) >= _LONG else ())]
    cost, word = min((slip + _cost(word), word) for word, slip in readings)
    return word if cost <= _most_cost(typed) else None


def _is_suspect(token: Token) -> bool:
    unknown = token.word in _READ_AS or not is_word(token.word)
    return not token.tag and token.word[0].isalpha() and unknown


def _is_in_compound(tokens: list[Token], at: int) -> bool:
    """As "rec" is in "rec room", though it is no word alone."""
    pairs = pairwise(token.word for token in tokens[max(at - 1, 0) : at + 2])
    return any(lexicon.noun_form(gap.join(pair)) for pair in pairs for gap in " -")


def correct(tokens: list[Token], nouns: Mapping[str, str]) -> list[Token]:
    """The same tokens, with each misspelt word replaced. A model's own words are never touched."""
    suspects = [at for at, token in enumerate(tokens) if _is_suspect(token)]
    if not suspects:
        return tokens
    own = {part for noun in nouns for part in noun.replace("-", " ").split()}
    result = list(tokens)
    for at in suspects:
        token = tokens[at]
        taught = not own.isdisjoint((token.word, *lexicon.singulars(token.word)))
        # A name has a capital where it does not open the phrase, or another odd word beside it.
        named = token.text.istitle() and (
            at > 0 or any(each.text.istitle() for each in tokens[1:2])
        )
        strangers = [each for each in (at - 1, at + 1) if each in suspects]
        named = named or any(nearest(tokens[each].word) is None for each in strangers)
        kept = taught or named or token.word in FOREIGN_WORDS or _is_in_compound(tokens, at)
        if not kept and (word := nearest(token.word)):
            result[at] = replace(token, word=word)
    return result
