"""From a scored phrase to a Result: the verdict, the boxes, and the evidence for each word."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import (
    Array,
    Box,
    areas,
    as_boxes,
    inside,
    nms,
    to_pixels,
    union,
    weighted_median,
)
from veriground.core.maths import probability, sigmoid, softmax
from veriground.core.result import Evidence, Match, Result
from veriground.grounding import reasons
from veriground.grounding.blame import Word, account, likeliest
from veriground.grounding.plan import Plan
from veriground.grounding.policy import Policy
from veriground.grounding.scored import ScoredPhrase
from veriground.vision.regions import FLOOR
from veriground.vision.scene import Scene

_NOUN_SLACK = 2.5
"""A box whose noun logit lies this near the best one's is still an instance of the noun."""
_FILLS_PICTURE = 0.75
"""A place whose box covers this share of the picture is the whole picture."""
_NESTED = 0.7
"""The share of one box that lies in another."""
_MEDIAN = 0.75
"""A voted box lies this share of the way from the mean, which is more often roughly right, to the
median, which fits more tightly."""
_UNDECIDED = 0.5
_SEEN_ALREADY = 1.0
"""A bare noun's logit is that of finding it at all. For a further instance, it gains this."""
_PLURAL_PRIOR = 1.0
"""A plural says that there are more. If just one is sure, the others' logits gain this."""
_BEYOND_COUNT = 1.4
"""Whoever says "two dogs" has probably counted them, so the logit of a third loses this."""


def _instances(
    scored: ScoredPhrase, ranks: Array, score: float, least: float, prior: float = 0
) -> dict[int, float]:
    """The boxes that fit, one for each thing: the ranker's choice, then the rest by score."""
    thing, logits = scored.head.thing, scored.logits
    fits = sigmoid(logits) >= min(least, sigmoid(logits).max())
    chosen = {int(np.where(fits, ranks, -np.inf).argmax()): score}
    if thing.comparisons and not thing.plural and not scored.options:
        return chosen
    if thing.plural:  # Not each of "two dogs with a ball" needs to have the ball.
        logits = np.maximum(logits, scored.head.own + scored.allowance)
    logits = np.minimum(logits + _SEEN_ALREADY * scored.is_bare_noun, scored.head.distinct) + prior
    # SigLIP 2 also likes a box round a match, so a nested one must be an instance without it.
    noun, distinct = scored.head.noun, scored.head.distinct
    doubted = (distinct < noun.logits - noun.raw) & (noun.features is not None)
    needed, most = (thing.count.least, thing.count.most) if thing.count else (1, None)
    counted = thing.count is not None and thing.count.form == "number"
    for index in np.argsort(-logits, kind="stable").tolist():
        surplus = counted and len(chosen) >= needed
        own = probability(logits[index] - _BEYOND_COUNT * surplus)
        if len(chosen) < needed and logits[index] > FLOOR:  # "Two dogs" is found, so show two.
            own = max(own, least)
        if own < least or len(chosen) == most:
            break
        if doubted[index] and scored.candidates.same[index, list(chosen)].any():
            continue
        if scored.candidates.overlap[index, list(chosen)].max() < thresholds.SAME_MATCH:
            chosen[index] = min(own, score)
    if thing.plural and not (thing.count or prior) and len(chosen) == 1:
        return _instances(scored, ranks, score, least, _PLURAL_PRIOR)
    return chosen


def _closest(scored: ScoredPhrase, ranks: Array) -> int:
    """The ranker's choice among real instances of the noun, if there are any: a stray box that
    happens to suit the other words would put the blame on the noun."""
    noun = scored.head.noun.logits
    real = noun >= min(noun.max() - _NOUN_SLACK, 0)
    return int(np.where(real, ranks, -np.inf).argmax())


