"""Writes a noun with its article, or in the plural."""

import re

from veriground.language import words

_VOWEL_SOUND = re.compile(r"(?!uni|u[rst][aeiu]|uku|eu|ewe|one\b)[aeiou]|hour")
_UNCOUNTED = frozenset(
    "grass water snow sand hair food sky dirt rice bread milk smoke luggage furniture broccoli "
    "cheese meat pasta soup fog rain ice mud graffiti text lettuce traffic bacon butter "
    "equipment frosting garbage gravel gravy hay icing ketchup lemonade makeup mustard sauce "
    "cutlery seaweed spinach steam syrup trash wine writing".split()
)
_PLURALS = {"person": "people", "child": "children", "mouse": "mice", "foot": "feet"}
_PLURALS |= {"tooth": "teeth", "goose": "geese", "knife": "knives", "leaf": "leaves"}
_PLURALS |= {"shelf": "shelves", "calf": "calves", "wolf": "wolves", "scarf": "scarves"}
_PLURALS |= {"tomato": "tomatoes", "potato": "potatoes", "human": "humans"}
_PLURALS |= {same: same for same in ("sheep", "deer", "fish", "aircraft", *words.PAIRS)}


def is_uncounted(noun: str) -> bool:
    """Whether it takes neither "a" nor a number, like "grass" and "jeans"."""
    return noun in _UNCOUNTED or noun in words.PAIRS


def a_or_an(text: str) -> str:
    """The indefinite article that suits the sound with which a text begins."""
    return "an" if _VOWEL_SOUND.match(text.lower()) else "a"


def article(noun: str, described: str = "") -> str:
    """The noun, or a description that ends in it, after any "a" or "an" that it needs."""
    text = described or noun
    return text if is_uncounted(noun) else f"{a_or_an(text)} {text}"


def plural(noun: str) -> str:
    first, gap, last = noun.rpartition(" ")
    if last in _PLURALS:
        return first + gap + _PLURALS[last]
    if last.endswith("man"):
        return noun[:-2] + "en"
    if last.endswith("y") and last[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun + ("es" if last.endswith(("s", "x", "ch", "sh")) else "s")
