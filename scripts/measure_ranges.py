"""Measure where a network's activations lie, for its 8-bit graph. Only the rounding changes.

usage: python scripts/measure_ranges.py DATA NETWORK    (needs the train extra)

NETWORK is owl-image, owl-text, detr, detr-whole, siglip-image or siglip-text.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

from veriground.datasets.coco import read_coco
from veriground.datasets.flickr import read_flickr
from veriground.runtime import manifest, networks
from veriground.runtime.ops import Tensor, linear_weights
from veriground.runtime.siglip_text import layouts, siglip_ids, text_inputs
from veriground.runtime.text import clip_ids
from veriground.vision import detector, owl, siglip

PHOTOS, TEXTS = 32, 600
SIGLIP_PHOTOS, SIGLIP_TEXTS = 12, 160
MOST_STRETCH = 4
"""How many times the typical token's size a shared range may be. Beyond it, each token keeps a
scale of its own."""
HEADROOM = 1.4
"""Widens the convolutions' ranges, as DETR leans on its rare large values. Chosen on val."""


class Watcher:
    """Passes operations on, and notes what goes into each 8-bit linear layer."""

    def __init__(self, name: str) -> None:
        blueprint = networks.blueprint_of(name)
        self.checkpoint, self.last_norm = blueprint.checkpoint(), ("", None)
        self.channels: dict[str, list[np.ndarray]] = defaultdict(list)
        self.inputs: dict[str, list[np.ndarray]] = defaultdict(list)
        self.readers: dict[str, set[str]] = defaultdict(set)

        def watched(ops: Any) -> dict[str, Tensor]:
            self.ops = ops
            return blueprint.architecture(self)

        self.blueprint = blueprint._replace(architecture=watched)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.ops, name)

    def norm(self, x: Tensor, name: str, *epsilon: float) -> Tensor:
        self.last_norm = name, self.ops.norm(x, name, *epsilon)
        return self.last_norm[1]

    def linear(self, x: Tensor, name: str, exact: bool = False) -> Tensor:
        if not exact:
            rows = x.flatten(0, 1).numpy()
            if x is self.last_norm[1]:
                self.channels[self.last_norm[0]].append([rows.mean(0), rows.min(0), rows.max(0)])
                self.readers[self.last_norm[0]].add(name)
            else:
                self.inputs[name].append(rows.astype(np.float16))
        return self.ops.linear(x, name, exact)

    def ranges(self) -> dict[str, np.ndarray]:
        found = {}
        for norm, seen in self.channels.items():
            means, lows, highs = np.swapaxes(seen, 0, 1)
            centre = means.mean(0)
            reach = np.maximum(highs.max(0) - centre, centre - lows.min(0))
            weights = np.vstack([self.checkpoint(f"{name}.weight") for name in self.readers[norm]])
            # The rounding is shared between activations and weights (Xiao et al., SmoothQuant).
            shared = reach**0.7 / np.sqrt((weights**2).mean(0)) ** 0.3
            reach = shared * (reach / shared).max()
            found[norm] = np.stack([centre - reach, centre + reach])
        for layer, seen in self.inputs.items():
            rows = np.vstack(seen).astype(np.float32)
            if np.ptp(rows) < MOST_STRETCH * np.median(np.ptp(rows, axis=1)):
                weight, _ = linear_weights(self.checkpoint, layer)
                found[layer] = least_error(rows, (weight**2).sum(0))
        return found


def least_error(rows: np.ndarray, importance: np.ndarray) -> np.ndarray:
    """The range whose clipping and rounding together disturb the layer's output least."""
    mass, edges = np.histogram(rows, 2**14, weights=np.broadcast_to(importance, rows.shape))
    values = (edges[:-1] + edges[1:]) / 2

    def error(bounds: tuple[float, float]) -> float:
        step = (bounds[1] - bounds[0]) / 255
        zero = round(-bounds[0] / step)
        return mass @ (np.round(values / step).clip(-zero, 255 - zero) * step - values) ** 2

    shares = np.linspace(0.3, 1.1, 41)
    return np.array(min(product(edges[0] * shares, edges[-1] * shares), key=error))


def photos(data: Path) -> Iterator[Image.Image]:
    for path in random.Random(0).sample(sorted((data / "coco" / "train").glob("*.jpg")), PHOTOS):
        yield Image.open(path).convert("RGB")


def texts(data: Path) -> Iterator[str]:
    rng, train = random.Random(0), read_flickr(data / "flickr30k", "train")
    for caption in rng.sample([each for photo in train for each in photo.captions], TEXTS):
        words = caption.text.split()
        start = rng.choice([0, rng.randrange(len(words))])
        yield " ".join(words[start:][: rng.randint(1, 10)])


def siglip_texts(data: Path, count: int) -> Iterator[str]:
    """Single words, prompts, parts of captions and whole captions, in equal shares."""
    rng, train = random.Random(0), read_coco(data / "coco", "train")
    captions = [caption.text for photo in train for caption in photo.captions]
    words = sorted({word for text in captions for word in text.lower().split() if word.isalpha()})
    for part in islice(texts(data), count // 4):
        yield rng.choice(["{}", "a {}", "a {} {}"]).format(*rng.sample(words, 2))
        prompt = rng.choice(["a photo of a {}.", "a photo of a {} {}", "this is a photo of {}."])
        yield prompt.format(*rng.sample(words, 2))
        yield part
        yield rng.choice(captions)


def main(data: Path, name: str) -> None:
    watcher, ranges = Watcher(name), {}
    network = networks.reference_network(watcher.blueprint)
    if name in ("detr", "detr-whole"):
        inputs = map(detector.detector_inputs, photos(data))
        measured = networks.measure_ranges(watcher.blueprint, inputs)
        ranges = {layer: np.multiply(each, HEADROOM) for layer, each in measured.items()}
    elif name == "owl-image":
        for photo in photos(data):
            owl.look(network, photo)
            owl.look(network, photo, owl.FAST_CELLS)
    elif name == "siglip-image":
        for photo in islice(photos(data), SIGLIP_PHOTOS):
            crop = photo.crop(tuple(np.multiply(photo.size * 2, [0.3, 0.3, 0.6, 0.7])))
            network(**siglip.tower_inputs(photo, siglip.GRID))
            network(**siglip.tower_inputs(crop, siglip.CROP_GRID))
    elif name == "siglip-text":
        ids = [siglip_ids(text) for text in siglip_texts(data, SIGLIP_TEXTS)]
        for shorter, layout in pairwise([None, *layouts()]):
            least = shorter.longest if shorter else 0
            if batch := [each for each in ids if least < len(each) <= layout.longest]:
                network(**text_inputs(batch, layout))
    else:
        for ids in (np.array([clip_ids(text)]) for text in texts(data)):
            network(ids=ids, places=np.arange(ids.size)[None])
    ranges = {key: np.array(each, np.float16) for key, each in (ranges | watcher.ranges()).items()}
    save_file(ranges, manifest.TUNING / f"{name}.ranges.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
