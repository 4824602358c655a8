"""Reads the writing in a picture with RapidOCR, and keeps the lines in its Scene."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial
from importlib import metadata, util
from threading import Lock
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached
from PIL import Image

from veriground.core.boxes import Array, Box, to_pixels
from veriground.core.errors import VerigroundError, require
from veriground.runtime.cores import network_threads
from veriground.vision.numerals import numeral_boxes
from veriground.vision.scene import Scene

Picture = Callable[[], Image.Image | None]

_MAP = "writing"
_LEAST_PIXELS, _MOST_PIXELS = 960 * 720, 1600 * 1200
"""A picture is scaled to lie between these before lines are looked for."""
_MOST_LINES = 150
"""Of one look, only so many of the largest lines are read."""
_LONGEST_LINE = 40
"""In heights of the line. A longer one is squeezed."""
_LINE_HEIGHT = 48
_UPRIGHT = 1.3
"""A line that is so many times as tall as wide may run up or down, or be one tall digit."""
_CERTAIN, _SURE, _LEGIBLE = 0.99, 0.9, 0.5


class Line(NamedTuple):
    """One line of writing."""

    text: str
    """Empty where there seems to be writing, but it cannot be read."""
    box: Box
    """(x1, y1, x2, y2) in pixels of the Scene."""
    confidence: float
    """From 0 to 1, that its letters were read rightly."""


def can_read() -> bool:
    """Whether the `text` extra is installed."""
    return util.find_spec("rapidocr") is not None


def has_writing(scene: Scene) -> bool:
    """Whether the Scene's picture has been read and the lines stored, even if there were none."""
    return _MAP in scene.maps


def with_writing(scene: Scene) -> Scene:
    """The Scene with its picture's lines in its maps, so that they are stored with it."""
    if has_writing(scene):
        return scene
    stored = json.dumps(written_lines(scene), ensure_ascii=False, separators=(",", ":"))
    return replace(scene, maps={**scene.maps, _MAP: np.frombuffer(stored.encode(), np.uint8)})


def was_read(scene: Scene) -> bool:
    """Whether `written_lines` has the Scene's lines already."""
    return has_writing(scene) or (scene.picture is not None and None in _looks(scene.picture))


def written_lines(scene: Scene) -> tuple[Line, ...]:
    """From top to bottom: the stored lines, or else those read from the picture now."""
    if has_writing(scene):
        stored = json.loads(scene.maps[_MAP].tobytes())
        return tuple(Line(text, tuple(box), confidence) for text, box, confidence in stored)
    looks = _looks(scene.picture) if scene.picture else {}
    if None not in looks:
        if (picture := scene.crop()) is None:
            raise VerigroundError(f"{scene.image or 'the picture'} is not at hand to be read")
        pixels = min(max(picture.width * picture.height, _LEAST_PIXELS), _MOST_PIXELS)
        looks[None] = _read(picture, (0, 0, scene.width, scene.height), pixels)
    return looks[None]


def lines_within(scene: Scene, box: Box, side: int | None) -> tuple[Line, ...]:
    """From a closer look at one box, scaled to a mean side of so many pixels. Without a `side`,
    only a shirt's number is looked for. There are none if the picture is not at hand."""
    if scene.picture is None or not can_read():
        return ()
    if (box, side) not in (looks := _looks(scene.picture)):
        crop = replace(scene, picture=partial(_decoded, scene.picture)).crop(box)
        if crop is None:
            return ()
        looks[box, side] = _read(crop, box, side**2) if side else _read_numerals(crop, box)
    return looks[box, side]


@cached(WeakKeyDictionary(), key=lambda picture: picture, lock=Lock())
def _looks(picture: Picture) -> dict[tuple[Box, int | None] | None, tuple[Line, ...]]:
    """What has been read of a picture, which is kept for as long as any Scene of it lives."""
    return {}


@lru_cache(maxsize=1)
def _decoded(picture: Picture) -> Image.Image | None:
    """Saves decoding a file again for each of a phrase's closer looks."""
    return picture()


