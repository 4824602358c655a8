"""Teaches a slimmer OWL-ViT to see, on fewer patches, what the published one sees on 432."""

import random
from collections import deque
from typing import NamedTuple

import torch
from matching import average, box_distance, corners, partners, picked
from photos import Photos, cropped, grid, normalised, resized
from safetensors.torch import load_file
from student import Student, Tensors
from torch import Tensor
from torch.nn import functional

from veriground.grounding.model import Model
from veriground.runtime import architectures, manifest
from veriground.vision import owl
from veriground.vision.encoder import TABLES
from veriground.vision.inputs import CLIP, place_codes

WIDTHS = (1536, 2560, 2560, 2560, 2560, 2560, 2432, 2432, 2304, 1664, 1664, 2304)
"""Of 3,072 neurons in each layer."""
RANK, BATCH, STEPS, RATE = 24, 4, 450, 6e-4
_TEACHER_CELLS, _STUDENT_CELLS, _FAST_CELLS = 432, (252, 312), (88, 117)
_REPEATS, _REMEMBERED = 3, 2400
_SINKS = 4
"""So many tokens of the greatest size soak up the others' attention, and must not be dropped."""


class _Seen(NamedTuple):
    boxes: Tensor
    embeddings: Tensor
    shift: Tensor
    scale: Tensor
    logits: Tensor
    """For every noun of the vocabulary."""

    @property
    def weight(self) -> Tensor:
        return (self.logits.detach().amax(-1) + 1.5).sigmoid() + 0.02


def _inputs(pixels: Tensor, stretched: bool) -> Tensors:
    count, _, height, width = pixels.shape
    columns, rows = width // 32, height // 32
    patches = normalised(pixels, CLIP).view(count, 3, rows, 32, columns, 32)
    patches = patches.permute(0, 2, 4, 1, 3, 5).reshape(count, rows * columns, -1)
    cells = torch.arange(-1.0, rows * columns, device=pixels.device)[None, :, None]
    return {
        "patches": functional.pad(patches, (0, 0, 1, 0)),
        "first": (cells < 0).float(),
        "cells": cells.expand(count, -1, -1),
        "places": torch.tensor(place_codes(columns, rows, owl.NATIVE, stretched)),
    }


def _read(out: Tensors, pixels: Tensor, stretched: bool, words: Tensor) -> _Seen:
    shape = pixels.shape[3] // 32, pixels.shape[2] // 32
    prior, stretch = (
        torch.tensor(each, dtype=torch.float32, device=pixels.device)
        for each in owl.box_priors(*shape, stretched)
    )
    boxes = corners((out["box"] + prior[out["cell"][..., 0].long()]).sigmoid()) * stretch
    embeddings = functional.normalize(out["embedding"], dim=-1)
    scale = functional.elu(out["scale"]) + 1
    logits = (embeddings @ words.T + out["shift"]) * scale
    return _Seen(boxes, embeddings, out["shift"], scale, logits)


def _tiles(pixels: Tensor, seen: _Seen, person: int) -> Tensor:
    """Canvases of closer looks, each at one of a picture's likeliest people."""
    rows = torch.multinomial((seen.logits[..., person] * 2).softmax(1), 1)
    box, extent = picked(seen.boxes, rows)[:, 0], pixels.new_tensor(pixels.shape[:1:-1])
    tile = pixels.new_tensor(owl.TILE)
    cell = ((box[:, 2:] - box[:, :2]) * extent * 1.1 / tile).amax(1, keepdim=True).clamp(5, 28)
    sizes = (cell * tile / extent).clamp(max=1)
    centres = ((box[:, :2] + box[:, 2:]) / 2).clamp(sizes / 2, 1 - sizes / 2)
    tiles = cropped(pixels, centres, sizes, *(32 * n for n in owl.TILE))
    return torch.cat(tiles.chunk(random.choice((1, 2, 4, 4))), dim=3)


def _close_logits(ours: Tensor, theirs: Tensor, reach: float) -> Tensor:
    """Words count by how near either network comes to believing them."""
    weights = (ours.detach().maximum(theirs) + reach).sigmoid()
    return average(functional.smooth_l1_loss(ours, theirs, reduction="none", beta=0.5), weights)


