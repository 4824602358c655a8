"""Trains the colour module: first the namer of pixels, then the reader of boxes."""

import numpy as np
import torch
from PIL import Image, ImageEnhance
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array, centres, sizes
from veriground.datasets.ebay import Swatch
from veriground.language.words import COLOURS
from veriground.media.images import read_frame
from veriground.runtime.text import TextEncoder
from veriground.scorers import colour
from veriground.scorers.base import perceptron
from veriground.scorers.colour import Colour, columns_of
from veriground.scorers.pixels import CONTEXT, FEATURES, pixel_features
from veriground.training.data.labels import Example, Labels, Subject
from veriground.training.fitting import Parameters, Schedule, fit, layer, layers, logistic, stacked
from veriground.training.parts.attribute import matched_boxes
from veriground.vision.encoder import PATCH_WIDTH, thumbnail_of
from veriground.vision.regions import Regions

_NAMER = Schedule(epochs=8, batch=96, rate=8e-3, decay=0.05)
_READER = Schedule(epochs=8, batch=128, rate=3e-3, decay=0.3)
_BAG = 24
"""Pixels drawn together from one mask or box."""
_VARIANTS = 6
_NOISE = torch.full((FEATURES,), 0.05).index_fill(0, torch.tensor(CONTEXT), 0.3)
"""More on the context, or a few hundred photos are told apart by their backgrounds."""


def _coloured(labels: Labels) -> list[Subject]:
    return [
        subject
        for subject in labels.subjects
        if subject.colours and (len(subject.boxes) == 1 or len(subject.colours) == 1)
    ]


def _swatch_bags(swatch: Swatch, rng: np.random.Generator) -> dict[str, Array]:
    """Masked pixels of the photo as it is, and under other framings and exposures."""
    photo, mask = read_frame(swatch.path).pixels, Image.open(swatch.mask).convert("L")
    bags = []
    for variant in range(_VARIANTS):
        image, frame = photo, (0, 0, *photo.size)
        if variant:
            image = ImageEnhance.Brightness(photo).enhance(rng.uniform(0.85, 1.15))
            image = ImageEnhance.Color(image).enhance(rng.uniform(0.8, 1.15))
            cut = rng.uniform(0, 0.2, 4) * [*photo.size, *photo.size]
            frame = tuple((frame + cut * [1, 1, -1, -1]).astype(int).tolist())
        small = thumbnail_of(image.crop(frame))
        covered = np.asarray(mask.resize(photo.size).crop(frame).resize(small.size)) > 127
        if len(chosen := np.flatnonzero(covered)):
            bags.append(pixel_features(small)[rng.choice(chosen, (4, _BAG))])
    pixels = np.concatenate(bags) if bags else np.zeros((0, _BAG, FEATURES), np.float32)
    label = np.full(len(pixels), COLOURS.index(swatch.colour))
    return {"pixels": pixels, "colour": label, "masked": np.ones(len(pixels), bool)}


def _phrase_bags(examples: list[Example], rng: np.random.Generator) -> list[dict[str, Array]]:
    """Pixels from the middle of each box that captions give one colour; only some will have it."""
    rows = []
    for labels, scene in examples:
        single = [each for each in _coloured(labels) if len(each.colours) == 1]
        plain = [each for each in single if each.colours <= {*COLOURS}]
        if plain and not scene.monochrome:
            small = scene.thumbnail()
            features = pixel_features(small).reshape(small.height, small.width, -1)
            boxes = np.array([each.boxes[0] for each in plain]) / ([scene.width, scene.height] * 2)
            offsets = rng.uniform(-0.3, 0.3, (_BAG, 2))
            points = centres(boxes)[:, None] + sizes(boxes)[:, None] * offsets
            x, y = np.moveaxis((points.clip(0, 0.999) * small.size).astype(int), -1, 0)
            label = np.array([COLOURS.index(min(each.colours)) for each in plain])
            masked = np.zeros(len(plain), bool)
            rows.append({"pixels": features[y, x], "colour": label, "masked": masked})
    return rows


