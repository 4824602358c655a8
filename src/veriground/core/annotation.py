"""Answers on a picture: boxes and masks, with a legend under it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from veriground.core.boxes import Array, areas
from veriground.core.drawing import BACKGROUND, FALSE, PALETTE, QUIET, Font, font, stack, tint
from veriground.core.masks import Mask

_PLAIN = "#e4e4e7"
_LEAST_WIDTH = 240
"""Of the legend, in pixels. A narrower picture is padded."""


class Mark(NamedTuple):
    """One answer, as it is drawn."""

    phrase: str
    verdict: str
    score: float | None
    boxes: Array
    """(N, 4) in pixels of the picture that is drawn on."""
    masks: list[Mask]
    false_spans: list[tuple[int, int]]
    note: str
    """Follows the phrase, in grey."""


class _Key(NamedTuple):
    """What ties a phrase in the legend to its boxes."""

    ink: str
    number: str
    """Empty if only one phrase has boxes."""


def _keys(marks: Sequence[Mark]) -> dict[int, _Key]:
    boxed = [index for index, mark in enumerate(marks) if len(mark.boxes)]
    return {
        index: _Key(PALETTE[place % len(PALETTE)], str(place + 1) * (len(boxed) > 1))
        for place, index in enumerate(boxed)
    }


def _badge(pen: ImageDraw.ImageDraw, x: float, y: float, side: float, key: _Key) -> None:
    pen.rectangle((x, y, x + side, y + side), key.ink)
    face = font(side if len(key.number) < 2 else side * 0.75)
    pen.text((x + side / 2, y + side / 2), key.number, "black", face, "mm")


def _boxes(canvas: Image.Image, clean: Image.Image, marks: Sequence[Mark], size: float) -> None:
    pen, keys, width = ImageDraw.Draw(canvas), _keys(marks), max(round(size / 7), 2)
    masks = [(mask, key.ink) for index, key in keys.items() for mask in marks[index].masks]
    for mask, ink in sorted(dict(reversed(masks)).items(), key=lambda pair: -pair[0].area):
        scale = np.tile(np.divide(canvas.size, (mask.width, mask.height)), 2)
        if mask.area < mask.width * mask.height:  # "At night" needs no tint over everything.
            tint(canvas, clean, mask, scale * mask.box, ink, width // 2)
    drawn, corners = np.zeros((0, 4)), []
    for index, key in keys.items():
        boxes = marks[index].boxes
        for box, area in zip(boxes, areas(boxes), strict=True):
            thickness = min(width, max(int(area**0.5 / 16), 1))
            # A box that repeats earlier ones is drawn inside them, so that each shows.
            repeats = int((np.abs(drawn - box).max(axis=1) < width).sum())
            gap = min(repeats * thickness, *(box[2:] - box[:2]) / 3)
            x1, y1, x2, y2 = (box + np.array([gap, gap, -gap, -gap])).tolist()
            x2, y2, rim = max(x2 - 1, x1), max(y2 - 1, y1), max(thickness // 3, 1)
            if not repeats:  # A dark rim, for a green box on grass.
                pen.rectangle((x1 - rim, y1 - rim, x2 + rim, y2 + rim), None, BACKGROUND, rim)
            pen.rectangle((x1, y1, x2, y2), None, key.ink, thickness)
            drawn = np.vstack([drawn, box])
        # Badges hide small things, so until the colours run out only the best box has one.
        numbered = boxes[: None if len(keys) > len(PALETTE) else bool(key.number)]
        corners += [(left, top, key) for left, top in numbered[:, :2].tolist()]
    side, taken = size * 0.8, list[tuple[float, float]]()
    for left, top, key in corners:  # Above each box, and beside any badge that is there already.
        x, y = min(left, canvas.width - side), max(top - side, 0)
        while any(abs(x - a) < side and abs(y - b) < side for a, b in taken):
            x += side / 4
        taken.append((x, y))
        _badge(pen, x, y, side, key)


def _words(mark: Mark, ink: str) -> Iterator[list[tuple[str, str]]]:
    """Each word with its space, as pieces of (text, colour). A very long word is cut up."""
    colours = [ink] * len(mark.phrase) + [QUIET] * (len(mark.note) + 1)
    for start, end in mark.false_spans:
        colours[start:end] = [FALSE] * (end - start)
    for word in re.finditer(r"(\S{1,14})(\s*)", f"{mark.phrase} {mark.note}"):
        runs = groupby(range(*word.span(1)), colours.__getitem__)
        pieces = [("".join(word.string[at] for at in run), colour) for colour, run in runs]
        yield pieces + [(" ", ink)] * bool(word[2])


def _wrapped(
    mark: Mark, ink: str, face: Font, width: float
) -> Iterator[tuple[float, int, str, str]]:
    """Each piece of text, after its x and its line, and before its colour."""
    x, line = 0.0, 0
    for pieces in _words(mark, ink):
        if x and x + face.getlength("".join(text for text, _ in pieces).rstrip()) > width:
            x, line = 0.0, line + 1
        for text, colour in pieces:
            yield x, line, text, colour
            x += face.getlength(text)


def _legend(marks: Sequence[Mark], width: int, size: float) -> Image.Image:
    """A row for each answer. False words are red and underlined."""
    face, step, keys = font(size), size * 1.4, _keys(marks)
    left = size * 1.8 + face.getlength("unsure 0.00  ")
    inks = [keys[index].ink if index in keys else _PLAIN for index in range(len(marks))]
    texts = [
        list(_wrapped(mark, ink, face, width - left - size / 2))
        for mark, ink in zip(marks, inks, strict=True)
    ]
    tops = size / 2 + step * np.cumsum([0, *(text[-1][1] + 1 if text else 1 for text in texts)])
    legend = Image.new("RGB", (width, round(tops[-1] + size / 6)), BACKGROUND)
    pen = ImageDraw.Draw(legend)
    for index, (mark, top) in enumerate(zip(marks, tops.tolist(), strict=False)):
        if index in keys:
            _badge(pen, size / 2, top + size / 10, size * 0.9, keys[index])
        label = mark.verdict if mark.score is None else f"{mark.verdict} {mark.score:.2f}"
        pen.text((size * 1.8, top), label, FALSE if mark.verdict == "absent" else inks[index], face)
        for x, line, text, colour in texts[index]:
            pen.text((left + x, y := top + line * step), text, colour, face)
            if colour == FALSE:
                under = left + x, y + size * 1.1, left + x + face.getlength(text), y + size * 1.1
                pen.line(under, FALSE, max(int(size / 12), 1))
    return legend


def annotated(image: Image.Image, marks: Sequence[Mark], legend: bool = True) -> Image.Image:
    """The picture keeps its size and its place. The legend is added under it, and hides nothing."""
    canvas = image.convert("RGB")
    canvas.info = {}  # It is upright and sRGB now, whatever the file said.
    size = max(min(canvas.width / 32, (canvas.width * canvas.height) ** 0.5 / 30), 12)
    _boxes(canvas, image, marks, size)
    if not legend:
        return canvas
    return stack([canvas, _legend(marks, max(canvas.width, _LEAST_WIDTH), size)])
