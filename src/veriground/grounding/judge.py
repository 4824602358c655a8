"""Scores a planned phrase on a set of boxes: cheap claims on all, costly ones on a shortlist."""

from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import log_sigmoid, logit, sigmoid
from veriground.grounding import bystanders, denial, linking, shortlist
from veriground.grounding.calibration import WHOLE_PHRASE, Calibration
from veriground.grounding.duplicates import Duplicates
from veriground.grounding.fusion import conjunction, fuse
from veriground.grounding.looks import CloserLooks, merged, verified
from veriground.grounding.nouns import ScoredNoun, nearby, scored_noun
from veriground.grounding.plan import Assigned, Plan, PlannedLink, PlannedPair, PlannedThing
from veriground.grounding.scored import (
    Fits,
    ScoredClaim,
    ScoredLink,
    ScoredPair,
    ScoredPhrase,
    ScoredThing,
    calibrated,
)
from veriground.language.claims import SHARED_LINKS, Claim, is_one_each
from veriground.language.roles import ANIMATE
from veriground.language.words import BY_NUMBER
from veriground.scorers.scorer import Context
from veriground.vision.candidates import Candidates, GivenBox, TiledCandidates
from veriground.vision.regions import FLOOR

_FORGIVEN = -2.5
"""The most that one false word costs in the lenient score."""
_OF_ALL_BOXES = ("number", "setting")
"""Claims of these kinds are true of all of a thing's boxes or of none."""
_MEMBER_SLACK = 1.5
"""Each of "two dogs on a bench" must be on it, but boxes tell that only roughly: for one member
of a group, the link's logit gains so much."""
_HIDDEN = -2.0
"""The least logit that a bench bears a further person, who may be hidden or not told apart."""
_ONE_BOX = 0.3
"""Words were calibrated on the best of many boxes. On one given box they gain so much."""
_PLAINLY = 1.0
"""A link whose logit is over this on its first reading needs no second one."""
_NONE = np.zeros(0, int)