def _likeness(ours: _Seen, theirs: _Seen) -> tuple[Tensors, Tensor]:
    """The losses, and the weight of each token's partner."""
    with torch.no_grad():
        apart = box_distance(ours.boxes[:, :, None], theirs.boxes[:, None]).clamp(max=2) * 1.5
        apart += 2 * (1 - ours.embeddings @ theirs.embeddings.mT)
        apart += (ours.weight[:, :, None] - theirs.weight[:, None]).abs()
        rows = partners(theirs.weight[:, None] * (apart - 4))
    paired = _Seen(*(picked(each, rows) for each in theirs))
    weight = paired.weight.maximum(ours.weight)
    terms = (ours.shift - paired.shift).abs() + (ours.scale / paired.scale).log().abs()
    return {
        "box": average(box_distance(ours.boxes, paired.boxes), paired.weight) * 1.5,
        "embedding": average(1 - (ours.embeddings * paired.embeddings).sum(-1), weight) * 6,
        "terms": average(terms[..., 0], weight),
        "logits": _close_logits(ours.logits, paired.logits, 2) * 0.5,
        "presence": _close_logits(ours.logits.amax(1), theirs.logits.amax(1), 3.5),
    }, paired.weight


def _choice(out: Tensors, wanted: Tensor) -> Tensor:
    """The chooser learns which tokens turned out to be needed."""
    rows, size = out["cell"][..., 0].long(), out["patch"].detach().norm(dim=-1)
    target = torch.zeros_like(size).scatter(1, rows, wanted.clamp(max=1))
    target = target.scatter(1, size.topk(_SINKS).indices, 1.0)
    return functional.binary_cross_entropy_with_logits(out["worth"][:, 1:, 0], target)


def distil(photos: Photos, device: str) -> Student:
    student, entity = (
        Student(manifest.OWL, architectures.owl_image, device),
        Model.load(None).entity,
    )
    tables = {name: table.float().to(device) for name, table in load_file(TABLES).items()}
    words = torch.tensor(entity.weights["vectors"], device=device)
    blocks = [f"owlvit.vision_model.encoder.layers.{layer}.mlp" for layer in range(12)]
    student.prune(
        dict(zip(blocks, WIDTHS, strict=True)),
        (_inputs(photos.batch(BATCH, 252), True) for _ in range(30)),
    )
    student.loosen(RANK)
    chooser = {
        "norm": torch.nn.LayerNorm(768),
        "hidden": torch.nn.Linear(768, 64),
        "worth": torch.nn.Linear(64, 1),
    }
    for name, value in torch.nn.ModuleDict(chooser).state_dict().items():
        student.adapter[f"chooser.{name}"] = value.to(device)
    student.adapter["chooser.lead"] = torch.tensor([1000.0], device=device)

    def components(out: Tensors, pixels: Tensor) -> Tensor:
        patches = (functional.normalize(out["patch"], dim=-1) - tables["mean"]) @ tables[
            "projection"
        ]
        return patches.mT.unflatten(2, (pixels.shape[2] // 32, -1))

    lessons: deque[tuple[Tensor, Tensors]] = deque(maxlen=_REMEMBERED // BATCH)

    def lesson() -> tuple[Tensor, Tensors]:
        """Pictures and what the teacher saw in them. It is slow, so they come up again."""
        if len(lessons) < 20 or random.random() * _REPEATS < 1:
            large = photos.batch(BATCH, _TEACHER_CELLS).round()
            shown = student.teacher(_inputs(large, True))
            lessons.append((large.byte(), shown | {"patch": components(shown, large)}))
            return large, lessons[-1][1]
        large, shown = random.choice(lessons)
        return large.float(), shown

    def losses(done: float) -> Tensors:
        (large, shown), kind = lesson(), random.random()
        theirs = _read(shown, large, True, words)
        if closer := kind < 0.14:
            small = _tiles(large, theirs, list(entity.nouns).index("person"))
            theirs = _read(student.teacher(_inputs(small, False)), small, False, words)
        else:
            cells = random.randint(*(_FAST_CELLS if kind < 0.26 else _STUDENT_CELLS))
            small = resized(large, *grid(large.shape[3] / large.shape[2], cells))
        stretched = kind >= 0.26
        # With every token kept at first, the chooser learns what each would have come to.
        most = _TEACHER_CELLS if done < 0.1 else random.randint(112, 144)
        out = student(_inputs(small, stretched), most=most)
        parts, wanted = _likeness(_read(out, small, stretched, words), theirs)
        if not closer:
            ours = components(out, small)
            target = functional.interpolate(shown["patch"], ours.shape[2:], mode="bilinear")
            parts["patches"] = functional.mse_loss(ours, target) * 2
        return parts | {"choice": _choice(out, wanted)}

    student.train(losses, STEPS, RATE)
    return student
