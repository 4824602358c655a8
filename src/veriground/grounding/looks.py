"""Joins what several looks made of a noun: the tiles of a picture, or a box and its close-up.

Each look is judged as if it were a photo of its own. A logistic regression then weighs the looks.
"""

from collections.abc import Sequence

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, areas, inside, iou, nms
from veriground.core.maths import sigmoid, table
from veriground.grounding.duplicates import UNLABELLED
from veriground.grounding.nouns import ScoredNoun, backed
from veriground.scorers.base import Stored
from veriground.vision.candidates import Candidates, GivenBox, TiledCandidates
from veriground.vision.regions import FLOOR
from veriground.vision.tiles import close_up_window

_MOST_MERGED, _MOST_SUPPORTING = 160, 60
"""So many of a noun's best boxes are weighed, and so many of each look's may speak for them."""
_HOPELESS, _UNSEEN = -6.0, -9.0
"""A box under the first logit is not weighed. Under the second, a lower logit says no more."""
_SAME_THING = 0.45
"""Two looks seldom draw one thing's box alike, so this overlap is enough."""
_AS_CLOSE = 1.2
"""Tiles whose areas lie within this ratio are equally close looks."""
_PRESENCE = 1.3
"""The weights know that most nouns are absent, while a phrase's score starts from even odds."""
_DETECTOR_FEATURES = 5
"""The last so many features of each line are the detectors' own logits."""


class CloserLooks(Stored):
    """The settings `tiles` and `box` each hold two lines of weights, with the offset first: one
    for all the features, and a shorter one for a noun without the detectors' own.
    `instances` holds one."""

    name = "closer-looks"

    @staticmethod
    def encoder() -> str:
        return "any"

    def logits(self, use: str, features: Array) -> Array:
        offset, *weights = next(x for x in self.settings[use] if len(x) == features.shape[1] + 1)
        return np.asarray(features @ np.float32(weights) + offset)


def without_detections(features: Array) -> Array:
    return features[:, :-_DETECTOR_FEATURES]


def _opinions(noun: ScoredNoun) -> list[Array]:
    """(N,) each: DETR's logit for the noun's class, OWL-ViT's for the noun, and the two detectors'
    for anything else. None of them, for a noun that the detectors were not asked about."""
    if (seen := noun.detections) is None:
        return []
    own = np.zeros_like(seen.noun) if seen.own_class is None else seen.own_class
    return [each.clip(_UNSEEN) for each in (own, seen.noun, seen.other_class, seen.any_noun)]


def has_class(noun: ScoredNoun) -> list[bool]:
    return [noun.detections.own_class is not None] if noun.detections else []


def _support(boxes: Array, others: Array, noun: ScoredNoun) -> Array:
    """(1 or 5, N) one look's logit and `_opinions`, carried from its own boxes to these."""
    rows = np.argsort(-noun.claim.logits, kind="stable")[:_MOST_SUPPORTING]
    apart = 1 - iou(boxes, others[rows])
    logits = np.array([noun.claim.logits, *_opinions(noun)])[:, None, rows]
    return np.asarray((logits - 4 * apart**2 - 8 * apart**4).max(axis=2).clip(_UNSEEN))


def joined(values: Sequence[Array], candidates: TiledCandidates) -> Array:
    return np.concatenate([x[view.rows] for x, view in zip(values, candidates.views, strict=True)])


def tile_features(looks: Sequence[ScoredNoun], candidates: TiledCandidates) -> tuple[Array, Array]:
    """The rows of the boxes that are worth weighing, and what all the looks made of each."""
    logits = joined([look.claim.logits for look in looks], candidates)
    distinct = joined([look.distinct for look in looks], candidates)
    promise = np.maximum(distinct, logits - 3)
    rows = np.argsort(-promise, kind="stable")[:_MOST_MERGED]
    rows = rows[promise[rows] >= min(_HOPELESS, promise.max())]
    boxes, views = candidates.pixels[rows], candidates.views
    support = np.array(
        [
            _support(boxes, view.candidates.pixels + view.tile.corner, look)
            for view, look in zip(views, looks, strict=True)
        ]
    )
    held = np.array([view.tile.holds(boxes, candidates.scene) for view in views])
    in_a_tile = held[1:].any(axis=0)
    shown = np.where(held, areas(np.array([view.tile.window for view in views]))[:, None], np.inf)
    closest = (shown < shown.min(axis=0) * _AS_CLOSE)[:, None]
    mean, *opinions = (support * closest).sum(axis=0) / closest.sum(axis=0)
    first = support[0, 0].clip(_HOPELESS)  # That it missed a thing must not outweigh a sure tile.
    best = np.where(held, support[:, 0], _UNSEEN).max(axis=0)
    size = np.log(np.sqrt(areas(candidates.boxes[rows])) + 1e-3) + 2
    belief = sigmoid(np.minimum(logits, distinct)[rows])
    overlap, nested = iou(boxes, boxes), inside(boxes, boxes)
    apart = belief * (overlap < 0.5)
    flag = has_class(looks[0])
    columns = [
        *(logits[rows], first, mean, best, logits.max()),
        *(size, first * size, mean * size, in_a_tile),
        (nested * apart).max(axis=1),  # It is a part of another.
        np.log1p(((nested.T > 0.8) * apart).sum(axis=1)),  # It is a group of others.
        np.log((overlap > 0.6) @ belief + 0.01),  # Others agree with it.
        *(opinions[0] * each for each in flag),
        *opinions[1:],
        *flag,
    ]
    return rows, table(columns, len(rows))


