"""A folder of heat-map modules, with the backbone that they were trained on."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from veriground.core.errors import InputError
from veriground.grounding.calibration import Calibration
from veriground.research.heat.backbones import Backbone
from veriground.research.heat.modules import HeatAttribute, HeatColour, HeatEntity, StoredBackbone


@dataclass(frozen=True)
class HeatModel:
    marker: ClassVar[str] = "backbone.json"
    backbone: Backbone
    detector: bool
    entity: HeatEntity
    attribute: HeatAttribute
    colour: HeatColour
    calibration: Calibration

    @classmethod
    def load(cls, folder: Path) -> "HeatModel":
        stored = StoredBackbone.load(folder)
        entity, attribute = HeatEntity.load(folder), HeatAttribute.load(folder)
        if len(entity.weights["centre"]) != len(attribute.weights["centre"]):
            raise InputError(f"{folder}: its modules were trained on different backbones")
        parts = entity, attribute, HeatColour.load(folder), Calibration.load(folder)
        return cls(stored.backbone, stored.settings["detector"], *parts)

    def save(self, folder: Path) -> None:
        stored = StoredBackbone.of(self.backbone, self.detector)
        for part in (stored, self.entity, self.attribute, self.colour, self.calibration):
            part.save(folder)
