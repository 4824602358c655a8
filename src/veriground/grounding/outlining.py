"""Masks for the boxes of a Scene or a picture, and for a Result's matches."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from weakref import WeakKeyDictionary

from numpy.typing import ArrayLike

from veriground.core.boxes import Box, to_pixels
from veriground.core.errors import InputError
from veriground.core.masks import Mask
from veriground.core.result import Result
from veriground.grounding.verification import checked_box
from veriground.media.images import Frame, ImageLike, read_frame
from veriground.vision.scene import Scene
from veriground.vision.segmenter import Segmenter

segmenter_on = cache(Segmenter)
"""All Grounders on one device share one, which is made only when a mask is first asked for."""
_known = WeakKeyDictionary[Scene, dict[Box, Mask]]()
"""Several phrases often find the same box. A Scene's masks are forgotten with it."""


def check_picture(scene: Scene) -> None:
    """Refuses a stored Scene, whether or not it would have a match to outline."""
    if scene.picture is None:
        raise InputError(
            "masks need the picture, which a stored Scene does not hold; encode the picture "
            "again, or find without masks and call add_masks(picture, result)"
        )


def _frame(image: Scene | ImageLike) -> Frame:
    if not isinstance(image, Scene):
        return read_frame(image)
    check_picture(image)
    if (pixels := image.crop()) is None:
        raise InputError(f"{image.image}: has changed or gone since it was encoded; masks need it")
    return Frame(pixels, image.width, image.height, image.image, image.monochrome)


def _masks(
    device: str, image: Scene | ImageLike, frame: Frame | None, boxes: Sequence[Box]
) -> list[Mask]:
    known = _known.setdefault(image, {}) if isinstance(image, Scene) else {}
    for box in boxes:
        if box not in known:
            frame = frame or _frame(image)
            size = frame.width, frame.height
            known[box] = segmenter_on(device).outline(frame.pixels, size, box)
    return [known[box] for box in boxes]


def outline(device: str, image: Scene | ImageLike, boxes: Sequence[ArrayLike]) -> list[Mask]:
    frame = _frame(image)
    size = frame.width, frame.height
    return _masks(device, image, frame, [to_pixels(checked_box(b, *size)[0], *size) for b in boxes])


def add_masks(device: str, image: Scene | ImageLike, result: Result) -> Result:
    seen = image if isinstance(image, Scene) else read_frame(image)
    if (seen.width, seen.height) != (result.width, result.height):
        raise InputError(
            f"this Result is for a picture of {result.width}x{result.height} pixels, "
            f"not one of {seen.width}x{seen.height}"
        )
    frame = seen if isinstance(seen, Frame) else None
    masks = _masks(device, image, frame, [match.box for match in result.matches])
    pairs = zip(result.matches, masks, strict=True)
    return replace(result, matches=tuple(replace(match, rle=mask) for match, mask in pairs))
