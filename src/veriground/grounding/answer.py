"""From a scored phrase to a Result: the verdict, the boxes, and the evidence for each word."""

from collections.abc import Sequence

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, Box, to_pixels, union
from veriground.core.maths import probability, sigmoid, softmax
from veriground.core.result import Evidence, Match, Result
from veriground.grounding import reasons
from veriground.grounding.blame import blame, words_on
from veriground.grounding.plan import Plan
from veriground.grounding.policy import Policy
from veriground.grounding.scored import ScoredPhrase
from veriground.vision.scene import Scene

_NOUN_SLACK = 2.5
"""A box whose noun logit lies this near the best one's is still an instance of the noun."""


def _instances(scored: ScoredPhrase, ranks: Array, score: float, least: float) -> dict[int, float]:
    """The boxes that fit, one for each thing: the ranker's choice, then the rest by score."""
    thing, logits = scored.plan.head, scored.logits
    fits = sigmoid(logits) >= min(least, sigmoid(logits).max())
    chosen = {int(np.where(fits, ranks, -np.inf).argmax()): score}
    if thing.positions and not thing.plural:
        return chosen
    if thing.plural:  # Not each of "two dogs with a ball" needs to have the ball.
        logits = np.maximum(logits, scored.head.own + scored.allowance)
    logits = np.minimum(logits, scored.head.distinct)
    for index in np.argsort(-logits, kind="stable").tolist():
        if (own := probability(logits[index])) < least:
            break
        if scored.candidates.overlap[index, list(chosen)].max() < thresholds.SAME_MATCH:
            chosen[index] = min(own, score)
    return chosen


def _closest(scored: ScoredPhrase, ranks: Array) -> int:
    """The ranker's choice among real instances of the noun, if there are any: a stray box that
    happens to suit the other words would put the blame on the noun."""
    noun = scored.head.noun.logits
    real = noun >= min(noun.max() - _NOUN_SLACK, 0) if not scored.head.alternative else True
    return int(np.where(real, ranks, -np.inf).argmax())


def _voted(scored: ScoredPhrase, ranks: Array, chosen: list[int]) -> list[Box]:
    """Box voting: each box becomes the mean of those around it, weighted by their ranks.
    The commonest error is a box of the right thing that is too large or too small."""
    overlap = scored.candidates.overlap[chosen]
    votes = (overlap > thresholds.BOX_VOTE) & (overlap == overlap.max(axis=0))
    votes[np.arange(len(chosen)), chosen] = True
    boxes = softmax(np.where(votes, ranks, -np.inf)) @ scored.candidates.pixels
    return [to_pixels(box, scored.scene.width, scored.scene.height) for box in boxes]


def phrase_score(plan: Plan, logits: Array) -> float:
    """The probability that the phrase is true, from its logit on each box."""
    return probability(logits.max() * (-1 if plan.head.noun.negated else 1)) if plan.known else 0.5


def answer(scored: ScoredPhrase, ranks: Array, policy: Policy) -> Result:
    """`ranks` is (N,): of the candidates that fit, the highest is the one meant."""
    scene, plan = scored.scene, scored.plan
    score, best, matches = phrase_score(plan, scored.logits), _closest(scored, ranks), []
    found = policy.verdict(score, plan.known) == "found"
    if found and plan.head.noun.negated:  # "No people" is true of the picture as a whole.
        matches = [Match((0, 0, scene.width, scene.height), score)]
    elif found:
        chosen = _instances(scored, ranks, score, policy.threshold)
        matches = list(map(Match, _voted(scored, ranks, list(chosen)), chosen.values()))
        best = next(iter(chosen))
    return explained(scored, policy, score, matches, best, _voted(scored, ranks, [best])[0])


def explained(
    scored: ScoredPhrase, policy: Policy, score: float, matches: list[Match], best: int, box: Box
) -> Result:
    """With the evidence of candidate number `best`, which is shown as `box`."""
    plan, verdict = scored.plan, policy.verdict(score, scored.plan.known)
    words = words_on(scored, best, strict=verdict == "found") if plan.known else []
    if denied := plan.head.noun.negated:
        words = [w._replace(score=score, answerable=w.term == plan.head.name) for w in words]
    blamed = blame(words, 0 if denied else policy.threshold) if verdict == "absent" else []
    evidence = []
    for word in words:
        is_blamed = any(word is each for each in blamed)
        holds = verdict == "found" or (word.score >= policy.threshold and not is_blamed)
        term, seen = word.term, None if holds else word.seen_instead()
        read_as = plan.stand_ins.get(term.span)
        evidence.append(
            Evidence(term.text, term.span, word.module, holds, word.score, seen, read_as)
        )
    why = reasons.absent(plan, blamed[0]) if blamed else ""
    failed = [word.term.text for word in blamed]
    return build_result(scored.scene, plan, policy, score, matches, box, evidence, failed, why)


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
    covered = np.array([match.box for match in matches[: None if plan.head.plural else 1]])
    box = to_pixels(union(covered), scene.width, scene.height) if matches else None
    if plan.known:
        usual = reasons.found(plan, len(matches)) if verdict == "found" else reasons.in_band(score)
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
