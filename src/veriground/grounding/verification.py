"""Is the phrase true of this one box?"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, as_boxes, inside, iou, to_pixels
from veriground.core.errors import InputError
from veriground.core.result import Match, Result
from veriground.grounding.answer import explained, phrase_score
from veriground.grounding.policy import Policy
from veriground.grounding.scored import ScoredPhrase

_MEMBER_INSIDE, _MEMBER_AREA = 0.8, 1 / 50
"""A candidate is one of the group in a box if so much of it is inside, and it fills so much."""


def checked_box(box: ArrayLike, width: int, height: int) -> Array:
    """(1, 4) cut to the picture."""
    try:
        (x1, y1, x2, y2), *others = boxes = as_boxes(box)
    except (ValueError, TypeError):
        raise InputError(f"a box must be four numbers, x1, y1, x2, y2, not {box!r:.60}") from None
    if others or not np.isfinite(boxes).all() or x2 < x1 or y2 < y1:
        raise InputError(f"a box must be corners, x1, y1, x2, y2, not {box!r:.60}")
    if x1 > width or y1 > height or x2 < 0 or y2 < 0:
        raise InputError(f"the box {box!r:.60} lies outside the picture, of {width}x{height}")
    return as_boxes(to_pixels(boxes[0], width, height))


def verdict_on(scored: ScoredPhrase, policy: Policy) -> Result:
    """For the first of the candidates. Any other of the same thing speaks for it."""
    plan, pixels, same = scored.plan, scored.candidates.pixels, thresholds.SAME_INSTANCE
    box, denied = pixels[:1], plan.head.noun.negated
    overlap = iou(pixels, box)[:, 0]
    if plan.head.plural or denied:  # The box is around them all.
        large = denied | (areas(pixels) > areas(box) * _MEMBER_AREA)
        overlap = np.maximum(overlap, (inside(pixels, box)[:, 0] > _MEMBER_INSIDE) & large)
    cost = thresholds.OVERLAP_PENALTY * (same - overlap).clip(0) + 100 * (overlap < same / 2)
    score = phrase_score(plan, logits := scored.logits - cost)
    given = to_pixels(box[0], scored.scene.width, scored.scene.height)
    found = policy.verdict(score, plan.known) == "found"
    # The blame falls where the noun fits best, as in `find`.
    merit = logits if found else scored.head.lenient + scored.head.noun.logits / 2 - cost
    matches = [Match(given, score)] * found
    result = explained(scored, policy, score, matches, int(merit.argmax()), given)
    if result.verdict == "absent":
        result = replace(result, reason=f"In this box, t{result.reason[1:]}")
    return result