def instance_features(
    boxes: Array, logits: Array, distinct: Array, known: bool
) -> tuple[list[int], Array]:
    """The rows that survive non-maximum suppression, and how each lies among those that beat it.

    `distinct` is what each box's own look made of it. `known` is whether DETR knows the noun.
    """
    overlap = iou(boxes, boxes)
    kept = nms(overlap > _SAME_THING, logits)
    backing = np.where(overlap[kept] > thresholds.SAME_MATCH, distinct, _UNSEEN).max(axis=1)
    boxes, logits = boxes[kept], logits[kept]
    better, nested = np.tri(len(kept), k=-1) * sigmoid(logits), inside(boxes, boxes)
    rivals = [(each * better).max(axis=1) for each in (iou(boxes, boxes), nested**3, nested.T**3)]
    columns = [logits, backing.clip(_UNSEEN), logits[0] - logits, np.arange(len(kept)) == 0]
    return kept, table([*columns, *rivals, known, (logits[0] - logits) * known], len(kept))


def merged(
    looks: Sequence[ScoredNoun], candidates: TiledCandidates, weights: CloserLooks
) -> ScoredNoun:
    """From one look for each of the candidates' views."""
    first = looks[0]
    logits, distinct = np.full((2, len(candidates)), FLOOR, np.float32)
    if first.everywhere or first.claim.claim.thing.kind == "place":  # A tile shows but a part.
        count = len(first.distinct)
        logits[:count], distinct[:count] = first.claim.logits, first.distinct
    else:
        rows, features = tile_features(looks, candidates)
        found, boxes = weights.logits("tiles", features), candidates.pixels[rows]
        own = joined([look.distinct for look in looks], candidates)[rows]
        kept, features = instance_features(boxes, found, own, any(has_class(first)))
        logits[rows] = found + _PRESENCE
        distinct[rows[kept]] = weights.logits("instances", features) + UNLABELLED
        distinct[rows[kept[0]]] = logits.max()
        logits = backed(logits, distinct + _PRESENCE, candidates).clip(FLOOR)
    claim = first.claim._replace(raw=logits, logits=logits, features=None)
    return ScoredNoun(claim, distinct.clip(FLOOR), first.everywhere, None, claim.logits)


def box_features(far: ScoredNoun, close: ScoredNoun | None, candidates: GivenBox) -> Array:
    """(1, F) what the first look and the close-up made of the box and of those around it."""

    def of(look: ScoredNoun, boxes: Candidates) -> list[float]:
        logits, apart = look.claim.logits, 1 - iou(boxes.pixels[:1], boxes.pixels)[0]
        return [look.alone[0], (logits - 8 * apart**2).max()]

    scene, box = candidates.scene, candidates.pixels[0]
    lacking = close is None and close_up_window(box, scene.width, scene.height) is not None
    smallness, near = candidates.smallness[0], close or far
    opinions = [(a[0] + 2 * b[0]) / 3 for a, b in zip(_opinions(far), _opinions(near), strict=True)]
    columns = [
        *of(far, candidates.far),
        *of(near, candidates.close or candidates.far),
        *(smallness, smallness * lacking),
        *opinions,
        *has_class(far),
    ]
    return table(columns, 1)


def verified(
    far: ScoredNoun,
    close: ScoredNoun | None,
    candidates: GivenBox,
    weights: CloserLooks,
    allowance: float,
) -> ScoredNoun:
    """The first look's scores, with the given box's own logit on every box of its thing.

    `allowance` is what the phrase's length will add. It must not rescue a box of something else.
    """
    if far.everywhere or far.claim.claim.thing.kind == "place":
        return far
    (logit,) = weights.logits("box", box_features(far, close, candidates))
    logit -= allowance * sigmoid(-2 * logit)
    same = candidates.overlap[0] > thresholds.SAME_INSTANCE
    logits = np.where(same, np.minimum(far.claim.logits, logit), far.claim.logits)
    distinct = np.where(same, FLOOR, far.distinct)
    logits[0] = distinct[0] = logit
    return far._replace(claim=far.claim._replace(logits=logits), distinct=distinct)
