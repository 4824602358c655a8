"""The rule on people, for words that the lexicon lacks: "a Rohingya", "Messi", "une femme noire".

In SigLIP 2's text vectors, one direction parts ethnicity, religion, health, sexuality, politics,
character and people's names from all that shows, in any language that it reads.
"""

from functools import cache
from itertools import pairwise

from veriground.core.files import ASSETS
from veriground.language import lexicon
from veriground.runtime import manifest
from veriground.runtime.text import TextEncoder
from veriground.scorers.base import Stored
from veriground.scorers.open.rivals import noun_text

_PHRASE_LIMIT, _NOUN_LIMIT, _ENGLISH_LIMIT = -0.1, 0.0, 0.3
"""The scores from which a text is withheld. What shows scores about -1, and what does not, 1.
English words, such as "tom cruise" and "umpire chair", are seldom names and need the most."""
_MOST_PAIRS = 24
"""Each costs a pass of the text tower."""


class PeopleScreen(Stored):
    """scripts/build_people_screen.py fits it. It is no part of a model, so none can replace it."""

    name = "people-screen"

    @staticmethod
    def encoder() -> str:
        return manifest.SIGLIP.repository


@cache
def _screen() -> PeopleScreen:
    return PeopleScreen.load(ASSETS)


def _stretches(phrase: str) -> list[str]:
    """The phrase and its pairs of words, as one word is easily lost among many. A word alone would
    mislead: "negro" is said of dogs too. A long phrase is cut into longer stretches."""
    words = phrase.split()
    step = max(-(-(len(words) - 1) // _MOST_PAIRS), 1)
    groups = [" ".join(words[start : start + step]) for start in range(0, len(words), step)]
    return [phrase, *map(" ".join, pairwise(groups))]


def is_private(siglip: TextEncoder, text: str, foreign: bool) -> bool:
    """Whether a noun with its adjectives, or a `foreign` phrase, says what no picture shows."""
    text, weights = " ".join(text.lower().split()), _screen().weights
    if foreign:
        texts, limit = _stretches(text), _PHRASE_LIMIT
    elif all(map(lexicon.knows, text.split())):
        texts, limit = [noun_text(text)], _ENGLISH_LIMIT
    else:  # The parser cannot tell the plural of a word that it lacks.
        texts, limit = [noun_text(text), noun_text(text.removesuffix("s"))], _NOUN_LIMIT
    score = max(vector @ weights["direction"] for vector in siglip.embed_all(texts))
    return bool(score + weights["offset"][0] > limit)
