"""The training data: a folder of data sets as they are published."""

import logging
import random
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from veriground.core.errors import InputError
from veriground.datasets.annotations import Caption, Photo
from veriground.datasets.coco import read_coco
from veriground.datasets.ebay import Swatch, read_ebay
from veriground.datasets.flickr import read_flickr
from veriground.datasets.refcoco import read_refcoco
from veriground.language.tokens import tokenise

log = logging.getLogger(__name__)

T = TypeVar("T", Photo, Swatch)


@dataclass(frozen=True)
class Corpus:
    train: list[Photo]
    val: list[Photo]
    swatches: list[Swatch]

    def sample(self, photos: int, seed: int) -> "Corpus":
        """So many training photos, and a quarter as many val photos and swatches.

        A larger sample holds every smaller one, so their Scenes are not made twice.
        """
        val, swatches = _some(self.val, photos // 4, seed), _some(self.swatches, photos // 4, seed)
        return Corpus(_some(self.train, photos, seed), val, swatches)

    def without(self, nouns: tuple[str, ...]) -> "Corpus":
        def silent(photo: Photo) -> bool:
            tokens = (token for text in _texts(photo) for token in tokenise(text, {}))
            return not any(token.noun in nouns for token in tokens)

        return Corpus([*filter(silent, self.train)], [*filter(silent, self.val)], self.swatches)

    def without_boxes(self) -> "Corpus":
        """Only what is said of each photo as a whole: its captions, and its classes as tags."""
        return Corpus(list(map(_tagged, self.train)), list(map(_tagged, self.val)), self.swatches)


def _tagged(photo: Photo) -> Photo:
    tags = None if photo.objects is None else photo.crowds | {name for name, _ in photo.objects}
    return Photo(photo.path, tuple(map(Caption, _texts(photo))), tags=tags)


def _texts(photo: Photo) -> list[str]:
    return [each.text for each in photo.captions] + [each.phrase for each in photo.expressions]


def _some(items: list[T], count: int, seed: int) -> list[T]:
    paths = sorted({item.path for item in items})
    random.Random(seed).shuffle(paths)
    chosen = set(paths[:count])
    return [item for item in items if item.path in chosen]


def read_corpus(folder: Path, sets: tuple[str, ...]) -> Corpus:
    """The named sets and the eBay colours. RefCOCO and RefCOCOg may be missing.

    No test split is read, and no photo that RefCOCO+ evaluates on is trained on.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    train: list[Photo] = []
    val: list[Photo] = []
    for name in sets:
        if read := {"flickr30k": read_flickr, "coco": read_coco}.get(name):
            train += read(folder / name, "train")
            val += read(folder / name, "val")
        elif (folder / name).is_dir():
            train += read_refcoco(folder / name, "train")
    if (folder / "refcoco+").is_dir():
        splits = (read_refcoco(folder / "refcoco+", split) for split in ("val", "testA", "testB"))
        held_out = {photo.path.stem[-12:] for photos in splits for photo in photos}
        train = [photo for photo in train if photo.path.stem[-12:] not in held_out]
    swatches = read_ebay(folder / "colour" / "ebay", "train")
    return Corpus(_present(train), _present(val), swatches)


def _present(photos: list[Photo]) -> list[Photo]:
    found = [photo for photo in photos if photo.path.is_file()]
    if missing := len(photos) - len(found):
        log.warning("%d of %d photos are missing and left out", missing, len(photos))
    return found
