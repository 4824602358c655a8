"""Measure where OWL-ViT's activations lie, for its 8-bit graphs. Only their rounding changes.

usage: python scripts/measure_owl.py DATA    (needs the train extra)
"""

import random
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from safetensors.numpy import save_file

from veriground.datasets.flickr import read_flickr
from veriground.runtime import architectures, hub, networks
from veriground.runtime.ops import Architecture, Tensor
from veriground.runtime.text import clip_ids
from veriground.vision import regions

PHOTOS, TEXTS = 32, 600
MOST_STRETCH = 4
"""How many times the typical token's size a shared range may be. Beyond it, each token keeps a
scale of its own."""


class Watcher:
    """Passes operations on, and notes what goes into each 8-bit linear layer."""

    def __init__(self) -> None:
        self.checkpoint = hub.open_checkpoint(hub.OWL)
        self.channels: dict[str, list[np.ndarray]] = defaultdict(list)
        self.extremes: dict[str, list[np.ndarray]] = defaultdict(list)
        self.readers: dict[str, set[str]] = defaultdict(set)

    def network(self, architecture: Architecture) -> networks.Network:
        def watched(ops: Any) -> dict[str, Tensor]:
            self.ops = ops
            return architecture(self)

        return networks.reference_network(
            networks.Blueprint("watched", watched, lambda: self.checkpoint, {})
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(self.ops, name)

    def norm(self, x: Tensor, name: str) -> Tensor:
        self.last_norm = name, self.ops.norm(x, name)
        return self.last_norm[1]

    def linear(self, x: Tensor, name: str, exact: bool = False) -> Tensor:
        if not exact:
            rows = x.flatten(0, 1).numpy()
            if x is self.last_norm[1]:
                self.channels[self.last_norm[0]].append([rows.mean(0), rows.min(0), rows.max(0)])
                self.readers[self.last_norm[0]].add(name)
            else:
                self.extremes[name].append(np.stack([rows.min(1), rows.max(1)]))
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
        for layer, seen in self.extremes.items():
            lows, highs = np.hstack(seen)
            if highs.max() - lows.min() < MOST_STRETCH * np.median(highs - lows):
                found[layer] = np.array([lows.min(), highs.max()])
        return found


def main(data: Path) -> None:
    rng, watcher = random.Random(0), Watcher()
    network = watcher.network(architectures.owl_image)
    for path in rng.sample(sorted((data / "coco" / "train").glob("*.jpg")), PHOTOS):
        photo = Image.open(path).convert("RGB")
        regions.look(network, photo)
        regions.look(network, photo, regions.CELLS // 4)
    network = watcher.network(architectures.owl_text)
    captions = [
        each for photo in read_flickr(data / "flickr30k", "train") for each in photo.captions
    ]
    for caption in rng.sample(captions, TEXTS):
        words = caption.text.split()
        start = rng.choice([0, rng.randrange(len(words))])
        ids = np.array([clip_ids(" ".join(words[start:][: rng.randint(1, 10)]))])
        network(ids=ids, places=np.arange(ids.size)[None])
    ranges = {name: values.astype(np.float16) for name, values in watcher.ranges().items()}
    save_file(ranges, networks.OWL_RANGES)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
