"""A picture of the reasoning: each word's heat map and score beside the answer."""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from veriground.core.boxes import Array
from veriground.core.drawing import BACKGROUND, FALSE, PALETTE, font, shorten
from veriground.core.result import Evidence, Result
from veriground.language.words import PERSON_WORDS
from veriground.vision.scene import Scene

_PANEL_PIXELS = 330 * 270
_COLUMNS = 5
_GAP, _CAPTION = 8, 48
_QUIET = "#a1a1aa"
_RAMP = np.array([[20, 20, 60], [120, 30, 140], [235, 80, 50], [255, 200, 40], [255, 255, 200]])


Maps = dict[tuple[int, int], Array]
"""The span of each checked word, to its (rows, columns) map."""


class Panel(NamedTuple):
    heat: Array
    caption: str


def resized(heat: Array, size: tuple[int, int]) -> Array:
    image = Image.fromarray(heat.astype(np.float32)).resize(size, Image.Resampling.BICUBIC)
    return np.asarray(image).clip(0, 1)


def tinted(heat: Array, size: tuple[int, int]) -> Array:
    """(height, width, 3) from 0 to 255."""
    heat, steps = resized(heat, size), np.linspace(0, 1, len(_RAMP))
    return np.stack([np.interp(heat, steps, channel) for channel in _RAMP.T], axis=-1)


def _overlay(photo: Image.Image, heat: Array) -> Image.Image:
    tint = tinted(heat, photo.size)
    grey = np.asarray(photo.convert("L"), float)[..., None]
    return Image.fromarray((0.4 * grey + 0.6 * tint).astype(np.uint8))


def _details(item: Evidence) -> str:
    seen = f", looks {'like a ' * (item.seen in PERSON_WORDS)}{item.seen}" if item.seen else ""
    seen = f', reads "{item.seen}"' if seen and item.module == "writing" else seen
    return f"{item.module}: {'holds' if item.holds else 'false'} {item.score:.2f}{seen}"


def sheet(scene: Scene, result: Result, maps: Maps, together: Panel | None) -> Image.Image:
    photo = Image.open(io.BytesIO(scene.preview)) if scene.preview else scene.thumbnail()
    aspect = min(max(scene.width / scene.height, 0.6), 2.5)
    size = round((_PANEL_PIXELS * aspect) ** 0.5), round((_PANEL_PIXELS / aspect) ** 0.5)
    photo = photo.convert("RGB").resize(size, Image.Resampling.LANCZOS)
    marked, outline = photo.copy(), PALETTE[0] if result.box else _QUIET
    for box in [match.box for match in result.matches] or [result.closest or (0, 0, 0, 0)]:
        corners = np.multiply(box, [size[0] / scene.width, size[1] / scene.height] * 2)
        ImageDraw.Draw(marked).rectangle(corners.tolist(), None, outline, 3)
    ink = {"found": PALETTE[0], "absent": FALSE, "unsure": _QUIET}[result.verdict]
    title = f"{result.verdict} {result.score:.2f}"
    panels = [(marked, title, "" if result.box else "the closest candidate is in grey", ink)]
    for item in (item for item in result.evidence if item.span in maps):
        ink = "white" if item.holds else FALSE
        panels.append((_overlay(photo, maps[item.span]), item.words, _details(item), ink))
    if together:
        panels.append((_overlay(photo, together.heat), "together", together.caption, "white"))
    return _laid_out(panels, result)


def _laid_out(panels: list[tuple[Image.Image, str, str, str]], result: Result) -> Image.Image:
    width, height = panels[0][0].size
    columns, rows = min(max(len(panels), 3), _COLUMNS), -(-len(panels) // _COLUMNS)
    across, down, top = width + _GAP, height + _CAPTION + _GAP, 66
    page = Image.new("RGB", (columns * across + _GAP, top + rows * down), BACKGROUND)
    pen, large, small = ImageDraw.Draw(page), font(20), font(14)
    pen.text((_GAP, 10), shorten(result.phrase, large, page.width - 2 * _GAP), "white", large)
    pen.text((_GAP, 38), shorten(result.reason, small, page.width - 2 * _GAP), _QUIET, small)
    for index, (picture, title, details, ink) in enumerate(panels):
        x, y = _GAP + index % columns * across, top + index // columns * down
        page.paste(picture, (x, y))
        pen.text((x, y + height + 3), shorten(title, large, width), ink, large)
        pen.text((x, y + height + 28), shorten(details, small, width), _QUIET, small)
    return page
