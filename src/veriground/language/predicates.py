"""Where the words that pick a thing out end, and what is said of it begins.

"The black dog on the left" is the leftmost of the black dogs, but "the dog on the left is black"
speaks of the leftmost of them all. So does "every dog is black" speak of all the dogs.
"""

import re
from dataclasses import replace

from veriground.language.query import Term, Thing

EVERY = "every"
_MAIN_VERB = re.compile(
    r"(?<!who )(?<!that )(?<!which )\b(?:is|are|was|were|has|have|wears?)(?:n't)?\b", re.IGNORECASE
)
_QUESTION = re.compile(r"\s*(?:is|are|was|were|does|do) (?!there\b)", re.IGNORECASE)
_QUANTIFIER = re.compile(r"\b(?:every(?:one|body)?|all|each)\b", re.IGNORECASE)
_ALL_AFTER_VERB = re.compile(r"(?<=\bare )all\b(?! over)", re.IGNORECASE)


def _after(phrase: str, end: int) -> int | None:
    """Where a sentence's predicate starts, given the end of its subject."""
    if _QUESTION.match(phrase):
        return end
    verb = _MAIN_VERB.search(phrase, end)
    return verb.start() if verb else None


def predicate_start(phrase: str, head: Thing) -> int | None:
    """None if the head has no place or quantifier for which it matters, or nothing is said."""
    origin = head.ordinal and head.ordinal.origin
    picking = [*head.comparisons, *filter(None, [head.every])]
    if not picking:
        return None
    verb = _MAIN_VERB.search(phrase, head.noun.span[1])
    # In "the dog on the left is the biggest", only the first picks it out.
    picking = [term for term in picking if verb and term.span[0] < verb.start()] or picking
    end = max(term.span[1] for term in (head.noun, *picking))
    return end if origin and origin.span > head.noun.span else _after(phrase, end)


def quantified(phrase: str, head: Thing, taken: list[Term]) -> Thing:
    """With its `every`, unless that word is part of a term that is `taken`.

    It needs a predicate: "all dogs with a collar" only asks for them all to be boxed.
    """
    end = head.noun.span[1]
    found = _QUANTIFIER.search(phrase, 0, end) or _ALL_AFTER_VERB.search(phrase, end)
    if not found or head.alternative or _after(phrase, end) is None:
        return head
    if found[0].lower() == "all" and not head.plural:  # "an all black dog"
        return head
    others = (term.span for term in taken if term.span != head.noun.span)
    if any(start <= found.start() < stop for start, stop in others):
        return head
    return replace(head, plural=True, every=Term(found[0], found.span(), EVERY))