@dataclass(frozen=True)
class Judge:
    calibration: Calibration
    fusion: str = "conjunction"
    looks: CloserLooks | None = None
    """Needed for tiles, and for verifying a box."""
    duplicates: Duplicates | None = None
    fits: Fits | None = None
    """From reading the phrase whole."""
    _allowance: float = 0.0
    """What the length of the phrase in hand will add to its logit."""

    def score(self, plan: Plan, planned: PlannedThing, candidates: Candidates) -> ScoredPhrase:
        sides = (planned, *planned.alternatives)
        options = [self._statement(plan, each, candidates) for each in sides]
        beside = [
            self.score(replace(plan, head=each.thing), each, candidates) for each in planned.beside
        ]
        return (_either(options) if options[1:] else options[0])._replace(beside=beside)

    def _statement(self, plan: Plan, planned: PlannedThing, candidates: Candidates) -> ScoredPhrase:
        words = planned.words()
        described = bool(planned.claims[1:] or planned.links)
        benefit = _ONE_BOX * (isinstance(candidates, GivenBox) and described)
        allowance = self.calibration.allowance(words) + benefit
        judge = replace(self, _allowance=allowance * (self.fusion == "conjunction"))
        head = judge._thing(planned, candidates)
        logits = self.calibration.phrase(self.fusion, head.truth, words) + benefit
        sureness = self.calibration.sureness(words)
        return ScoredPhrase(plan, head, logits, allowance, sureness, fits=self.fits)

    def _in_context(self, found: ScoredClaim) -> ScoredClaim:
        """With what its word gains or loses where the phrase is read whole."""
        fit = self.fits.get(found.claim.key) if self.fits else None
        return found._replace(logits=found.logits + self.calibration.evidence(WHOLE_PHRASE, fit))

    def _thing(
        self, planned: PlannedThing, candidates: Candidates, is_another: bool = False
    ) -> ScoredThing:
        """Positions and numbers come last, as they compare the boxes that fit all else."""
        noun, *others = planned.claims
        named = self._noun(noun, candidates)
        first = self._in_context(named.claim)
        scored = ScoredThing(planned, candidates, [first], named.distinct, named.everywhere)
        if is_another:
            scored.claims[0] = linking.beside_the_owner(scored)
        last = [each for each in others if each.claim.kind in ("position", "number")]
        costly = [each for each in others if _is_costly(each) and each not in last]
        for each in (each for each in others if each not in (*costly, *last)):
            found = self._in_context(self._quality(each, scored))
            scored.claims.append(self._as_said(found, scored))
        # A link may look at the earlier ones, and one that counts needs all that they say.
        for link in sorted(planned.links, key=_counts):
            if _counts(link):
                self._total(scored)
            scored.links.append(self._link(link, scored))
        self._total(scored)
        if costly:
            for found in [self._on_shortlist(each, scored) for each in costly]:
                said = self._as_said(self._in_context(found), scored)
                # Off the shortlist nothing is known, so a denial fails there too.
                logits = np.where(found.logits == FLOOR, FLOOR, said.logits)
                scored.claims.append(said._replace(logits=logits))
            self._total(scored)
        for claim, scorer in sorted(last, key=lambda each: not each.claim.is_place):
            counts = claim.kind == "number" and not claim.ordinal
            own = scored.own if counts else self._row(scored, claim)
            scored.tally = np.minimum(scored.distinct, own)
            distinct = scored.distinct
            if claim.is_universal:
                distinct = np.minimum(distinct, self._row(scored, claim))
            context = Context(distinct, own, _NONE, compared=_compared(planned, claim))
            scores = scorer.score(claim, candidates, context)
            placed = calibrated(self.calibration, claim, scorer, scores, candidates)
            scored.claims.append(self._as_said(placed, scored))
            if (standing := scores.standing) and not claim.denied:
                earlier = scored.standing.unbeaten if scored.standing else 0
                scored.standing = standing._replace(unbeaten=standing.unbeaten + earlier)
            self._total(scored)
        return scored

    def _noun(self, noun: Assigned, candidates: Candidates) -> ScoredNoun:
        look = partial(scored_noun, noun, calibration=self.calibration)
        if isinstance(candidates, TiledCandidates):
            assert self.looks
            return merged(
                [look(view.candidates) for view in candidates.views], candidates, self.looks
            )
        if isinstance(candidates, GivenBox):
            assert self.looks
            close = look(candidates.close) if candidates.close else None
            return verified(look(candidates.far), close, candidates, self.looks, self._allowance)
        found = look(candidates)
        return self.duplicates.suppressed(found, candidates) if self.duplicates else found

    def _row(self, scored: ScoredThing, claim: Claim) -> Array:
        """(N,) that a box is one of those that a position, an ordinal or "every" ranges over."""
        narrows, thing = scored.planned.narrows, scored.thing
        with_others = claim.is_place and len(thing.comparisons) > 1
        if scored.planned.predicate is None and not (thing.ordinal or with_others):
            return scored.own
        # "The third dog" needs three dogs, not three that are third.
        claims = [each for each in scored.claims if not each.claim.ordinal]
        # The dog on the left is the biggest of all, not of the left. Places are judged together.
        if not narrows(claim.term) or claim.is_place:
            claims = [each for each in claims if each.claim.kind != "position"]
        row = copy(scored)
        row.claims = [each for each in claims if narrows(each.claim.term)]
        row.links = [each for each in scored.links if narrows(each.link.thing.noun)]
        self._total(row)
        return row.own

    def _as_said(self, found: ScoredClaim, scored: ScoredThing) -> ScoredClaim:
        """With its "not", if it has one."""
        if not found.claim.denied:
            return found
        affirmed = denial.of_whole_thing(scored, found.logits)
        return found._replace(logits=denial.opposite(affirmed, self._allowance))

    def _quality(self, assigned: Assigned, scored: ScoredThing) -> ScoredClaim:
        (claim, scorer), candidates = assigned, scored.candidates
        if claim.kind == "noun":  # The best box of a poodle need not be the best box of the dog.
            found = self._noun(assigned, candidates).claim
            return found._replace(logits=nearby(found.logits, candidates))
        scores = scorer.score(
            claim, candidates, Context(scored.distinct, scored.noun.logits, _NONE)
        )
        found = calibrated(self.calibration, claim, scorer, scores, candidates)
        if found.group == "action" and claim.thing.kind in ANIMATE:
            found = found._replace(logits=bystanders.beside_the_others(found.logits, candidates))
        # What was read to say something else is no likelier for standing in a long phrase.
        return found._replace(logits=found.logits - self._allowance * (claim.kind == "writing"))

    def _on_shortlist(self, assigned: Assigned, scored: ScoredThing) -> ScoredClaim:
        """Each box takes the score of the listed box of its thing. The claim fails on the rest."""
        (claim, scorer), everything = assigned, scored.candidates
        rows = shortlist.best_instances(scored)
        few = Candidates(everything.scene, everything.pixels[rows])
        scores = scorer.score(claim, few, Context(scored.distinct[rows], scored.own[rows], _NONE))
        found = calibrated(self.calibration, claim, scorer, scores, few)
        nearest = np.where(everything.same[rows], everything.overlap[rows], -1)
        raw, logits = (
            np.where(nearest.max(axis=0) < 0, FLOOR, each[nearest.argmax(axis=0)])
            for each in (found.raw, found.logits)
        )
        return found._replace(raw=raw, logits=logits, features=None)

    def _total(self, scored: ScoredThing) -> None:
        (noun, *others), thing = _without_repeats(scored.claims), scored.thing
        own = [each.logits for each in others if each.claim.kind not in _OF_ALL_BOXES]
        shared = [each.logits for each in others if each.claim.kind in _OF_ALL_BOXES]
        coloured = [each.logits for each in others if each.claim.kind == "colour"]
        members: list[Array] = []
        forgiving = [log_sigmoid(logits) for logits in own]
        # "Two dogs with a ball" may share it, but "only two dogs on the bed" counts those on it.
        each_its_own = not thing.plural or thing.every or (thing.count and thing.count.most)
        for each in scored.links:
            logits, personal = each.logits, each.denial or is_one_each(thing, each.link)
            (own if personal or each_its_own else shared).append(logits)
            if not (personal or each_its_own or each.link.relation.word in SHARED_LINKS):
                members.append(logits + _MEMBER_SLACK)
            coloured += [logits] * bool(each.link.thing.colours)
            forgiving.append(each.lenient)
        if scored.planned.predicate is not None:  # Its place says which is meant, come what may.
            forgiving += [log_sigmoid(x.logits) for x in others if x.claim.kind == "position"]
        scored.own = self._fuse(noun.logits, own + members, coloured)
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
        link = planned.link
        pairs = [self._pair(each, subject) for each in planned.options]
        for earlier in (pair for each in subject.links for pair in each.options[:1]):
            if earlier.link.thing.noun.span == link.or_said_of:
                sides = zip(planned.options, pairs, strict=True)
                pairs = [self._reattached(*side, subject, earlier) for side in sides]
        scored = ScoredLink(link, pairs)
        if not link.relation.negated:
            return scored
        affirmed = denial.of_whole_thing(subject, scored.affirmed)
        claim = Claim("relation", link.name, subject.thing, link=link)
        denied = ScoredClaim(claim, None, "", affirmed, denial.opposite(affirmed, self._allowance))
        # Any stray box lacks a hat, so that must not make a doubtful box a man without one.
        return scored._replace(denial=denied, ceiling=subject.noun.logits - self._allowance)

    def _relation(
        self, candidates: Candidates, relation: Assigned, context: Context
    ) -> ScoredClaim:
        scores = relation.scorer.score(relation.claim, candidates, context)
        return self._in_context(calibrated(self.calibration, *relation, scores, candidates))

    def _reattached(
        self, planned: PlannedPair, pair: ScoredPair, subject: ScoredThing, earlier: ScoredPair
    ) -> ScoredPair:
        """The pair, which may now also hold of the thing that `earlier` links to."""
        holds = conjunction([subject.noun.logits, earlier.logits, pair.logits]).max() > _PLAINLY
        if planned.relation is None or holds:
            return pair
        (claim, scorer), owner = planned.relation, earlier.other
        if not scorer.accepts(claim := replace(claim, thing=owner.thing), owner.candidates.scene):
            return pair  # A man can face a wall, but which way his cup faces cannot be told.
        moved = planned._replace(relation=Assigned(claim, scorer))
        score = partial(self._relation, owner.candidates)
        second = linking.paired(moved, owner, pair.other, score, self._allowance)
        return linking.either_owner(pair, second, earlier)

    def _pair(self, planned: PlannedPair, subject: ScoredThing) -> ScoredPair:
        candidates, claims = subject.candidates, planned.other.claims
        score = partial(self._relation, candidates)
        # "A man holding only one cup" says nothing of the cups on the table.
        bounds = (each for each in claims if each.claim.kind == "number" and each.claim.denied)
        bound = next(bounds, None) if planned.relation else None
        unbounded = planned.other._replace(claims=[each for each in claims if each is not bound])
        is_another = linking.is_another(subject.thing, planned.link)
        other = self._thing(unbounded, candidates.shared, is_another)
        pair = linking.paired(planned, subject, other, score, self._allowance)
        borne = [
            x for x in claims if linking.counts_what_it_bears(subject.thing, planned.link, x.claim)
        ]
        numbers = [*borne, *filter(None, [bound])] if planned.relation else []
        return pair._replace(limits=[self._limit(pair, each) for each in numbers])

    def _limit(self, pair: ScoredPair, number: Assigned) -> ScoredClaim:
        last = linking.nth_linked(pair, number.claim)
        said = denial.opposite(last, self._allowance) if number.claim.denied else last.clip(_HIDDEN)
        return ScoredClaim(*number, "", last, said)


