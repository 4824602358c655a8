"""Trains a heat-map recipe's modules in turn, continuing after a stop."""

import logging
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch

from veriground.datasets.annotations import Photo
from veriground.grounding.calibration import Calibration
from veriground.media.images import read_frame
from veriground.research.heat import training
from veriground.research.heat.backbones import Backbone, BackboneEncoder
from veriground.research.heat.calibration import calibrate_heat
from veriground.research.heat.joint import train_jointly
from veriground.research.heat.model import HeatModel
from veriground.research.heat.modules import HeatAttribute, HeatColour, HeatEntity, StoredBackbone
from veriground.research.heat.recipes import HeatRecipe
from veriground.research.heat.search import HeatSearcher
from veriground.runtime.text import PlainTextEncoder, TextEncoder
from veriground.training.data.labels import Example, labelled
from veriground.training.data.nouns import mine_nouns
from veriground.training.data.scenes import encode_all
from veriground.training.pipeline import Run

log = logging.getLogger(__name__)

_PHOTOS_FOR_RANGES = 8


class HeatRun(Run):
    recipe: HeatRecipe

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
        return labelled(photos, encode_all((each.path for each in photos), encoder), self.kinds)

    @cached_property
    def photos(self) -> training.Photos:
        encoder = BackboneEncoder(self.backbone, False, self.device, sparse=True)
        examples = self.encoded(self.corpus.train, encoder)
        return training.Photos(examples, self.recipe, self.text, encoder)

    def train(self) -> HeatModel:
        recipe, swatches, folder = self.recipe, self.corpus.swatches, self._stages
        if (self.out / "calibration.json").exists():
            return HeatModel.load(self.out)

        model = HeatModel(
            self.backbone,
            recipe.detector,
            self.stage(HeatEntity, lambda: training.train_entity(self.photos, self.kinds), folder),
            self.stage(HeatAttribute, lambda: training.train_attribute(self.photos), folder),
            self.stage(HeatColour, lambda: training.train_colour(self.photos, swatches), folder),
            Calibration.neutral(),
        )
        if recipe.joint:
            log.info("Training the modules and the backbone together")
            torch.manual_seed(recipe.seed)
            model = train_jointly(model, self.photos, swatches)
            stored = StoredBackbone.of(self._measured(model.backbone), recipe.detector)
            model = replace(model, backbone=stored.backbone)
        encoder = BackboneEncoder(model.backbone, model.detector, self.device)
        val = self.encoded(self.corpus.val, encoder)
        calibration = calibrate_heat(val, HeatSearcher(model, self.text), recipe.seed)
        model = replace(model, calibration=calibration)
        model.save(self.out)
        return model
