"""Is the phrase true of this one box?"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from veriground.core.boxes import Array, areas, as_boxes, inside, iou, to_pixels
from veriground.core.errors import InputError
from veriground.core.maths import probability
from veriground.core.result import Match, Result
from veriground.grounding.answer import result_of
from veriground.grounding.policy import Policy
from veriground.grounding.search import Search

_SAME_THING = 0.55
"""A candidate that overlaps the box by this much speaks for it. Other models' boxes are loose."""
_STRAYING = 30.0
"""What a candidate's logit loses for each unit of overlap by which it falls short of that."""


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


def verdict_on(search: Search, policy: Policy) -> Result:
    """For the first of the search's boxes."""
    plan, pixels = search.plan, search.judge.pixels
    box, denied = pixels[:1], plan.head.noun.negated
    overlap = iou(pixels, box)[:, 0]
    if plan.head.plural or denied:  # The box is around them all.
        member = (inside(pixels, box)[:, 0] > 0.8) & (denied | (areas(pixels) > areas(box) / 50))
        overlap = np.maximum(overlap, member)
    cost = _STRAYING * (_SAME_THING - overlap).clip(0) + 100 * (overlap < _SAME_THING / 2)
    logits = search.logits - cost
    score = probability(logits.max() * (-1 if denied else 1)) if plan.known else 0.5
    given = to_pixels(box[0], search.scene.width, search.scene.height)
    found = plan.known and policy.verdict(score) == "found"
    # The blame falls where the noun fits best, as in `find`.
    merit = logits if found else search.judged.lenient + search.judged.checks[0].logits / 2 - cost
    result = result_of(
        search, policy, score, [Match(given, score)] * found, int(merit.argmax()), given
    )
    if result.verdict == "absent":
        result = replace(result, reason=f"In this box, t{result.reason[1:]}")
    return result
