"""A phrase's claims with their scores on every candidate, as the judge leaves them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import log_sigmoid
from veriground.grounding.calibration import Calibration
from veriground.grounding.fusion import conjunction
from veriground.grounding.plan import Plan, PlannedThing
from veriground.language.claims import Claim
from veriground.language.query import Link, Span, Thing
from veriground.scorers.scorer import Scorer, Scores, Standing
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

Fits = Mapping[tuple[Span, str], Array]
"""By a claim's `key`, the features of how its word fits in the phrase when that is read whole."""


class ScoredClaim(NamedTuple):
    """Arrays are (N,), or (N, partners) for a relation."""

    claim: Claim
    scorer: Scorer | None
    """None for the denial of a link, which the judge works out itself."""
    group: str
    """The calibration line that the `raw` logits took."""
    raw: Array
    """As the scorer gave them, without any "not"."""
    logits: Array
    """That the claim is as the phrase says, with its "not"."""
    features: Array | None = None
    """The scorer's, with one more axis."""
    singles_out: Array | float = 0.0


def calibrated(
    calibration: Calibration, claim: Claim, scorer: Scorer, scores: Scores, candidates: Candidates
) -> ScoredClaim:
    raw, group = scores.logits, scores.group
    logits = calibration.word(group, raw, candidates.smallness if raw.ndim == 1 else 0)
    logits = logits + calibration.evidence(group, scores.features)
    return ScoredClaim(claim, scorer, group, raw, logits, scores.features, scores.singles_out)


class ScoredPair(NamedTuple):
    """A link to one thing. `strict`, `lenient` and `merit` are (N, partners)."""

    link: Link
    other: "ScoredThing"
    partners: Array
    """The likeliest boxes of the other thing, as rows of its own candidates."""
    relation: ScoredClaim | None
    strict: Array
    lenient: Array
    merit: Array | None = None
    """For a coloured garment: how surely each partner is the subject's, whatever its colour."""
    limits: Sequence[ScoredClaim] = ()
    """For "holding two cups" and "holding only one cup": that enough partners are so related to
    the subject, and no more."""

    @property
    def logits(self) -> Array:
        """(N,) that some partner makes it true."""
        best = self.strict.max(axis=1)
        limits = [each.logits for each in self.limits]
        return np.asarray(conjunction([best, *limits]) if limits else best)

    def on_box(
        self, subject: "ScoredThing", box: int, strict: bool, via: Link | None, here: "Needs"
    ) -> Iterator["ClaimOnBox"]:
        best, needs = self.partner(subject, box, strict), (*here, self.link.thing)
        if relation := self.relation:
            values = relation.raw[box, best], relation.logits[box, best]
            yield ClaimOnBox(relation, subject, box, *values, via, needs, best)
        for limit in self.limits:
            values = limit.raw[box], limit.logits[box]
            yield ClaimOnBox(limit, subject, box, *values, self.link, needs)
        yield from self.other.on_box(int(self.partners[best]), strict, self.link, here)

    def partner(self, subject: "ScoredThing", box: int, strict: bool) -> int:
        """The one that makes the link truest if `strict`, and otherwise the likeliest meant."""
        fit = (self.strict if strict else self.lenient)[box]
        # If the wearer fits, the fault lies in their own garment, not in a stray box of the
        # colour asked for. If not, there is no second fault to look for.
        fits = all(each.logits[box] > 0 for each in subject.claims)
        if not strict and self.merit is not None and fits:
            fit = fit + self.merit[box] + log_sigmoid(self.other.noun.logits[self.partners])
        return int(fit.argmax())


class ScoredLink(NamedTuple):
    link: Link
    options: Sequence[ScoredPair]
    """One for each side of an "or"."""
    denial: ScoredClaim | None = None
    """For a negated link: that there is no partner."""
    ceiling: Array | float = np.inf
    """(N,) what the denial may reach on each box, for doubt that the box is the subject at all."""

    @property
    def affirmed(self) -> Array:
        """(N,) that the link holds, whether or not the phrase denies it."""
        return np.asarray(np.max([each.logits for each in self.options], axis=0))

    @property
    def logits(self) -> Array:
        """(N,) that the link is as the phrase says."""
        return np.minimum(self.denial.logits, self.ceiling) if self.denial else self.affirmed

    @property
    def lenient(self) -> Array:
        if self.denial:
            return log_sigmoid(self.logits)
        return np.asarray(np.max([each.lenient.max(axis=1) for each in self.options], axis=0))

    def option(self, box: int) -> ScoredPair:
        """The side of its "or" that fits a box best."""
        return max(self.options, key=lambda each: each.logits[box])


Needs = tuple[Thing, ...]


