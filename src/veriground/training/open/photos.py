"""Which photos and phrases the open parts learn from."""

import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from veriground.datasets.annotations import Photo
from veriground.datasets.cases import read_cases

TYPED = Path(__file__).parent / "phrases"
"""Model-labelled phrases about COCO and Flickr photos, with paths from the folder of data."""
_CASES = {
    **dict.fromkeys(("open-actions", "open-captions", "coco-composition"), 1.0),
    **dict.fromkeys(("open-nouns", "flickr-counterfactual", "coco-counterfactual"), 1.5),
    "open-attributes": 4.0,
    "open-relations": 2.0,
}
"""NAME-val.jsonl is read if the folder of data has it. Each of its rows has this weight."""
FALSE_WEIGHT = 1.25
"""A false phrase that passes costs a user more than a true one that fails."""
_EVEN = "open-attributes"
"""In this file it does not. Its evidence is so weak that most true phrases would then fail."""
_SPARE = {"flickr30k-images": 300, "train2014": 450}
_OTHERS_SPARE = 200
"""How many spare photos are taken, by their folder's name. Most are RefCOCO's."""


class Phrase(NamedTuple):
    photo: Path
    text: str
    present: bool
    weight: float


def read_phrases(data: Path) -> list[Phrase]:
    """The true and false phrases that the calibration is fitted on."""
    files = dict.fromkeys(sorted(TYPED.iterdir()), 1.0)
    files |= {data / f"{name}-val.jsonl": weight for name, weight in _CASES.items()}
    return [
        Phrase(
            data / str(case.question.image),
            str(case.question.phrase),
            case.present,
            weight * (1 if case.present and not file.name.startswith(_EVEN) else FALSE_WEIGHT),
        )
        for file, weight in files.items()
        for case in (read_cases(file) if file.exists() else ())
    ]


def spare_photos(data: Path, train: list[Photo], seed: int) -> set[Path]:
    """From the end of the order that `Corpus.sample` takes, which the other parts never saw."""
    paths = sorted({photo.path for photo in train})
    random.Random(seed).shuffle(paths)
    held_out = {path.stem for path in (data / "coco" / "full").glob("*")}
    taken, spare = Counter[str](), set()
    for path in (path for path in reversed(paths) if path.stem not in held_out):
        taken[folder := path.parent.name] += 1
        spare |= {path} if taken[folder] <= _SPARE.get(folder, _OTHERS_SPARE) else set()
    return spare
