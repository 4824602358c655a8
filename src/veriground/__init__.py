"""Visual grounding that can say no: a box, or the word that is false."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from veriground.adapters.guard import Guard
from veriground.adapters.protocol import GroundingModel, Prediction
from veriground.adapters.registry import open_model
from veriground.core.errors import InputError, Outdated, VerigroundError
from veriground.core.masks import Mask
from veriground.core.result import Evidence, Match, Result
from veriground.grounding.grounder import Grounder
from veriground.vision.scene import Scene

if TYPE_CHECKING:
    from veriground.collection.exporting import LabelReport
    from veriground.collection.labelling import label
    from veriground.collection.reviewing import LabelReview

_LAZY = {
    "LabelReport": "collection.exporting",
    "LabelReview": "collection.reviewing",
    "label": "collection.labelling",
}
"""The workflows' names, to the modules that are imported when they are first used."""

__all__ = [
    "Evidence",
    "Grounder",
    "GroundingModel",
    "Guard",
    "InputError",
    "LabelReport",
    "LabelReview",
    "Mask",
    "Match",
    "Outdated",
    "Prediction",
    "Result",
    "Scene",
    "VerigroundError",
    "label",
    "open_model",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
