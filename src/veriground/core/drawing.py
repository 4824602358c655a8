"""Boxes and a legend on a picture."""

import base64
import io
from collections.abc import Callable
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

from veriground.core.boxes import Array
from veriground.core.files import PathLike, replacing

PALETTE = ("#2ee66b", "#38bdf8", "#facc15", "#e879f9", "#fb923c", "#5eead4")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
BACKGROUND = "#18181b"
FALSE = "#ff6b6b"
QUALITY = 86
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


class Mark(NamedTuple):
    phrase: str
    verdict: str
    score: float | None
    boxes: Array
    false_spans: list[tuple[int, int]]


def font(size: float) -> Font:
    return ImageFont.load_default(max(round(size), 9))


def shorten(text: str, face: Font, width: float) -> str:
    """As much of one line as fits."""
    text = "".join(" " if character.isspace() else character for character in text[:200])
    if face.getlength(text) <= width:
        return text
    while text and face.getlength(text + "...") > width:
        text = text[:-1]
    return text + "..."


def draw_marks(marks: list[Mark], image: Image.Image) -> Image.Image:
    """The copy keeps the picture's size. The legend lies over its bottom, false words in red."""
    canvas = image.convert("RGB")
    canvas.info = {}  # It is upright and sRGB now, whatever the file said.
    pen = ImageDraw.Draw(canvas, "RGBA")
    size = max(min(canvas.width / 30, canvas.height / 24, canvas.height / 4 / len(marks)), 9)
    face, line = font(size), size * 1.45
    colours = iter(PALETTE * len(marks))
    inks = [next(colours) if len(mark.boxes) else "#d4d4d8" for mark in marks]
    for index, (mark, ink) in enumerate(zip(marks, inks, strict=True)):
        inset = size / 5 * sum(len(earlier.boxes) > 0 for earlier in marks[:index])
        for x1, y1, x2, y2 in mark.boxes.tolist():
            # Later boxes are drawn a little smaller, so that equal ones both show.
            gap = min(inset, (x2 - x1) / 20, (y2 - y1) / 20)
            corners = x1 + gap, y1 + gap, x2 - gap, y2 - gap
            pen.rectangle(corners, outline=ink, width=max(round(size / 6), 2))
    top = canvas.height - line * len(marks) - size / 2
    pen.rectangle((0, top, canvas.width, canvas.height), fill=(0, 0, 0, 185))
    for index, (mark, ink) in enumerate(zip(marks, inks, strict=True)):
        y, left = top + size * 0.35 + line * index, size / 2 + face.getlength("unsure 0.00  ")
        label = mark.verdict if mark.score is None else f"{mark.verdict} {mark.score:.2f}"
        pen.text((size / 2, y), label, FALSE if mark.verdict == "absent" else ink, face)
        text, done = shorten(mark.phrase, face, canvas.width - left - size / 2), 0
        for start, end in [*sorted(mark.false_spans), (len(text), len(text))]:
            pen.text((left + face.getlength(text[:done]), y), text[done:start], ink, face)
            x1, x2 = (left + face.getlength(text[:cut]) for cut in (start, end))
            pen.text((x1, y), text[start:end], FALSE, face)
            if x2 > x1:
                pen.line((x1, y + size * 1.15, x2, y + size * 1.15), FALSE, max(int(size / 10), 1))
            done = end
    return canvas


def stack(sheets: list[Image.Image]) -> Image.Image:
    """Several pictures, one under another."""
    size = max(sheet.width for sheet in sheets), sum(sheet.height for sheet in sheets)
    page, top = Image.new("RGB", size, BACKGROUND), 0
    for sheet in sheets:
        page.paste(sheet, (0, top))
        top += sheet.height
    return page


def jpeg(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "JPEG", quality=QUALITY)
    return file.getvalue()


def data_address(save: Callable[..., object], kind: str, **options: Any) -> str:
    """What an image's `save` or a figure's `savefig` writes, for an img tag that loads nothing."""
    save(file := io.BytesIO(), format=kind, **options)
    return f"data:image/{kind};base64," + base64.b64encode(file.getvalue()).decode()


def save_picture(image: Image.Image, path: PathLike) -> None:
    """The format follows the suffix, one of `PICTURE_SUFFIXES`."""
    with replacing(path) as temporary:
        image.save(temporary, quality=90, compress_level=3)
