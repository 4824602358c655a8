"""Which photos and phrases the open parts learn from."""

import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from veriground.datasets.annotations import Photo
from veriground.datasets.cases import read_cases

TYPED = Path(__file__).parent / "phrases"
"""Model-labelled phrases about COCO and Flickr photos, with paths from the folder of data."""
_PAIRS = TYPED / "typed-pairs.csv"
"""Its false phrases are hard ones, each a true one with a word changed, so they weigh no more."""
WEIGHTS = np.array([1, 1.25])
"""Of a true phrase and of a false one, which costs a user more if it passes."""
COMPANY_WEIGHTS = WEIGHTS / 2
"""Those of the nouns that COCO's boxes make true and false, which are many."""
COUNTED_WEIGHTS = np.array([0.6, 0.3])
"""Those of the counts. A false one is made for every count, and a true one only from two up."""
MINED_WEIGHT = 0.14
"""That of a phrase cut from a caption, or of its twin, which is less surely false."""
_CASES = {
    "open-actions": WEIGHTS,
    **dict.fromkeys(("open-nouns", "coco-counterfactual"), WEIGHTS * 1.5),
    # These are of common words, which are not read whole, and so have no second chance.
    "flickr-counterfactual": WEIGHTS * [3, 1.5],
    "coco-composition": WEIGHTS * [2, 1],
    **dict.fromkeys(("open-captions", "open-relations"), WEIGHTS * 2),
    "open-attributes": np.array([8, 4]),  # Its many true details would each count against it.
}
"""NAME-val.jsonl is read if the folder of data has it. Its rows have these weights."""
FOR_POOLING = {"flickr30k-images": 300, "train2014": 450}
FOR_RANKING = FOR_POOLING | {"flickr30k-images": 2200, "train": 1000}
_OTHERS_SPARE = 200
"""How many spare photos are taken, by their folder's name. Those of train2014 are RefCOCO's."""


class Phrase(NamedTuple):
    photo: Path
    text: str
    present: bool
    weight: float


def read_phrases(data: Path) -> list[Phrase]:
    """The true and false phrases that the calibration is fitted on."""
    files = dict.fromkeys(sorted(TYPED.iterdir()), WEIGHTS) | {_PAIRS: np.ones(2)}
    files |= {data / f"{name}-val.jsonl": weight for name, weight in _CASES.items()}
    return [
        Phrase(
            data / str(case.question.image),
            str(case.question.phrase),
            case.present,
            weight[int(not case.present)],
        )
        for file, weight in files.items()
        for case in (read_cases(file) if file.exists() else ())
    ]


def spare_photos(data: Path, train: list[Photo], seed: int, most: dict[str, int]) -> set[Path]:
    """From the end of the order that `Corpus.sample` takes, which the other parts never saw."""
    paths = sorted({photo.path for photo in train})
    random.Random(seed).shuffle(paths)
    held_out = {path.stem for path in (data / "coco" / "full").glob("*")}
    taken, spare = Counter[str](), set()
    for path in (path for path in reversed(paths) if path.stem not in held_out):
        taken[folder := path.parent.name] += 1
        spare |= {path} if taken[folder] <= most.get(folder, _OTHERS_SPARE) else set()
    return spare
