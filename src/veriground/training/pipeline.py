"""Trains a recipe's parts in turn. Each is saved as it is done, so a stopped run continues."""

import json
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import torch

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.datasets.annotations import read_json
from veriground.grounding.calibration import Calibration
from veriground.grounding.model import Model
from veriground.grounding.ranker import Ranker
from veriground.grounding.search import Searcher
from veriground.jobs.journal import stage
from veriground.jobs.stamps import digest
from veriground.runtime.networks import choose_device
from veriground.runtime.text import TextEncoder
from veriground.scorers.attribute import Attribute
from veriground.scorers.background import Background
from veriground.scorers.base import FORMAT_VERSION, Stored
from veriground.scorers.colour import Colour
from veriground.scorers.entity import Entity
from veriground.scorers.relation import Relation
from veriground.training.data.corpus import read_corpus
from veriground.training.data.labels import labelled
from veriground.training.data.near_misses import NearMisses
from veriground.training.data.nouns import Nouns, mine_nouns
from veriground.training.data.pseudo_boxes import annotate
from veriground.training.data.scenes import encode_all
from veriground.training.parts.attribute import train_attribute
from veriground.training.parts.background import train_background
from veriground.training.parts.calibration import calibrate
from veriground.training.parts.colour import namer_data, train_colour, train_namer
from veriground.training.parts.entity import train_entity
from veriground.training.parts.ranker import ranker_data, train_ranker
from veriground.training.parts.relation import train_relation
from veriground.training.recipes import LEAST_PHOTOS, Recipe
from veriground.vision.encoder import Encoder

log = logging.getLogger(__name__)

S = TypeVar("S", bound=Stored)


def reserve(path: Path, record: dict[str, Any]) -> None:
    """Make sure that whatever the record's folder holds already is this same run's."""
    out, text = path.parent, json.dumps({"version": FORMAT_VERSION, **record})
    if not path.exists() and not (out.is_dir() and any(out.iterdir())):
        write_atomically(path, text + "\n")
    if not path.exists() or read_json(path) != json.loads(text):
        raise InputError(f"{out}: holds something other than this run; choose another folder")


class Run:
    """One recipe on one folder of data."""

    kind: ClassVar[str] = ""
    """Recorded with the recipe, where that alone does not say what is trained."""

    def __init__(self, data: Path, out: Path, recipe: Recipe, device: str = "auto") -> None:
        self.data, self.out, self.recipe, self.device = data, out, recipe, choose_device(device)
        whole = read_corpus(data, recipe.sets)
        self.whole = whole if recipe.boxes else whole.without_boxes()
        self.corpus = self.whole.sample(recipe.photos, recipe.seed) if recipe.photos else self.whole
        if recipe.without:
            self.whole = self.corpus = self.corpus.without(recipe.without)
        if len(self.corpus.train) < LEAST_PHOTOS or not self.corpus.val:
            raise InputError(f"{data}: needs {LEAST_PHOTOS} training photos and some val photos")
        names = sorted({photo.path.name for photo in self.corpus.train})
        photos = {"trained_on": len(names), "data": digest("\n".join(names))}
        reserve(
            out / "recipe.json",
            asdict(recipe) | photos | ({"kind": self.kind} if self.kind else {}),
        )

    def stage(self, kind: type[S], make: Callable[[], S], folder: Path | None = None) -> S:
        """The part as stored in `folder`. It is trained and saved first, unless it is there."""
        out = folder or self.out
        marker = out / f"{kind.name}.json"

        def train() -> S:
            log.info("Training %s into %s", kind.name, out)
            torch.manual_seed(self.recipe.seed)
            make().save(out)
            return kind.load(out)

        return stage(lambda: kind.load(out) if marker.exists() else None, train)


class RegionRun(Run):
    """Trains the default model, whose parts judge the detectors' regions."""

    def encoder(self) -> Encoder:
        return Encoder(self.device, embeddings=False)

    def train(self) -> Model:
        corpus, seed, text = self.corpus, self.recipe.seed, TextEncoder(self.device)
        scenes = encode_all((each.path for each in corpus.train + corpus.val), self.encoder())
        log.info("Reading the captions of %d photos", len(scenes))
        if not self.recipe.boxes:
            torch.manual_seed(seed)
            vector, namer = cache(text.word), train_namer(namer_data(corpus.swatches, []))
            boxed = [
                [annotate(p, scenes[p.path], vector, namer) for p in split if p.path in scenes]
                for split in (corpus.train, corpus.val)
            ]
            corpus = replace(corpus, train=boxed[0], val=boxed[1])
        nouns = Nouns(mine_nouns(self.whole.train if self.recipe.boxes else corpus.train), text)
        train, val = (labelled(each, scenes, nouns.kinds) for each in (corpus.train, corpus.val))
        model = Model(
            self.stage(Entity, lambda: train_entity(train, nouns, seed)),
            self.stage(Attribute, lambda: train_attribute(train, val, text, self.recipe.scorer)),
            self.stage(Colour, lambda: train_colour(corpus.swatches, train, text)),
            self.stage(Relation, lambda: train_relation(train, seed)),
            Calibration.neutral(),
            Ranker({}, {}),
            self.stage(Background, lambda: train_background([each for _, each in train], seed)),
        )
        raw = Searcher(model, text)
        pairs = NearMisses(val, raw, nouns, seed).pairs()
        calibration = self.stage(Calibration, lambda: calibrate(list(pairs), raw))
        searcher = Searcher(replace(model, calibration=calibration), text)
        ranker = self.stage(Ranker, lambda: train_ranker(ranker_data(train, searcher, seed)))
        return replace(searcher.model, ranker=ranker)
