"""Every instance of a phrase's noun, with how well the phrase fits it, true or not."""

from typing import NamedTuple

import numpy as np

from veriground.core.boxes import nms, to_pixels
from veriground.core.maths import probability
from veriground.core.result import Match, Result
from veriground.grounding.scored import ScoredPhrase

_LEAST_DISTINCT = -1.5
_MOST = 24


class Survey(NamedTuple):
    result: Result
    instances: list[Match]
    likeness: float
    """A logit for the phrase as a whole, which also reads the words that go unchecked."""


def whole_picture(result: Result) -> list[Match]:
    """For an answer that has no instances to tell apart."""
    box = result.box or result.closest
    return [Match(box, result.score)] if box and result.evidence and result.score else []


def instances(scored: ScoredPhrase, result: Result) -> list[Match]:
    if scored.plan.listed:
        return list(result.matches) or whole_picture(result)
    if not scored.plan.known or scored.denied or scored.head.everywhere:
        return [Match((0, 0, result.width, result.height), m.score) for m in whole_picture(result)]
    candidates, distinct = scored.candidates, scored.head.distinct
    rows = nms(candidates.same, distinct, _MOST)
    rows = rows[:1] + [row for row in rows[1:] if distinct[row] > _LEAST_DISTINCT]
    if distinct[rows[0]] < _LEAST_DISTINCT and scored.logits.max() < 0:
        return []
    # Each box speaks for the instance that it overlaps most.
    owner = np.where(candidates.same[rows], candidates.overlap[rows], -1).argmax(axis=0)
    found = []
    for number, row in enumerate(rows):
        best = scored.logits[(owner == number) & candidates.same[row]].max(
            initial=scored.logits[row]
        )
        doubt = min(distinct[row], 0) if number else 0
        box = to_pixels(candidates.pixels[row], result.width, result.height)
        found.append(Match(box, probability((best + 2 * doubt) * scored.sureness)))
    return found
