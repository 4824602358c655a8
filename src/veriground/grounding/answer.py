"""From a Search to a Result."""

from dataclasses import replace

import numpy as np

from veriground.core.boxes import Array, Box, to_pixels, union
from veriground.core.maths import probability, sigmoid, softmax
from veriground.core.result import Evidence, Match, Result, Verdict
from veriground.grounding import reasons
from veriground.grounding.blame import Word, blame, seen_instead, words_on
from veriground.grounding.policy import Policy
from veriground.grounding.search import Search

_NOUN_SLACK = 2.5
_VOTES = 0.3
"""Candidates that overlap a chosen box by more than this have a say in where its edges lie."""


def _instances(search: Search, ranks: Array, score: float, threshold: float) -> dict[int, float]:
    """The boxes that fit, one for each thing: the ranker's choice, then the rest by score."""
    judge, thing, logits = search.judge, search.plan.head, search.logits
    fits = sigmoid(logits) >= min(threshold, sigmoid(logits).max())
    chosen = {int(np.where(fits, ranks, -np.inf).argmax()): score}
    if thing.positions and not thing.plural:
        return chosen
    if thing.plural:  # Not each of "two dogs with a ball" needs to have the ball.
        logits = np.maximum(logits, search.judged.own + search.allowance)
    logits = np.minimum(logits, search.judged.distinct)
    for index in np.argsort(-logits, kind="stable").tolist():
        if (own := probability(logits[index])) < threshold:
            break
        if judge.overlap[index, list(chosen)].max() < 0.6:
            chosen[index] = min(own, score)
    return chosen


def _closest(search: Search, ranks: Array) -> int:
    """The ranker's choice among real instances of the noun, if there are any: a stray box that
    happens to suit the other words would put the blame on the noun."""
    noun = search.judged.checks[0].logits
    real = noun >= min(noun.max() - _NOUN_SLACK, 0) if not search.judged.alternative else True
    return int(np.where(real, ranks, -np.inf).argmax())


def _voted(search: Search, ranks: Array, chosen: list[int]) -> list[Box]:
    """Each box becomes the mean of those around it, weighted by the ranker's belief in them.
    The commonest error is a box of the right thing that is too large or too small."""
    overlap, size = search.judge.overlap[chosen], (search.scene.width, search.scene.height)
    votes = (overlap > _VOTES) & (overlap == overlap.max(axis=0))
    votes[np.arange(len(chosen)), chosen] = True
    boxes = softmax(np.where(votes, ranks, -np.inf)) @ search.judge.pixels
    return [to_pixels(box, *size) for box in boxes]


def _evidence(search: Search, word: Word, holds: bool) -> Evidence:
    term = word.term
    seen = None if holds else seen_instead(search, word)
    return Evidence(
        term.text,
        term.span,
        word.module,
        holds,
        word.score,
        seen,
        search.plan.stand_ins.get(term.span),
    )


def _reason(
    search: Search, verdict: Verdict, score: float, matches: int, blamed: list[Word]
) -> str:
    plan, monochrome = search.plan, search.scene.monochrome
    if not plan.known:
        return reasons.unknown(plan, monochrome)
    if blamed:
        reason = reasons.absent(search, blamed[0], seen_instead(search, blamed[0]))
    else:
        reason = reasons.found(plan, matches) if verdict == "found" else reasons.in_band(score)
    return reason + reasons.caveats(plan, monochrome)


def answer(search: Search, ranks: Array, policy: Policy) -> Result:
    scene, plan = search.scene, search.plan
    size, denied = (scene.width, scene.height), plan.head.noun.negated
    score = probability(search.logits.max() * (-1 if denied else 1)) if plan.known else 0.5
    verdict = policy.verdict(score) if plan.known else "unsure"

    best, matches = _closest(search, ranks), []
    if verdict == "found" and denied:  # "No people" is true of the picture as a whole.
        matches = [Match((0, 0, *size), score)]
    elif verdict == "found":
        chosen = _instances(search, ranks, score, policy.threshold)
        matches = list(map(Match, _voted(search, ranks, list(chosen)), chosen.values()))
        best = next(iter(chosen))
    return result_of(search, policy, score, matches, best, _voted(search, ranks, [best])[0])


def result_of(
    search: Search, policy: Policy, score: float, matches: list[Match], best: int, closest: Box
) -> Result:
    """The evidence is that of the judge's box number `best`."""
    scene, plan = search.scene, search.plan
    size, denied = (scene.width, scene.height), plan.head.noun.negated
    verdict = policy.verdict(score) if plan.known else "unsure"
    covered = np.array([match.box for match in matches[: None if plan.head.plural else 1]])
    box = to_pixels(union(covered), *size) if matches else None

    words = words_on(search, best, strict=verdict == "found") if plan.known else []
    if denied:
        words = [replace(w, score=score, answerable=w.term == plan.head.name) for w in words]
    blamed = blame(words, 0 if denied else policy.threshold) if verdict == "absent" else []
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
        failed=tuple(word.term.text for word in blamed),
        unchecked=tuple(term.text for term in plan.unchecked),
        reason=_reason(search, verdict, score, len(matches), blamed),
        evidence=tuple(
            _evidence(
                search, w, verdict == "found" or (w.score >= policy.threshold and w not in blamed)
            )
            for w in words
        ),
        _preview=scene.preview,
    )
