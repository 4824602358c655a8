"""Teaches real things under made-up names from ten photos each, and tests on other photos.

usage: python benchmarks/teaching.py DATA [tune]    (needs the train extra)

Each word is taught alone from `train` photos and tested on `val` photos. The method was chosen on
some of COCO's classes, which `tune` shows; without it, the rest are shown.
"""

import random
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from veriground import Grounder
from veriground.core.boxes import areas, as_boxes, iou
from veriground.core.coco import COCO_CLASSES
from veriground.datasets.annotations import Photo
from veriground.evaluation.metrics import auc
from veriground.training.data.corpus import read_corpus
from veriground.training.data.scenes import encode_all
from veriground.training.teaching.workflow import teach
from veriground.vision.encoder import Encoder

SEED, PHOTOS, LEAST_TESTED = 0, 10, 4
POOL = 300
"""So many training photos of COCO, and of Flickr, are drawn from. Words then share photos."""
TUNED_ON = (
    *("backpack", "baseball bat", "bed", "bicycle", "bottle", "cake", "cat", "chair", "couch"),
    *("cup", "dog", "horse", "keyboard", "skateboard", "surfboard", "tennis racket", "tv"),
)
CLEAR = 20 * 20
"""In pixels, the least area of a thing in a photo that someone would tag with it."""
NOUN, ATTRIBUTE = "zorblat", "quexil"
SORTS = (
    ("dog", "black dog", "brown dog"),
    ("dog", "white dog", "brown dog"),
    ("person", "little girl", "little boy"),
    ("person", "woman", "a man"),
)
"""A noun, what Flickr's captions say of one sort of it, and what they say of another."""


class Trial(NamedTuple):
    name: str
    tags: dict[Path, str]
    phrase: str
    true: dict[Path, np.ndarray | None]
    """The test photos that show it, with its boxes if they are known."""
    false: list[Path]


def drawn(paths: Iterable[Path]) -> list[Path]:
    paths = sorted(paths)
    return random.Random(SEED).sample(paths, min(PHOTOS, len(paths)))


def read_splits(data: Path) -> list[list[list[Photo]]]:
    """COCO's train and val photos, then Flickr's."""
    corpus = read_corpus(data, ("flickr30k", "coco", "refcoco", "refcocog"))
    by_path = {photo.path: photo for photo in corpus.train}
    paths = sorted(by_path)
    random.Random(SEED).shuffle(paths)
    splits = [by_path[path] for path in reversed(paths)], corpus.val
    return [
        [
            [photo for photo in split if ("flickr30k" in photo.path.parts) == flickr][:most]
            for split, most in zip(splits, (POOL, None), strict=True)
        ]
        for flickr in (False, True)
    ]


def class_trials(splits: list[list[Photo]], names: Iterable[str]) -> Iterator[Trial]:
    """With no counter-examples. Every test photo counts, however small the thing is in it."""
    train, val = ({photo.path: photo.boxes_by_class() for photo in each} for each in splits)
    for name in names:
        shown = drawn(p for p, on in train.items() if name in on and areas(on[name]).max() > CLEAR)
        true = {path: boxes[name] for path, boxes in val.items() if name in boxes}
        if len(shown) == PHOTOS and len(true) >= LEAST_TESTED:
            false = [path for path in val if path not in true]
            yield Trial(name, dict.fromkeys(shown, NOUN), f"a {NOUN}", true, false)


def sort_trials(splits: list[list[Photo]], role: str, counter_examples: bool) -> Iterator[Trial]:
    """One sort of a thing against another, which is also all that it is tested against."""
    train, val = (
        {photo.path: " ".join(each.text.lower() for each in photo.captions) for photo in split}
        for split in splits
    )

    def saying(texts: dict[Path, str], words: str, but: str) -> list[Path]:
        return [path for path, text in texts.items() if words in text and but not in text]

    for host, one, other in SORTS:
        word = NOUN if role == "entity" else f"{ATTRIBUTE} {host}"
        tags = dict.fromkeys(drawn(saying(train, other, one)) * counter_examples, host)
        tags |= dict.fromkeys(drawn(saying(train, one, other)), word)
        true, false = saying(val, one, other), saying(val, other, one)
        yield Trial(f"{one}, not {other}", tags, f"a {word}", dict.fromkeys(true), false)


def measured(trial: Trial) -> list[float]:
    """AUC, located, found and false finds."""
    photos = [Photo(path, tags=frozenset([tag])) for path, tag in trial.tags.items()]
    with tempfile.TemporaryDirectory() as out:
        roles = {ATTRIBUTE: "attribute"}
        (report,) = teach(photos, Path(out), None, roles, SEED)
        assert report.word in (NOUN, ATTRIBUTE)
        grounder = Grounder.load(out)
    scenes = encode_all([*trial.true, *trial.false], Encoder())
    true, false = (
        [grounder.find(scenes[path], trial.phrase) for path in side]
        for side in (trial.true, trial.false)
    )
    scores = np.array([each.score for each in true + false])
    located = [
        np.nan if boxes is None else iou(as_boxes(each.closest), boxes).max() >= 0.5
        for each, boxes in zip(true, trial.true.values(), strict=True)
    ]
    return [
        auc(scores, np.arange(len(scores)) < len(true), np.ones(len(scores))),
        np.mean(located),
        *(np.mean([each.verdict == "found" for each in side]) for side in (true, false)),
    ]


def show(title: str, trials: Iterable[Trial]) -> None:
    print(f"{title}: AUC, located, found, false finds")
    rows = []
    for trial in trials:
        rows.append(measured(trial))
        counts = f"{len(trial.true)} with, {len(trial.false)} without"
        print(f"  {trial.name} ({counts}):", *np.round(rows[-1], 3), flush=True)
    print(f"  mean of {len(rows)}:", *np.mean(rows, axis=0).round(3))


def main(data: Path, tune: bool) -> None:
    coco, flickr = read_splits(data)
    names = [name for name in COCO_CLASSES if (name in TUNED_ON) == tune and name != "person"]
    show("COCO classes as nouns", class_trials(coco, names))
    show("Sorts as nouns", sort_trials(flickr, "entity", True))
    show("Sorts as attributes", sort_trials(flickr, "attribute", True))
    show("Sorts as attributes, no counter-examples", sort_trials(flickr, "attribute", False))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] == ["tune"])
