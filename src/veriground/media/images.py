"""Reads any picture into one form: upright, 8-bit sRGB, no larger than is needed."""

import io
import os
import stat
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from veriground.core.boxes import Array
from veriground.core.errors import InputError, cause
from veriground.core.files import PathLike
from veriground.core.limits import MAX_IMAGE_BYTES, MAX_PIXELS
from veriground.core.settings import SharedSetting

ImageLike = PathLike | bytes | Image.Image | Array

WORKING_SIDE = 1400
"""Larger pictures are reduced by a whole factor, to a long side of no less than this."""

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM")
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1")
_ORIENTATION = 0x0112
_HUGE = 30_000_000
"""Pictures that decode to more pixels take turns, so that threads do not multiply their memory."""
_pillow_limit, _huge = threading.Lock(), threading.Lock()


@contextmanager
def _without_warnings() -> Iterator[None]:
    """Pillow warns of large pictures and odd metadata."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\b|pillow_heif\b")
        yield


_quiet = SharedSetting(_without_warnings)


@dataclass(frozen=True)
class Frame:
    pixels: Image.Image
    """RGB, possibly smaller than the original."""
    width: int
    height: int
    """The size of the upright original, which all boxes refer to."""
    name: str | None
    monochrome: bool


def read_frame(source: ImageLike, reduce: bool = True) -> Frame:
    """From a path, a file's bytes, a PIL image, or an (H, W, 3) RGB array of 0 to 255."""
    side = WORKING_SIDE if reduce else MAX_PIXELS
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    label = name if name is not None else "the image"
    try:
        with _quiet:
            if name is not None:
                check_file(Path(name))
                with Path(name).open("rb") as file:
                    return _decode(file, name, side)
            if isinstance(source, bytes | bytearray | memoryview):
                _check_length(len(source))
                return _decode(io.BytesIO(source), None, side)
            image = source if isinstance(source, Image.Image) else _wrap(source)
            return _frame(image, None, image.size, side)
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    except UnidentifiedImageError:
        raise InputError(
            f"{label}: not a picture, or a damaged one "
            "(JPEG, PNG, WebP, HEIC, AVIF, GIF, BMP, TIFF and PPM are read)"
        ) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        reason = "" if getattr(error, "errno", None) else "the picture is cut off or damaged: "
        raise InputError(f"{label}: {reason}{cause(error)}") from error


def rereader(source: ImageLike, frame: Frame) -> Callable[[], Image.Image | None]:
    """Gives the pixels of `frame` again. A file's are not held in memory but read when asked for,
    and are None if the file has changed or gone."""
    if isinstance(source, bytes):
        return lambda: read_frame(source).pixels
    if frame.name is None:
        pixels = frame.pixels.copy()  # The caller may go on to change their own.
        return lambda: pixels
    path = Path(frame.name).absolute()

    def version() -> tuple[int, int] | None:
        with suppress(OSError):
            return (status := path.stat()).st_size, status.st_mtime_ns
        return None

    encoded = version()
    return lambda: read_frame(path).pixels if encoded and version() == encoded else None


def check_file(path: Path, what: str = "picture", most: float = MAX_IMAGE_BYTES) -> None:
    try:
        status = path.stat()
    except (FileNotFoundError, ValueError):
        raise InputError("no such file") from None
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"is a folder, not a {what}" if path.is_dir() else "is not a file")
    _check_length(status.st_size, most)


def _check_length(length: int, most: float = MAX_IMAGE_BYTES) -> None:
    if not length:
        raise InputError("the file is empty")
    if length > most:
        raise InputError(f"the file is over the limit of {most // 10**6:,} MB")


def _wrap(array: object) -> Image.Image:
    if not isinstance(array, np.ndarray):
        raise InputError(f"expected a path, bytes, a PIL image or an array, not {type(array)}")
    shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (3, 4))
    if array.dtype != np.uint8 or not shaped:
        raise InputError(
            f"expected a uint8 array of shape (height, width, 3), not {array.dtype} {array.shape}"
        )
    _check_size(array.shape[1], array.shape[0])
    return Image.fromarray(array)


def _check_size(width: int, height: int) -> None:
    if not width or not height:
        raise InputError("the picture has no pixels")
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{width}x{height} pixels is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def _decode(file: IO[bytes], name: str | None, side: int) -> Frame:
    formats: tuple[str, ...] = _FORMATS
    if file.read(12)[8:] in _HEIF_BRANDS:
        from pillow_heif import register_heif_opener

        register_heif_opener()
        formats += ("HEIF",)
    file.seek(0)
    # Pillow's own limit is lower than ours, and can only be set for the whole process.
    with _pillow_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            image = Image.open(file, formats=formats)
            _check_size(*image.size)
            if image.format == "TIFF":  # The one format that checks again as it decodes.
                image.load()
        finally:
            Image.MAX_IMAGE_PIXELS = limit
    size, factor = image.size, max(image.size) // side
    if factor > 1:
        image.draft(None, (max(size[0] // factor, 1), max(size[1] // factor, 1)))
    with _huge if image.width * image.height > _HUGE else nullcontext():
        return _frame(image, name, size, side)


def _frame(image: Image.Image, name: str | None, size: tuple[int, int], side: int) -> Frame:
    width, height = size
    _check_size(width, height)
    image.load()
    exif, profile = image.getexif(), image.info.get("icc_profile")
    pixels = _to_srgb(_reduced(_plain_mode(image), side), profile)
    if (orientation := exif.get(_ORIENTATION, 1)) in range(2, 9):
        pixels = pixels.copy()
        pixels.info, pixels.getexif()[_ORIENTATION] = {}, orientation
        pixels = ImageOps.exif_transpose(pixels)
        width, height = (height, width) if orientation > 4 else (width, height)
    return Frame(pixels, width, height, name, _is_monochrome(pixels))


def _plain_mode(image: Image.Image) -> Image.Image:
    """L, RGB, RGBA or CMYK."""
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        top = 65535 if image.mode.startswith("I;16") else max(float(values.max()), 1e-9)
        return Image.fromarray((values * np.float32(255 / top) + 0.5).clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


def _reduced(image: Image.Image, side: int) -> Image.Image:
    factor = max(image.size) // side
    return image.reduce(factor) if factor > 1 else image


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    if profile and image.mode != "L":
        from PIL import ImageCms

        try:
            source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, target, outputMode="RGB") or image
        except ImageCms.PyCMSError:
            pass  # A broken profile is no reason to refuse the picture.
    return image.convert("RGB")


def _is_monochrome(image: Image.Image) -> bool:
    """True for grey pictures, also when stored as RGB with a little compression noise."""
    small = np.asarray(image.resize((128, 128), Image.Resampling.NEAREST), np.int16)
    return bool((np.ptp(small, axis=2) > 8).mean() < 0.001)
