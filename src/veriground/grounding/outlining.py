"""Masks for the boxes of a Scene or a picture, and for a Result's matches."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from numpy.typing import ArrayLike

from veriground.core.boxes import to_pixels
from veriground.core.errors import InputError
from veriground.core.masks import Mask
from veriground.core.result import Result
from veriground.grounding.verification import checked_box
from veriground.media.images import Frame, ImageLike, read_frame
from veriground.runtime.cores import single_blas_thread
from veriground.vision.scene import Scene
from veriground.vision.segmenter import Segmenter

_segmenter_on = cache(Segmenter)
"""All Grounders on one device share one, which is made only when a mask is first asked for."""


def check_picture(scene: Scene) -> None:
    if scene.picture is None:
        raise InputError(
            "masks need the picture, which a stored Scene does not hold; encode the picture "
            "again, or find without masks and then call add_masks(picture, result)"
        )


def _frame(image: Frame | Scene | ImageLike) -> Frame:
    if not isinstance(image, Scene):
        return image if isinstance(image, Frame) else read_frame(image)
    check_picture(image)
    if (pixels := image.crop()) is None:
        raise InputError(f"{image.image}: has changed or gone since it was encoded; masks need it")
    return Frame(pixels, image.width, image.height, image.image, image.monochrome)


def outline(
    device: str, image: Frame | Scene | ImageLike, boxes: Iterable[ArrayLike]
) -> list[Mask]:
    frame = _frame(image)
    size = frame.width, frame.height
    corners = [to_pixels(checked_box(box, *size)[0], *size) for box in boxes]
    with single_blas_thread:
        return [_segmenter_on(device).outline(frame.pixels, size, box) for box in corners]


def add_masks(device: str, image: Scene | ImageLike, result: Result) -> Result:
    if not result.matches:
        return result
    frame = _frame(image)
    if (frame.width, frame.height) != (result.width, result.height):
        raise InputError(
            f"this Result is for a picture of {result.width}x{result.height} pixels, "
            f"not one of {frame.width}x{frame.height}"
        )
    masks = outline(device, frame, [match.box for match in result.matches])
    pairs = zip(result.matches, masks, strict=True)
    return replace(result, matches=tuple(replace(match, rle=mask) for match, mask in pairs))
