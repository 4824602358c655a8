"""Is this box like the one in an example photo? No word is involved.

SigLIP 2's embeddings say best whether such a thing is there, and OWL-ViT's where it is. Each is
also compared through the shipped nouns: two boxes that suit the same nouns are alike, whatever
their light and pose. `benchmarks/examples.py fit` gives the weights.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array, areas, inside, iou
from veriground.core.maths import sigmoid, softmax, table, unit
from veriground.scorers.entity import Entity
from veriground.scorers.open.base import SCALE, TextVectors
from veriground.scorers.scorer import Resources
from veriground.vision.embeddings import WINDOWS, stored_embeddings
from veriground.vision.regions import Regions
from veriground.vision.scene import Scene

WHERE = np.array([3.72, 0.9, 9.09, 0.11, 0.26, 0.23, -0.62])
"""For `features`: the logit that a box is such a thing, given that the picture has one."""
WHETHER = np.array([0.09, 10.47, 1.44, 3.63, -2.54])
"""For `presence_features`: the logit, from even odds, that the picture has one."""
FURTHER = np.array([0.18, 0.38, 0.72, 2.84, -0.77, -1.25, -3.43, -0.2])
"""For `instance_features`: the logit that a box apart from the best one is another."""
ALIKE = np.array([5.08, 9.32, -4.17])
"""For `picture_features`: the logit, from even odds, that two pictures have the same subject."""

_NOUN_SCALE = 0.6 * SCALE
_SHARPNESS = 25.0
_SIZE_WORTH = 1.5
"""In choosing a photo's main thing, what the log of a box's area counts beside its logit."""


class Looks(NamedTuple):
    """How N boxes look. Without the first axis, it is how an example looks."""

    meaning: Array
    """(N, 768) unit vectors, with less of what words do not tell apart, such as light and blur."""
    siglip_nouns: Array
    owl_nouns: Array
    """(N, nouns) unit vectors: the roots of each network's probabilities of the shipped nouns."""
    objectness: Array
    detected: Array
    """(N,) OWL-ViT's and DETR's logits that a box is a thing."""


@lru_cache(maxsize=2)
def stretch(part: TextVectors) -> Array:
    """(768, 768) stretches the directions in which nouns differ. It is symmetric."""
    return part.spread(0.5)


def meaning(embeddings: Array, part: TextVectors) -> Array:
    """`Looks.meaning` of SigLIP 2's embeddings."""
    return unit((embeddings - part.weights["centre"]) @ stretch(part))


def looks_of(scene: Scene, resources: Resources) -> tuple[Array, Looks]:
    """For a Scene without tiles: its embedded boxes in pixels, `WINDOWS` first, and their looks."""
    part, embeddings = resources.part(TextVectors), stored_embeddings(scene)
    regions = Regions(scene, scene.maps["siglip_boxes"] * ([scene.width, scene.height] * 2))
    siglip = embeddings @ part.noun_vectors.T * _NOUN_SCALE
    owl = regions.own @ regions.seen.logits(resources.part(Entity).weights["vectors"].T)
    nouns = np.sqrt(softmax(siglip)), np.sqrt(softmax(owl))
    things = regions.objectness, regions.any_detection.clip(-6, 3)
    return regions.pixels, Looks(meaning(embeddings, part), *nouns, *things)


def example_at(box: Array, boxes: Array, looks: Looks) -> Looks:
    """How a (4,) box looks: as those of the `boxes` that it overlaps most."""
    weights = softmax(iou(box[None], boxes)[0] * _SHARPNESS).astype(np.float32)
    mixed = [weights @ each for each in looks]
    return Looks(unit(mixed[0]), unit(mixed[1]), unit(mixed[2]), mixed[3], mixed[4])


def main_box(boxes: Array, looks: Looks) -> Array:
    """(4,) the large, clear thing that a photo is of."""
    clear = np.maximum(looks.objectness, looks.detected / 2 - 2).clip(None, -1)
    worth = clear + _SIZE_WORTH * np.log(areas(boxes) + 1)
    return np.asarray(boxes[len(WINDOWS) + worth[len(WINDOWS) :].argmax()])


def features(example: Looks, looks: Looks, shares: Array) -> Array:
    """(N, 7) for boxes that cover these shares of their picture. The first three are likenesses."""
    columns = [
        looks.meaning @ example.meaning,
        np.log(looks.siglip_nouns @ example.siglip_nouns + 0.01),
        np.log(looks.owl_nouns @ example.owl_nouns + 0.01),
        looks.objectness,
        # DETR knows 80 classes, and has a say only if it saw the example.
        np.minimum(looks.detected, example.detected),
        np.log(shares + 1e-4),
    ]
    return table([*columns, 1], len(shares))


def presence_features(boxes: Array, where: Array) -> Array:
    """(5,) from the boxes' `features` and their logits by `WHERE`."""
    return np.array([where.max(), *boxes[:, :3].max(axis=0), 1])


def instance_features(features: Array, where: Array, presence: float, boxes: Array) -> Array:
    """(K, 8) from the same of K distinct boxes, best first, and the logit by `WHETHER`."""
    behind, nested = features[:, 0] - features[:, 0].max(), inside(boxes, boxes) ** 2
    better = np.tri(len(boxes), k=-1) * sigmoid(where - where.max() + 1)
    rivals = ((each * better).max(axis=1) for each in (iou(boxes, boxes), nested, nested.T))
    return table([presence, where, where - where.max(), behind, *rivals, 1], len(boxes))


def picture_features(example: Looks, looks: Looks) -> Array:
    """(3,) for an example that is a whole picture. It may be a crop of a part of the other."""
    likeness = looks.meaning @ example.meaning
    return np.array([likeness[0], likeness.max(), 1])
