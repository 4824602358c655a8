"""Follows each instance through the samples, and pools the evidence along its way."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from veriground.core.boxes import Array, as_boxes, centres, iou, sizes
from veriground.video.sampling import Instance

Track = dict[int, Instance]
"""By the number of the sample."""
_WORST_LINK = 2.6
_PATIENCE = 2.1
"""Steps for which a track waits for its instance to be seen again."""
_MOST_EVIDENCE = 2.5
_SWITCH = 2.4
"""What it costs to start or end within a track. Two sure frames pay for both, and one cannot."""


def _costs(old: Sequence[Instance], new: Sequence[Instance]) -> Array:
    def gaps(field: str) -> Array:
        first, second = (np.array([getattr(x, field) for x in side], float) for side in (old, new))
        return np.asarray(np.abs(first[:, None] - second[None]))

    a, b = (as_boxes([each.box for each in side]) for side in (old, new))
    reach = np.maximum(sizes(a).max(axis=1)[:, None], sizes(b).max(axis=1)[None])
    moved = np.linalg.norm(centres(a)[:, None] - centres(b)[None], axis=2) / reach
    # A thing that comes in at the picture's edge grows along one side only.
    grown = np.sort(np.abs(np.log(sizes(a)[:, None] / sizes(b)[None])), axis=2) @ [1, 0.25]
    unlike = gaps("colour").max(axis=2) / 160 + gaps("score") / 2
    return np.asarray((1 - iou(a, b)) / 2 + moved + grown + unlike)


def follow(times: Sequence[float], seen: Sequence[Sequence[Instance]], step: float) -> list[Track]:
    from scipy.optimize import linear_sum_assignment

    tracks: list[Track] = []
    live: list[Track] = []
    for index, instances in enumerate(seen):
        lasts = [next(reversed(track)) for track in live]
        recent = [n == index - 1 or times[index] - times[n] <= _PATIENCE * step for n in lasts]
        live = [track for track, stays in zip(live, recent, strict=True) if stays]
        free = set(range(len(instances)))
        if live and instances:
            missed = np.array([next(reversed(track)) < index - 1 for track in live])
            costs = _costs([next(reversed(track.values())) for track in live], instances)
            costs = np.minimum(costs + missed[:, None] * 0.3, _WORST_LINK)
            for row, column in zip(*linear_sum_assignment(costs), strict=True):
                if costs[row, column] < _WORST_LINK:
                    live[row][index] = instances[column]
                    free.remove(column)
        new = [{index: instances[column]} for column in sorted(free)]
        tracks += new
        live += new
    return tracks


def best_path(gains: Array, switch: float | Array) -> list[int]:
    """Viterbi: for each row of (samples, states), the state that gives the most in all, less
    `switch` (one cost, or one for each sample) for each change."""
    totals, came_from, states = gains[0], [], np.arange(gains.shape[1])
    for row, cost in zip(gains[1:], np.broadcast_to(switch, len(gains))[1:], strict=True):
        came_from.append(np.where(totals >= totals.max() - cost, states, totals.argmax()))
        totals = np.maximum(totals, totals.max() - cost) + row
    path = [int(totals.argmax())]
    for back in reversed(came_from):
        path.append(int(back[path[-1]]))
    return path[::-1]


def true_runs(evidence: Array) -> Iterator[range]:
    """The places where logits, taken together, lie above zero."""
    clipped = evidence.clip(-_MOST_EVIDENCE, _MOST_EVIDENCE)
    gains = np.column_stack([np.zeros(len(evidence)), clipped])
    for state, group in groupby(enumerate(best_path(gains, _SWITCH)), lambda each: each[1]):
        if state:
            places = [place for place, _ in group if evidence[place] > 0]
            yield range(places[0], places[-1] + 1)
