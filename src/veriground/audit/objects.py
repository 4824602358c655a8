"""The object vocabulary: COCO's categories with their common synonyms, and their grammar."""

import json
import re
from functools import cache

from veriground.core.files import ASSETS
from veriground.language import lexicon, words

_IRREGULAR = {"person": "people", "child": "children", "mouse": "mice", "knife": "knives"}
_UNCHANGED = ("sheep", "broccoli", "skis", "scissors")
_ONE_OF = {"skis": "pair of skis", "scissors": "pair of scissors"}


@cache
def vocabulary() -> dict[str, str]:
    """Each name to its category. scripts/build_objects.py makes the table."""
    table = json.loads((ASSETS / "objects.json").read_text())
    return {name: category for category, names in table.items() for name in (category, *names)}


def category_of(noun: str) -> str:
    """The COCO category that a noun, or its plural, names or is a kind of; else empty."""
    word = (lexicon.noun_form(noun) or (noun,))[0]
    entry = lexicon.entry(word)
    if known := vocabulary().get(noun) or vocabulary().get(words.SYNONYMS.get(word, word)):
        return known
    if entry and entry.kind == "person":
        return "person"
    kinds = entry.close if entry and entry.kind in ("animal", "thing") else ()
    return next(filter(None, map(vocabulary().get, kinds)), "")


def inflected(name: str, plural: bool) -> str:
    if not plural or name in _UNCHANGED:
        return name if plural else _ONE_OF.get(name, name)
    if name in _IRREGULAR:
        return _IRREGULAR[name]
    if name.endswith("man"):
        return name.removesuffix("man") + "men"
    if re.search("[^aeiou]y$", name):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("s", "x", "ch", "sh")) else "s")


def joined(before: str, noun: str, after: str) -> tuple[str, tuple[int, int]]:
    """The caption and the noun's place in it. An article just before the noun follows its sound."""
    vowel = noun[0] in "aeiou" and not noun.startswith(("uni", "eu", "one"))
    before = re.sub(r"(^| )an? $", r"\1an " if vowel else r"\1a ", before)
    return before + noun + after, (len(before), len(before) + len(noun))
