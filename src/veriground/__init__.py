"""Visual grounding that can say no: a box, or the word that is false."""

from veriground.adapters.guard import Guard
from veriground.adapters.protocol import GroundingModel, Prediction
from veriground.adapters.registry import open_model
from veriground.core.errors import InputError, VerigroundError
from veriground.core.masks import Mask
from veriground.core.result import Evidence, Match, Result
from veriground.grounding.grounder import Grounder
from veriground.vision.scene import Scene

__all__ = [
    "Evidence",
    "Grounder",
    "GroundingModel",
    "Guard",
    "InputError",
    "Mask",
    "Match",
    "Prediction",
    "Result",
    "Scene",
    "VerigroundError",
    "open_model",
]
