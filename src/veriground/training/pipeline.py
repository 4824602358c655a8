"""Trains a recipe's parts in turn. Each is saved as it is done, so a stopped run continues."""

import hashlib
import json
import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import torch

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.datasets.annotations import Photo, read_json
from veriground.grounding.calibration import Calibration
from veriground.grounding.model import Model
from veriground.grounding.ranker import Ranker
from veriground.grounding.search import Searcher
from veriground.media.images import read_frame
from veriground.research.heat import training as heat
from veriground.research.heat.backbones import Backbone, BackboneEncoder
from veriground.research.heat.calibration import calibrate_heat
from veriground.research.heat.joint import train_jointly
from veriground.research.heat.model import HeatModel
from veriground.research.heat.modules import HeatAttribute, HeatColour, HeatEntity, StoredBackbone
from veriground.research.heat.search import HeatSearcher
from veriground.runtime.networks import choose_device
from veriground.runtime.text import PlainTextEncoder, TextEncoder
from veriground.scorers.attribute import Attribute
from veriground.scorers.background import Background
from veriground.scorers.base import FORMAT_VERSION, Stored
from veriground.scorers.colour import Colour
from veriground.scorers.entity import Entity
from veriground.scorers.relation import Relation
from veriground.training.data.corpus import read_corpus
from veriground.training.data.labels import label
from veriground.training.data.near_misses import NearMisses
from veriground.training.data.nouns import Nouns, mine_nouns
from veriground.training.data.pseudo_boxes import Guesser
from veriground.training.data.scenes import encode_all
from veriground.training.parts.attribute import train_attribute
from veriground.training.parts.background import train_background
from veriground.training.parts.calibration import calibrate
from veriground.training.parts.colour import namer_data, train_colour, train_namer
from veriground.training.parts.entity import Example, train_entity
from veriground.training.parts.ranker import ranker_data, train_ranker
from veriground.training.parts.relation import train_relation
from veriground.training.recipes import LEAST_PHOTOS, Recipe
from veriground.vision.encoder import Encoder
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

S = TypeVar("S", bound=Stored)
_PHOTOS_FOR_RANGES = 8


def claim(path: Path, record: dict[str, Any]) -> None:
    """Make sure that whatever the record's folder holds already is this same run's."""
    out, text = path.parent, json.dumps({"version": FORMAT_VERSION, **record})
    if not path.exists() and not (out.is_dir() and any(out.iterdir())):
        write_atomically(path, text + "\n")
    if not path.exists() or read_json(path) != json.loads(text):
        raise InputError(f"{out}: holds something other than this run; choose another folder")


class Run:
    """One recipe on one folder of data."""

    def __init__(self, data: Path, out: Path, recipe: Recipe, device: str = "auto") -> None:
        self.out, self.recipe, self.device = out, recipe, choose_device(device)
        whole = read_corpus(data, recipe.sets)
        self.whole = whole if recipe.boxes else whole.without_boxes()
        self.corpus = self.whole.sample(recipe.photos, recipe.seed) if recipe.photos else self.whole
        if recipe.without:
            self.whole = self.corpus = self.corpus.without(recipe.without)
        if len(self.corpus.train) < LEAST_PHOTOS or not self.corpus.val:
            raise InputError(f"{data}: needs {LEAST_PHOTOS} training photos and some val photos")
        names = sorted({photo.path.name for photo in self.corpus.train})
        digest = hashlib.sha256("\n".join(names).encode()).hexdigest()[:16]
        claim(out / "recipe.json", asdict(recipe) | {"trained_on": len(names), "data": digest})

    def stage(self, kind: type[S], make: Callable[[], S], folder: Path | None = None) -> S:
        folder = folder or self.out
        if not (folder / f"{kind.name}.json").exists():
            log.info("Training %s into %s", kind.name, folder)
            torch.manual_seed(self.recipe.seed)
            make().save(folder)
        return kind.load(folder)


def examples(
    photos: list[Photo], scenes: dict[Path, Scene], kinds: dict[str, str]
) -> list[Example]:
    return [(label(each, kinds), scenes[each.path]) for each in photos if each.path in scenes]


