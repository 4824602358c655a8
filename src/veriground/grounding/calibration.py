"""Puts every scorer's logits on one scale: the odds, from even, that a word is true."""

import math
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.grounding.fusion import FUSIONS
from veriground.scorers.base import Stored

GROUPS = (
    *("entity", "part", "other", "person", "attribute", "colour"),
    *("relation", "possession", "position", "number", "negation"),
)
"""A noun is an `entity` at the head of a phrase, a `part` if worn, and otherwise an `other`."""
WHOLE_PHRASE = "whole phrase"
"""Names the weights for how a word fits in the phrase, which add to those of its own group."""


class Calibration(Stored):
    name = "calibration"
    longest = math.inf
    """Beyond so many words, the allowance only makes up for their odds being summed."""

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

    def evidence(self, group: str, features: Array | None) -> Any:
        """What a scorer's further features, on their last axis, add to its logits."""
        weights = self.settings.get("features", {}).get(group)
        return 0 if features is None or weights is None else features @ np.float32(weights)

    def allowance(self, words: int) -> float:
        """What each word's logit gains in a longer phrase, where it is less likely to be the
        false one."""
        fitted = min(words := max(words, 1), self.longest)
        return float(self.settings["length"] * math.log(fitted) + math.log(words / fitted))

    def sureness(self, words: int) -> float:
        """What a phrase's logit is multiplied by, which never changes its sign. The weakest of many
        words is often only the one that was worst judged, so a long phrase is less sure."""
        most, power = self.settings.get("sureness", (1, 0))
        return float((most / min(max(words, most), self.longest)) ** power)

    def phrase(self, fusion: str, fused: Any, words: int) -> Any:
        if fusion == "conjunction":
            return fused + self.allowance(words)
        gain, offset = self.settings["fusions"][fusion]
        return gain * fused + offset


class OpenCalibration(Calibration):
    """For Scenes with SigLIP 2's embeddings, where the open-vocabulary scorers take most words."""

    name = "open-calibration"
    longest = 10
    """Its allowance grows fast, and would in the end outweigh a plainly false word."""
