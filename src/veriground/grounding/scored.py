"""A phrase's claims with their scores on every candidate, as the judge leaves them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.grounding.plan import Plan
from veriground.language.claims import Claim
from veriground.language.query import Link, Thing
from veriground.scorers.scorer import Scorer, Standing
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene


class ScoredClaim(NamedTuple):
    """Arrays are (N,), or (N, partners) for a relation."""

    claim: Claim
    scorer: Scorer | None
    """None for the denial of a link, which the judge works out itself."""
    group: str
    """The calibration line that turned the `raw` logits into `logits`."""
    raw: Array
    logits: Array


class ScoredLink(NamedTuple):
    """`strict`, `lenient` and `merit` are (N, partners)."""

    link: Link
    other: "ScoredThing"
    partners: Array
    """The likeliest boxes of the other thing, as rows of its own candidates."""
    relation: ScoredClaim | None
    strict: Array
    lenient: Array
    denial: ScoredClaim | None = None
    """For a negated link: that there is no partner."""
    merit: Array | None = None
    """For a coloured garment: how surely each partner is the subject's, whatever its colour."""

    @property
    def logits(self) -> Array:
        """(N,) that the link is as the phrase says."""
        return self.denial.logits if self.denial else self.strict.max(axis=1)


class ClaimOnBox(NamedTuple):
    """One claim's score on one box."""

    scored: ScoredClaim
    owner: "ScoredThing"
    box: int
    raw: float
    logit: float
    via: Link | None
    """The link that led to the thing that the claim is about."""
    needs: tuple[Thing, ...]
    """The things that must be there for the claim to mean anything."""


@dataclass
class ScoredThing:
    """Arrays are (N,), with a value for each of the candidates."""

    thing: Thing
    candidates: Candidates
    claims: list[ScoredClaim]
    """The noun comes first."""
    distinct: Array
    """The logit that the box is an instance of the noun, and no copy of a better box."""
    links: list[ScoredLink] = field(default_factory=list)
    alternative: "ScoredThing | None" = None
    truth: Array = field(init=False)
    """The logit that everything said is true of the box."""
    own: Array = field(init=False)
    """The same without the number, and without what one of a group can do for them all."""
    lenient: Array = field(init=False)
    """A log score that forgives a false word or two, and so picks what the speaker meant."""
    standing: Standing | None = None
    prefers_alternative: Array | None = None

    @property
    def noun(self) -> ScoredClaim:
        return self.claims[0]

    @property
    def counted(self) -> Array:
        """The logit that the box is one more instance with all that is said of each."""
        return np.minimum(self.distinct, self.own)

    def words(self) -> int:
        """How many typed words could be the false one."""
        typed = {each.claim.term.span for each in self.claims if each.claim.term.text}
        return len(typed) + sum(1 if each.denial else each.other.words() for each in self.links)

    def on_box(
        self, box: int, strict: bool, via: Link | None = None, above: tuple[Thing, ...] = ()
    ) -> Iterator[ClaimOnBox]:
        """Each claim's score for one box, following the best partner of each link: the one that
        makes the link truest if `strict`, and otherwise the one that was likeliest meant."""
        preferred = self.prefers_alternative
        if self.alternative and preferred is not None and preferred[box]:
            yield from self.alternative.on_box(box, strict, via, above)
            return
        here = (*above, self.thing)
        for each in (*self.claims, *(link.denial for link in self.links if link.denial)):
            needs = above if each is self.noun else here
            yield ClaimOnBox(each, self, box, each.raw[box], each.logits[box], via, needs)
        for scored in (each for each in self.links if not each.denial):
            fit = (scored.strict if strict else scored.lenient)[box]
            # If the wearer fits, the fault lies in their own garment, not in a stray box of the
            # colour asked for. If not, there is no second fault to look for.
            fits = all(each.logits[box] > 0 for each in self.claims)
            if not strict and scored.merit is not None and fits:
                fit = fit + scored.merit[box]
            best = int(fit.argmax())
            if relation := scored.relation:
                values = relation.raw[box, best], relation.logits[box, best]
                yield ClaimOnBox(relation, self, box, *values, via, (*here, scored.link.thing))
            yield from scored.other.on_box(int(scored.partners[best]), strict, scored.link, here)


class ScoredPhrase(NamedTuple):
    plan: Plan
    head: ScoredThing
    logits: Array
    """(N,) for each of the head's candidates, the calibrated logit that the phrase is true."""
    allowance: float
    """What each word's logit gains from the phrase's length."""

    @property
    def candidates(self) -> Candidates:
        return self.head.candidates

    @property
    def scene(self) -> Scene:
        return self.head.candidates.scene
