"""Puts the photos of an export into its folder of images, as links or as copies."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from veriground.core.boxes import Box, as_boxes, to_pixels
from veriground.core.files import replacing
from veriground.media.images import read_frame

_PLAIN = (".jpg", ".jpeg", ".png")
_TRAINABLE = (*_PLAIN, ".bmp", ".tif", ".tiff", ".webp")
"""YOLO trainers pass over files with other names, or need a plug-in for them."""
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_TRAINABLE_STARTS = (_JPEG_START, b"\x89P", b"BM", b"II", b"MM", b"RI")
"""The first two bytes of those formats."""
_ORIENTATION = 0x0112
_GREY = (114, 114, 114)
"""YOLO trainers pad their pictures with it."""
_QUALITY = 95


def flat_names(names: Sequence[str], copies: bool) -> dict[str, str]:
    """For one folder of images, in which no two have the same stem. Odd formats become JPEG."""
    flat, taken = {}, set()
    for name in names:
        path = Path(name.replace("/", "__"))
        stem, suffix = path.stem, path.suffix.lower()
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        flat[name] = stem + (suffix if suffix in (_PLAIN if copies else _TRAINABLE) else ".jpg")
    return flat


def copy_upright(source: Path, target: Path) -> None:
    """Byte for byte if any tool would read it rightly, and otherwise in the target's format."""
    with replacing(target) as temporary:
        with suppress(OSError, Image.DecompressionBombError), Image.open(source) as image:
            formats = ("JPEG", "PNG") if source.suffix.lower() in _PLAIN else ("JPEG",)
            plain = image.format in formats and image.mode in ("RGB", "L")
            if plain and image.getexif().get(_ORIENTATION, 1) == 1:
                shutil.copyfile(source, temporary)
                return
        _upright(source).save(temporary, quality=_QUALITY)


def _upright(source: Path) -> Image.Image:
    pixels = read_frame(source, reduce=False).pixels
    pixels.info = {}
    return pixels


def copy_hiding(source: Path, target: Path, hidden: Sequence[Box], shown: Sequence[Box]) -> None:
    """An upright copy with the `hidden` boxes painted grey, except where a `shown` one lies."""
    pixels = _upright(source)
    painted = pixels.copy()
    for box in hidden:
        painted.paste(_GREY, box)
    for box in (to_pixels(each, *pixels.size) for each in as_boxes(shown)):
        painted.paste(pixels.crop(box), box)
    with replacing(target) as temporary:
        painted.save(temporary, quality=_QUALITY)


def link_or_copy(export: Path, source: Path, target: Path) -> None:
    """A link, unless a trainer would pass over the photo or write to it.

    Ultralytics saves again, in place, any JPEG that does not end as JPEGs should, such as a
    phone's motion photo. A photo that lies in the `export` itself is about to be moved.
    """
    if source.is_file():  # An index may be labelled while its photos are away.
        with source.open("rb") as file:
            start = file.read(2)
            file.seek(-len(start), os.SEEK_END)
            end = file.read()
        if source.suffix.lower() not in _TRAINABLE or start not in _TRAINABLE_STARTS:
            copy_upright(source, target)
            return
        is_inside = source.resolve().is_relative_to(export.resolve() / "images")
        if is_inside or (start == _JPEG_START and end != _JPEG_END):
            shutil.copyfile(source, target)
            return
    try:
        target.symlink_to(source.resolve())
    except OSError:  # Windows allows few users to make links.
        shutil.copyfile(source, target)
