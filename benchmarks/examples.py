"""Finding things by one example: another photo's box of the same COCO class.

usage: python benchmarks/examples.py DATA fit|report

`fit` prints the weights in scorers/example.py, from COCO val. `report` measures them on COCO test.
"""

import random
import sys
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from veriground import Grounder
from veriground.core.boxes import areas, as_boxes, assigned, iou
from veriground.core.maths import log_sigmoid, sigmoid
from veriground.datasets.coco import read_coco
from veriground.evaluation.metrics import auc
from veriground.grounding.examples import compared, instances, read_example
from veriground.grounding.grounder import encoder_of, engine_of
from veriground.jobs.strictness import STRICT
from veriground.scorers import example as scorer
from veriground.training.data.scenes import encode_all

GROUNDER = Grounder.load()
RESOURCES = engine_of(GROUNDER).searcher.resources
EXAMPLES, WITH, WITHOUT = 4, 4, 12
"""For each class, so many examples; each is looked for in so many photos with it, and without."""
LEAST_SHARE, SUBJECT_SHARE = 0.02, 0.15
NONE = as_boxes([])


def trials(data: Path, split: str, least: float = LEAST_SHARE):
    """An example's Scene and box, with some other Scenes and their true boxes."""
    photos, draw = read_coco(data / "coco", split), random.Random(0)
    scenes = encode_all([photo.path for photo in photos], encoder_of(GROUNDER))
    truths = {scenes[photo.path]: photo.boxes_by_class() for photo in photos}
    holders = defaultdict(list)
    for scene, classes in truths.items():
        for name in classes:
            holders[name].append(scene)
    for name, having in holders.items():
        lacking = [scene for scene in truths if name not in truths[scene]]
        large = [s for s in having if areas(truths[s][name]).max() > least * s.width * s.height]
        if len(having) < 2 or len(lacking) < WITHOUT:
            continue
        for scene in draw.sample(large, min(EXAMPLES, len(large))):
            others = [each for each in having if each is not scene]
            asked = draw.sample(others, min(WITH, len(others))) + draw.sample(lacking, WITHOUT)
            boxes = truths[scene][name]
            yield scene, boxes[areas(boxes).argmax()], {s: truths[s].get(name, NONE) for s in asked}


def logistic(rows: list, labels: list, balanced: bool = False) -> np.ndarray:
    x, y = np.array(rows, float), np.array(labels)
    weights = np.where(y, 0.5 / y.mean(), 0.5 / (1 - y.mean())) if balanced else np.ones(len(y))

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        lost = -weights @ log_sigmoid(np.where(y, 1, -1) * (x @ w)) + 0.15 * w @ w
        return lost, x.T @ (weights * (sigmoid(x @ w) - y)) + 0.3 * w

    return minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x.round(2)


def matched(boxes: np.ndarray, truths: np.ndarray) -> list[bool]:
    """Whether each box, in turn, is of an instance that no earlier one was of."""
    return [each is not None for each in assigned(boxes, truths, 0.5)]


def fit(data: Path) -> None:
    looks_of = cache(partial(scorer.looks_of, resources=RESOURCES))
    scorer.looks_of = lambda scene, resources: looks_of(scene)  # Each Scene's is worked out once.
    pairs = []
    for scene, box, asked in trials(data, "val"):
        looks = read_example(GROUNDER.encode, RESOURCES, scene, box).looks
        pairs += [(*compared(looks, other, RESOURCES), truths) for other, truths in asked.items()]
    having = [pair for pair in pairs if len(pair[2])]
    right = np.concatenate([iou(boxes, truths).max(axis=1) >= 0.5 for boxes, _, truths in having])
    print("WHERE", where := logistic(np.vstack([pair[1] for pair in having]), right))
    rows = [scorer.presence_features(x, x @ where) for _, x, _ in pairs]
    print("WHETHER", whether := logistic(rows, [len(pair[2]) > 0 for pair in pairs], True))
    further, labels = [], []
    for (boxes, x, truths), presence in zip(pairs, np.array(rows) @ whether, strict=True):
        if len(truths) and presence > 0:
            kept, voted = instances(boxes, x @ where)
            further += list(scorer.instance_features(x[kept], x[kept] @ where, presence, voted)[1:])
            labels += matched(voted, truths)[1:]
    print("FURTHER", logistic(further, labels))
    rows, labels = [], []
    for scene, _, asked in trials(data, "val", SUBJECT_SHARE):
        looks = read_example(GROUNDER.encode, RESOURCES, scene, None, whole=True).looks
        rows += [scorer.picture_features(looks, looks_of(other)[1]) for other in asked]
        labels += [len(truths) > 0 for truths in asked.values()]
    print("ALIKE", logistic(rows, labels, True))


def report(data: Path) -> None:
    scores, present, located, right = [], [], [], []
    for scene, box, asked in trials(data, "test"):
        grounder = GROUNDER.with_example("it", scene, box)
        for other, truths in asked.items():
            result = grounder.find(other, "it")
            scores.append(result.score)
            present.append(len(truths) > 0)
            located += matched(as_boxes(result.closest), truths) * present[-1]
            right += matched(as_boxes([each.box for each in result.matches]), truths)[1:]
    scores, present = np.array(scores), np.array(present)
    print(f"{len(scores)} pairs: AUC {auc(scores, present, np.ones(len(scores))):.3f}")
    print(f"the best box is right in {np.mean(located):.3f} of the photos that have the class")
    print(f"of {len(right)} further matches, {np.mean(right):.3f} are right")
    for least in (0.5, STRICT):
        found, wrong = (np.mean(scores[each] >= least) for each in (present, ~present))
        print(f"at {least}: found in {found:.3f} of those, and in {wrong:.3f} of the others")


if __name__ == "__main__":
    {"fit": fit, "report": report}[sys.argv[2]](Path(sys.argv[1]))