def namer_data(swatches: list[Swatch], examples: list[Example]) -> Parameters:
    rng = np.random.default_rng(0)
    return stacked([_swatch_bags(swatch, rng) for swatch in swatches] + _phrase_bags(examples, rng))


def train_namer(data: Parameters) -> dict[str, Array]:
    weights = layers("namer", FEATURES, 48, 32, len(COLOURS))
    from_phrases = torch.bincount(data["colour"][~data["masked"]], minlength=len(COLOURS)) + 1.0
    rarity = (from_phrases.mean() / from_phrases) ** 0.7

    def loss(rows: Tensor) -> Tensor:
        pixels, label, masked = data["pixels"][rows], data["colour"][rows], data["masked"][rows]
        pixels = pixels + torch.randn(len(rows), 1, FEATURES) * _NOISE
        logs = functional.log_softmax(perceptron(weights, "namer", pixels), dim=-1)
        right = logs.gather(2, label[:, None, None].expand(-1, _BAG, 1))[..., 0]
        best_half = right.topk(_BAG // 2, dim=1).values.mean(1)
        return -torch.where(masked, right.mean(1), best_half * rarity[label] * 0.5).mean()

    return fit("colour namer", weights, loss, len(data["colour"]), _NAMER)


def box_data(examples: list[Example], namer: dict[str, Array]) -> Parameters:
    rows = []
    for labels, scene in examples:
        chosen = [(subject, box) for subject in _coloured(labels) for box in subject.boxes[:3]]
        if not chosen or scene.monochrome:
            continue
        true = np.zeros((len(chosen), len(COLOURS)), np.float32)
        known = np.ones_like(true)
        for row, (subject, _) in enumerate(chosen):
            for columns in sorted(map(columns_of, subject.colours), key=len, reverse=True):
                # A shade such as teal is partly each of its basic colours.
                true[row, columns], known[row, columns] = 1, 1 / len(columns) ** 2
        boxes = np.array([box for _, box in chosen])
        regions = Regions(scene, np.vstack([boxes, matched_boxes(scene, boxes)]))
        inputs = colour.box_inputs(regions, colour.running_sums(namer, scene.thumbnail()))
        inputs |= {"true": np.tile(true, (2, 1)), "known": np.tile(known, (2, 1))}
        rows.append({name: values.astype(np.float16) for name, values in inputs.items()})
    return stacked(rows)


def train_reader(data: Parameters, vectors: Array) -> dict[str, Array]:
    count = len(COLOURS)
    weights = layer("mask.patch", 512, PATCH_WIDTH, 0.1)
    weights |= layer("mask.place", 512, colour.SIDE**2, 0.1)
    weights |= layer("object", 512, 48) | layers("each", colour.CUES, 16, 1)
    weights |= layers("all", colour.CUES * count + 48 + 4, 128, count)
    share = (data["true"] * data["known"]).float().mean(0).clamp(1e-3, 0.5)
    weights |= {"vectors": torch.from_numpy(vectors), "prior": share.logit()}

    def loss(rows: Tensor) -> Tensor:
        x = {name: values[rows].float() for name, values in data.items()}
        x["embedding"] = functional.dropout(x["embedding"], 0.1)
        # With the prior added here, what is left is the evidence at even odds.
        return logistic(colour.forward(weights, x, torch) + weights["prior"], x["true"], x["known"])

    return fit("colour", weights, loss, len(data["true"]), _READER)


def train_colour(swatches: list[Swatch], examples: list[Example], text: TextEncoder) -> Colour:
    namer = train_namer(namer_data(swatches, examples))
    vectors = np.stack([text.word(name) for name in COLOURS])
    return Colour(namer | train_reader(box_data(examples, namer), vectors), {})
