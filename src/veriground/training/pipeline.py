"""Trains every part in turn. Each is saved as it is done, so a stopped run continues."""

import hashlib
import json
import logging
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TypeVar

import torch

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.datasets.annotations import Photo, read_json
from veriground.grounding.calibration import Calibration
from veriground.grounding.model import Model
from veriground.grounding.ranker import Ranker
from veriground.grounding.search import Searcher
from veriground.modules.attribute import Attribute
from veriground.modules.base import FORMAT_VERSION, Stored
from veriground.modules.colour import Colour
from veriground.modules.entity import Entity
from veriground.modules.relation import Relation
from veriground.runtime.networks import choose_device
from veriground.runtime.text import TextEncoder
from veriground.training.attribute import train_attribute
from veriground.training.calibration import calibrate
from veriground.training.colour import train_colour
from veriground.training.corpus import read_corpus
from veriground.training.entity import Example, train_entity
from veriground.training.labels import label
from veriground.training.near_misses import NearMisses
from veriground.training.nouns import Nouns, mine_nouns
from veriground.training.ranker import ranker_data, train_ranker
from veriground.training.relation import train_relation
from veriground.training.scenes import encode_all
from veriground.vision.encoder import Encoder

log = logging.getLogger(__name__)

S = TypeVar("S", bound=Stored)
_LEAST_PHOTOS = 100


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    photos: int | None = None
    """Use only this many training photos, and a quarter as many val photos and colour samples."""

    def __post_init__(self) -> None:
        if self.photos is not None and self.photos < _LEAST_PHOTOS:
            raise InputError(f"training needs at least {_LEAST_PHOTOS} photos")


def _claim(out: Path, recipe: Recipe, photos: list[Photo]) -> None:
    """Make sure that whatever `out` holds already is this same run's."""
    names = "\n".join(sorted(photo.path.name for photo in photos))
    record = {"version": FORMAT_VERSION, **asdict(recipe), "trained_on": len(photos)}
    record["data"] = hashlib.sha256(names.encode()).hexdigest()[:16]
    path = out / "recipe.json"
    if not path.exists() and not (out.is_dir() and any(out.iterdir())):
        write_atomically(path, json.dumps(record) + "\n")
    if not path.exists() or read_json(path) != record:
        raise InputError(f"{out}: holds something other than this run; choose another folder")


def retrain(data: Path, out: Path, recipe: Recipe, device: str = "auto") -> None:
    device, whole = choose_device(device), read_corpus(data)
    corpus = whole.sample(recipe.photos, recipe.seed) if recipe.photos else whole
    if len(corpus.train) < _LEAST_PHOTOS or not corpus.val:
        raise InputError(
            f"{data}: needs at least {_LEAST_PHOTOS} training photos and some val photos"
        )
    _claim(out, recipe, corpus.train)
    scenes = encode_all((photo.path for photo in corpus.train + corpus.val), Encoder(device))
    log.info("Reading the captions of %d photos", len(scenes))
    text = TextEncoder(device)
    nouns = Nouns(mine_nouns(whole.train), text)

    def examples(photos: list[Photo]) -> list[Example]:
        return [
            (label(each, nouns.kinds), scenes[each.path]) for each in photos if each.path in scenes
        ]

    def stage(kind: type[S], make: Callable[[], S]) -> S:
        if not (out / f"{kind.name}.json").exists():
            log.info("Training: %s", kind.name)
            torch.manual_seed(recipe.seed)
            make().save(out)
        return kind.load(out)

    train, val = examples(corpus.train), examples(corpus.val)
    model = Model(
        stage(Entity, lambda: train_entity(train, nouns, recipe.seed)),
        stage(Attribute, lambda: train_attribute(train, val, text)),
        stage(Colour, lambda: train_colour(corpus.swatches, train, text)),
        stage(Relation, lambda: train_relation(train, recipe.seed)),
        Calibration.neutral(),
        Ranker({}, {}),
    )
    raw = Searcher(model, text)
    pairs = NearMisses(val, raw, nouns, recipe.seed).pairs()
    calibration = stage(Calibration, lambda: calibrate(list(pairs), raw).model.calibration)
    calibrated = Searcher(replace(model, calibration=calibration), text)
    stage(Ranker, lambda: train_ranker(ranker_data(train, calibrated, recipe.seed)))
    log.info("The weights are in %s", out)