def _read(picture: Image.Image, window: Box, pixels: int) -> tuple[Line, ...]:
    """`picture` shows the `window` of a Scene. Lines are looked for on a copy of so many pixels."""
    zoom = (pixels / picture.width / picture.height) ** 0.5
    size = np.clip(np.multiply(picture.size, zoom), 32, 4096).astype(int)
    found = _engine("det")(picture.resize(tuple(size), Image.Resampling.BICUBIC))
    if (quads := getattr(found, "boxes", None)) is None:
        return ()
    quads = quads * np.divide(picture.size, size)
    largest = np.argsort(-np.ptp(quads, axis=1).prod(axis=1), kind="stable")[:_MOST_LINES]
    lines = []
    for quad in quads[np.sort(largest)]:
        box, (text, confidence) = _placed(quad, picture, window), _recognise(picture, quad)
        # Any shape resembles some Chinese character.
        if len(text) > 1 or (text.isalnum() and confidence >= (0 if text.isascii() else _SURE)):
            lines.append(Line(text * (confidence >= _LEGIBLE), box, round(confidence, 2)))
    return tuple(lines)


def _read_numerals(picture: Image.Image, window: Box) -> tuple[Line, ...]:
    """Most of the blobs are folds and shadows, so only what is read with certainty counts. Even
    then, any stroke passes for a 1 or a 7."""
    quads = numeral_boxes(picture)[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
    read = ((quad, *_recognise(picture, quad, upright=True)) for quad in quads)
    return tuple(
        Line(text, _placed(quad, picture, window), round(confidence, 2))
        for quad, text, confidence in read
        if text.isdecimal() and text not in ("1", "7") and confidence >= _CERTAIN
    )


def _placed(quad: Array, picture: Image.Image, window: Box) -> Box:
    """The box round a quadrilateral, in pixels of the Scene."""
    corners = quad * np.subtract(window[2:], window[:2]) / picture.size + window[:2]
    return to_pixels(np.concatenate([corners.min(axis=0), corners.max(axis=0)]), *window[2:])


def _recognise(picture: Image.Image, quad: Array, upright: bool = False) -> tuple[str, float]:
    """The text in a (4, 2) quadrilateral, clockwise from its top left, with its confidence."""
    width, height = (max(float(np.hypot(*(quad[end] - quad[0]))), 1) for end in (1, 3))
    turns = (0, 1, 3) if height > _UPRIGHT * width else (0, 2)
    best = "", 0.0
    for turn in turns[: 1 if upright else None]:
        aspect = height / width if turn % 2 else width / height
        size = round(_LINE_HEIGHT * min(max(aspect, 0.25), _LONGEST_LINE)), _LINE_HEIGHT
        corners = np.roll(quad, -turn, axis=0)[[0, 3, 2, 1]].ravel().tolist()
        # Sampled at twice the size, so that large letters are not aliased.
        twice = 2 * size[0], 2 * size[1]
        line = picture.transform(twice, Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)
        read = _engine("rec")(line.reduce(2))
        text, confidence = read.txts[0].strip(), float(read.scores[0])
        if text and confidence > best[1]:
            best = text, confidence
        if best[1] >= _SURE and (turn or height < 2.5 * width):
            break
    return best


@cached({}, lock=Lock())
def _engine(stage: str) -> Any:
    """RapidOCR with one stage, "det" or "rec". Given a model's path, it downloads nothing."""
    rapidocr = require("rapidocr", "text")
    options = {
        **{f"Global.use_{each}": each == stage for each in ("det", "cls", "rec")},
        f"{stage.title()}.model_path": _packaged_model(stage),
        "Global.log_level": "error",
        "Global.use_preprocess_img": False,
        "Global.use_vertical_padding": False,
        "Det.limit_side_len": 32,
        "Det.thresh": 0.2,
        "Det.box_thresh": 0.35,
        "Rec.rec_img_shape": [3, _LINE_HEIGHT, 2 * _LINE_HEIGHT],
        "EngineConfig.onnxruntime.intra_op_num_threads": network_threads(),
    }
    return rapidocr.RapidOCR(params=options)


@cache
def _packaged_model(stage: str) -> str:
    files = metadata.files("rapidocr") or ()
    for file in (file for file in files if file.match(f"*_{stage}*.onnx")):
        return str(file.locate())
    raise VerigroundError("this copy of rapidocr carries no models; install it again with pip")
