"""Reads a clip as a stream of upright frames, at the container's own times."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from veriground.core.boxes import Array
from veriground.core.errors import InputError, cause, reported, require
from veriground.core.limits import MAX_FRAME_PIXELS
from veriground.media.hdr import HLG, PQ, tone_mapped
from veriground.media.images import WORKING_SIDE, Frame, check_file

_OPTIONS = {
    # Playlists and scripts, which FFmpeg also reads, could name other files or addresses.
    "format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf,flv,ogg,gif,h264,hevc",
    "protocol_whitelist": "file",
}
_THUMBNAIL, _BLOCK = 64, 4
_UNCHANGED = 10
"""Levels of 255 by which no block of a thumbnail may differ."""
_SLACK = 1e-3
_LIMITED_RANGE = 1


class Display(NamedTuple):
    """How a clip's stored frames are to be shown."""

    stretch: float
    """A pixel's width over its height."""
    transfer: int
    """The code of the transfer function, which tells HDR."""
    transposed: bool
    mirrored: bool
    flipped: bool
    """Rows and columns are swapped first, then left and right, then top and bottom."""

    @classmethod
    def of(cls, stream: Any, frame: Any) -> "Display":
        """The display matrix takes (x, y) to (ax + cy, bx + dy). Its angle misses a mirror."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist() if matrix else (1, 0, 0, 0, 1)
        moves = (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)
        return cls(float(stream.sample_aspect_ratio or 1), stream.codec_context.color_trc, *moves)


class VideoFrame:
    """One decoded frame. It is converted to RGB only on demand."""

    def __init__(self, time: float, frame: Any, display: Display) -> None:
        self.time, self._frame, self.display = time, frame, display
        self._stored = max(round(frame.width * display.stretch), 1), frame.height
        self.size = self._stored[::-1] if display.transposed else self._stored

    def _converted(self, *size: Any, **options: Any) -> Any:
        """PyAV's own `reformat` keeps a scaler for each thread, on which a forked child hangs."""
        scaler = require("av.video.reformatter", "video").VideoReformatter()
        return scaler.reformat(self._frame, *size, **options)

    def image(self, longest: int | None = None) -> Image.Image:
        """Upright, 8-bit sRGB."""
        shrink, display = max(max(self._stored) // (longest or math.inf), 1), self.display
        width, height = (max(round(side / shrink), 1) for side in self._stored)
        scaling = {"width": width, "height": height, "interpolation": "BICUBIC"}
        if display.transfer in (HLG, PQ):
            ranges = {"src_color_range": self._frame.color_range, "dst_color_range": _LIMITED_RANGE}
            deep = self._converted(format="yuv444p16le", **scaling, **ranges)
            rgb = Image.fromarray(tone_mapped(deep.to_ndarray(), display.transfer))
        else:
            rgb = self._converted(format="rgb24", **scaling).to_image()
        rgb = rgb.transpose(Image.Transpose.TRANSPOSE) if display.transposed else rgb
        rgb = ImageOps.mirror(rgb) if display.mirrored else rgb
        return ImageOps.flip(rgb) if display.flipped else rgb

    def to_frame(self) -> Frame:
        """Never monochrome: a white car on a grey road is still a picture in colour."""
        return Frame(self.image(WORKING_SIDE), self.size[0], self.size[1], None, False)

    @cached_property
    def thumbnail(self) -> Array:
        small = self._converted(_THUMBNAIL, _THUMBNAIL, "rgb24", interpolation="AREA")
        return np.asarray(small.to_ndarray(), np.int16)


def _blocks(a: Array, b: Array) -> Array:
    count = _THUMBNAIL // _BLOCK
    return np.asarray(np.abs(a - b).max(axis=2).reshape(count, _BLOCK, count, _BLOCK).mean((1, 3)))


def unchanged(a: Array, b: Array) -> bool:
    """Whether two thumbnails, each (64, 64, 3) from 0 to 255, show the same picture."""
    return bool(_blocks(a, b).max() < _UNCHANGED)


def changed_share(a: Array, b: Array) -> float:
    """How much of the picture differs plainly."""
    return float((_blocks(a, b) > 2 * _UNCHANGED).mean())


class Clip:
    def __init__(self, path: Path) -> None:
        self.path, self._av = path, require("av", "video")
        self.fault: str | None = None
        """What went wrong in reading, once it has."""
        self.reached = 0.0
        """The end of the latest frame that has been read."""
        with self._opened() as (container, stream):
            width, height = stream.codec_context.width, stream.codec_context.height
            if width * height > MAX_FRAME_PIXELS:
                size, limit = f"{width}x{height}", MAX_FRAME_PIXELS // 10**6
                raise InputError(f"{path}: {size} is over the limit of {limit} megapixels")
            self.rate = stream.average_rate or stream.guessed_rate or 25
            self._origin = (container.start_time or 0) / 1e6
            self.duration = self._declared_end(container, stream)
            """None if the container does not say."""

    def _declared_end(self, container: Any, stream: Any) -> float | None:
        """The picture may end before the sound, so the container's own length comes last."""
        if stream.duration:
            ticks = stream.duration + (stream.start_time or 0)
            return float(ticks * stream.time_base) - self._origin
        parts = stream.metadata.get("DURATION", "").split(":")
        if len(parts) == 3 and all(part.replace(".", "", 1).isdigit() for part in parts):
            return int(parts[0]) * 3600 + int(parts[1]) * 60 + float(parts[2]) - self._origin
        return container.duration / 1e6 if container.duration else None

    @contextmanager
    def _opened(self) -> Iterator[tuple[Any, Any]]:
        with reported(self.path, InputError, OSError):
            check_file(self.path, "clip", math.inf)
        # PyAV 18 must be told to allow tags that are not UTF-8. 19 does, and has no such option.
        is_strict = hasattr(self._av.container.Container, "metadata_errors")
        tags = {"metadata_errors": "ignore"} if is_strict else {}
        try:
            container = self._av.open(f"file:{self.path}", options=_OPTIONS, **tags)
        except (self._av.FFmpegError, OSError) as error:
            reason = cause(error) if isinstance(error, OSError) else "not a clip, or a damaged one"
            raise InputError(f"{self.path}: {reason}") from error
        with container:
            stream = container.streams.best("video")
            if stream is None or stream.codec_context is None:
                raise InputError(f"{self.path}: has no picture that can be decoded")
            yield container, stream

    def _decoded(self, container: Any, stream: Any) -> Iterator[Any]:
        """A damaged packet is passed over."""
        stream.codec_context.options = {"max_pixels": str(2 * MAX_FRAME_PIXELS)}
        try:
            for packet in container.demux(stream):
                try:
                    yield from packet.decode()
                except self._av.FFmpegError:
                    self.fault = self.fault or f"{self.path}: damaged at {self.reached:.1f} s"
        except self._av.FFmpegError:
            self.fault = f"{self.path}: damaged at {self.reached:.1f} s"

    def frames(self, start: float = 0, end: float | None = None) -> Iterator[VideoFrame]:
        """Every frame from the one on show at `start`, whose time is then `start`."""
        with self._opened() as (container, stream):
            decoded = self._from(container, stream, start)
            displays, period = dict[int, Display](), float(1 / self.rate)
            held, time = None, -period
            for frame in decoded:
                time = time + period if frame.time is None else frame.time - self._origin
                if held and time > start + _SLACK:
                    yield held
                held = None
                if end is not None and time >= end - _SLACK:
                    self.reached = max(self.reached, end)
                    return
                length = float((frame.duration or 0) * (frame.time_base or 0)) or period
                self.reached = max(self.reached, time + length)
                if (angle := frame.rotation) not in displays:
                    displays[angle] = Display.of(stream, frame)
                if time <= start + _SLACK:
                    held = VideoFrame(start, frame, displays[angle])
                else:
                    yield VideoFrame(round(time, 3), frame, displays[angle])
            if held and start < self.reached:
                yield held
        if self.duration and self.reached < self.duration - max(1.0, 3 * period):
            self.fault = f"{self.path}: cut off at {self.reached:.1f} of {self.duration:.1f} s"

    def _from(self, container: Any, stream: Any, start: float) -> Iterator[Any]:
        """Some containers seek to after the time that is asked, so this backs off until not."""
        lead = 0.0
        while start > 0:
            target = max(start - lead, 0)
            try:
                container.seek(int((target + self._origin) / stream.time_base), stream=stream)
            except self._av.FFmpegError:
                break
            frames = self._decoded(container, stream)
            first = next(frames, None)
            if not target or (first and (first.time or 0) - self._origin <= start + _SLACK):
                yield from filter(None, [first])
                yield from frames
                return
            lead = lead * 4 + 2
        yield from self._decoded(container, stream)


def is_hdr_or_mirrored(path: Path) -> bool:
    if (first := next(Clip(path).frames(), None)) is None:
        return False
    shown = first.display
    return shown.transfer in (HLG, PQ) or shown.transposed ^ shown.mirrored ^ shown.flipped


def sampled(frames: Iterable[VideoFrame], step: float) -> Iterator[tuple[VideoFrame, bool]]:
    """The first frame in each step of time, and whether it differs from the last that did."""
    due, last = -math.inf, None
    for frame in frames:
        if frame.time >= due - _SLACK:
            due = (math.floor((frame.time + _SLACK) / step) + 1) * step
            new = last is None or not unchanged(frame.thumbnail, last)
            last = frame.thumbnail if new else last
            yield frame, new
