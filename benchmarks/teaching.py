"""Removes five nouns from training, teaches them back from tags, and tests on Flickr's test split.

usage: python benchmarks/teaching.py DATA WORK    (needs the train extra)

WORK keeps the model that lacks the nouns, their photos, and the taught models.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from veriground import Grounder
from veriground.core.boxes import as_boxes, iou, union
from veriground.datasets.cases import read_cases
from veriground.datasets.flickr import read_flickr
from veriground.datasets.tags import read_tagged
from veriground.evaluation.metrics import auc
from veriground.grounding.model import Model
from veriground.language.query import GENERIC_NOUN
from veriground.language.tokens import tokenise
from veriground.runtime.cache import cache_folder
from veriground.runtime.text import TextEncoder
from veriground.training.data.labels import Labels, label
from veriground.training.data.nouns import Nouns, mine_nouns
from veriground.training.data.scenes import encode_all
from veriground.training.pipeline import RegionRun
from veriground.training.recipes import Recipe
from veriground.training.teaching.workflow import teach
from veriground.vision.encoder import Encoder

SEED, NOUNS, PHOTOS, BASE_PHOTOS = 0, 5, 30, 1300
MEANINGLESS = ("zorblat", "quexil", "varnop", "blimket", "drazzit")


def showing(photos: list[Labels]) -> dict[str, dict[Path, np.ndarray]]:
    found: dict[str, dict[Path, np.ndarray]] = defaultdict(dict)
    for each in photos:
        for subject in each.subjects:
            for noun in subject.nouns:
                earlier = found[noun].get(each.photo.path, as_boxes([]))
                found[noun][each.photo.path] = np.vstack(
                    [earlier, subject.boxes, union(subject.boxes)]
                )
    return found


def draw(train: dict, test: dict) -> list[str]:
    """Body parts are left out: captions do not say when one is absent."""
    entity = Model.load().entity
    eligible = [
        word
        for word, noun in sorted(entity.nouns.items())
        if not noun.detector_class and entity.kinds[word] != "body"
        if word not in (GENERIC_NOUN, "clothes", "animal")
        if len(train[word]) >= PHOTOS and len(test[word]) >= 5
    ]
    print(f"Drawing {NOUNS} of {len(eligible)} nouns")
    return sorted(random.Random(SEED).sample(eligible, NOUNS))


def timed_lesson(folder: Path, base: Path, out: Path) -> None:
    """With no Scene cached."""
    with tempfile.TemporaryDirectory() as cache:
        (Path(cache) / "networks").symlink_to(cache_folder() / "networks")
        options = ("--weights", base, "--out", out)
        command = [sys.executable, "-m", "veriground", "train", folder, *options]
        start = time.perf_counter()
        subprocess.run(command, check=True, env=os.environ | {"VERIGROUND_CACHE": cache})
        print(f"Teaching took {time.perf_counter() - start:.0f} s")


def old_words(data: Path, split: str, before: Grounder, after: Grounder, new: list[str]) -> None:
    """On every fifth photo. A phrase in which a new word is now checked does not count."""
    for path in sorted(data.glob(f"*-{split}.jsonl")):
        asked = sorted({(c.question.path, c.question.phrase) for c in read_cases(path)})
        photos = sorted({photo for photo, _ in asked})[::5]
        scenes, changes = encode_all(photos, Encoder()), []
        for photo, phrase in asked:
            if photo in scenes and not any(token.noun in new for token in tokenise(phrase, {})):
                old, now = (each.find(scenes[photo], phrase) for each in (before, after))
                changes += [abs(old.score - now.score)] * (old.unchecked == now.unchecked)
        print(f"{path.name}: {len(changes)} phrases of old words, most change {max(changes):.4f}")


def main(data: Path, work: Path, split: str = "test") -> None:
    photos = {each: read_flickr(data / "flickr30k", each) for each in ("train", split)}
    kinds = Model.load().entity.kinds
    labels = {name: [label(photo, kinds) for photo in each] for name, each in photos.items()}
    train, test = showing(labels["train"]), showing(labels[split])
    words = draw(train, test)
    RegionRun(data, work / "base", Recipe(photos=BASE_PHOTOS, without=tuple(words))).train()
    for word, other in zip(words, MEANINGLESS, strict=True):
        for path in random.Random(SEED).sample(sorted(train[word]), PHOTOS):
            for folder in (work / "named" / word, work / "renamed" / other):
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, folder)
    if not (work / "named-model").exists():
        timed_lesson(work / "named", work / "base", work / "named-model")

    def taught(folder: Path, name: str) -> Grounder:
        list(teach(read_tagged(folder), work / name, work / "base", {}, SEED))
        return Grounder.load(work / name)

    named, renamed = (
        taught(work / "named", "named-model"),
        taught(work / "renamed", "renamed-model"),
    )
    old_words(data, split, Grounder.load(work / "base"), named, words)
    scenes = encode_all((each.path for each in photos[split]), Encoder())
    related = Nouns(
        {w: kinds[w] for w in mine_nouns(photos[split]) | dict.fromkeys(words) if w in kinds},
        TextEncoder(),
    )
    for word, other in zip(words, MEANINGLESS, strict=True):
        absent = [
            each.photo.path for each in labels[split] if word not in related.possible(each.nouns)
        ]
        trials = {
            "with the others": (named, word),
            "alone": (taught(work / "named" / word, f"{word}-model"), word),
            "under a meaningless name": (renamed, other),
        }
        for name, (grounder, asked) in trials.items():
            true = [grounder.find(scenes[path], asked) for path in test[word]]
            false = [grounder.find(scenes[path], asked) for path in absent]
            scores = np.array([each.score for each in true + false])
            area = auc(scores, np.arange(len(scores)) < len(true), np.ones(len(scores)))
            boxes = zip(true, test[word].values(), strict=True)
            located = np.mean(
                [iou(as_boxes(each.closest), truth).max() >= 0.5 for each, truth in boxes]
            )
            found, wrong = (np.mean([x.verdict == "found" for x in each]) for each in (true, false))
            print(
                f"{word} ({len(true)} with, {len(false)} without), {name}: auc {area:.3f}, "
                f"located {located:.2f}, found {found:.2f}, false finds {wrong:.2f}"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
