"""`video` on Intel's sample clips, and `align` on slideshows of captioned photos.

usage: python benchmarks/clips.py DATA WORK segments|timing|slideshows [SPLIT]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from veriground import Grounder, align_captions, search_clip
from veriground.datasets.coco import read_coco
from veriground.datasets.flickr import read_flickr
from veriground.media.video import Clip

PEOPLE = "one-by-one-person-detection.mp4"
CAR = {"a car": [(4.7, 8.1), (14.8, 18.7), (25.5, 27.6)]}
TRUE = {  # Model-labelled, and good to about a second.
    PEOPLE: {"a woman in gray": [(7, 19), (93, 119)], "a man in black": [(23, 45), (75, 87)]},
    "car-detection.hevc.mov": CAR,
    "car-detection.vp9.webm": CAR,
}
ABSENT = {
    PEOPLE: "a person in red; a person in green; a woman in yellow; a man in orange; a woman in "
    "pink; a child; a man in a hat; a person with a backpack; a person with an umbrella; a dog",
    "car-detection.hevc.mov": "a blue car; a truck; a bus; a person",
}
SLIDE_SECONDS, SLIDESHOWS = 2, 12


def write_clip(path: Path, frames: Iterable[Image.Image], rate: object) -> Path:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "18"})
        for number, image in enumerate(frames):
            if number == 0:
                stream.codec_context.width, stream.codec_context.height = image.size
            container.mux(stream.encode(av.VideoFrame.from_image(image)))
        container.mux(stream.encode())
    return path


def moving_crop(path: Path, work: Path) -> Path:
    """A window of 640x360 sways over the frame, so that no two samples are alike."""

    def crop(frame: object) -> Image.Image:
        x, y = round(64 + 64 * np.sin(frame.time / 1.3)), round(36 + 36 * np.sin(frame.time / 0.9))
        return frame.image().crop((x, y, x + 640, y + 360))

    copy, clip = work / f"moving-{path.stem}.mp4", Clip(path)
    return copy if copy.exists() else write_clip(copy, map(crop, clip.frames()), clip.rate)


def temporal_iou(found: list, truth: list) -> float:
    times = np.arange(0, 200, 0.01)
    a, b = (
        sum(((s <= times) & (times < e) for s, e in each), 0 * times) > 0 for each in (found, truth)
    )
    return float((a & b).sum() / (a | b).sum())


def segments(data: Path, work: Path, split: str) -> None:
    grounder = Grounder.load()
    for name, truths in TRUE.items():
        absent = ABSENT[name].split("; ") if name in ABSENT else []
        for path in (data / "video" / name, moving_crop(data / "video" / name, work)):
            rows = search_clip(grounder, path, [*truths, *absent])
            for row in rows[: len(truths)]:
                overlap = temporal_iou(row["intervals"], truths[row["phrase"]])
                print(f"{path.name}: {row['phrase']}: IoU {overlap:.3f} {row['intervals']}")
            wrong = {
                row["phrase"]: row["intervals"] for row in rows[len(truths) :] if row["segments"]
            }
            print(
                f"{path.name}: {len(wrong)} of {len(absent)} absent phrases have a segment {wrong}"
            )


def timing(data: Path, work: Path, split: str) -> None:
    """A whole process, with nothing in its journal."""
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder) / PEOPLE).write_bytes((data / "video" / PEOPLE).read_bytes())
        command = (
            sys.executable,
            "-m",
            "veriground",
            "video",
            copy,
            *TRUE[PEOPLE],
            "a person in red",
        )
        start = time.perf_counter()
        usage = os.wait4(subprocess.Popen(command).pid, 0)[2]
        seconds, length = time.perf_counter() - start, Clip(copy).duration
    processor, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000
    print(f"{seconds:.0f} s ({processor:.0f} core-seconds) for {length:.0f} s, {memory:.0f} MB")


def slideshows(data: Path, work: Path, split: str) -> None:
    grounder, results = Grounder.load(), {}
    for name, read in {"flickr30k": read_flickr, "coco": read_coco}.items():
        rng, photos, right, nowhere = random.Random(0), read(data / name, split), [], []
        for number in range(SLIDESHOWS // 2):
            slides = rng.sample(photos, 10)
            if not (path := work / f"{name}-{split}-{number}.mp4").exists():
                frames = [
                    ImageOps.pad(Image.open(p.path).convert("RGB"), (640, 480)) for p in slides
                ]
                write_clip(path, (each for each in frames for _ in range(SLIDE_SECONDS * 5)), 5)
            order = rng.sample(range(10), 10)
            texts = [rng.choice(slides[index].captions).text for index in order]
            for index, row in zip(order, align_captions(grounder, path, texts), strict=True):
                nowhere.append(row["start"] is None)
                place = [] if nowhere[-1] else [(row["start"], row["end"])]
                truth = [(index * SLIDE_SECONDS, (index + 1) * SLIDE_SECONDS)]
                right.append(temporal_iou(place, truth) > 0.5)
        results[name] = {
            "captions": len(right),
            "right": np.mean(right),
            "nowhere": np.mean(nowhere),
        }
    print(json.dumps(results))


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(exist_ok=True)
    part = {"segments": segments, "timing": timing, "slideshows": slideshows}[sys.argv[3]]
    part(Path(sys.argv[1]), Path(sys.argv[2]), (*sys.argv, "test")[4])
