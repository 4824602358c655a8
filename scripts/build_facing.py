"""Fits which way a person or an animal faces, and tries it on the val photos.

usage: python scripts/build_facing.py DATA

It is a ridge regression on the boxes of facing.csv, which are DETR's, with model-labelled sides.
"""

import csv
import sys
from pathlib import Path

import numpy as np

from veriground.core.files import ASSETS
from veriground.language.roles import ANIMATE
from veriground.scorers.facing import Facing, asymmetry
from veriground.training.data.scenes import encode_all
from veriground.vision.encoder import Encoder
from veriground.vision.regions import Regions

RIDGE = 1000


def main(data: Path) -> None:
    with Path(__file__).with_name("facing.csv").open() as file:
        rows = list(csv.DictReader(file))
    scenes = encode_all((data / row["image"] for row in rows), Encoder())
    boxes = (
        Regions(scenes[data / row["image"]], np.array([row["box"].split()], int)) for row in rows
    )
    features = np.vstack([asymmetry(each) for each in boxes])
    kinds, splits, sides = (
        np.array([row[key] for row in rows]) for key in ("kind", "split", "side")
    )
    signs, train = np.where(sides == "right", 1, -1), splits == "train"
    # Each kind's direction is one that both share, plus one of its own.
    likeness = features @ features.T * (1 + (kinds[:, None] == kinds))
    shares = np.linalg.solve(likeness[train][:, train] + RIDGE * np.eye(train.sum()), signs[train])
    directions = {kind: shares * (1 + (kinds[train] == kind)) @ features[train] for kind in ANIMATE}
    Facing(directions, {}).save(ASSETS)
    for kind, direction in directions.items():
        tried = ~train & (kinds == kind)
        right = np.sign(features[tried] @ direction) == signs[tried]
        print(f"{kind}: {right.sum()} of {tried.sum()} val boxes get their side")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
