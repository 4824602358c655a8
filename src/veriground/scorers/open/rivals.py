"""Which words exclude which, and the short texts in which a word is shown to SigLIP 2.

A text's similarity to a box is not comparable between texts. Its lead over its rivals' is.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from veriground.core.files import ASSETS
from veriground.language import lexicon, words

_ANY_OF_KIND = {"person": "person", "animal": "animal", "clothing": "garment", "place": "place"}
_PATTERN = re.compile(r"with an? (.+) pattern")
_TONES = {"light": "dark", "pale": "dark", "dark": "light", "deep": "light"}
_MANNERS = (
    "badly brightly finely freshly heavily lightly neatly newly partially partly thinly tightly "
    "well"
).split()
"""A "neatly folded" towel has the rivals of a folded one."""
_POSES = (
    "standing sitting lying walking running jumping leaping smiling sleeping swimming kneeling "
    "crouching squatting"
).split()
"""What opens with one of these has its rivals: whoever is "sitting up" is not standing."""
_GROWN, _YOUNG = ("man", "woman"), ("boy", "girl")
PEOPLE = {
    **{word: [each for each in (*_GROWN, *_YOUNG) if each != word] for word in (*_GROWN, *_YOUNG)},
    **dict.fromkeys(("child", "teenager"), _GROWN),
    "baby": (*_GROWN, *_YOUNG),
    "adult": _YOUNG,
    "male": ("woman", "girl"),
    "female": ("man", "boy"),
}
"""Each word for apparent age and gender, to its rivals."""
SUPPORTS = (
    *("in the air", "on the ground", "on the floor"),
    *("on a table", "on a wall", "on a bed", "on a chair"),
)
"""Where else a thing may be, if it is not on what the phrase says."""
_MOST_SYNONYMS = 4

Side = tuple[str, ...]
"""Words that may be true together, the commonest first."""


class _Group(NamedTuple):
    kinds: list[str]
    """The kinds of thing that it is for; any, if there are none."""
    sides: list[Side]


def _lines(name: str) -> list[str]:
    return [line for line in (ASSETS / name).read_text().splitlines() if line[:1] not in "#"]


def everyday_nouns() -> list[str]:
    return [word.strip() for line in _lines("rival-nouns.txt") for word in line.split(",")]


@cache
def _groups() -> list[_Group]:
    parted = (line.rpartition(":") for line in _lines("rival-words.txt"))
    return [
        _Group(kinds.split(), [tuple(side.strip().split("/")) for side in sides.split(",")])
        for kinds, _, sides in parted
    ]


@lru_cache(maxsize=4096)
def sides_of(word: str, kind: str) -> tuple[Side, ...]:
    """The word's own side, then each that cannot be true of a thing of this kind (or of a
    `setting`) if the word is."""
    if match := _PATTERN.fullmatch(word):  # "with a striped blue pattern"
        word = " ".join(w for w in match[1].split() if w not in (*words.SHADES, *words.TONES))
    first, _, rest = word.partition(" ")
    if first in _MANNERS and rest and (sides := sides_of(rest, kind))[1:]:
        return (word, sides[0][0]), *sides[1:]
    if first in _TONES and rest in words.SHADES:
        return (word,), (f"{_TONES[first]} {rest}",)
    spellings = {word, word.replace(" ", "-")}
    for spelt in (spellings, {first} if first in _POSES else set()):
        listed = [group for group in _groups() if any(spelt & {*side} for side in group.sides)]
        fitting = [group for group in listed if not group.kinds or (kind or "thing") in group.kinds]
        for group in fitting or listed * (spelt is spellings):
            own = next(side for side in group.sides if spelt & {*side})
            others = (side[:_MOST_SYNONYMS] for side in group.sides if spelt.isdisjoint(side))
            return own[:_MOST_SYNONYMS] if word == own[0] else (word, own[0]), *others
    opposite = word[2:] if word.startswith("un") else f"un{word}"  # Zipped and unzipped.
    return ((word,), (opposite,)) if "a" in lexicon.classes(opposite) else ((word,),)


def rivals_of(word: str, kind: str) -> tuple[str, ...]:
    """One word for each of the other `sides_of`."""
    return tuple(side[0] for side in sides_of(word, kind)[1:])


def is_sort_of(noun: str, broader: str) -> bool:
    """Whether whatever is the one is the other: a poodle is a dog, and a space suit a suit."""
    entry, kind = lexicon.entry(noun), lexicon.kind(broader)
    if lexicon.kind(noun) not in ("", kind):
        return False
    # A wetsuit is a suit, but a pineapple is no apple.
    compound = noun.endswith(broader if kind == "clothing" else f" {broader}")
    return compound or (entry is not None and broader in entry.close)


def colour_rivals(word: str) -> tuple[str, ...]:
    seen_as = words.SHADES.get(word) or words.FOOD_SHADES[word]
    return tuple(colour for colour in words.COLOURS if colour not in seen_as)


def any_of(kind: str) -> str:
    """A noun for any thing of the kind. With it, a word's text is the same for every noun."""
    return _ANY_OF_KIND.get(kind, "object")


def noun_text(noun: str) -> str:
    return f"a photo of a {noun}"


def quality_text(word: str, noun: str) -> str:
    """Such as "a wooden bench", "a dog running" and, without a word, "a bench"."""
    follows = word.partition(" ")[0].endswith("ing") or (word and words.follows_noun(word))
    return " ".join(filter(None, ("a", noun, word) if follows else ("a", word, noun)))


def setting_text(setting: str) -> str:
    return f"a photo taken {setting}".strip()


def common_texts() -> list[str]:
    """Those that many phrases need, apart from nouns'. Their vectors are shipped."""
    kinds = ("thing", *_ANY_OF_KIND)
    texts = [quality_text("", noun) for noun in (*map(any_of, kinds), *PEOPLE)]
    texts += [quality_text(word, any_of(kind)) for word in words.COLOURS for kind in kinds]
    for group in _groups():
        firsts = [side[0] for side in group.sides]
        if group.kinds == ["setting"]:
            texts += map(setting_text, ("", *firsts))
        else:
            texts += [quality_text(w, any_of(k)) for w in firsts for k in group.kinds or kinds]
            texts += [word for side in group.sides for word in side[:_MOST_SYNONYMS]]
    return list(dict.fromkeys([*texts, *SUPPORTS]))
