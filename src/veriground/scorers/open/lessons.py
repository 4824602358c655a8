"""What a user's photos taught of their own words, in SigLIP 2's embeddings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.runtime import manifest
from veriground.scorers.base import Stored
from veriground.scorers.open.rivals import noun_text


class Lesson(NamedTuple):
    direction: Array
    """(768,) the embeddings of what the word is true of lie far along it."""
    offset: float
    """Added to the word's logits, so that it is true from 0."""
    share: float
    """From 0 to 1, how much of its logit comes from what the word meant before it was taught."""


class Lessons(Stored):
    """Only a taught model has this part."""

    name = "lessons"

    def __init__(self, weights: Mapping[str, Array], settings: Mapping[str, Any]) -> None:
        super().__init__(weights, settings)
        rows = zip(settings["words"], self.weights["directions"], strict=True)
        self.words = {(word, role): Lesson(row, *facts) for (word, role, *facts), row in rows}
        """By word and role, which is entity or attribute."""
        self.made_up = {
            noun_text(word): lesson.direction
            for (word, role), lesson in self.words.items()
            if role == "entity" and not lesson.share
        }
        """The texts of the nouns whose spelling says nothing, to their directions."""

    @staticmethod
    def encoder() -> str:
        return manifest.SIGLIP.repository

    @classmethod
    def of(cls, words: Mapping[tuple[str, str], Lesson]) -> "Lessons":
        directions = np.array([lesson.direction for lesson in words.values()])
        rows = [[*key, *lesson[1:]] for key, lesson in words.items()]
        return cls({"directions": directions}, {"words": rows})
