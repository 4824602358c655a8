"""Every figure of docs/speed.md's first two tables, in one run. Run nothing else meanwhile.

usage: python benchmarks/speed.py [FOLDER OF JPEGS] [--ultralytics PYTHON]

It needs the dev extra, and Linux or macOS. Without a folder it uses crops of scikit-image's photos.
YOLOE is timed only if the Python of an environment with Ultralytics is given.
"""

import argparse
import json
import platform
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean, median

import arithmetic
import numpy as np
import torch
from PIL import Image
from rivals import Ask, rivals, segmenter, yoloe
from skimage import data

from veriground import Grounder, find_all, run_batch
from veriground.core.coco import COCO_CLASSES
from veriground.runtime.cores import usable_cores

PHOTOS, SMALL_BATCH = 8, 12
FORMS = (
    "a woman in a {} shirt",
    "a {} car",
    "two {} dogs on the grass",
    "the man on the left with a {} hat",
)
COLOURS = ("red", "blue", "green", "black", "white", "yellow", "brown", "grey", "pink", "purple")
PHRASES = [form.format(colour) for colour, form in product(COLOURS, FORMS)]
NEW_WORD = ", shimmering"
"""No part learnt it, so both text networks must read it."""
VERIGROUND = (sys.executable, "-m", "veriground")
# A child's peak memory counts its parent's at the fork, so a small process stands between.
WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def photos_in(folder: Path | None, work: Path, count: int) -> list[Path]:
    if folder:
        if len(found := sorted(folder.glob("*.jpg"))) < count:
            sys.exit(f"{folder}: needs {count} .jpg files, and holds {len(found)}")
        return [path.resolve() for path in random.Random(0).sample(found, count)]
    samples = [Image.fromarray(each()) for each in (data.astronaut, data.cat, data.coffee)]
    for n in range(count):
        image, edge = samples[n % 3], n // 3
        crop = image.crop((edge, edge, image.width - edge, image.height - edge))
        crop.resize((640, 640 * crop.height // crop.width)).save(work / f"{n}.jpg", quality=90)
    return [work / f"{n}.jpg" for n in range(count)]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def process(*command: object) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    watched = [sys.executable, "-c", WATCHER, *map(str, command)]
    status, elapsed, peak = map(float, subprocess.check_output(watched).split())
    if status not in (0, 1):
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return elapsed, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def new_photos(models: dict[str, Ask], photos: list[Path]) -> dict[str, float]:
    """The models take turns on each photo, so that a drifting machine slows them all alike.
    The first photo only warms them up."""
    times: dict[str, list[float]] = {name: [] for name in models}
    for photo, phrase in zip(photos, PHRASES, strict=False):
        for name, ask in models.items():
            time.sleep(0.2)  # The last model's threads may still be spinning.
            times[name].append(seconds(ask, photo, phrase))
    return {name: mean(each[1:]) for name, each in times.items()}


def further_phrases(grounder: Grounder, photos: list[Path], ending: str = "") -> str:
    """Each photo is timed next to its phrases, so that a drifting machine slows both alike."""
    phrases, encodings, times = iter(PHRASES[PHOTOS + 1 :]), [], []
    grounder.find(photos[-1], PHRASES[0] + ending)
    for photo in photos[:6]:
        start = time.perf_counter()
        grounder.find(scene := grounder.encode(photo), "a person")
        encodings.append(time.perf_counter() - start)
        times += [seconds(grounder.find, scene, next(phrases) + ending) for _ in range(5)]
    return f"{mean(times) * 1000:.1f} ms, 1/{mean(encodings) / mean(times):.0f} of a photo"


def large_photo(grounder: Grounder, photos: list[Path], work: Path) -> tuple[float, float]:
    """Its time over a 640x480 one's, and its megabytes. Noise makes it as hard to decode as a
    camera's own."""
    times, small, large = [], work / "small.jpg", work / "large.jpg"
    noise = np.random.default_rng(0).normal(0, 4, (4000, 6000, 1)).astype(np.int16)
    for photo in photos[:4]:
        image = Image.open(photo).convert("RGB")
        image.resize((640, 480)).save(small, quality=92)
        grainy = (np.asarray(image.resize((6000, 4000))) + noise).clip(0, 255)
        Image.fromarray(grainy.astype(np.uint8)).save(large, quality=92)
        times += [[seconds(grounder.find, x, "a person") for x in (large, small)] for _ in range(2)]
    return float(np.divide(*np.sum(times, axis=0))), large.stat().st_size / 1e6


def many_classes(grounder: Grounder, photos: list[Path]) -> float:
    """In photos: encoding one and asking it COCO's 80 classes, as `label` does."""
    find_all(grounder, photos[0], COCO_CLASSES)
    asked = (COCO_CLASSES, "a person")
    times = [[seconds(find_all, grounder, photo, each) for each in asked] for photo in photos[1:5]]
    return float(np.divide(*np.sum(times, axis=0)))


def interleaved(grounder: Grounder, photos: list[Path], work: Path) -> str:
    """`batch`'s rate on a table sorted by phrase, beside one sorted by photo."""
    pairs, times = list(product(map(str, photos), PHRASES)), []
    find_all(grounder, photos[0], PHRASES)
    for name, table in {"sorted": pairs, "mixed": sorted(pairs, key=lambda x: x[1])}.items():
        rows = (json.dumps({"image": photo, "phrase": phrase}) + "\n" for photo, phrase in table)
        (cases := work / f"{name}.jsonl").write_text("".join(rows))
        times.append(seconds(run_batch, grounder, cases, work / f"{name}-answers.jsonl"))
    return f"{len(pairs) / times[1]:.0f} rows a second, against {len(pairs) / times[0]:.0f} sorted"


def batch(
    photos: list[Path], work: Path, *options: str, device: str = "cpu"
) -> tuple[float, float]:
    rows = [
        {"image": str(photo), "phrase": PHRASES[n % len(PHRASES)]} for n, photo in enumerate(photos)
    ]
    rows[0]["phrase"] += NEW_WORD  # Or only a larger batch might load the text network.
    cases, out = work / "cases.jsonl", work / "out.jsonl"
    cases.write_text("".join(json.dumps(each) + "\n" for each in rows))
    return process(
        *VERIGROUND, "batch", cases, "--out", out, "--overwrite", f"--device={device}", *options
    )


def processes(photos: list[Path], work: Path, photo_seconds: float) -> None:
    find = (*VERIGROUND, "find", photos[0], PHRASES[0], "--device=cpu")
    times, peaks = zip(*[process(*find) for _ in range(4)][1:], strict=True)
    whole = f"{median(times):.2f} s, {median(times) / photo_seconds:.1f} photos"
    row("The whole `find` process", f"{whole}, {max(peaks):.0f} MB")
    few, many = batch(photos[:SMALL_BATCH], work), batch(photos, work)
    for count, (elapsed, peak) in ((SMALL_BATCH, few), (len(photos), many)):
        row(f"`batch` on {count} photos", f"{elapsed:.1f} s, {peak:.0f} MB")
    elapsed, peak = batch(photos, work, "--fast")
    row("The same with `--fast`", f"{elapsed:.1f} s, {peak:.0f} MB")


def share_of_peak(photos: list[Path], reference: Grounder, photo_seconds: float) -> None:
    def answer(grounder: Grounder, some: list[Path]) -> None:
        for photo, phrase in zip(some, PHRASES[::-1], strict=False):
            grounder.find(photo, phrase)

    with arithmetic.counting() as counts:
        answer(reference, photos[1:])
    peaks, fresh = arithmetic.peaks(), Grounder.load(device="cpu")
    for kind, peak in peaks.items():
        needed = counts[kind] / PHOTOS / 1e9
        row(
            f"Matrix arithmetic, {kind}",
            f"{needed:.0f} G a photo; peak {peak / 1e9:.0f} G a second",
        )
    least = sum(counts[kind] / PHOTOS / peak for kind, peak in peaks.items())
    row("Our share of those peaks", f"{least / photo_seconds:.0%}")
    share = arithmetic.matrix_share(
        partial(fresh.find, photos[0], "a person"), partial(answer, fresh, photos[1:])
    )
    row("Time inside matrix kernels", f"{share:.0%}")


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor()


def main(folder: Path | None, ultralytics: Path | None, work: Path) -> None:
    torch.set_num_threads(usable_cores())
    everything = photos_in(folder, work, 10 * SMALL_BATCH)
    photos = everything[: PHOTOS + 1]
    print(f"{processor()}, {usable_cores()} threads, {PHOTOS} photos\n")
    ours, reference = Grounder.load(device="cpu"), Grounder.load(device="reference")
    models: dict[str, Ask] = {
        "veriground": ours.find,
        "veriground `--fast`": Grounder.load(device="cpu", fast=True).find,
        "veriground `--masks`": lambda photo, _: ours.with_masks().find(photo, "a person"),
        "veriground `--thorough`": Grounder.load(device="cpu", thorough=True).find,
        "veriground in PyTorch": reference.find,
        **rivals(),
        "SAM 2.1 tiny alone (real weights)": segmenter(),
    }
    with yoloe(ultralytics, work) if ultralytics else nullcontext({}) as others:
        times = new_photos(models | others, photos)
    default, fast, *_ = times.values()
    row("A new photo and one phrase", "Seconds", "Times the default", "Times `--fast`")
    row(*["---"] * 4)
    for name, elapsed in times.items():
        row(name, f"{elapsed:.3f}", f"{elapsed / default:.1f}", f"{elapsed / fast:.1f}")
    print()
    row("Measure", "Result")
    row("---", "---")
    row("A further, new phrase", further_phrases(ours, photos))
    row("The same with a word that no part learnt", further_phrases(ours, photos, NEW_WORD))
    ratio, megabytes = large_photo(ours, photos, work)
    row(f"A 24-megapixel JPEG of {megabytes:.0f} MB", f"{ratio:.2f} times one of 640x480")
    row("80 classes on one photo", f"{many_classes(ours, photos):.1f} photos")
    row("`batch` with its photos interleaved", interleaved(ours, photos, work))
    processes(everything, work, default)
    share_of_peak(photos, reference, default)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--ultralytics", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        main(**vars(parser.parse_args()), work=Path(scratch))
