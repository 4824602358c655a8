"""What becomes of the boxes of several phrases that lie on one object."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from veriground.core.boxes import Array, as_boxes, iou, nms
from veriground.core.result import Match
from veriground.datasets.labelled import Classes, Finding
from veriground.grounding.policy import Policy
from veriground.language import lexicon
from veriground.language.parser import parse
from veriground.language.query import GENERIC_NOUN, Query
from veriground.scorers.open.rivals import PEOPLE, is_sort_of

_SAME_OBJECT = 0.6
"""Boxes of one class's phrases with at least this IoU are on one object."""
_RIVAL_OBJECT = 0.7
"""The same for two classes. It is higher, as a pizza may nearly fill its plate."""
_EXAMPLE = "like "
"""Begins the phrase of a class that is given by a photo."""
_BROAD = frozenset(
    "animal pet mammal wildlife livestock insect plant flower food fruit vegetable meat dessert "
    "snack drink beverage vehicle furniture appliance device electronics tool utensil cutlery "
    "tableware container toy equipment instrument weapon luggage bag product clothes clothing "
    "garment footwear headwear accessory jewelry trash litter obstacle person".split()
) | {GENERIC_NOUN}
"""Nouns that take in more sorts of thing than the lexicon's few ancestors show."""


def _includes(broad: Query, narrow: Query) -> bool:
    """Whether whatever fits the narrow phrase fits the broad one: a poodle is a dog."""
    noun, other = broad.head.noun.word, narrow.head.noun.word
    said = [{(t.word, t.negated) for t in each.terms()} for each in (broad, narrow)]
    if not said[0] - {(noun, False)} <= said[1]:
        return False
    if noun in PEOPLE:  # A chef may be a man, and a boy a child.
        return other not in PEOPLE[noun] and noun not in PEOPLE.get(other, ()) and other != "person"
    ancestors = entry.close if (entry := lexicon.entry(other)) else ()
    is_sort = any(each == noun or is_sort_of(each, noun) for each in (other, *ancestors))
    return is_sort or (noun in _BROAD and other not in _BROAD)


@lru_cache(maxsize=65_536)
def are_rivals(phrase: str, other: str) -> bool:
    """Whether one object may have only one of them. A person and a coat are two objects."""
    if any(examples := [each.startswith(_EXAMPLE) for each in (phrase, other)]):
        return all(examples)  # An example may be a sort of what the other phrase names.
    first, second = parse(phrase), parse(other)
    kinds = {each.head.kind or "thing" for each in (first, second)}
    if len(kinds) > 1 or any(q.foreign or q.head.noun.negated for q in (first, second)):
        return False
    return not (_includes(first, second) or _includes(second, first))


def _overlaps(matches: Sequence[Match]) -> Array:
    boxes = as_boxes([each.box for each in matches])
    return iou(boxes, boxes)


def exclusive(
    findings: Mapping[str, Finding], classes: Classes, policy: Policy
) -> dict[str, Finding]:
    """The phrases' findings, without the boxes that a rival class has found with a better score.

    A reviewed phrase beats the others. One that loses its best box is judged by its next.
    """
    rows = [(p, m) for p, each in findings.items() for m in each.matches]
    rows.sort(key=lambda row: (findings[row[0]].reviewed, row[1].score), reverse=True)
    overlaps, kept = _overlaps([match for _, match in rows]), np.ones(len(rows), bool)
    for better, worse in np.argwhere(np.triu(overlaps >= _RIVAL_OBJECT, 1)):
        winner, loser = rows[better][0], rows[worse][0]
        # A box that scores as absent only shows where a phrase is unsure for another cause.
        if findings[loser].reviewed or policy.verdict(findings[loser].score) == "absent":
            continue
        apart = not any(winner in each and loser in each for each in classes.values())
        if kept[better] and findings[winner].verdict == "found" and apart:
            kept[worse] &= not are_rivals(winner, loser)
    lost = {row for row, is_kept in zip(rows, kept, strict=True) if not is_kept}
    left = dict(findings)
    for phrase in {phrase for phrase, _ in lost}:
        matches = [each for each in findings[phrase].matches if (phrase, each) not in lost]
        score = max((each.score for each in matches), default=0.0)
        verdict: str = policy.verdict(score) if matches else "absent"
        verdict = findings[phrase].verdict if verdict == "found" else verdict
        left[phrase] = Finding(verdict, score, [] if verdict == "absent" else matches)
    return left


def merged(findings: Sequence[Finding]) -> Finding:
    """A class's finding from those of its phrases, with each object boxed once.

    It is unsure if a phrase is unsure of an object that no other phrase has found.
    """
    if len(findings) == 1:
        return findings[0]
    rows = [(match, number) for number, each in enumerate(findings) for match in each.matches]
    score, reviewed = max(each.score for each in findings), all(f.reviewed for f in findings)
    if not rows:
        return Finding("absent", score, [], reviewed)
    matches, phrases = zip(*rows, strict=True)
    found = np.array([findings[number].verdict == "found" for number in phrases])
    # One phrase's own boxes are distinct already, however much they overlap.
    clashes = (_overlaps(matches) >= _SAME_OBJECT) & np.not_equal.outer(phrases, phrases)
    kept = nms(clashes, found + np.array([each.score for each in matches]))
    verdict = "found" if found[kept].all() else "unsure"
    return Finding(verdict, score, [matches[row] for row in kept], reviewed)
