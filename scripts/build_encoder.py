"""Rebuild the encoder's frozen tables in src/veriground/assets from a folder of photos.

usage: python scripts/build_encoder.py DATA/coco/train    (needs the train extra)

This changes the encoder's fingerprint: all weights must then be trained again.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

from veriground.core.coco import COCO_CLASSES
from veriground.language import words
from veriground.runtime import networks
from veriground.runtime.text import TextEncoder
from veriground.vision import regions
from veriground.vision.detector import detector_inputs
from veriground.vision.encoder import PATCH_WIDTH, TABLES

MORE_PROBES = (
    "object thing shirt jacket sweater hat sock bag ball table tree bush flower leaf road street "
    "sidewalk wall fence window door roof ceiling pole beach ocean river lake mountain hill field "
    "bridge ramp slide swing rope flag banner guitar instrument microphone tool machine vehicle "
    "wheel plate container basket paper cloth blanket pillow shelf cabinet counter lamp mirror "
    "statue balloon fruit vegetable drink people trees necklace leash furniture device"
)


def convolution_ranges(photos: list[Image.Image]) -> dict[str, list[float]]:
    """Where DETR's activations lie, leaving out the most extreme hundred-thousandth."""
    seen = defaultdict(list)

    def watch(name: str, values: object) -> None:
        seen[name].append(np.quantile(np.asarray(values).ravel()[::7], [1e-5, 1 - 1e-5]))

    network = networks.reference_network("detr", watch=watch)
    for photo in photos:
        network(**detector_inputs(photo))
    means = {name: np.mean(ranges, axis=0).tolist() for name, ranges in seen.items()}
    return {name: [round(min(0, low), 4), round(high, 4)] for name, (low, high) in means.items()}


def patch_projection(patches: np.ndarray) -> dict[str, np.ndarray]:
    """The leading principal components, whitened."""
    patches = patches / np.linalg.norm(patches, axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(np.cov(patches.T))
    projection = (axes / np.sqrt(np.abs(variances)))[:, ::-1][:, :PATCH_WIDTH]
    return {"mean": patches.mean(axis=0), "projection": projection}


def probes() -> np.ndarray:
    """Vectors of everyday nouns. A region that answers to none is not worth keeping."""
    nouns = {noun for noun, kind in words.KINDS.items() if kind != "abstract"}
    nouns = (nouns - words.PEOPLE.keys()) | {*words.PEOPLE.values(), *COCO_CLASSES}
    text = TextEncoder()
    return np.stack([text.word(noun) for noun in sorted(nouns | {*MORE_PROBES.split()})])


def main(folder: Path) -> None:
    photos = [Image.open(path).convert("RGB") for path in sorted(folder.glob("*.jpg"))[:80]]
    if not networks.RANGES.exists():
        networks.RANGES.write_text(json.dumps(convolution_ranges(photos[:16])))
    network = networks.load_network("owl-image", "cpu")
    patches = np.vstack([regions.look(network, photo)[1].reshape(-1, 768) for photo in photos])
    tables = patch_projection(patches) | {"probes": probes()}
    save_file({name: np.ascontiguousarray(t, np.float16) for name, t in tables.items()}, TABLES)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
