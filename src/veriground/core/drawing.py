"""What all our pictures share: colours, text, tinted masks, and saving."""

import base64
import io
from collections.abc import Callable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageFont

from veriground.core.boxes import Array
from veriground.core.files import PathLike, replacing
from veriground.core.masks import Mask

PALETTE = ("#2ee66b", "#38bdf8", "#facc15", "#e879f9", "#fb923c", "#5eead4")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
BACKGROUND = "#18181b"
FALSE = "#ff6b6b"
QUIET = "#a1a1aa"
QUALITY = 86
_TINT = 80
"""A mask's opacity, of 255."""
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@lru_cache(maxsize=32)
def font(size: float) -> Font:
    """Matplotlib's DejaVu Sans, as Pillow's own font has no accents, Greek or Cyrillic."""
    package = Path(getattr(find_spec("matplotlib"), "origin", "")).parent
    file = package / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"
    return ImageFont.truetype(file, max(round(size * 0.9), 9))


def shorten(text: str, face: Font, width: float) -> str:
    """As much of one line as fits."""
    text = "".join(" " if character.isspace() else character for character in text[:200])
    if face.getlength(text) <= width:
        return text
    while text and face.getlength(text + "...") > width:
        text = text[:-1]
    return text + "..."


def tint(
    canvas: Image.Image, clean: Image.Image, mask: Mask, place: Array, ink: str, edge: int
) -> None:
    """Paints a mask so that its own box lies at `place` (xyxy), with a rim `edge` pixels wide.

    `clean` is the canvas before any painting. A tint replaces those under it, as a mix is muddy.
    """
    x1, y1, x2, y2 = (round(value) for value in place.tolist())
    if not mask.area or x2 <= x1 or y2 <= y1:
        return
    patch = Image.fromarray(mask.patch(mask.box)).convert("L")
    shape = core = patch.resize((x2 - x1, y2 - y1), Image.Resampling.BILINEAR)
    for x, y in ((edge, 0), (-edge, 0), (0, edge), (0, -edge)):
        core = ImageChops.darker(core, shape.crop((x, y, x + shape.width, y + shape.height)))
    opacity = ImageChops.subtract(shape, core.point(lambda level: level * (255 - _TINT) // 255))
    canvas.paste(clean.crop((x1, y1, x2, y2)), (x1, y1), shape)
    canvas.paste(ink, (x1, y1, x2, y2), opacity)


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
