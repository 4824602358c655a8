"""Visual grounding that can say no: a box, or the word that is false."""

from veriground.core.errors import InputError, VerigroundError
from veriground.core.result import Evidence, Match, Result
from veriground.grounding.grounder import Grounder
from veriground.vision.scene import Scene

__all__ = ["Evidence", "Grounder", "InputError", "Match", "Result", "Scene", "VerigroundError"]
