"""Scores a planned phrase on a set of boxes: cheap claims on all, costly ones on a shortlist."""

from dataclasses import dataclass

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, inside, nms
from veriground.core.maths import log_sigmoid, logit, sigmoid
from veriground.grounding import shortlist
from veriground.grounding.calibration import Calibration
from veriground.grounding.fusion import conjunction, fuse
from veriground.grounding.plan import Assigned, Plan, PlannedLink, PlannedThing
from veriground.grounding.scored import ScoredClaim, ScoredLink, ScoredPhrase, ScoredThing
from veriground.language.claims import Claim
from veriground.language.query import Link
from veriground.language.words import WORN
from veriground.scorers.base import relu
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR

_HEADROOM = 1.5
"""How far a box's noun logit may exceed that of the instance which backs it."""
_PARTNERS = 12
"""So many of a linked thing's best boxes are tried, by each of two scores."""
_FORGIVEN = -2.5
"""The most that one false word costs in the lenient score."""
_PART_OF = 0.7
"""A box with this share of its area inside another may be a part of it."""
_NONE = np.zeros(0, int)


@dataclass(frozen=True)
class Judge:
    calibration: Calibration
    fusion: str = "conjunction"

    def score(self, plan: Plan, planned: PlannedThing, candidates: Candidates) -> ScoredPhrase:
        head = self._thing(planned, candidates)
        logits = self.calibration.phrase(self.fusion, head.truth, head.words())
        return ScoredPhrase(plan, head, logits, self.calibration.allowance(head.words()))

    def _thing(self, planned: PlannedThing, candidates: Candidates) -> ScoredThing:
        """Positions and numbers come last, as they compare the boxes that fit all else."""
        noun, *others = planned.claims
        scored = self._noun(noun, candidates)
        qualities = [each for each in others if each.claim.kind not in ("position", "number")]
        cheap = [each for each in qualities if each.scorer.cost == "cheap"]
        scored.claims += [self._quality(each, scored) for each in cheap]
        scored.links = [self._link(each, scored) for each in planned.links]
        self._total(scored)
        if costly := [each for each in qualities if each not in cheap]:
            scored.claims += [self._on_shortlist(each, scored) for each in costly]
            self._total(scored)
        for claim, scorer in (each for each in others if each not in qualities):
            if claim.kind == "number" and int(claim.word) == 1:
                continue
            scores = scorer.score(claim, candidates, Context(scored.distinct, scored.own, _NONE))
            scored.claims.append(self._calibrated(claim, scorer, scores, candidates))
            if standing := scores.standing:
                earlier = scored.standing.unbeaten if scored.standing else 0
                scored.standing = standing._replace(unbeaten=standing.unbeaten + earlier)
            self._total(scored)
        if planned.alternative:
            scored.alternative = other = self._thing(planned.alternative, candidates)
            scored.prefers_alternative = other.truth > scored.truth
            for name in ("truth", "own", "lenient", "distinct"):
                setattr(scored, name, np.maximum(getattr(scored, name), getattr(other, name)))
        return scored

    def _calibrated(
        self, claim: Claim, scorer: Scorer | None, scores: Scores, candidates: Candidates
    ) -> ScoredClaim:
        raw, group = scores.logits, scores.group
        logits = self.calibration.word(group, raw, candidates.smallness if raw.ndim == 1 else 0)
        if claim.denied:
            raw, group = -logits, "negation"
            logits = self.calibration.word(group, raw, candidates.smallness)
        return ScoredClaim(claim, scorer, group, raw, logits)

    def _noun(self, noun: Assigned, candidates: Candidates) -> ScoredThing:
        claim, scorer = noun

        def backed() -> tuple[Scores, Array]:
            scores = scorer.score(claim, candidates, Context(_NONE, _NONE, _NONE))
            if (distinct := scores.distinct) is None:
                kept = nms(candidates.overlap > thresholds.SAME_DETECTION, scores.logits)
                distinct = np.full(len(candidates), FLOOR, np.float32)
                distinct[kept] = scores.logits[kept]
            # Otherwise any false word would find, among a thing's poor boxes, one that suits it.
            shortfall = relu(thresholds.SAME_BOX - candidates.overlap)
            backing = (distinct[None] - thresholds.OVERLAP_PENALTY * shortfall).max(axis=1)
            return scores._replace(logits=np.minimum(scores.logits, backing + _HEADROOM)), distinct

        scores, distinct = candidates.memo((scorer, claim.word, claim.role), backed)
        claims = [self._calibrated(claim, scorer, scores, candidates)]
        return ScoredThing(claim.thing, candidates, claims, distinct)

    def _quality(self, assigned: Assigned, scored: ScoredThing) -> ScoredClaim:
        claim, scorer = assigned
        context = Context(scored.distinct, scored.noun.logits, _NONE)
        scores = scorer.score(claim, scored.candidates, context)
        return self._calibrated(claim, scorer, scores, scored.candidates)

    def _on_shortlist(self, assigned: Assigned, scored: ScoredThing) -> ScoredClaim:
        """Each box takes the score of the listed box of its thing. The claim fails on the rest."""
        (claim, scorer), everything = assigned, scored.candidates
        rows = shortlist.best_instances(scored)
        few = Candidates(everything.scene, everything.pixels[rows])
        scores = scorer.score(claim, few, Context(scored.distinct[rows], scored.own[rows], _NONE))
        found = self._calibrated(claim, scorer, scores, few)
        nearest = np.where(everything.same[rows], everything.overlap[rows], -1)
        raw, logits = (
            np.where(nearest.max(axis=0) < 0, FLOOR, each[nearest.argmax(axis=0)])
            for each in (found.raw, found.logits)
        )
        return found._replace(raw=raw, logits=logits)

    def _total(self, scored: ScoredThing) -> None:
        noun, *others = scored.claims
        own = [each.logits for each in others if each.claim.kind != "number"]
        shared = [each.logits for each in others if each.claim.kind == "number"]
        coloured = [each.logits for each in others if each.claim.kind == "colour"]
        forgiving = [log_sigmoid(logits) for logits in own]
        for each in scored.links:
            logits, personal = each.logits, each.denial or each.link.relation.word == "wearing"
            (own if personal or not scored.thing.plural else shared).append(logits)
            coloured += [logits] * bool(each.link.thing.colours)
            forgiving.append(log_sigmoid(logits) if each.denial else each.lenient.max(axis=1))
        scored.own = self._fuse(noun.logits, own, coloured)
        scored.truth = self._fuse(noun.logits, own + shared, coloured) if shared else scored.own
        scored.lenient = (
            log_sigmoid(noun.logits) + sum(np.maximum(x, _FORGIVEN) for x in forgiving) / 2
        )

    def _fuse(self, noun: Array, others: list[Array], coloured: list[Array]) -> Array:
        if self.fusion == "conjunction":
            return np.asarray(conjunction([noun, *others]))
        colours = [sigmoid(x) for x in others if any(x is each for each in coloured)]
        attributes = [sigmoid(x) for x in others if not any(x is each for each in coloured)]
        return logit(fuse(self.fusion, sigmoid(noun), attributes, colours))

    def _link(self, planned: PlannedLink, subject: ScoredThing) -> ScoredLink:
        link, candidates = planned.link, subject.candidates
        other = self._thing(planned.other, candidates.shared)
        partners = np.unique([np.argsort(-x)[:_PARTNERS] for x in (other.truth, other.lenient)])
        rows = partners + candidates.given
        strict = np.tile(other.truth[partners], (len(candidates), 1))
        lenient = np.tile(other.lenient[partners], (len(candidates), 1))
        relation = merit = None
        if planned.relation:
            claim, scorer = planned.relation
            context = Context(subject.distinct, subject.noun.logits, rows)
            scores = scorer.score(claim, candidates, context)
            relation = self._calibrated(claim, scorer, scores, candidates)
            strict = conjunction([strict, relation.logits])
            lenient = lenient + log_sigmoid(relation.logits)
            if claim.word == "wearing" and link.thing.colours:
                # The colour is asked of the subject's garment, not of any box that may be one.
                merit = other.noun.raw[partners] + log_sigmoid(relation.logits) * 2
                strict = strict - (merit.max(axis=1, keepdims=True) - merit)
        itself = _is_itself(subject, link, rows)
        strict, lenient = np.where(itself, FLOOR, strict), np.where(itself, FLOOR, lenient)
        denial = self._deny(subject, link, strict.max(axis=1)) if link.relation.negated else None
        return ScoredLink(link, other, partners, relation, strict, lenient, denial, merit)

    def _deny(self, subject: ScoredThing, link: Link, linked: Array) -> ScoredClaim:
        """A box around a man's legs has no hat, so each box answers for the whole that it is in."""
        candidates, noun = subject.candidates, subject.noun.logits
        wholes = candidates.same & (inside(candidates.pixels, candidates.pixels) > _PART_OF)
        wholes &= noun[None] >= noun[:, None] - 1
        linked = np.where(wholes, linked[None], linked[:, None]).max(axis=1)
        claim = Claim("relation", link.relation, subject.thing, link=link)
        return self._calibrated(claim, None, Scores(-linked, "negation"), candidates)


def _is_itself(subject: ScoredThing, link: Link, partners: Array) -> Array | bool:
    """(N, partners) where the partner is the subject again: a dog is not next to itself."""
    ours, theirs, candidates = subject.thing, link.thing, subject.candidates
    if ours.kind != theirs.kind or theirs.kind in (*WORN, "place"):
        return False
    alike = ours.kind != "person" and (ours.kind != "thing" or ours.noun.word == theirs.noun.word)
    overlapping = candidates.overlap[:, partners] > thresholds.SAME_PROPOSAL
    return np.asarray(overlapping | (candidates.same[:, partners] & alike))
