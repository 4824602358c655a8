"""Batches for TransVG and SwimVG: from pixels, or from what frozen backbones made of them."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from veriground.core.boxes import as_boxes
from veriground.core.errors import InputError
from veriground.jobs.journal import PhotoJournal
from veriground.jobs.stamps import backbone_stamp
from veriground.media.images import read_frame
from veriground.research.regressors.augmentation import augmented
from veriground.research.regressors.base import Regressor
from veriground.research.regressors.canvas import Canvas, place
from veriground.research.regressors.files import read_split
from veriground.research.regressors.referring import Example, training_examples, val_examples

log = logging.getLogger(__name__)

_PHRASES_AT_ONCE = 128
_SHAPING = ("size", "detr", "blocks", "image_layers", "dinov2", "prompted")
"""The settings on which a photo's frozen features depend."""


class Batch(NamedTuple):
    seen: Tensor
    words: Tensor
    ids: Tensor
    boxes: Tensor


def read_examples(
    data: Path, images: Path | None, photos: int | None, seed: int
) -> tuple[list[Example], list[Example]]:
    """Those to train on and those to measure on, from a folder of data sets or a split file."""
    if data.suffix == ".pth":
        if images is None or not data.stem.endswith("_train"):
            raise InputError(f"{data}: give NAME_train.pth, beside NAME_val.pth, and --images")
        val = data.with_name(data.stem.removesuffix("train") + "val.pth")
        return read_split(data, images), read_split(val, images)
    return training_examples(data, photos, seed), val_examples(data)


def _see(network: Regressor, canvases: Sequence[Canvas]) -> Tensor:
    device = next(network.parameters()).device
    pixels, padding = (np.stack([each[part] for each in canvases]) for part in (0, 1))
    return network.see(torch.tensor(pixels, device=device), torch.tensor(padding, device=device))


class Live:
    """Runs the whole network on every batch, with augmentation while it trains."""

    def __init__(self, network: Regressor, seed: int) -> None:
        self._network, self.rng = network, random.Random(seed)

    def __call__(self, examples: Sequence[Example]) -> Batch:
        network, side, rows = self._network, self._network.config.size, []
        for path, phrase, box in examples:
            image, boxes = read_frame(path, reduce=False).pixels, as_boxes(box)
            if network.training:
                mirror = network.kind == "transvg"
                rows.append(augmented(image, phrase, boxes, side, mirror, self.rng))
            else:
                canvas = place(image, side)
                rows.append((canvas, phrase, canvas.to_fractions(boxes)))
        canvases, phrases, targets = zip(*rows, strict=True)
        ids = network.ids(phrases)
        placed = torch.tensor(np.concatenate(targets), device=ids.device)
        return Batch(_see(network, canvases), network.read(ids), ids, placed)


class Cached:
    """Each photo and phrase passes the frozen backbones once. Photos are also kept on disk."""

    def __init__(self, network: Regressor, examples: Sequence[Example]) -> None:
        self._network, self._device = network.eval(), next(network.parameters()).device
        paths = dict.fromkeys(path for path, _, _ in examples)
        log.info("Running the frozen backbones on %d photos", len(paths))
        settings = {name: getattr(network.config, name, None) for name in _SHAPING}
        stamp = backbone_stamp([*settings.values()], str(settings["detr"] or settings["dinov2"]))
        self._journal = PhotoJournal("features", ".safetensors", stamp, load)
        self._photos = {path: self._photo(path) for path in tqdm(paths, unit="photo", disable=None)}
        self._phrases: dict[str, tuple[Tensor, Tensor]] = {}
        phrases = {phrase.lower() for _, phrase, _ in examples} | {""}
        ordered = sorted(phrases, key=lambda phrase: (len(network.pieces(phrase).ids), phrase))
        for start in range(0, len(ordered), _PHRASES_AT_ONCE):
            self._read(ordered[start : start + _PHRASES_AT_ONCE])

    @torch.no_grad()
    def _photo(self, path: Path) -> tuple[Tensor, Canvas]:
        size = self._network.config.size
        canvas = place(read_frame(path, reduce=False).pixels, size)
        if path not in self._journal:
            seen = _see(self._network, [canvas])[0].half().cpu().contiguous()
            self._journal[path] = {"data": save({"seen": seen})}
        geometry = canvas._replace(pixels=np.zeros(0), padding=np.zeros(size, bool))
        return self._journal.loaded[path]["seen"], geometry

    @torch.no_grad()
    def _read(self, phrases: Sequence[str]) -> None:
        ids = self._network.ids(phrases)
        rows = self._network.read(ids).half().cpu()
        for phrase, own, words in zip(phrases, ids.cpu(), rows, strict=True):
            padding = int((own == 0).sum())
            self._phrases[phrase] = words[: len(words) - padding].clone(), own[own != 0]

    def __call__(self, examples: Sequence[Example]) -> Batch:
        seen = torch.stack([self._photos[path][0] for path, _, _ in examples])
        read = [self._phrases[phrase.lower()] for _, phrase, _ in examples]
        words, ids = (pad_sequence([each[part] for each in read], True) for part in (0, 1))
        boxes = [self._photos[path][1].to_fractions(as_boxes(box)) for path, _, box in examples]
        parts = seen.float(), words.float(), ids, torch.tensor(np.concatenate(boxes))
        return Batch(*(each.to(self._device) for each in parts))
