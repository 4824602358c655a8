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


def _ends(photo: Path) -> tuple[bytes, bytes]:
    """Its first two bytes, and its last two."""
    with photo.open("rb") as file:
        start = file.read(2)
        file.seek(-len(start), os.SEEK_END)
        return start, file.read()


def _is_unended(photo: Path) -> bool:
    """Ultralytics saves such a JPEG again, in place. A phone's motion photo is one."""
    start, end = _ends(photo)
    return start == _JPEG_START and end != _JPEG_END


def _copy(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    if _is_unended(target):
        with target.open("ab") as file:
            file.write(_JPEG_END)


def _save(pixels: Image.Image, target: Path) -> None:
    is_tiff = target.suffix in (".tif", ".tiff")  # Pillow refuses a quality for it.
    pixels.save(target, None, **({} if is_tiff else {"quality": _QUALITY}))


def _looks_the_same(source: Path) -> bool:
    """Whether a trainer sees the pixels that we saw. All of them turn a JPEG by its EXIF."""
    with suppress(OSError, Image.DecompressionBombError), Image.open(source) as image:
        if image.format in ("JPEG", "MPO"):
            return True
        is_deep = image.mode.startswith(("I", "F"))
        return not is_deep and image.getexif().get(_ORIENTATION, 1) == 1
    return False


def copy_upright(source: Path, target: Path) -> None:
    """Byte for byte if any tool would read it rightly, and otherwise in the target's format."""
    with replacing(target) as temporary:
        with suppress(OSError, Image.DecompressionBombError), Image.open(source) as image:
            formats = ("JPEG", "PNG") if source.suffix.lower() in _PLAIN else ("JPEG",)
            plain = image.format in formats and image.mode in ("RGB", "L")
            if plain and image.getexif().get(_ORIENTATION, 1) == 1:
                _copy(source, temporary)
                return
        _save(_upright(source), temporary)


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
        _save(painted, temporary)


def link_or_copy(export: Path, source: Path, target: Path) -> None:
    """A link, unless a trainer would pass over the photo, misread it or write to it.

    A photo that lies in the `export` itself is about to be moved.
    """
    if source.is_file():  # An index may be labelled while its photos are away.
        is_known = source.suffix.lower() in _TRAINABLE and _ends(source)[0] in _TRAINABLE_STARTS
        if not is_known or not _looks_the_same(source):
            copy_upright(source, target)
            return
        is_inside = source.resolve().is_relative_to(export.resolve() / "images")
        if is_inside or _is_unended(source):
            _copy(source, target)
            return
    try:
        target.symlink_to(source.resolve())
    except OSError:  # Windows allows few users to make links.
        shutil.copyfile(source, target)
