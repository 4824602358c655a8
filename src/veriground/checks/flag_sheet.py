"""A contact sheet of the first flags: each box up close, with what is wrong with it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from veriground.checks.label_ranking import LabelFlag
from veriground.core.boxes import as_boxes, to_pixels, union
from veriground.core.drawing import BACKGROUND, FALSE, PALETTE, font, shorten
from veriground.core.errors import InputError
from veriground.media.images import read_frame

MOST_FLAGS = 100
_COLUMNS, _SIDE, _GAP, _LINE = 6, 250, 8, 18
_CONTEXT, _LEAST_VIEW = 1.5, 120
"""The view is so many times as large as the boxes, and at least so many pixels."""
_TEXT, _DIM, _SUGGESTED = "#fafafa", "#a1a1aa", PALETTE[0]


def _view(path: Path, flag: LabelFlag) -> Image.Image:
    try:
        frame = read_frame(path)
    except InputError:  # It has gone since it was checked.
        return Image.new("RGB", (_SIDE, _SIDE), "gray")
    size = np.array([frame.width, frame.height])
    shown = [(flag.box, FALSE), (flag.suggested_box != flag.box and flag.suggested_box, _SUGGESTED)]
    boxes = [(np.clip(box, 0, np.tile(size, 2)), ink) for box, ink in shown if box]
    low, high = union(as_boxes([box for box, _ in boxes])).reshape(2, 2)
    sides = np.minimum(max((high - low).max() * _CONTEXT, _LEAST_VIEW), size)
    start = ((low + high - sides) / 2).clip(0, size - sides)
    region = np.append(start, start + sides) * frame.pixels.width / frame.width
    zoom = _SIDE / sides.max()
    view = frame.pixels.crop(to_pixels(region, *frame.pixels.size))
    view = view.resize((max(round(sides[0] * zoom), 1), max(round(sides[1] * zoom), 1)))
    for box, ink in boxes:
        corners = to_pixels(
            (box - np.tile(start, 2)) * zoom, view.width - 1 or 1, view.height - 1 or 1
        )
        ImageDraw.Draw(view).rectangle(corners, outline=ink, width=2)
    return view


def _title(flag: LabelFlag) -> str:
    if flag.kind == "class":
        return f"{flag.name} -> {flag.suggested_name}"
    if flag.kind == "missing":
        return f"missing {flag.suggested_name}"
    return f"{'bad box' if flag.suggested_box else 'remove'}: {flag.name}"


def flag_sheet(flags: Sequence[LabelFlag], root: Path) -> Image.Image:
    """The label is drawn in red, and a suggested box in green."""
    shown, face = flags[:MOST_FLAGS], font(13)
    across, down, top = _SIDE + _GAP, _SIDE + 2 * _LINE + 2 * _GAP, _LINE + 2 * _GAP
    columns, rows = min(max(len(shown), 3), _COLUMNS), -(-len(shown) // _COLUMNS)
    sheet = Image.new("RGB", (columns * across + _GAP, top + rows * down), BACKGROUND)
    pen = ImageDraw.Draw(sheet)
    heading = (
        f"The first {len(shown)} of {len(flags):,} flags. Red: the label. Green: a suggested box."
    )
    pen.text((_GAP, _GAP), heading if flags else "No label looks wrong.", _TEXT, face)
    for rank, flag in enumerate(shown):
        x, y = _GAP + rank % _COLUMNS * across, top + rank // _COLUMNS * down
        view = _view(root / flag.image, flag)
        sheet.paste(view, (x + (_SIDE - view.width) // 2, y + (_SIDE - view.height) // 2))
        lines = (
            (f"{rank + 1}. {_title(flag)}", _TEXT),
            (f"{flag.score:.2f}  {flag.image[-30:]}", _DIM),
        )
        for number, (text, ink) in enumerate(lines):
            pen.text((x, y + _SIDE + 3 + number * _LINE), shorten(text, face, _SIDE), ink, face)
    return sheet
