"""The object vocabulary: COCO's categories with their common synonyms, and their grammar."""

import json
import re
from functools import cache

from veriground.core.files import ASSETS
from veriground.language import inflection, lexicon, words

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
    if not plural:
        return _ONE_OF.get(name, name)
    return name if inflection.is_uncounted(name) else inflection.plural(name)


def joined(before: str, noun: str, after: str) -> tuple[str, tuple[int, int]]:
    """The caption and the noun's place in it. An article just before the noun follows its sound."""
    before = re.sub(r"(^| )an? $", rf"\1{inflection.a_or_an(noun)} ", before)
    return before + noun + after, (len(before), len(before) + len(noun))