class ClaimOnBox(NamedTuple):
    """One claim's score on one box."""

    scored: ScoredClaim
    owner: "ScoredThing"
    box: int
    raw: float
    logit: float
    via: Link | None
    """The link that led to the thing that the claim is about."""
    needs: Needs
    """The things that must be there for the claim to mean anything."""
    partner: int | None = None
    """For a relation, the column of its arrays."""


class PassedOver(NamedTuple):
    """A side of an "or" that fitted less well than the `chosen` one."""

    claims: list[ClaimOnBox]
    chosen: list[ClaimOnBox]


@dataclass
class ScoredThing:
    """Arrays are (N,), with a value for each of the candidates."""

    planned: PlannedThing
    candidates: Candidates
    claims: list[ScoredClaim]
    """The noun comes first."""
    distinct: Array
    """The logit that the box is an instance of the noun, and no copy of a better box."""
    everywhere: bool = False
    """The noun was judged of the picture as a whole: no box fits it better than another."""
    links: list[ScoredLink] = field(default_factory=list)
    truth: Array = field(init=False)
    """The logit that everything said is true of the box."""
    own: Array = field(init=False)
    """The same without the number, and without what one of a group can do for them all."""
    lenient: Array = field(init=False)
    """A log score that forgives a false word or two, and so picks what the speaker meant."""
    standing: Standing | None = None
    tally: Array = field(init=False)
    """`counted`, as it stood when its number was judged."""

    @property
    def thing(self) -> Thing:
        return self.planned.thing

    @property
    def noun(self) -> ScoredClaim:
        return self.claims[0]

    @property
    def counted(self) -> Array:
        """The logit that the box is one more instance with all that is said of each."""
        return np.minimum(self.distinct, self.own)

    @cached_property
    def instance(self) -> Array:
        """For each box, the row of the best box of the same thing."""
        return self.candidates.best_of_each(self.distinct)

    def words(self) -> int:
        return self.planned.words()

    def on_box(
        self, box: int, strict: bool, via: Link | None = None, above: Needs = ()
    ) -> Iterator[ClaimOnBox]:
        """Each claim's score for one box, following the best partner of each link: the one that
        makes the link truest if `strict`, and otherwise the one that was likeliest meant."""
        here = (*above, self.thing)
        for each in (*self.claims, *(link.denial for link in self.links if link.denial)):
            needs = () if each.claim.kind == "setting" else above if each is self.noun else here
            yield ClaimOnBox(each, self, box, each.raw[box], each.logits[box], via, needs)
        for link in (each for each in self.links if not each.denial):
            yield from link.option(box).on_box(self, box, strict, via, here)

    def passed_over(self, box: int, strict: bool) -> Iterator[PassedOver]:
        """The sides of each linked "or" that `on_box` leaves out."""
        for link in (each for each in self.links if not each.denial):
            best, here = link.option(box), (self.thing,)
            for pair in link.options:
                if pair is not best:
                    sides = (each.on_box(self, box, strict, None, here) for each in (pair, best))
                    yield PassedOver(*map(list, sides))
                partner = int(pair.partners[pair.partner(self, box, strict)])
                yield from pair.other.passed_over(partner, strict)


class ScoredPhrase(NamedTuple):
    plan: Plan
    head: ScoredThing
    """For an "or": its truest side, with each box's best totals from any side."""
    logits: Array
    """(N,) for each of the head's candidates, the calibrated logit that the phrase is true of
    it. For a denied head ("no dogs"), that it is the thing denied."""
    allowance: float
    """What each word's logit gains from the phrase's length."""
    sureness: float = 1.0
    """What `logit` and each word's logit are multiplied by, for the same reason."""
    options: Sequence["ScoredPhrase"] = ()
    """Each side of the head's "or", as if it were asked alone."""
    beside: Sequence["ScoredPhrase"] = ()
    """What must hold as well, each as if it were asked alone. `logits` leaves them out."""
    fits: Fits | None = None
    """If it was read whole. The claims' logits have these in them."""
    word_by_word: "ScoredPhrase | None" = None
    """The same phrase without them. They say nothing of where, so this ranks the boxes."""

    @property
    def candidates(self) -> Candidates:
        return self.head.candidates

    @property
    def scene(self) -> Scene:
        return self.head.candidates.scene

    @property
    def denied(self) -> bool:
        return self.plan.head.noun.negated

    @property
    def is_bare_noun(self) -> bool:
        return not (self.head.claims[1:] or self.head.links or self.options)

    def logit(self, cost: Array | float = 0) -> float:
        """That it is true of the picture, apart from what stands `beside` it. Each box's logit
        first loses `cost`."""
        return float((self.logits - cost).max()) * self.sureness * (-1 if self.denied else 1)
