"""Is the phrase true of this one box?"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, as_boxes, inside, iou, to_pixels
from veriground.core.errors import InputError
from veriground.core.result import Match, Result
from veriground.grounding.answer import explained, phrase_score
from veriground.grounding.policy import Policy
from veriground.grounding.scored import ScoredPhrase
from veriground.vision.scene import Scene
from veriground.vision.tiles import close_up_of

_MEMBER_INSIDE, _MEMBER_AREA = 0.8, 1 / 50
"""A candidate is one of the group in a box if so much of it is inside, and it fills so much."""
_INVISIBLE, _SMALL = 12, 32
"""Mean sides, in pixels. Under the first nothing is judged, and under the second nothing is called
absent: what is really there is too often missed."""
_FIRST_LOOK = 640 * 640
"""Without a close-up, a picture of more pixels than this counts as reduced to so many."""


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


def _side_as_seen(scene: Scene, box: Array) -> float:
    """A (1, 4) box's mean side, in the pixels that the networks were shown."""
    shown = 1 if close_up_of(scene) else min(_FIRST_LOOK / (scene.width * scene.height), 1)
    return float(np.sqrt(areas(box)[0] * shown))


def _too_small(result: Result, scene: Scene) -> Result:
    assert result.closest
    x1, y1, x2, y2 = result.closest
    how = "" if close_up_of(scene) or scene.picture else " without the picture itself"
    reason = f"This box, of {x2 - x1}x{y2 - y1} pixels, is too small to judge{how}."
    nothing = dict[str, Any](box=None, matches=(), failed=(), evidence=())
    return replace(result, verdict="unsure", score=0.5, reason=reason, **nothing)


def verdict_on(scored: ScoredPhrase, policy: Policy) -> Result:
    """For the first of the candidates. Any other of the same thing speaks for it."""
    plan, pixels, same = scored.plan, scored.candidates.pixels, thresholds.SAME_INSTANCE
    box, denied = pixels[:1], plan.head.noun.negated
    overlap = iou(pixels, box)[:, 0]
    if plan.head.is_several or denied or scored.head.everywhere:  # The box is around them all.
        large = denied | (areas(pixels) > areas(box) * _MEMBER_AREA)
        overlap = np.maximum(overlap, (inside(pixels, box)[:, 0] > _MEMBER_INSIDE) & large)
    cost = thresholds.OVERLAP_PENALTY * (same - overlap).clip(0) + 100 * (overlap < same / 2)
    score = phrase_score(scored, cost)
    given = to_pixels(box[0], scored.scene.width, scored.scene.height)
    found = policy.verdict(score, plan.known) == "found"
    # The blame falls where the noun fits best, as in `find`.
    merit = (
        scored.logits - cost if found else scored.head.lenient + scored.head.noun.logits / 2 - cost
    )
    matches = [Match(given, score)] * found
    result = explained(scored, policy, score, matches, int(merit.argmax()), given, cost)
    side = _side_as_seen(scored.scene, box)
    if plan.known and (side < _INVISIBLE or (side < _SMALL and not found)):
        return _too_small(result, scored.scene)
    if result.verdict == "absent":
        result = replace(
            result, reason=f"In this box, {result.reason[0].lower()}{result.reason[1:]}"
        )
    return result
