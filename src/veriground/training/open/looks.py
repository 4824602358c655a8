"""Fits how several looks at a noun are weighed, on photos whose instances are all boxed."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array, areas, as_boxes, iou, sizes
from veriground.core.coco import COCO_CLASSES
from veriground.datasets.annotations import Photo
from veriground.datasets.cases import Case
from veriground.grounding import proposers
from veriground.grounding.looks import (
    CloserLooks,
    box_features,
    has_class,
    instance_features,
    joined,
    tile_features,
    without_detections,
)
from veriground.grounding.nouns import ScoredNoun, scored_noun
from veriground.grounding.search import Searcher
from veriground.media.images import read_frame
from veriground.training.fitting import logistic_line
from veriground.vision.candidates import Candidates, TiledCandidates
from veriground.vision.encoder import Encoder
from veriground.vision.scene import Scene
from veriground.vision.tiles import first_look

Boxed = dict[str, Array]
"""A photo's nouns, each with the (N, 4) boxes of its instances: none, if it is absent."""
_ABSENT_NOUNS = 12
"""So many of a photo's absent nouns are asked: those that the first look likes best."""
_BOXES_A_PHOTO, _LEAST_SIDE = 3, 16
_JITTER = 0.06
"""A caller's box is seldom exact. Each edge moves by about this share of the box."""
_SHARES = {
    "true": 0.55,
    "other thing": 0.1,
    "absent": 0.1,
    "look-alike": 0.1,
    "lure": 0.1,
    "beside": 0.05,
}
"""What each sort of example weighs in all. A lure is the box that suits an absent noun best."""


class _Samples(NamedTuple):
    features: Array
    true: Array
    sort: str = ""


def boxed(photos: Iterable[Photo], cases: Iterable[Case]) -> dict[Path, Boxed]:
    """From photos with COCO's objects, and from cases whose phrases are bare nouns."""
    found: dict[Path, Boxed] = {}
    for photo in (photo for photo in photos if photo.objects is not None):
        known = dict.fromkeys(COCO_CLASSES, as_boxes([])) | photo.boxes_by_class()
        found[photo.path] = {f"a {name}": known[name] for name in known if name not in photo.crowds}
    for case in cases:
        assert case.question.path and case.question.phrase
        found.setdefault(case.question.path, {})[case.question.phrase] = as_boxes(case.boxes)
    return found


def _look(searcher: Searcher, phrase: str, candidates: Candidates) -> ScoredNoun:
    noun = searcher.planned(phrase, candidates.scene)[1].claims[0]
    return scored_noun(noun, candidates, searcher.calibration(candidates.scene))


class _Tiled(NamedTuple):
    """One noun's boxes on one photo."""

    boxes: Array
    features: Array
    distinct: Array
    has_class: bool
    truths: Array

    def samples(self) -> _Samples:
        return _Samples(self.features, iou(self.boxes, self.truths).max(axis=1, initial=0) >= 0.5)

    def instances(self, weights: CloserLooks) -> _Samples:
        """A true box counts for the best of the boxes that find it, and the others are false."""
        logits = weights.logits("tiles", self.features)
        kept, features = instance_features(self.boxes, logits, self.distinct, self.has_class)
        hits = iou(self.boxes[kept], self.truths) >= 0.5
        return _Samples(features, (hits & (hits.cumsum(axis=0) == 1)).any(axis=1))


def _tiled(searcher: Searcher, scene: Scene, nouns: Boxed) -> Iterator[_Tiled]:
    candidates = proposers.detected(scene)
    assert isinstance(candidates, TiledCandidates)
    for phrase, truths in nouns.items():
        looks = [_look(searcher, phrase, view.candidates) for view in candidates.views]
        if looks[0].detections:
            rows, features = tile_features(looks, candidates)
            distinct = joined([look.distinct for look in looks], candidates)
            known = any(has_class(looks[0]))
            yield _Tiled(candidates.pixels[rows], features, distinct[rows], known, truths)


