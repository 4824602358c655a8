"""What the open-vocabulary scorers share: the shipped text vectors, and when they can work."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.language.claims import Claim
from veriground.runtime import manifest
from veriground.scorers.base import Stored
from veriground.scorers.open.lessons import Lessons
from veriground.scorers.open.rivals import noun_text
from veriground.scorers.scorer import Resources, Scorer
from veriground.vision.embeddings import has_embeddings, stored_embeddings
from veriground.vision.scene import Scene

SCALE = manifest.SIGLIP_LOGIT_SCALE
"""Turns a cosine into a logit."""
_LEAST_VARIANCE, _MOST_VARIANCE = 0.01, 2.0
"""For `TextVectors.spread`, where the nouns' mean variance is 1."""


class TextVectors(Stored):
    """SigLIP 2's `vectors` of common texts: first those of the `nouns`, then of the other `texts`.

    `centre` is the mean embedding of a box in the training photos.
    """

    name = "text-vectors"

    def __init__(self, weights: Mapping[str, Array], settings: Mapping[str, Any]) -> None:
        super().__init__(weights, settings)
        self.nouns: list[str] = settings["nouns"]
        texts = [*map(noun_text, self.nouns), *settings["texts"]]
        self.known: dict[str, Array] = dict(zip(texts, self.weights["vectors"], strict=True))

    @staticmethod
    def encoder() -> str:
        return manifest.SIGLIP.repository

    @property
    def noun_vectors(self) -> Array:
        return self.weights["vectors"][: len(self.nouns)]

    @cached_property
    def mean_noun(self) -> Array:
        return np.asarray(self.noun_vectors.mean(axis=0))

    @cached_property
    def directions(self) -> Array:
        """(nouns, 768) unit vectors from the mean noun to each."""
        return unit(self.noun_vectors - self.mean_noun)

    def on_average_box(self, vectors: Array) -> Array:
        """The logit of each text's vector, or of a difference between two, on the `centre`."""
        return np.asarray(vectors @ self.weights["centre"] * SCALE)

    def spread(self, power: float) -> Array:
        """(768, 768) stretches each direction by the nouns' variance along it, to this power. What
        words do not tell apart, such as light and blur, then counts for less. It is symmetric."""
        variances, axes = np.linalg.eigh(self.directions.T @ self.directions)
        variances /= variances.mean()
        limited = variances / (1 + variances / _MOST_VARIANCE) + _LEAST_VARIANCE
        return np.asarray((axes * limited**power) @ axes.T)

    def towards(self, direction: Array) -> Array:
        """The vector of a noun that differs from the mean noun in this direction."""
        mean = self.mean_noun
        return unit(mean + unit(direction) * np.sqrt(1 - mean @ mean))


def is_open(resources: Resources, scene: Scene | None) -> bool:
    """Whether any word can be judged on this Scene, or without one, on a new picture."""
    return resources.siglip is not None and (scene is None or has_embeddings(scene))


def text_vectors(resources: Resources, texts: Sequence[str]) -> Array:
    """(T, 768) the text tower runs only for those that are not shipped."""
    assert resources.siglip
    part = resources.part(TextVectors)
    known = part.known
    if Lessons.name in resources.parts:  # A made-up noun means what it was taught to.
        taught = resources.part(Lessons).made_up
        known = known | {text: part.towards(taught[text]) for text in texts if text in taught}
    new = [text for text in texts if text not in known]
    made = dict(zip(new, resources.siglip.embed_all(new), strict=True))
    return np.array([known[text] if text in known else made[text] for text in texts])


def text_logits(resources: Resources, scene: Scene, texts: Sequence[str]) -> Array:
    """(K, T) for the Scene's stored embeddings, of which the first is the whole picture's."""
    return np.asarray(stored_embeddings(scene) @ text_vectors(resources, texts).T * SCALE)


def log_sum_exp(logits: Array) -> Array:
    """Over the last axis: the logit of the texts taken together."""
    top = logits.max(axis=-1)
    return np.asarray(top + np.log(np.exp(logits - top[..., None]).sum(axis=-1)))


def softened(lead: Array) -> Array:
    """A lead in logits, as a feature: a very large one says little more than a large one."""
    return np.asarray(np.arcsinh(lead / 2))


class OpenScorer(Scorer):
    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return is_open(self.resources, scene)

    def why_not(self, claim: Claim, scene: Scene | None) -> str | None:
        if self.resources.siglip is None:
            return "With --fast, only the words that `veriground words` lists are checked."
        if scene and not has_embeddings(scene):
            return (
                "This picture was encoded by an earlier release or with --fast; to check any word, "
                "encode it again (for an index, run veriground index again)."
            )
        return None
