"""A contact sheet of labelled photos, to judge a run at a glance."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from veriground.core.boxes import as_boxes, intersections
from veriground.core.drawing import BACKGROUND, PALETTE, font, shorten
from veriground.core.errors import InputError
from veriground.datasets.labelled import Labelled, Photos, rings
from veriground.media.images import read_frame

MOST_PHOTOS = 60
_CELL, _COLUMNS, _GAP, _CAPTION = (360, 270), 5, 8, 24
_TEXT, _TINT = 13, "50"
"""The size of the letters, and a mask's opacity in hexadecimal."""


def _chosen(photos: Photos) -> list[Labelled]:
    """The labelled ones, then the unsure, then the negatives: as many of each as can be had,
    spread evenly over the folder."""
    order = ("labelled", "unsure", "negative")
    outcomes = np.array([order.index(each.outcome) for each in photos()])
    groups, wanted = [np.flatnonzero(outcomes == n) for n in range(len(order))], set[int]()
    for done, group in enumerate(sorted(groups, key=len)):
        count = min(len(group), (MOST_PHOTOS - len(wanted)) // (len(groups) - done))
        wanted.update(group[np.linspace(0, len(group) - 1, count).astype(int)].tolist())
    some = (each for number, each in enumerate(photos()) if number in wanted)
    return sorted(some, key=lambda each: order.index(each.outcome))


def _drawn(photo: Labelled) -> Image.Image:
    """An unsure object is white, and has a question mark."""
    scale = min(_CELL[0] / photo.width, _CELL[1] / photo.height)
    size = max(round(photo.width * scale), 1), max(round(photo.height * scale), 1)
    image = Image.new("RGB", size, "gray")
    with suppress(InputError):  # An index may be labelled while its photos are away.
        image = read_frame(photo.path).pixels.resize(size)
    pen, face, names = ImageDraw.Draw(image, "RGBA"), font(_TEXT), list(photo.findings)
    tags = []
    for verdict in ("unsure", "found"):
        for number, match in photo.instances(verdict):
            ink = PALETTE[number % len(PALETTE)] if verdict == "found" else "#ffffff"
            for ring in rings(match) if match.rle else ():
                pen.polygon((ring * scale).ravel().tolist(), ink + _TINT, ink)
            x1, y1, x2, y2 = (as_boxes(match.box)[0] * scale).tolist()
            pen.rectangle((x1, y1, x2, y2), None, ink, 2)
            text = shorten(names[number], face, size[0] / 2) + "?" * (verdict == "unsure")
            place = max(min(x1, size[0] - face.getlength(text)), 0), max(y1 - _TEXT - 2, 0)
            tags.append((place, text, ink))
    taken: list[Any] = []
    for (x, y), text, ink in tags:
        while intersections(as_boxes(pen.textbbox((x, y), text, face)), as_boxes(taken)).any():
            y += _TEXT
        taken.append(pen.textbbox((x, y), text, face))
        pen.text((x, y), text, ink, face, stroke_width=2, stroke_fill="black")
    return image


def _grid(photos: Sequence[Labelled]) -> Image.Image:
    across, down = _CELL[0] + _GAP, _CELL[1] + _CAPTION + _GAP
    columns, rows = min(len(photos), _COLUMNS), -(-len(photos) // _COLUMNS)
    page = Image.new("RGB", (columns * across + _GAP, rows * down + _GAP), BACKGROUND)
    pen, face = ImageDraw.Draw(page), font(_TEXT)
    for index, photo in enumerate(photos):
        x, y = _GAP + index % columns * across, _GAP + index // columns * down
        page.paste(image := _drawn(photo), (x, y + _CELL[1] - image.height))
        caption = f"{photo.outcome}  {photo.name}".encode(errors="replace").decode()
        pen.text((x, y + _CELL[1] + 3), shorten(caption, face, _CELL[0]), "#d4d4d8", face)
    return page


def label_sheet(photos: Photos) -> Image.Image:
    return _grid(_chosen(photos))
