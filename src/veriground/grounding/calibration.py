"""Puts every scorer's logits on one scale: the odds, from even, that a word is true."""

import math
from typing import Any

from veriground.grounding.fusion import FUSIONS
from veriground.scorers.base import Stored

GROUPS = (
    *("entity", "part", "other", "person", "attribute", "colour"),
    *("relation", "possession", "position", "number", "negation"),
)
"""A noun is an `entity` at the head of a phrase, a `part` if worn, and otherwise an `other`."""


class Calibration(Stored):
    name = "calibration"

    @staticmethod
    def encoder() -> str:
        return "any"

    @property
    def threshold(self) -> float:
        """The least score that counts as found, unless the user gives another."""
        return float(self.settings.get("threshold", 0.5))

    @classmethod
    def neutral(cls) -> "Calibration":
        groups = dict.fromkeys(GROUPS, (1.0, 0.0, 0.0))
        return cls({}, {"groups": groups, "length": 0.5, "fusions": dict.fromkeys(FUSIONS, (1, 0))})

    def word(self, group: str, raw: Any, smallness: Any) -> Any:
        """`smallness` is 0 for a large box and grows as the thing gets too small to judge.
        Logits without a group are calibrated already."""
        if not group:
            return raw
        gain, offset, caution = self.settings["groups"][group]
        return gain * raw + offset - caution * smallness

    def allowance(self, words: int) -> float:
        """What each word's logit gains in a longer phrase, where it is less likely to be the
        false one."""
        return float(self.settings["length"] * math.log(max(words, 1)))

    def phrase(self, fusion: str, fused: Any, words: int) -> Any:
        if fusion == "conjunction":
            return fused + self.allowance(words)
        gain, offset = self.settings["fusions"][fusion]
        return gain * fused + offset
