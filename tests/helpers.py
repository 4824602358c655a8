import json
import sys
from fractions import Fraction
from pathlib import Path

import av
from PIL import Image, ImageOps

from veriground.core.boxes import as_boxes, iou

ROOT = Path(__file__).parent.parent
COMMAND = (sys.executable, "-m", "veriground")


def overlap(a, b):
    return float(iou(as_boxes(a), as_boxes(b)).max())


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, default=str) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_clip(path, shown, size=(320, 240), rotation=0, options=None):
    """`shown` is pictures with the times, in seconds, at which they come."""
    with av.open(str(path), "w", options=options or {}) as container:
        stream = container.add_stream("libx264", 10, {"preset": "ultrafast", "g": "10"})
        stream.codec_context.width, stream.codec_context.height = (
            size[::-1] if rotation % 180 else size
        )
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.set_display_rotation(rotation)
        for time, image in shown:
            stored = ImageOps.pad(image, size).rotate(-rotation, expand=True)
            frame = av.VideoFrame.from_image(stored)
            frame.pts, frame.time_base = round(time * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def slideshow(photos, *slides):
    """Ten frames a second of each (name, seconds)."""
    images = {name: Image.open(photos / f"{name}.png").convert("RGB") for name, _ in slides}
    frames = [images[name] for name, seconds in slides for _ in range(round(seconds * 10))]
    return [(number / 10, image) for number, image in enumerate(frames)]
