"""Turns the claims scored on one box into scores of typed words, and names the false one."""

from collections.abc import Iterator
from typing import NamedTuple

from veriground.core.maths import probability
from veriground.grounding.scored import ClaimOnBox, ScoredPhrase
from veriground.language.claims import Claim
from veriground.language.query import Term

_PLAINLY_FALSE = 0.05
"""A second word is named beside the weakest only below this score."""


class Word(NamedTuple):
    """A typed term, with the weakest claim that bears on it."""

    term: Term
    module: str
    weakest: ClaimOnBox
    score: float
    answerable: bool
    """False for words that only share another's fate, like "wearing" in "not wearing a hat"."""

    @property
    def claim(self) -> Claim:
        return self.weakest.scored.claim

    def seen_instead(self) -> str | None:
        """What is there in place of a false word, if its scorer can tell."""
        scorer, owner = self.weakest.scored.scorer, self.weakest.owner
        if scorer is None or self.claim.denied:
            return None
        seen = scorer.seen(self.claim, owner.candidates, self.weakest.box)
        return None if seen == self.term.word else seen


def _bears_on(found: ClaimOnBox) -> Iterator[tuple[Term, bool]]:
    """The terms that a claim's score belongs to, and whether each may be blamed for it."""
    claim = found.scored.claim
    if (link := claim.link) is None:
        yield claim.term if claim.term.text else claim.thing.name, True
    elif link.relation.says_something and not (claim.is_possession or link.relation.negated):
        yield link.relation, True
    else:
        # Empty hands make "umbrella" the false word, even with an umbrella lying nearby.
        yield link.thing.name, True
        yield link.relation, False
        if link.relation.negated:
            yield from ((term, False) for term in link.thing.terms())


def words_on(scored: ScoredPhrase, box: int, strict: bool) -> list[Word]:
    """Every checked term, in the order typed, as judged on one of the candidates."""
    typed, modules = {term.span for term in scored.plan.head.terms()}, dict(scored.plan.modules)
    words: dict[tuple[int, int], Word] = {}
    for found in scored.head.on_box(box, strict):
        score = probability(found.logit + scored.allowance)
        if found.scored.claim.from_noun and found.scored.scorer:  # "Man" has two scorers.
            modules[found.scored.claim.term.span] = found.scored.scorer.name
        for term, answerable in _bears_on(found):
            weaker = term.span not in words or score < words[term.span].score
            if term.text and term.span in typed and weaker:
                words[term.span] = Word(term, "", found, score, answerable)
    return [words[span]._replace(module=modules.get(span, "relation")) for span in sorted(words)]


def blame(words: list[Word], threshold: float) -> list[Word]:
    """The weakest word, and any other that is plainly false for a reason of its own.

    Nothing is asked of a thing that is not there: of a red bear, only "bear" is false. Garments
    are hard to make out, so one must be well under the threshold to count as not there.
    """
    missing = []
    for word in (word for word in words if word.score < threshold):
        claim, link = word.claim, word.claim.link
        if claim.kind == "noun" and (claim.role != "part" or word.score < threshold / 2):
            missing.append((claim.thing, word))
        elif link and claim.is_possession and not link.relation.negated and word.answerable:
            missing.append((link.thing, word))

    def moot(word: Word) -> bool:
        return any(thing in word.weakest.needs and cause is not word for thing, cause in missing)

    culprits = [word for word in words if word.answerable and not moot(word)] or words
    culprits = sorted(culprits, key=lambda word: word.score)
    return culprits[:1] + [w for w in culprits[1:] if w.score < min(_PLAINLY_FALSE, threshold)]
