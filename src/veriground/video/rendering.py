"""A clip's answers, drawn: as a timeline, and on the clip itself."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from veriground.core.boxes import Array
from veriground.core.drawing import BACKGROUND, PALETTE, QUIET, font, shorten, tint
from veriground.core.errors import reported, require
from veriground.core.files import replacing
from veriground.core.masks import Mask
from veriground.media.video import Clip
from veriground.video.segments import Row

CLIP_SUFFIXES = (".mp4", ".mov", ".mkv")
_LONGEST_SIDE = 1920
_TICK = Fraction(1, 90_000)


def clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    before = f"{minutes // 60}:{minutes % 60:02}" if minutes > 59 else minutes
    return f"{before}:{tenths / 10:04.1f}"


def text_timeline(row: Row, width: int = 60) -> str:
    cuts = np.linspace(row["searched"][0], row["searched"][1], width + 1)
    on = [any(a < high and b > low for a, b in row["intervals"]) for low, high in pairwise(cuts)]
    return f"{clock(cuts[0])} |{''.join('#' if each else '.' for each in on)}| {clock(cuts[-1])}"


class Timeline:
    """A bar for each phrase, with the times that it is true."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        size = max(width / 55, 11)
        face, line, self._times = font(size), round(size * 1.7), rows[0]["searched"]
        self._span, self._bottom = (width * 0.3, width - size), line * len(rows) + line // 3
        self.image = Image.new("RGB", (width, (self._bottom + line) // 2 * 2), BACKGROUND)
        pen = ImageDraw.Draw(self.image)
        for index, row in enumerate(rows):
            top, ink = index * line + line // 3, PALETTE[index % len(PALETTE)]
            label = shorten(row["phrase"], face, self._span[0] - 2 * size)
            pen.text((size, top), label, ink if row["segments"] else QUIET, face)
            bars = [(self._times, "#3f3f46"), *((each, ink) for each in row["intervals"])]
            for (start, end), fill in bars:
                pen.rectangle((self._x(start), top, self._x(end), top + size * 1.2), fill)
        marks = np.linspace(self._times[0], self._times[1], 5 if width > 500 else 2)
        for time, anchor in zip(marks, "l" + "m" * (len(marks) - 2) + "r", strict=True):
            pen.text((self._x(time), self._bottom), clock(time), QUIET, face, anchor + "a")

    def _x(self, time: float) -> float:
        return float(np.interp(time, self._times, self._span))

    def at(self, time: float) -> Image.Image:
        image = self.image.copy()
        ImageDraw.Draw(image).line((self._x(time), 2, self._x(time), self._bottom), "white", 2)
        return image


def _moved(box: Array, old: Array, new: Array) -> Array:
    """Where a box goes when the box `old` is moved and stretched onto `new`."""
    (old_corner, old_far), (corner, far) = old.reshape(2, 2), new.reshape(2, 2)
    shares = (box.reshape(2, 2) - old_corner) / (old_far - old_corner)
    return np.ravel(corner + shares * (far - corner))


def _draw(image: Image.Image, rows: Sequence[Row], time: float) -> None:
    pen, size = ImageDraw.Draw(image), max(image.width / 55, 11)
    scale = np.tile(np.divide(image.size, (rows[0]["width"], rows[0]["height"])), 2)
    face, clean = font(size), image.copy()
    for index, row in enumerate(rows):
        ink = PALETTE[index % len(PALETTE)]
        for number, segment in enumerate(row["segments"], 1):
            if segment["start"] <= time < segment["end"]:
                times, boxes = ([each[key] for each in segment["track"]] for key in ("time", "box"))
                box = scale * [np.interp(time, times, side) for side in np.transpose(boxes)]
                nearest = segment["track"][np.abs(np.subtract(times, time)).argmin()]
                if "mask" in nearest:  # Between samples, it follows the box.
                    mask = Mask.from_dict(nearest["mask"])
                    place = _moved(np.array(mask.box), np.array(nearest["box"]), box)
                    tint(image, clean, mask, place, ink, max(round(size / 12), 1))
                pen.rectangle(box.tolist(), None, ink, max(round(size / 6), 2))
                label = shorten(f"{number}: {row['phrase']}", face, image.width - box[0] - 6)
                x, y = box[0], max(box[1] - size * 1.2, 0) + index * size * 1.2
                pen.rectangle((x, y, x + face.getlength(label) + 6, y + size * 1.2), ink)
                pen.text((x + 3, y + size * 0.6), label, "black", face, "lm")


def render(path: Path, rows: Sequence[Row], out: Path) -> None:
    """H.264, upright and without sound, with each frame at its own time."""
    av, clip, (start, end) = require("av", "video"), Clip(path), rows[0]["searched"]
    shrink = min(_LONGEST_SIDE / max(rows[0]["width"], rows[0]["height"]), 1)
    width, height = (max(round(rows[0][side] * shrink / 2), 8) * 2 for side in ("width", "height"))
    timeline, last = Timeline(rows, width), -1
    faults = reported(f"{out}: cannot be written", av.FFmpegError)
    with faults, replacing(out) as temporary, av.open(f"file:{temporary}", "w") as container:
        stream: Any = container.add_stream("libx264", clip.rate, {"preset": "veryfast"})
        codec = stream.codec_context
        codec.width, codec.height = width, height + timeline.image.height
        codec.pix_fmt, codec.time_base = "yuv420p", _TICK
        for frame in clip.frames(start, end):
            picture = frame.image(_LONGEST_SIDE).resize((width, height))
            _draw(picture, rows, frame.time)
            page = picture.crop((0, 0, width, codec.height))
            page.paste(timeline.at(frame.time), (0, height))
            encoded = av.VideoFrame.from_image(page)
            encoded.pts = last = max(round((frame.time - start) / _TICK), last + 1)
            encoded.time_base = _TICK
            container.mux(stream.encode(encoded))
        container.mux(stream.encode())
