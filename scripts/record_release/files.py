"""Stores one small file of each format, with the answers that the release gives from it.

It uses only public names and commands. The photos are scikit-image's, in the public domain or CC0.
"""

import filecmp
import json
import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import av
import torch
from PIL import Image, ImageOps
from record_release.inputs import AUDITED_MODEL, WORKING_FOLDER, set_times
from record_release.interface import COMMAND, serving
from skimage import data as samples

import veriground
from veriground import Grounder, Scene

Row = dict[str, Any]

PHOTO_SIZE, CLIP_SIZE = (384, 384), (320, 240)
SCENES = {
    "astronaut.scene": ("astronaut.jpg", False, ["a person in orange", "a dog", "a green person"]),
    "coffee-fast.scene": ("coffee.jpg", True, ["a cup", "a cup on a table", "a bus"]),
}
"""The file, its photo, whether it is encoded fast, and the phrases asked of it."""
SEARCHES = ("a cat", "a cup", "a person in orange", "a zebra")
TAUGHT = "zorblat"
"""A made-up word for the cat."""
CAPTIONS = {
    "astronaut.jpg": [
        "woman in an orange suit",
        "the person with short hair",
        "smiling woman here",
    ],
    "cat.jpg": ["the cat with green eyes", "cat looking at the camera", "a striped cat indoors"],
    "coffee.jpg": ["the cup on a saucer", "cup full of coffee", "red cup beside a spoon"],
}
REGRESSOR_BOXES = {"the person": [15, 10, 255, 370], "the shuttle": [262, 0, 90, 218]}
"""On the astronaut, as (x, y, width, height)."""
REGRESSOR_SETTINGS = (
    "bert=sentence-transformers/all-MiniLM-L6-v2 size=96 width=32 heads=2 feed_forward=32 layers=1 "
    "epochs=150 batch=2"
)


