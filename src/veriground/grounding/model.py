"""A folder of trained parts. Any that it lacks come from the default weights."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from veriground.core.errors import InputError
from veriground.core.files import ASSETS, PathLike
from veriground.grounding.calibration import Calibration, OpenCalibration
from veriground.grounding.duplicates import Duplicates
from veriground.grounding.looks import CloserLooks
from veriground.grounding.ranker import OpenRanker, Ranker
from veriground.language.tokens import TAUGHT_ATTRIBUTE
from veriground.scorers.attribute import Attribute
from veriground.scorers.background import Background
from veriground.scorers.base import Stored
from veriground.scorers.colour import Colour
from veriground.scorers.entity import Entity
from veriground.scorers.open.base import TextVectors
from veriground.scorers.open.lessons import Lessons
from veriground.scorers.relation import Relation

DEFAULT_WEIGHTS = ASSETS / "weights"
PARTS = (Entity, Attribute, Colour, Relation, Calibration, Ranker, Background)
OPEN_PARTS = (TextVectors, OpenCalibration, OpenRanker, CloserLooks, Duplicates)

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
    text_vectors: TextVectors | None = None
    open_calibration: OpenCalibration | None = None
    open_ranker: OpenRanker | None = None
    """These three serve the open vocabulary. They are None only while a model is trained."""
    lessons: Lessons | None = None
    looks: CloserLooks | None = None
    duplicates: Duplicates | None = None
    borrowed: frozenset[str] = frozenset()
    """The open parts that are the shipped ones. They are not saved, so that a stored model goes on
    taking those that suit the installed networks."""

    @property
    def own_words(self) -> dict[str, str]:
        """For the parser: each noun to its kind, and each taught attribute marked as one."""
        taught = self.attribute.settings.get("taught", ())
        return dict.fromkeys(taught, TAUGHT_ATTRIBUTE) | self.entity.kinds

    @cached_property
    def taught(self) -> set[str]:
        """The words that a user has added."""
        nouns = {word for word, noun in self.entity.nouns.items() if noun.offset}
        return nouns | set(self.attribute.settings.get("taught", ()))

    @property
    def parts(self) -> dict[str, Stored]:
        return {each.name: each for each in vars(self).values() if isinstance(each, Stored)}

    @classmethod
    def load(cls, weights: PathLike | None = None) -> "Model":
        folder = DEFAULT_WEIGHTS if weights is None else Path(weights)
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder of weights")
        names = [f"{part.name}.json" for part in (*PARTS, *OPEN_PARTS)]
        if not any((folder / name).exists() for name in names):
            raise InputError(f"{folder}: holds no weights; expected one of {', '.join(names)}")

        def has(kind: type[Stored]) -> bool:
            return any((folder / f"{kind.name}.{end}").exists() for end in ("json", "safetensors"))

        def part(kind: type[S]) -> S:
            return kind.load(folder if has(kind) else DEFAULT_WEIGHTS)

        return cls(
            part(Entity),
            part(Attribute),
            part(Colour),
            part(Relation),
            part(Calibration),
            part(Ranker),
            part(Background),
            part(TextVectors),
            part(OpenCalibration),
            part(OpenRanker),
            part(Lessons) if has(Lessons) else None,
            part(CloserLooks),
            part(Duplicates),
            frozenset(kind.name for kind in OPEN_PARTS if weights is None or not has(kind)),
        )

    def save(self, folder: Path) -> None:
        for name, part in self.parts.items():
            if name not in self.borrowed:
                part.save(folder)
