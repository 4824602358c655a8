"""Camera RAW files, developed by LibRaw. It comes with the extra `raw`."""

from importlib.util import find_spec
from typing import IO

from PIL import Image

from veriground.core.errors import InputError, require
from veriground.core.limits import MAX_PIXELS

RAW_SUFFIXES = frozenset(
    ".3fr .arw .cr2 .cr3 .crw .dng .erf .iiq .mrw .nef .nrw .orf .pef .raf .rw2 .rwl .sr2 .srw "
    ".x3f".split()
)
_QUARTER_TURN = 4
"""The bit of LibRaw's `flip` that swaps width and height."""


def raw_is_readable() -> bool:
    return find_spec("rawpy") is not None


def develop(file: IO[bytes], side: int) -> tuple[Image.Image, tuple[int, int]]:
    """The upright sRGB picture, halved if its long side then still reaches `side`; and its full
    width and height."""
    rawpy = require("rawpy", "raw")
    file.seek(0)
    try:
        with rawpy.imread(file) as raw:
            width, height, flip = raw.sizes.width, raw.sizes.height, raw.sizes.flip
            if width * height > MAX_PIXELS:
                raise InputError(f"is over the limit of {MAX_PIXELS // 10**6} megapixels")
            half = max(width, height) >= 2 * side
            image = Image.fromarray(raw.postprocess(use_camera_wb=True, half_size=half))
    except rawpy.LibRawError as error:
        raise InputError("the RAW file is damaged, or from a camera that LibRaw lacks") from error
    full = (height, width) if flip & _QUARTER_TURN else (width, height)
    return image, full if half else image.size
