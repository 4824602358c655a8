"""Remake a network's adapter from its published weights and some train photos. No label is used.

usage: python scripts/distil DATA owl-image|detr    (needs the train extra)

Then run scripts/measure_ranges.py on the same network.
"""

import random
import sys
from pathlib import Path

import detr
import owl
import torch
from photos import Photos

from veriground.runtime.manifest import TUNING
from veriground.training.data.corpus import read_corpus

PHOTOS = {("coco", "refcoco", "refcocog"): 1650, ("flickr30k",): 950}


def main(data: Path, name: str) -> None:
    random.seed(0)
    torch.manual_seed(0)
    device, paths = "cuda" if torch.cuda.is_available() else "cpu", set[Path]()
    for sets, count in PHOTOS.items():
        paths |= {photo.path for photo in read_corpus(data, sets).sample(count, 0).train}
    distil = {"owl-image": owl.distil, "detr": detr.distil}[name]
    distil(Photos(sorted(paths), device), device).save(TUNING / f"{name}.adapter.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
