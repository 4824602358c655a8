"""Fit the weights with which SigLIP 2 pools a box, on train photos' boxes and what is said of them.

usage: python scripts/fit_regions.py DATA    (needs the train extra)

Then train the open parts again: veriground retrain DATA --recipe open.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from veriground.datasets.annotations import Photo
from veriground.media.images import read_frame
from veriground.runtime import manifest, networks, siglip
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.runtime.torch_ops import differentiable
from veriground.scorers.open.rivals import noun_text
from veriground.training.data.corpus import read_corpus
from veriground.training.fitting import Parameters, Schedule, fit
from veriground.training.open.photos import FOR_POOLING, read_phrases, spare_photos
from veriground.training.recipes import SETS
from veriground.vision.siglip import GRID, coverage, tower_inputs

RANK, MOST_TEXTS, MOST_BOXES = 32, 4, 20
SOFTNESS = 0.3
"""Fitting starts from the published attention logits times this."""
SHARPNESS, SAME_MEANING = 60, 0.6
"""Turns a cosine into a logit. Texts with a higher cosine than the second are no negatives."""
KEEP, KEEP_MEAN = 5, 20
"""Hold each embedding, and their mean, near the start, so that unseen words keep their meaning."""
SCHEDULE = Schedule(epochs=5, batch=16, rate=2e-3, decay=0)
PACE = {"region.logits.weight": 0.5, "region.contrast": 10}
"""These learn so many times as fast as the rest."""


class Example(NamedTuple):
    tokens: Tensor
    cover: Tensor
    """(boxes, tokens) the share of each patch that each box covers."""
    texts: list[list[str]]
    """What is said of each box."""


def example(photos: list[Photo], tower: networks.Network) -> Example:
    """`photos` are one picture, as each data set has it."""
    said = defaultdict(list)
    for photo in photos:
        for mention in (*photo.expressions, *(m for c in photo.captions for m in c.mentions)):
            if len(mention.boxes) == 1:
                said[tuple(np.round(mention.boxes[0]))].append(mention.phrase.lower())
        for name, box in photo.objects or ():
            said[tuple(np.round(box))].append(noun_text(name))
    frame, boxes = read_frame(photos[0].path), list(said)[:MOST_BOXES]
    shares = np.reshape(boxes, (-1, 4)) / np.tile([frame.width, frame.height], 2)
    tokens = tower(**tower_inputs(frame.pixels, GRID))["tokens"]
    texts = [list(dict.fromkeys(said[box]))[:MOST_TEXTS] for box in boxes]
    return Example(torch.tensor(tokens[0]), torch.tensor(coverage(shares, GRID)), texts)


def embeddings(batch: list[Example], weight: Callable[[str], Tensor]) -> Tensor:
    """(boxes, 768) of all the batch's boxes in turn."""
    cover = pad_sequence([each.cover for each in batch], batch_first=True)
    tokens = torch.stack([each.tokens for each in batch])
    ones = torch.ones(len(batch), 1 + cover.shape[1], siglip.HEADS)
    found = differentiable(siglip.pooled, weight, "cpu", tokens=tokens, regions=cover.mT, ones=ones)
    return functional.normalize(found["embeddings"][:, 1:][cover.sum(2) > 0])


def contrast_loss(boxes: Tensor, said: list[list[str]], vectors: dict[str, Tensor]) -> Tensor:
    """Each box must suit its texts better than the batch's others, and each text its boxes."""
    texts = sorted({text for each in said for text in each})
    true = torch.tensor([[text in each for text in texts] for each in said])
    words = torch.stack([vectors[text] for text in texts])
    alike = functional.normalize(words) @ functional.normalize(words).T > SAME_MEANING
    logits = (boxes - boxes.mean(0).detach()) @ words.T * SHARPNESS
    false = logits.masked_fill(true.float() @ alike.float() > 0, -30)
    weights = true / true.sum(0) ** 0.75  # Or "a person" would outweigh all else.
    losses = (functional.softplus(false.logsumexp(axis, True) - logits) for axis in (0, 1))
    return (sum(losses) * weights).sum() / weights.sum()


def fit_regions(examples: list[Example], vectors: dict[str, Tensor]) -> Parameters:
    checkpoint = networks.blueprint_of("siglip-pool").checkpoint()
    published = cache(lambda name: torch.tensor(checkpoint(name)))
    tokens = torch.stack([each.tokens.mean(0) for each in examples]).mean(0)
    values = (published(f"{siglip.POOL}.values.{part}") for part in ("weight", "bias"))
    typical = functional.linear(tokens, *values)
    start = {
        "region.logits.weight": published(f"{siglip.POOL}.logits.weight") * SOFTNESS,
        "region.contrast": torch.zeros(siglip.WIDTH),
        "region.down.weight": torch.randn(RANK, siglip.WIDTH) / siglip.WIDTH**0.5,
        "region.up.weight": torch.zeros(siglip.WIDTH, RANK),
    }
    changes = {name: torch.zeros_like(value, requires_grad=True) for name, value in start.items()}

    def weights() -> Parameters:
        now = {name: value + changes[name] * PACE.get(name, 1) for name, value in start.items()}
        return now | {"region.down.bias": -now["region.down.weight"] @ typical}

    def embed(batch: list[Example]) -> Tensor:
        own = weights()
        return embeddings(batch, lambda name: own[name] if name in own else published(name))

    with torch.no_grad():
        before = [embed([each]) for each in examples]

    def loss(rows: Tensor) -> Tensor:
        batch = [examples[row] for row in rows]
        now, then = embed(batch), torch.cat([before[row] for row in rows])
        drift = KEEP * (1 - (now * then).sum(1)).mean()
        drift = drift + KEEP_MEAN * ((now - then).mean(0) ** 2).sum()
        return contrast_loss(now, [said for each in batch for said in each.texts], vectors) + drift

    fit("regions", changes, loss, len(examples), SCHEDULE)
    return weights()


def main(data: Path) -> None:
    torch.manual_seed(0)
    train, by_path = read_corpus(data, SETS).train, defaultdict(list)
    for photo in train:
        by_path[photo.path].append(photo)
    asked = {case.photo for case in read_phrases(data)}
    paths = sorted(spare_photos(data, train, 0, FOR_POOLING) - asked)
    tower = networks.load_network("siglip-image", "cpu")
    examples = [example(by_path[path], tower) for path in tqdm(paths, unit="photo", disable=None)]
    texts = sorted({text for each in examples for said in each.texts for text in said})
    vectors = torch.tensor(np.array(SiglipTextEncoder().embed_all(texts)))
    centred = dict(zip(texts, vectors - vectors.mean(0), strict=True))
    found = fit_regions([each for each in examples if each.texts], centred)
    halves = {name: value.detach().half().numpy() for name, value in found.items()}
    save_file(halves, manifest.TUNING / "siglip-pool.adapter.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