def _without_repeats(claims: list[ScoredClaim]) -> list[ScoredClaim]:
    """A plastic bag that is "made of plastic" is no more in doubt for saying it twice."""
    first: dict[tuple[object, ...], ScoredClaim] = {}
    for each in claims:
        claim = each.claim
        first.setdefault((claim.kind, claim.word, claim.denied, claim.ordinal), each)
    return list(first.values())


def _compared(planned: PlannedThing, claim: Claim) -> list[Claim]:
    """The thing's other positions, on the same side of any "is"."""
    others = (each for each, _ in planned.claims if each.kind == "position" and each is not claim)
    side = planned.narrows(claim.term)
    return [each for each in others if not each.denied and planned.narrows(each.term) == side]


def _counts(planned: PlannedLink) -> bool:
    return planned.link.relation.word in BY_NUMBER


def _is_costly(assigned: Assigned) -> bool:
    return assigned.scorer.cost == "costly" and assigned.claim.kind in ("attribute", "colour")


def _either(options: list[ScoredPhrase]) -> ScoredPhrase:
    """An "or" is as true of each box as its truest side. Of "which is bigger, the dog or the
    cat", only one side can be the answer."""
    best = max(options, key=lambda each: each.logits.max())
    nouns = {each.head.thing.noun for each in options}
    compared = [{x.thing.noun for x in each.head.thing.links if x.compares} for each in options]
    if all(others & nouns for others in compared):
        return best._replace(options=options)
    head = copy(best.head)
    for name in ("truth", "own", "lenient", "distinct"):
        setattr(head, name, np.max([getattr(each.head, name) for each in options], axis=0))
    logits = np.max([each.logits for each in options], axis=0)
    return best._replace(head=head, logits=logits, options=options)