def _voted(scored: ScoredPhrase, ranks: Array, chosen: list[int]) -> list[Box]:
    """Box voting: each box becomes the average of those around it, weighted by their ranks.
    The commonest error is a box of the right thing that is too large or too small.

    A candidate votes on the match that it overlaps most. If the phrase is about one thing, all may
    vote on the first, as its further matches are often just other boxes of it.
    """
    overlap = scored.candidates.overlap[chosen]
    nearest = overlap == overlap.max(axis=0)
    nearest[0] |= not scored.head.thing.is_several
    votes = (overlap > thresholds.BOX_VOTE) & nearest
    votes[np.arange(len(chosen)), chosen] = True
    weights, pixels = softmax(np.where(votes, ranks, -np.inf)), scored.candidates.pixels
    boxes = _MEDIAN * weighted_median(pixels, weights) + (1 - _MEDIAN) * weights @ pixels
    return [to_pixels(box, scored.scene.width, scored.scene.height) for box in boxes]


def _whole(scene: Scene) -> Box:
    return 0, 0, scene.width, scene.height


def _closest_box(scored: ScoredPhrase, ranks: Array, best: int) -> Box:
    """For a phrase that is not found. A plural's is round the instances that there are."""
    head, scene = scored.head, scored.scene
    if head.everywhere:
        return _whole(scene)
    rows = [best]
    if head.thing.is_several and not scored.denied:
        apart = scored.candidates.overlap[best] < thresholds.SAME_MATCH
        others = np.flatnonzero(apart & (head.distinct > 0))
        most = head.thing.count.least - 1 if head.thing.count else None
        rows += others[np.argsort(-head.counted[others])[:most]].tolist()
    return to_pixels(union(as_boxes(_voted(scored, ranks, rows))), scene.width, scene.height)


def _matches(scored: ScoredPhrase, ranks: Array, chosen: dict[int, float]) -> list[Match]:
    """What is true of the picture as a whole ("no people", "a kitchen") has it as its box."""
    first = next(iter(chosen))
    fills = areas(scored.candidates.boxes)[first] > _FILLS_PICTURE
    if scored.denied or scored.head.everywhere or (scored.head.thing.kind == "place" and fills):
        return [Match(_whole(scored.scene), chosen[first])]
    matches = list(map(Match, _voted(scored, ranks, list(chosen)), chosen.values()))
    thing = scored.head.thing
    if thing.kind == "person" or thing.count or scored.options:
        return matches
    # People stand before one another, but other nested boxes are mostly a thing and its part.
    nested = inside(boxes := as_boxes([match.box for match in matches]), boxes) > _NESTED
    return [matches[row] for row in nms(nested | nested.T, -np.arange(len(matches)))]


def phrase_score(scored: ScoredPhrase, cost: Array | float = 0) -> float:
    """The probability that the phrase is true. Each box's logit first loses `cost`."""
    weakest = min(part.logit(cost) for part in (scored, *scored.beside))
    return probability(weakest) if scored.plan.known else _UNDECIDED


def answer(scored: ScoredPhrase, ranks: Array, policy: Policy) -> Result:
    """`ranks` is (N,): of the candidates that fit, the highest is the one meant."""
    score, best = phrase_score(scored), _closest(scored, ranks)
    if policy.verdict(score, scored.plan.known) != "found":
        return explained(scored, policy, score, [], best, _closest_box(scored, ranks, best))
    parts = [
        (scored, ranks),
        *((part, part.logits) for part in scored.beside if scored.plan.listed),
    ]
    chosen = [
        _instances(part, order, probability(part.logit()), policy.threshold)
        if not part.denied
        else {best: score}
        for part, order in parts
    ]
    groups = [_matches(*part, rows) for part, rows in zip(parts, chosen, strict=True)]
    matches = [match for group in groups for match in group]
    result = explained(scored, policy, score, matches, next(iter(chosen[0])), matches[0].box)
    if scored.plan.listed:
        why = reasons.found_each(scored.plan, list(map(len, groups)))
    elif scored.beside:
        why = " ".join(reasons.found(part.plan, 1) for part in (scored, *scored.beside))
    else:
        return replace(result, reason=result.reason + _which(scored, result, next(iter(chosen[0]))))
    return replace(result, reason=why + reasons.caveats(scored.plan, scored.scene.monochrome))


