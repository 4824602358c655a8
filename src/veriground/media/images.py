"""Reads any picture into one form: upright, 8-bit sRGB, no larger than is needed."""

import io
import logging
import os
import stat
import struct
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageFile, ImageOps, ImageSequence, UnidentifiedImageError

from veriground.core.boxes import Array
from veriground.core.errors import InputError, VerigroundError, cause
from veriground.core.files import PathLike
from veriground.core.limits import MAX_IMAGE_BYTES, MAX_PIXELS
from veriground.core.settings import SharedSetting
from veriground.media import depth
from veriground.media.raw import RAW_SUFFIXES, develop

log = logging.getLogger(__name__)

ImageLike = PathLike | bytes | Image.Image | Array

WORKING_SIDE = 1400
"""Larger pictures are reduced by a whole factor, to a long side of no less than this."""

_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM")
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"hevx", b"heim", b"heis", b"mif1", b"msf1")
_ORIENTATION, _SUBFILE_TYPE, _SUB_PICTURES = 0x0112, 0x00FE, 0x014A
_PREVIEW_OR_MASK = 0b101
"""The bits of a TIFF page's subfile type which say that it is no picture of its own."""
_JPEG_END, _JPEG_FILLER = b"\xff\xd9", bytes(range(1, 255))
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)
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
    """From a path, a file's bytes, a PIL image, or an (H, W, 3) RGB array of 0 to 255.

    Of a file with several frames or pages it gives the first, and logs a warning.
    """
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
    except _DAMAGE as error:
        reason = "" if getattr(error, "errno", None) else "the picture is cut off or damaged: "
        raise InputError(f"{label}: {reason}{cause(error)}") from error


def has_more_frames(path: Path) -> bool:
    """Whether the file is an animation, or has several pages. False if it cannot be read."""
    with suppress(*_DAMAGE), _quiet, path.open("rb") as file:
        return _has_more_frames(_open(file))
    return False


def _has_more_frames(image: ImageFile.ImageFile) -> bool:
    """The further pictures in a phone's JPEG or HEIC are previews and depth maps."""
    try:
        if image.format == "TIFF":
            kinds = (page.getexif().get(_SUBFILE_TYPE, 0) for page in ImageSequence.Iterator(image))
            pictures = (kind for kind in kinds if not kind & _PREVIEW_OR_MASK)
            return len(list(islice(pictures, 2))) > 1
        return image.format not in ("MPO", "HEIF") and getattr(image, "is_animated", False)
    except (*_DAMAGE, TypeError, LookupError, struct.error):  # More follows, and it is damaged.
        return True


@lru_cache(maxsize=1024)
def _warn_once(name: str, message: str) -> None:
    log.warning("%s: %s", name, message)


def _warn(name: str | None, message: str) -> None:
    """A file is read several times in one command: to encode it, to look closer, to draw."""
    if name is None:
        log.warning("the image: %s", message)
    else:
        _warn_once(name, message)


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


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """It is lower than ours, and can only be set for the whole process."""
    with _pillow_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _open(file: IO[bytes]) -> ImageFile.ImageFile:
    """Reads only the header."""
    formats: tuple[str, ...] = _FORMATS
    file.seek(0)
    if file.read(12)[8:] in _HEIF_BRANDS:
        from pillow_heif import register_heif_opener

        register_heif_opener()
        formats += ("HEIF",)
    file.seek(0)
    with _without_pillows_limit():
        image = Image.open(file, formats=formats)
    _check_size(*image.size)
    return image


def _load(image: ImageFile.ImageFile) -> ImageFile.ImageFile:
    # TIFF is the one format that checks the limit again as it decodes.
    with _without_pillows_limit() if image.format == "TIFF" else nullcontext():
        image.load()
    return image


def _is_raw(file: IO[bytes], name: str | None) -> bool:
    """Most RAW files look like a TIFF whose first page is a small preview."""
    if name is not None:
        return Path(name).suffix.lower() in RAW_SUFFIXES
    if (image := _open(file)).format != "TIFF":
        return False
    return image.getexif().get(_SUBFILE_TYPE) == 1 and _SUB_PICTURES in image.getexif()


def _decode(file: IO[bytes], name: str | None, side: int) -> Frame:
    if not _is_raw(file, name):
        return _decode_picture(file, name, side)
    try:
        with _huge:
            image, size = develop(file, side)
        return _frame(image, name, size, side)
    except VerigroundError as error:
        with suppress(*_DAMAGE):
            frame = _decode_picture(file, name, side)
            _warn(name, f"only its preview of {frame.width}x{frame.height} is read: {error}")
            return frame
        raise InputError(str(error)) from error


def _decode_picture(file: IO[bytes], name: str | None, side: int) -> Frame:
    image = _open(file)
    size, deep = image.size, depth.is_deep_colour(image)
    _drafted(image, side)
    with _huge if image.width * image.height > _HUGE else nullcontext():
        try:
            _load(image)
        except OSError:
            if image.format not in ("JPEG", "MPO") or not (ended := _ended(file, side)):
                raise
            image = ended
        if deep and depth.leaves_bits_unused(image):
            depth.choose_low_bytes(low := _open(file))
            image.paste(depth.joined(image, _load(low)))
        frame = _frame(image, name, size, side)
    if _has_more_frames(image):
        _warn(name, "has several frames or pages; only the first is read")
    return frame


def _drafted(image: ImageFile.ImageFile, side: int) -> ImageFile.ImageFile:
    """A large JPEG is then decoded at a fraction of its size, which is much faster."""
    if (factor := max(image.size) // side) > 1:
        image.draft(None, (max(image.width // factor, 1), max(image.height // factor, 1)))
    return image


def _ended(file: IO[bytes], side: int) -> ImageFile.ImageFile | None:
    """A JPEG that lacks only its end mark. With the mark added, one that is cut off would decode
    too; but there, filler before the mark is taken for pixels and changes the picture."""
    file.seek(0)
    data = file.read().removesuffix(_JPEG_END[:1])
    plain, filled = (
        _load(_drafted(_open(io.BytesIO(data + filler + _JPEG_END)), side))
        for filler in (b"", _JPEG_FILLER)
    )
    return plain if plain.tobytes() == filled.tobytes() else None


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
    if image.mode.startswith("I;16"):
        return Image.fromarray(depth.by_used_bits(np.asarray(image)))
    if image.mode in ("I", "F"):
        values = np.asarray(image)
        return Image.fromarray(depth.to_bytes(values, max(float(values.max()), 1e-9)))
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
