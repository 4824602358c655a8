"""A folder of trained parts. Any that it lacks come from the default weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from veriground.core.errors import InputError
from veriground.core.files import ASSETS, PathLike
from veriground.grounding.calibration import Calibration
from veriground.grounding.ranker import Ranker
from veriground.scorers.attribute import Attribute
from veriground.scorers.background import Background
from veriground.scorers.base import Stored
from veriground.scorers.colour import Colour
from veriground.scorers.entity import Entity
from veriground.scorers.relation import Relation

DEFAULT_WEIGHTS = ASSETS / "weights"
PARTS = (Entity, Attribute, Colour, Relation, Calibration, Ranker, Background)

S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class Model:
    entity: Entity
    attribute: Attribute
    colour: Colour
    relation: Relation
    calibration: Calibration
    ranker: Ranker
    background: Background

    @classmethod
    def load(cls, weights: PathLike | None = None) -> "Model":
        folder = DEFAULT_WEIGHTS if weights is None else Path(weights)
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder of weights")
        names = [f"{part.name}.json" for part in PARTS]
        if not any((folder / name).exists() for name in names):
            raise InputError(f"{folder}: holds no weights; expected one of {', '.join(names)}")

        def part(kind: type[S]) -> S:
            own = any((folder / f"{kind.name}.{end}").exists() for end in ("json", "safetensors"))
            return kind.load(folder if own else DEFAULT_WEIGHTS)

        return cls(
            part(Entity),
            part(Attribute),
            part(Colour),
            part(Relation),
            part(Calibration),
            part(Ranker),
            part(Background),
        )

    def save(self, folder: Path) -> None:
        for part in vars(self).values():
            part.save(folder)
