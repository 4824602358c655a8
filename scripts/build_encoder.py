"""Rebuild the encoder's frozen tables in src/veriground/assets from a folder of photos.

usage: python scripts/build_encoder.py DATA/coco/train    (needs the train extra)

Then change `FINGERPRINT` in vision/encoder.py, and train the adapters and the modules again.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

from veriground.core.coco import COCO_CLASSES
from veriground.language import words
from veriground.runtime import networks
from veriground.runtime.text import TextEncoder
from veriground.vision import owl
from veriground.vision.encoder import PATCH_WIDTH, TABLES

MORE_PROBES = (
    "object thing shirt jacket sweater hat sock bag ball table tree bush flower leaf road street "
    "sidewalk wall fence window door roof ceiling pole beach ocean river lake mountain hill field "
    "bridge ramp slide swing rope flag banner guitar instrument microphone tool machine vehicle "
    "wheel plate container basket paper cloth blanket pillow shelf cabinet counter lamp mirror "
    "statue balloon fruit vegetable drink people trees necklace leash furniture device"
)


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
    network = networks.load_network("owl-image", "cpu")
    patches = np.vstack([owl.look(network, photo)[1].reshape(-1, 768) for photo in photos])
    tables = patch_projection(patches) | {"probes": probes()}
    save_file({name: np.ascontiguousarray(t, np.float16) for name, t in tables.items()}, TABLES)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
