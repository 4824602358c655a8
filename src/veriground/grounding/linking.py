"""Pairs each box of a thing with the likeliest boxes of the thing that it is linked to."""

from collections.abc import Callable

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array
from veriground.core.maths import log_sigmoid
from veriground.grounding.fusion import conjunction
from veriground.grounding.plan import Assigned, PlannedPair
from veriground.grounding.scored import ScoredClaim, ScoredPair, ScoredThing
from veriground.language.claims import Claim
from veriground.language.query import GENERIC_NOUN, Link, Thing
from veriground.language.words import BEARING, BY_NUMBER, POSSESSION, WORN
from veriground.scorers.number import instance_logits, nth_instance_logit
from veriground.scorers.scorer import Context
from veriground.vision.regions import FLOOR

Score = Callable[[Assigned, Context], ScoredClaim]
"""Gives a relation's calibrated (N, partners) logits."""

_PARTNERS = 12
"""So many of a linked thing's best boxes are tried, by each of two scores."""
_ON_ANY_BOX = (*POSSESSION, *BY_NUMBER, "of", "riding", "and")
"""These are judged on every box. Any other link is judged on each thing's best box alone, since
among a thing's poor boxes there is one to suit any preposition."""
_UNPLACED = ("doing", "around")
"""These ask only that the two are near, which a doubtful instance helps little with."""
_DECISIVENESS = 3.0
"""A relation's logit is at most so many times its lead over its contrary."""
_OUTDONE = -2.0
"""Trailing its contrary brings a relation's logit down to this, and no further."""
_FORGIVEN = -2.5
"""The most that a false preposition costs in choosing the partner that was meant, so that the
blame falls on it and not on the noun of a stray box that suits it."""
_SURE_INSTANCE, _DOUBT = 3.0, 0.75
"""Under this logit, each unit by which an instance trails the best one costs so much."""
_COMPARED_DOUBT = 1.5
"""In a comparison it costs so many times more: some stray box is always smaller or darker."""
_SECOND_READING = 0.3
"""What a preposition's logit loses if it holds only of the thing named last, not the subject."""
_MOST_BORNE = 4
_SECOND_SLACK = 2.0
"""The far side of "between" is an instance whose logit lies this near to the one needed."""


def paired(
    planned: PlannedPair, subject: ScoredThing, other: ScoredThing, score: Score, allowance: float
) -> ScoredPair:
    """`allowance` is what the phrase's length adds to each logit."""
    link, candidates = planned.link, subject.candidates
    # A man is not "with" a poor box of himself.
    in_company = subject.thing.kind == link.thing.kind == "person"
    in_company = in_company and link.relation.word in ("having", "of")
    on_instances = in_company or link.relation.word not in _ON_ANY_BOX
    partners = np.unique([np.argsort(-x)[:_PARTNERS] for x in (other.truth, other.lenient)])
    partners = other.distinct.argmax(axis=0, keepdims=True) if other.everywhere else partners
    rows = (other.instance[partners] if on_instances else partners) + candidates.given
    strict = np.tile(other.truth[partners], (len(candidates), 1))
    lenient = np.tile(other.lenient[partners], (len(candidates), 1))
    own = subject.instance if on_instances else np.arange(len(candidates))
    relation = merit = None
    if planned.relation:
        seconds = _far_side(other) + candidates.given if link.relation.word == "between" else None
        tallies = (_tally(subject), _tally(other)) if link.relation.word in BY_NUMBER else None
        context = Context(subject.distinct, subject.noun.logits, rows, seconds, tallies=tallies)
        relation = _exclusive(planned.relation, context, score, allowance)
        raw, logits, features = relation.raw, relation.logits, relation.features
        features = None if features is None else features[own]
        unplaced = link.relation.word in _UNPLACED and not planned.relation.claim.graded
        placed = on_instances and not unplaced
        doubt = _doubt(subject)[:, None] + _doubt(other)[partners] if placed else 0
        doubt = doubt * (_COMPARED_DOUBT if link.compares else 1)
        relation = relation._replace(raw=raw[own], logits=logits[own] - doubt, features=features)
        strict = conjunction([strict, relation.logits])
        lenient = lenient + log_sigmoid(relation.logits).clip(
            _FORGIVEN if on_instances else -np.inf
        )
        if link.relation.word == "wearing" and link.thing.colours:
            # The colour is asked of the subject's garment, not of any box that may be one.
            merit = other.noun.raw[partners] + log_sigmoid(relation.logits) * 2
            strict = strict - (merit.max(axis=1, keepdims=True) - merit)
    itself = _is_itself(subject, link, rows)[own]
    strict, lenient = np.where(itself, FLOOR, strict), np.where(itself, FLOOR, lenient)
    if relation:  # If it has no partner but itself, the relation is the false word.
        relation = relation._replace(logits=np.where(itself, FLOOR, relation.logits))
    return ScoredPair(link, other, partners, relation, strict, lenient, merit)


def _tally(thing: ScoredThing) -> Array:
    """One logit for each distinct thing with all that is said of each, highest first."""
    return instance_logits(thing.candidates, thing.counted)


def is_another(owner: Thing, link: Link) -> bool:
    """Whether the linked noun fits the owner too, as in "a dog and another dog" and "a man with
    nobody else around"."""
    ours, theirs = owner.noun.word, link.thing.noun.word
    broader = theirs == "person" if owner.kind == "person" else theirs == owner.kind == "animal"
    countable = owner.kind not in (*WORN, "place") and ours != GENERIC_NOUN
    is_part = link.relation.word == "of" or _is_member(owner, link)
    return countable and (ours == theirs or broader) and not is_part


