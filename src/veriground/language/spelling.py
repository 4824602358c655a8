"""Reads a word that no lexicon has as the everyday word that is one slip of the hand away."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from string import ascii_lowercase

from veriground.core.coco import COCO_CLASSES
from veriground.language import lexicon, people, words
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
_COMMONEST = {*words.PEOPLE, *COCO_CLASSES}
_CLOSED = FUNCTION_WORDS | _PICTURE_WORDS
_CLOSED |= {
    *words.BRANDS,
    *words.GENERIC,
    *words.NOBODY,
    *words.ATTRIBUTE_SYNONYMS,
    *words.PATTERNS,
}
_SHORT_FORMS = dict(
    pair.split(":")
    for pair in (
        "ppl:people blk:black wht:white grn:green brn:brown lft:left rt:right rght:right "
        "btwn:between btm:bottom bg:background bkgd:background lil:little ol:old pls:please "
        "plz:please"
    ).split()
)
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_ALIKE = ("aeiouy", "bp", "dt", "ck", "sz", "cs", "mn")

# A reading's cost is that of its slip plus that of its word.
_SWAPPED, _DOUBLED, _DROPPED, _ADDED, _NEAR_KEY, _ANY_KEY = 0.0, 0.0, 1.0, 1.5, 2.0, 3.5
_PICTURE_WORD, _LISTED_WORD, _VISIBLE_WORD, _OTHER_WORD = 0.0, 0.1, 1.0, 2.0
_PER_LEVEL = 0.02
_MOST_COST = {3: 0.1, 4: 2.1, 5: 4.1, 6: 4.6}
"""By the typed length: short words have so many neighbours that only the likeliest slips count."""
_MOST_COST_IF_LONG, _LONGEST = 5.5, 24
_PART = 4
"""The fewest letters in each half of a compound."""
_LONG, _CLOSE, _TWO_SLIPS = 8, 0.87, 5.0
"""From so many letters, a picture word with this share of them in order is tried, at this cost."""
_LONG_WORDS = sorted(word for word in _PICTURE_WORDS if len(word) >= _LONG - 1 and word.isalpha())


def _slips(typed: str) -> Iterator[tuple[str, float]]:
    """What may have been meant, with the cost of the slip. A first letter is seldom wrong."""
    for at, letter in enumerate(typed):
        before, after = typed[:at], typed[at + 1 :]
        yield before + after[:1] + letter + after[1:], _SWAPPED
        if at:
            yield before + after, _DOUBLED if letter == before[-1] else _ADDED
        for other in ascii_lowercase:
            yield before + letter + other + after, _DOUBLED if other == letter else _DROPPED
            if at:
                adjacent = any(letter + other in row or other + letter in row for row in _KEY_ROWS)
                alike = any(letter in group and other in group for group in _ALIKE)
                yield before + other + after, _NEAR_KEY if adjacent or alike else _ANY_KEY


def _cost(word: str) -> float | None:
    """None if the word is too rare to be guessed at."""
    if word in _PICTURE_WORDS:
        return _LISTED_WORD if word in words.KINDS and word not in _COMMONEST else _PICTURE_WORD
    if not (level := lexicon.standing(word)).isdecimal():
        return None
    noun, verb = lexicon.noun_form(word), lexicon.verb_form(word)
    acts = verb is not None and verb[1] == "ing" and people.is_action(word)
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


@lru_cache(maxsize=10_000)
def nearest(typed: str) -> str | None:
    """The word that was surely meant, if there is one."""
    if typed in _SHORT_FORMS:
        return _SHORT_FORMS[typed]
    if not (typed.isascii() and typed.isalpha() and min(_MOST_COST) <= len(typed) <= _LONGEST):
        return None
    costs: dict[str, float] = {}
    for word, slip in _slips(typed):
        if (cost := _cost(word)) is not None:
            costs[word] = min(slip + cost, costs.get(word, slip + cost))
    if len(typed) >= _LONG and _PICTURE_WORDS.isdisjoint(costs):
        costs |= dict.fromkeys(get_close_matches(typed, _LONG_WORDS, 1, _CLOSE), _TWO_SLIPS)
    halves = ((typed[:at], typed[at:]) for at in range(_PART, len(typed) - _PART + 1))
    compound = any(all(lexicon.standing(half).isdecimal() for half in pair) for pair in halves)
    if compound and _PICTURE_WORDS.isdisjoint(costs):
        return None  # The lexicon lacks "backsplash", but "sandwitch" is a sandwich.
    ranked = sorted(costs, key=costs.__getitem__)
    if not ranked or costs[ranked[0]] > _MOST_COST.get(len(typed), _MOST_COST_IF_LONG):
        return None
    tied = [word for word in ranked if costs[word] == costs[ranked[0]]]
    # "Womn" is as near to "women" as to "woman", and is read as the singular.
    tied = [word for word in tied if set(lexicon.singulars(word)).isdisjoint(tied)]
    return tied[0] if len(tied) == 1 else None


def _is_suspect(token: Token) -> bool:
    unknown = token.word in _SHORT_FORMS or not is_word(token.word)
    return not token.tag and token.word[0].isalpha() and unknown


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
        if not (taught or named or token.word in FOREIGN_WORDS) and (word := nearest(token.word)):
            result[at] = replace(token, word=word)
    return result