def _run(*arguments: object, allowed: tuple[int, ...] = (0,)) -> list[Row]:
    """The JSON lines that a command prints."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    if done.returncode not in allowed:
        raise SystemExit(f"veriground {arguments[0]} failed")
    return [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]


def _write_rows(path: str, rows: Iterable[Row]) -> None:
    Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))


def _brief(answer: Mapping[str, Any]) -> Row:
    kept = {key: answer[key] for key in ("phrase", "verdict", "box", "failed")}
    photo = {"image": Path(answer["image"]).name}
    return photo | kept | ({"time": answer["time"]} if "time" in answer else {})


def album() -> None:
    """Three photos, and a clip that shows the coffee for a second and then the cat."""
    (folder := Path("album")).mkdir()
    for name in ("astronaut", "cat", "coffee"):
        photo = ImageOps.contain(Image.fromarray(getattr(samples, name)()), PHOTO_SIZE)
        photo.save(folder / f"{name}.jpg", quality=88)
    with av.open(str(folder / "clip.mp4"), "w") as container:
        stream = container.add_stream("libx264", 1)
        stream.width, stream.height = CLIP_SIZE
        for name in ("coffee", "cat"):
            frame = ImageOps.pad(Image.open(folder / f"{name}.jpg"), CLIP_SIZE)
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
    set_times(folder)


def scenes() -> Row:
    Path("scenes").mkdir()
    answers = {}
    for name, (photo, fast, phrases) in SCENES.items():
        grounder = Grounder.load(device="cpu", fast=fast)
        Path("scenes", name).write_bytes(stored := grounder.encode(f"album/{photo}").to_bytes())
        scene = Scene.from_bytes(stored)
        answers[name] = [_brief(grounder.find(scene, each).to_dict()) for each in phrases]
    return answers


def index() -> Row:
    _run("index", "album", "--out", "index")
    return {
        phrase: list(map(_brief, _run("search", "index", phrase, "--json", allowed=(0, 1))))
        for phrase in SEARCHES
    }


def model() -> list[Row]:
    """Parts that teaching left as they were shipped are dropped: a model folder may lack them."""
    (examples := Path("examples", TAUGHT)).mkdir(parents=True)
    cat = Image.fromarray(samples.cat())
    for number, view in enumerate((cat, ImageOps.crop(cat, 20), cat.rotate(8), cat.rotate(-8))):
        (ImageOps.mirror(view) if number % 2 else view).save(examples / f"{number}.jpg")
    _run("train", "examples", "--out", "model", "--entity", TAUGHT)
    for shipped in (Path(veriground.__file__).parent / "assets" / "weights").glob("*.json"):
        part = list(Path("model").glob(f"{shipped.stem}.*"))
        if all(filecmp.cmp(file, shipped.with_name(file.name), shallow=False) for file in part):
            for file in part:
                file.unlink()
    taught = Grounder.load("model", device="cpu")
    asked = ("cat", f"a {TAUGHT}"), ("astronaut", f"a {TAUGHT}"), ("astronaut", "a person")
    return [_brief(taught.find(f"album/{name}.jpg", phrase).to_dict()) for name, phrase in asked]


def review() -> Row:
    """As `label` leaves it when all is unsure, with two of the three answered on the page."""
    options = "--format", "csv", "--out", "labels.csv", "--review", "review.jsonl"
    _run("label", "album", "a cat", *options, "--unsure", 0, 1)
    with serving("--review", "review.jsonl") as client:
        cards = [f"/v1/reviews/0/{number}" for number in range(3)]
        for card in cards:
            if (name := client.get(card).json()["image"]) != "coffee.jpg":
                client.put(card, json={"present": {"a cat": name == "cat.jpg"}}).raise_for_status()
        return {card: client.get(card).json() for card in cards}


def audit() -> Row:
    """Four of the false captions have a verdict. The report is left out: each run rewrites it."""
    rows = [
        {"image": f"album/{name}", "phrase": phrase, "box": [0, 0, 190, 250], "category": category}
        for (name, phrases), category in zip(
            CAPTIONS.items(), ("person", "cat", "cup"), strict=True
        )
        for phrase in phrases
    ]
    _write_rows("captions.jsonl", rows)
    command = "audit", "--model", AUDITED_MODEL, "--data", "captions.jsonl", "--out", "audit"
    _run(*command, "--bins", 2)
    drawn = [json.loads(line) for line in Path("audit/review.jsonl").read_text().splitlines()]
    verdicts = [row | {"present": number == 0} for number, row in enumerate(drawn[:4])]
    _write_rows("audit/review.jsonl", drawn + verdicts)
    _run(*command)
    Path("audit/report.html").unlink()
    return _run("compare", "audit", "--json")[0]["runs"][0]


def regressor() -> list[Row]:
    """A tiny TransVG that has learnt two boxes by heart."""
    rows = [("astronaut.jpg", None, box, phrase, []) for phrase, box in REGRESSOR_BOXES.items()]
    for split in ("train", "val"):
        torch.save(rows * 2, f"unc_{split}.pth")
    settings = [f"--set={each}" for each in REGRESSOR_SETTINGS.split()]
    _run(
        "baseline", "transvg", "unc_train.pth", "--images", "album", "--out", "regressor", *settings
    )
    asked = "album/astronaut.jpg", *REGRESSOR_BOXES
    return list(map(_brief, _run("find", *asked, "--model", "regressor", "--json")))


MAKERS = (scenes, index, model, review, audit, regressor)
KEPT = "album scenes index model review.jsonl captions.jsonl audit regressor".split()


def write(out: Path) -> None:
    out, start = out.absolute(), Path.cwd()
    WORKING_FOLDER.mkdir()
    os.chdir(WORKING_FOLDER)
    try:
        album()
        answers = {make.__name__: make() for make in MAKERS}
        (out / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
        for each in map(Path, KEPT):
            if each.is_dir():
                shutil.copytree(each, out / each, ignore=shutil.ignore_patterns(".*"))
            else:
                shutil.copy(each, out)
    finally:
        os.chdir(start)
        shutil.rmtree(WORKING_FOLDER)