def beside_the_owner(other: ScoredThing) -> ScoredClaim:
    """The noun of a thing that `is_another`: it needs one instance more than the phrase counts.
    Without this, a loose box of the owner would pass for a second one."""
    needed = 1 + (other.thing.count.least if other.thing.count else 1)
    last = nth_instance_logit(other.candidates, other.distinct, needed)
    return other.noun._replace(logits=np.minimum(other.noun.logits, last))


def either_owner(pair: ScoredPair, second: ScoredPair, earlier: ScoredPair) -> ScoredPair:
    """A link that holds of the subject, as in `pair`, or else of the subject's partner in
    `earlier`, as in `second`."""
    assert pair.relation and second.relation
    rows = earlier.partners[earlier.strict.argmax(axis=1)]
    ours, theirs = pair.relation, second.relation
    logits = theirs.logits[rows] - _SECOND_READING
    better = logits > ours.logits
    relation = ours._replace(
        raw=np.where(better, theirs.raw[rows], ours.raw), logits=np.maximum(logits, ours.logits)
    )
    if ours.features is not None and theirs.features is not None:
        features = np.where(better[..., None], theirs.features[rows], ours.features)
        relation = relation._replace(features=features)
    return pair._replace(
        relation=relation,
        strict=np.maximum(pair.strict, second.strict[rows] - _SECOND_READING),
        lenient=np.maximum(pair.lenient, second.lenient[rows] - _SECOND_READING),
    )


def counts_what_it_bears(owner: Thing, link: Link, claim: Claim) -> bool:
    """Whether a number is of what is on or in one thing, as in "a bench with two people on it".
    That cannot be told of more than a few, nor of what is held, which is mostly hidden."""
    if claim.kind != "number" or claim.denied or claim.ordinal or not link.thing.count:
        return False
    few = link.thing.count.form != "vague" and 1 < link.thing.count.least <= _MOST_BORNE
    bears = link.relation.word == BEARING or (link.relation.word, owner.kind) == ("having", "thing")
    return few and bears and not (owner.is_several or claim.is_universal)


def nth_linked(pair: ScoredPair, claim: Claim) -> Array:
    """(N,) logits that as many distinct partners as the claim names are linked to each box."""
    other, count = pair.other, int(claim.word)
    instances = other.instance[pair.partners]
    linked = [
        np.minimum(pair.strict[:, instances == each].max(axis=1), other.distinct[each])
        for each in np.unique(instances)
    ]
    if len(linked) < count:
        return np.full(len(pair.strict), FLOOR)
    return np.asarray(np.sort(linked, axis=0)[-count])


def _exclusive(relation: Assigned, context: Context, score: Score, allowance: float) -> ScoredClaim:
    """Of "on" and "under", only the likelier can pass, whatever the scorer and its calibration."""
    found = score(relation, context)
    logits = found.logits
    for contrary in relation.claim.contraries():
        if not relation.scorer.accepts(contrary, None):
            continue
        rival = score(Assigned(contrary, relation.scorer), context)
        # In a place, "in" is judged by its box and "outside" is not, so the two do not compare.
        if rival.group == found.group:
            lead = found.logits - rival.logits
            logits = np.minimum(logits, np.maximum(_DECISIVENESS * lead, _OUTDONE) - allowance)
    return found._replace(logits=logits)


def _doubt(thing: ScoredThing) -> Array:
    """(N,) what a preposition loses on a box that is less surely the noun than its best box is."""
    sure = np.minimum(thing.distinct[thing.instance], _SURE_INSTANCE)
    return np.asarray(_DOUBT * (sure.max() - sure))


def _far_side(other: ScoredThing) -> Array:
    """The rows of the second thing in "between a cat and a bus" or "between two cats"."""
    joined = (link for link in other.links if link.link.relation.word == "and" and not link.denial)
    second = next((link.options[0].other for link in joined), other)
    rows = np.array(second.candidates.instances(second.counted, _PARTNERS))
    needed = second.counted[rows[: 1 + (second is other)]].min()
    return np.asarray(rows[second.counted[rows] > min(needed - _SECOND_SLACK, 0)])


def _is_member(owner: Thing, link: Link) -> bool:
    """In "two dogs, one black", the black one is one of the two."""
    alike = link.thing.noun.word in (owner.noun.word, "person")
    return owner.plural and alike and link.relation.word == "and"


def _is_itself(subject: ScoredThing, link: Link, partners: Array) -> Array:
    """(N, partners) where the partner is the subject again: a dog is not next to itself."""
    ours, theirs, candidates = subject.thing, link.thing, subject.candidates
    if GENERIC_NOUN in (ours.noun.word, theirs.noun.word) and link.relation.word != "and":
        overlap = candidates.overlap[:, partners]
        return np.asarray(np.maximum(overlap, overlap[subject.instance]) > thresholds.SAME_MATCH)
    if _is_member(ours, link) or ours.kind != theirs.kind or theirs.kind in (*WORN, "place"):
        return np.zeros((len(candidates), len(partners)), bool)
    alike = ours.kind != "person" and (ours.kind != "thing" or ours.noun.word == theirs.noun.word)
    overlapping = candidates.overlap[:, partners] > thresholds.SAME_PROPOSAL
    return np.asarray(overlapping | (candidates.same[:, partners] & alike))
