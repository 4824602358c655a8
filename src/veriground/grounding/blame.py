"""Turns the checks made on one box into scores of typed words, and names the false one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from veriground.core.maths import probability
from veriground.grounding.judgement import Finding
from veriground.grounding.search import Search
from veriground.language.query import Term

_PLAINLY_FALSE = 0.05
"""A second word is named beside the weakest only below this score."""
_PEOPLE = ("man", "woman", "boy", "girl")


@dataclass(frozen=True)
class Word:
    """A typed term, with the weakest finding that bears on it."""

    term: Term
    module: str
    finding: Finding
    score: float
    answerable: bool
    """False for words that only share another's fate, like "wearing" in "not wearing a hat"."""


def _bears_on(finding: Finding) -> Iterator[tuple[Term, bool]]:
    check, link = finding.check, finding.link
    if link is None or not finding.judges_link:
        yield check.term if check.term.text else finding.thing.name, True
    elif check.group == "relation" and link.relation.says_something:
        yield link.relation, True
    else:
        # Empty hands make "umbrella" the false word, even with an umbrella lying nearby.
        yield link.thing.name, True
        yield link.relation, False
        if check.group == "negation":
            yield from ((term, False) for term in link.thing.terms())


def words_on(search: Search, box: int, strict: bool) -> list[Word]:
    """Every checked term, in the order typed, as judged on one of the judge's boxes."""
    roles = {term.span: role for term, role in search.plan.head.roles()}
    found: dict[tuple[int, int], Word] = {}
    for finding in search.judged.findings(box, strict):
        score = probability(finding.logit + search.allowance)
        if finding.check.module == "attribute":  # "Man" is an entity and an attribute at once.
            roles[finding.check.term.span] = "attribute"
        for term, answerable in _bears_on(finding):
            if (
                term.text
                and term.span in roles
                and (term.span not in found or score < found[term.span].score)
            ):
                found[term.span] = Word(term, "", finding, score, answerable)
    return [replace(found[span], module=roles[span]) for span in sorted(found)]


def blame(words: list[Word], threshold: float) -> list[Word]:
    """The weakest word, and any other that is plainly false for a reason of its own.

    Nothing is asked of a thing that is not there: of a red bear, only "bear" is false. Garments
    are hard to make out, so one must be well under the threshold to count as not there.
    """
    missing = []
    for word in (word for word in words if word.score < threshold):
        finding = word.finding
        if finding.check.module == "entity":
            if finding.check.group != "part" or word.score < threshold / 2:
                missing.append((finding.thing, word))
        elif finding.check.group == "possession" and finding.link and word.answerable:
            missing.append((finding.link.thing, word))

    def moot(word: Word) -> bool:
        return any(thing in word.finding.needs and cause is not word for thing, cause in missing)

    culprits = [word for word in words if word.answerable and not moot(word)] or words
    culprits = sorted(culprits, key=lambda word: word.score)
    return culprits[:1] + [w for w in culprits[1:] if w.score < min(_PLAINLY_FALSE, threshold)]


def seen_instead(search: Search, word: Word) -> str | None:
    """What is there in place of a false colour or person word."""
    finding, model = word.finding, search.model
    part, row = search.judge.locate(finding.box)
    if finding.check.group == "colour":
        seen = model.colour.seen(part)[row]
    elif finding.check.group == "person":
        seen = _PEOPLE[int(np.argmax([model.attribute.score(part, each)[row] for each in _PEOPLE]))]
    else:
        return None
    return None if seen == word.term.word else seen