def _questions(
    searcher: Searcher, scene: Scene, nouns: Boxed, rng: random.Random
) -> Iterator[tuple[Array, dict[str, str]]]:
    """(1, 4) boxes, each with the nouns to ask of it and the sort of example that each is."""
    candidates, extent = proposers.detected(scene), [scene.width, scene.height] * 2
    absent = [phrase for phrase, truths in nouns.items() if not len(truths)]
    logits = {phrase: _look(searcher, phrase, candidates).alone for phrase in absent}

    def elsewhere(box: Array) -> list[str]:
        return [p for p, truths in nouns.items() if len(truths) and iou(box, truths).max() < 0.3]

    things = [(p, box[None]) for p, truths in nouns.items() for box in truths[:2]]
    things = [(p, box) for p, box in things if areas(box)[0] >= _LEAST_SIDE**2]
    for number, (phrase, exact) in enumerate(rng.sample(things, min(len(things), _BOXES_A_PHOTO))):
        size = np.tile(sizes(exact), 2)
        box = as_boxes((exact + size * [rng.gauss(0, _JITTER) for _ in range(4)]).clip(0, extent))
        row = iou(box, candidates.pixels).argmax()
        alike = sorted(absent, key=lambda each: -logits[each][row])[:2]
        asked = dict.fromkeys(absent, "absent") | dict.fromkeys(alike, "look-alike")
        yield box, asked | dict.fromkeys(elsewhere(box), "other thing") | {phrase: "true"}
        step = [rng.choice((-1, 1)) * rng.uniform(0.5, 1.5) for _ in range(2)] * 2
        box = as_boxes((exact + size * step).clip(0, extent))
        if not number and areas(box)[0] >= _LEAST_SIDE**2 and phrase in elsewhere(box):
            yield box, {phrase: "beside"}
    for phrase in rng.sample(absent, min(len(absent), 1)):
        yield candidates.pixels[[logits[phrase].argmax()]], {phrase: "lure"}


def _box_samples(
    searcher: Searcher, encoder: Encoder, scene: Scene, nouns: Boxed, rng: random.Random
) -> Iterator[_Samples]:
    """Each with its close-up, and without, as on a stored Scene."""
    picture = read_frame(str(scene.image)).pixels
    for box, asked in _questions(searcher, scene, nouns, rng):
        for seen in (encoder.close_up(scene, picture, box[0]), scene):
            given = proposers.to_verify(seen, box)
            for phrase, sort in asked.items():
                if (far := _look(searcher, phrase, given.far)).detections:
                    close = _look(searcher, phrase, given.close) if given.close else None
                    features = box_features(far, close, given)
                    yield _Samples(features, np.array([sort == "true"]), sort)


def _lines(samples: Sequence[_Samples]) -> list[list[float]]:
    features, true = np.vstack([x.features for x in samples]), np.hstack([x.true for x in samples])
    sorts, weights = np.array([x.sort for x in samples for _ in x.true]), np.ones(len(true))
    for sort in set(sorts) & set(_SHARES):
        weights[sorts == sort] = _SHARES[sort] / (sorts == sort).sum()
    return [logistic_line(each, true, weights) for each in (features, without_detections(features))]


def train_looks(
    photos: Mapping[Path, Boxed], scenes: Mapping[Path, Scene], searcher: Searcher, encoder: Encoder
) -> CloserLooks:
    """`scenes` are thorough ones."""
    tiles, boxes = list[_Tiled](), list[_Samples]()
    for path, scene in sorted(scenes.items()):
        first, known = first_look(scene), photos[path]
        absent = [phrase for phrase, truths in known.items() if not len(truths)]
        absent.sort(key=lambda p: -_look(searcher, p, proposers.detected(first)).alone.max())
        nouns = {p: truths for p, truths in known.items() if p not in absent[_ABSENT_NOUNS:]}
        tiles += _tiled(searcher, scene, nouns)
        boxes += _box_samples(searcher, encoder, first, nouns, random.Random(path.name))
    lines = {"tiles": _lines([each.samples() for each in tiles]), "box": _lines(boxes)}
    instances = [each.instances(CloserLooks({}, lines)) for each in tiles]
    return CloserLooks({}, lines | {"instances": _lines(instances)[:1]})