class RegionRun(Run):
    def train(self) -> Model:
        corpus, seed, text = self.corpus, self.recipe.seed, TextEncoder(self.device)
        scenes = encode_all((each.path for each in corpus.train + corpus.val), Encoder(self.device))
        log.info("Reading the captions of %d photos", len(scenes))
        if not self.recipe.boxes:
            torch.manual_seed(seed)
            guess = Guesser(text, train_namer(namer_data(corpus.swatches, []))).guess
            placed = [
                [guess(each, scenes[each.path]) for each in photos if each.path in scenes]
                for photos in (corpus.train, corpus.val)
            ]
            corpus = replace(corpus, train=placed[0], val=placed[1])
        nouns = Nouns(mine_nouns(self.whole.train if self.recipe.boxes else corpus.train), text)
        train, val = (examples(each, scenes, nouns.kinds) for each in (corpus.train, corpus.val))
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
        model = replace(
            model, calibration=self.stage(Calibration, lambda: calibrate(list(pairs), raw))
        )
        ranker = self.stage(
            Ranker, lambda: train_ranker(ranker_data(train, Searcher(model, text), seed))
        )
        return replace(model, ranker=ranker)


class HeatRun(Run):
    @cached_property
    def text(self) -> TextEncoder:
        return PlainTextEncoder(self.device)

    @cached_property
    def kinds(self) -> dict[str, str]:
        return mine_nouns(self.corpus.train)

    def _measured(self, backbone: Backbone) -> Backbone:
        some = self.whole.sample(_PHOTOS_FOR_RANGES, self.recipe.seed).train
        return backbone.measured([read_frame(photo.path).pixels for photo in some])

    @cached_property
    def _stages(self) -> Path:
        """Joint training starts from the modules as they were trained apart."""
        return self.out / "stagewise" if self.recipe.joint else self.out

    @cached_property
    def backbone(self) -> Backbone:
        def make() -> StoredBackbone:
            plain = Backbone.open(self.recipe.backbone, self.recipe.size)
            return StoredBackbone.of(self._measured(plain), self.recipe.detector)

        return self.stage(StoredBackbone, make, self._stages).backbone

    def encoded(self, photos: list[Photo], encoder: BackboneEncoder) -> list[Example]:
        return examples(photos, encode_all((each.path for each in photos), encoder), self.kinds)

    @cached_property
    def encoder(self) -> BackboneEncoder:
        return BackboneEncoder(self.backbone, False, self.device)

    @cached_property
    def photos(self) -> heat.Photos:
        return heat.Photos(self.encoded(self.corpus.train, self.encoder), self.recipe, self.text)

    def calibration(self, model: HeatModel) -> Calibration:
        encoder = BackboneEncoder(model.backbone, model.detector, self.device)
        val = self.encoded(self.corpus.val, encoder)
        return calibrate_heat(val, HeatSearcher(model, self.text), self.recipe.seed)

    def train(self) -> HeatModel:
        recipe, swatches, folder = self.recipe, self.corpus.swatches, self._stages
        if (self.out / "calibration.json").exists():
            return HeatModel.load(self.out)

        def attribute() -> HeatAttribute:
            return heat.train_attribute(
                self.photos, heat.choose_attributes(self.photos.labels), recipe.scorer
            )

        model = HeatModel(
            self.backbone,
            recipe.detector,
            self.stage(HeatEntity, lambda: heat.train_entity(self.photos, self.kinds), folder),
            self.stage(HeatAttribute, attribute, folder),
            self.stage(
                HeatColour, lambda: heat.train_colour(self.photos, swatches, self.encoder), folder
            ),
            Calibration.neutral(),
        )
        if recipe.joint:
            log.info("Training the modules and the backbone together")
            torch.manual_seed(recipe.seed)
            model = train_jointly(model, self.photos, swatches)
            stored = StoredBackbone.of(self._measured(model.backbone), recipe.detector)
            model = replace(model, backbone=stored.backbone)
        model = replace(model, calibration=self.calibration(model))
        model.save(self.out)
        return model


def retrain(data: Path, out: Path, recipe: Recipe, device: str = "auto") -> Model | HeatModel:
    run = (
        HeatRun(data, out, recipe, device)
        if recipe.backbone
        else RegionRun(data, out, recipe, device)
    )
    model = run.train()
    log.info("The weights are in %s", out)
    return model
