"""How well the masks follow LVIS's outlines, and what they add to a photo's processor time.

usage: python benchmarks/masks.py DATA [SPLIT]
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from pycocotools import mask as coco

from veriground import Grounder, Result
from veriground.core.boxes import as_boxes, iou


def outlined(case: dict, result: Result) -> float | None:
    """The best match's mask IoU with the true outline; None unless its box is right."""
    if not (case["present"] and result.matches):
        return None
    best = result.matches[0]
    overlaps = iou(as_boxes(best.box), as_boxes(case["boxes"]))[0]
    if overlaps.max() < 0.5:
        return None
    rings = coco.frPyObjects(case["polygons"][overlaps.argmax()], result.height, result.width)
    return float(coco.iou([best.rle.to_dict()], [coco.merge(rings)], [0])[0, 0])


def main(data: Path, split: str = "test") -> None:
    grounder, cases, scores, ratios = Grounder.load(), defaultdict(list), defaultdict(list), []
    for case in map(json.loads, (data / f"open-nouns-{split}.jsonl").read_text().splitlines()):
        cases[data / case["image"]].append(case)
    blank = np.zeros((64, 64, 3), np.uint8)  # Loads the networks.
    grounder.find(blank, "a forklift")
    grounder.outline(blank, [(0, 0, 32, 32)])
    for photo, asked in cases.items():
        start = time.process_time()
        scene = grounder.encode(photo)
        results = [grounder.find(scene, case["phrase"]) for case in asked]
        middle = time.process_time()
        results = [grounder.add_masks(scene, result) for result in results]
        ratios.append((middle - start, time.process_time() - start))
        for case, result in zip(asked, results, strict=True):
            scores[case["kind"]] += filter(np.isscalar, [outlined(case, result)])
    for kind, values in scores.items():
        print(f"{kind}: outlined {np.mean(values):.3f}, of {len(values)} right boxes")
    plain, masked = np.transpose(ratios)
    print(f"core-seconds a photo: {plain.mean():.2f}, and {masked.mean():.2f} with masks")
    print(f"ratio: {masked.sum() / plain.sum():.2f}, and {(masked / plain).max():.2f} at most")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