def _which(scored: ScoredPhrase, result: Result, best: int) -> str:
    """Names the side of an "or" that the box shows, where the evidence does not tell."""
    nouns = {each.head.thing.noun.text for each in scored.options}
    if len(nouns) < 2 or not all(item.holds for item in result.evidence):
        return ""
    side = min(scored.options, key=lambda each: abs(each.logits[best] - scored.logits[best]))
    return reasons.which_side(side.head.thing, len(result.matches))


def explained(
    scored: ScoredPhrase,
    policy: Policy,
    score: float,
    matches: list[Match],
    best: int,
    box: Box,
    cost: Array | float = 0,
) -> Result:
    """With the evidence of candidate number `best`, which is shown as `box`."""
    plan, verdict = scored.plan, policy.verdict(score, scored.plan.known)
    evidence: list[Evidence] = []
    faults: list[tuple[Plan, list[Word]]] = []
    for part in (scored, *scored.beside) if plan.known else ():
        own = policy.verdict(probability(part.logit(cost)))
        row = best if part is scored else likeliest(part, cost)
        words, blamed = account(part, row, own == "found", policy.threshold, cost)
        blamed = blamed if own == verdict == "absent" else []
        faults += [(part.plan, blamed)] * bool(blamed)
        false = {word.term.span for word in blamed}
        for word in words:
            term, passes = word.term, word.score >= policy.threshold
            holds = passes and term.span not in false
            holds |= own == "found" and not word.is_alternative
            quoted = word.claim.kind == "writing"
            seen, read_as = word.seen_instead() if quoted or not holds else None, plan.read_as(term)
            if word.claim.is_something:  # What it is seen as is the answer, and no correction.
                seen, read_as = None, word.seen_instead() if holds else None
            evidence.append(
                Evidence(term.text, term.span, word.module, holds, word.score, seen, read_as)
            )
    evidence.sort(key=lambda item: item.span)
    failed = [word.term.text for _, blamed in faults for word in blamed]
    why = reasons.absent(faults, len(scored.beside) + 1) if faults else ""
    result = build_result(scored.scene, plan, policy, score, matches, box, evidence, failed, why)
    return replace(result, verdict="unsure", failed=()) if reasons.is_illegible(faults) else result


def build_result(
    scene: Scene,
    plan: Plan,
    policy: Policy,
    score: float,
    matches: Sequence[Match],
    closest: Box,
    evidence: Sequence[Evidence],
    failed: Sequence[str],
    reason: str = "",
) -> Result:
    """The one place where a Result is made from a Scene. `reason` is needed for `absent`."""
    verdict = policy.verdict(score, plan.known)
    if plan.partial and verdict == "absent":
        verdict, score, failed, reason = "unsure", _UNDECIDED, (), reasons.undecided(reason)
    together = plan.head.is_several or plan.listed
    covered = np.array([match.box for match in matches[: None if together else 1]])
    box = to_pixels(union(covered), scene.width, scene.height) if matches else None
    if plan.known:
        usual = reasons.found(plan, len(matches), evidence)
        usual = usual if verdict == "found" else reasons.in_band(score)
        reason = (reason or usual) + reasons.caveats(plan, scene.monochrome)
    return Result(
        image=scene.image,
        width=scene.width,
        height=scene.height,
        phrase=plan.phrase,
        verdict=verdict,
        score=score,
        box=box,
        matches=tuple(matches),
        closest=box or closest,
        failed=tuple(failed),
        unchecked=tuple(term.text for term in plan.unchecked),
        reason=reason or reasons.unknown(plan, scene.monochrome),
        evidence=tuple(evidence),
        _preview=scene.preview,
    )
