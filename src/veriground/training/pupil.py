"""Learns one new word from photos with and without it, and measures how well."""

import zlib
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.evaluation.metrics import auc
from veriground.grounding import candidates
from veriground.grounding.model import Model
from veriground.grounding.search import Searcher
from veriground.language.query import GENERIC_NOUN
from veriground.modules.entity import Noun
from veriground.modules.relation import KINDS
from veriground.training.directions import REGIONS, Bags, learn_vector
from veriground.training.lessons import Lesson, kind_of
from veriground.vision.scene import Scene

LEAST_PHOTOS = 3
_MOST_PHOTOS = 150
"""Of each sort."""
_FOLDS = 3
_ATTRIBUTE_GAIN = 30.0


class Report(NamedTuple):
    """How a word did on photos that were held out while it was learnt."""

    word: str
    role: str
    photos: int
    counter_examples: int
    found: float
    rejected: float | None
    auc: float | None

    def __str__(self) -> str:
        text = (
            f"{self.word} ({self.role}): found in {self.found:.0%} of {self.photos} held-out photos"
        )
        if self.auc is None:
            return f"{text}; too few counter-examples to measure false finds"
        others = f"rejected in {self.rejected:.0%} of {self.counter_examples} others"
        return f"{text}, {others}, AUC {self.auc:.2f}"


class Pupil:
    def __init__(self, searcher: Searcher, lesson: Lesson, seed: int) -> None:
        self._model, self._lesson = searcher.model, lesson
        self._rng = np.random.default_rng([seed, zlib.crc32(lesson.word.encode())])
        self._text, hosts = searcher.text.word(lesson.word), sorted(lesson.hosts.values())
        self._host = max(hosts, key=hosts.count) or GENERIC_NOUN
        if lesson.role == "attribute":
            self._text = unit(self._text - searcher.text.word(self._host))

    def _bags(self, embeddings: Array, shift: Array, scale: Array, objectness: Array) -> Bags:
        if self._lesson.role == "entity":
            return Bags(embeddings, shift * scale, scale)
        if self._host != GENERIC_NOUN:  # An attribute is sought on the thing that it is said of.
            objectness = (embeddings @ self._model.entity.nouns[self._host].vector + shift) * scale
        base = 2 * (objectness - objectness.max(axis=1, keepdims=True)) - 2.5
        return Bags(embeddings, base, np.full_like(base, _ATTRIBUTE_GAIN))

    def bags(self, scenes: list[Scene]) -> Bags:
        rows = [np.resize(np.arange(len(each.maps["region_terms"])), REGIONS) for each in scenes]
        embeddings, terms = (
            np.stack([each.maps[name][own] for each, own in zip(scenes, rows, strict=True)])
            for name in ("region_embeddings", "region_terms")
        )
        return self._bags(embeddings * terms[..., :1], *np.moveaxis(terms, -1, 0)[1:])

    def background(self) -> Bags:
        stored = self._model.background.weights
        count = len(stored["shift"])
        rows = np.resize(self._rng.permutation(count), (2 * count // REGIONS, REGIONS // 2)).repeat(
            2, axis=1
        )
        return self._bags(
            *(stored[name][rows] for name in ("embeddings", "shift", "scale", "objectness"))
        )

    def knowing(self, vector: Array, offset: float) -> Model:
        model, word = self._model, self._lesson.word
        if self._lesson.role == "entity":
            return replace(
                model, entity=model.entity.taught(word, kind_of(word), Noun(vector, offset=offset))
            )
        return replace(
            model,
            attribute=model.attribute.taught(word, list(KINDS), vector * _ATTRIBUTE_GAIN, offset),
        )

    def score(self, vector: Array, scene: Scene) -> float:
        """The module's raw logit, before any offset."""
        regions, entity = candidates.detected(scene), self._model.entity
        if self._lesson.role == "entity":
            return float(entity.score(regions, Noun(vector)).max())
        host = entity.score(regions, self._host)
        return float((regions.embedding @ vector * _ATTRIBUTE_GAIN)[host > host.max() - 1].max())

    def learn(self, true: list[Scene], false: list[Scene]) -> tuple[Model, Report]:
        """Every photo is held out once. Those scores set the offset; then all are learnt from."""
        true, false = (
            [each[i] for i in self._rng.permutation(len(each))[:_MOST_PHOTOS]]
            for each in (true, false)
        )
        scenes, shown = true + false, np.arange(len(true) + len(false)) < len(true)
        bags, background, fold = (
            self.bags(scenes),
            self.background(),
            np.arange(len(scenes)) % _FOLDS,
        )

        def vector(used: Array) -> Array:
            others = bags.take(used & ~shown).join(background)
            return learn_vector(self._lesson.word, self._text, bags.take(used & shown), others)

        vectors = [vector(fold != each) for each in range(_FOLDS)]
        scores = np.array(
            [self.score(vectors[at], scene) for at, scene in zip(fold, scenes, strict=True)]
        )
        gain, shift, _ = self._model.calibration.settings["groups"][self._lesson.role]
        measured = len(false) >= LEAST_PHOTOS
        cut = _cut(scores[shown], scores[~shown] if measured else None, -shift / gain)
        report = Report(
            self._lesson.word,
            self._lesson.role,
            len(true),
            len(false),
            found=round(float((scores[shown] >= cut).mean()), 3),
            rejected=round(float((scores[~shown] < cut).mean()), 3) if measured else None,
            auc=round(auc(scores, shown, np.ones(len(scores))) or 0, 3) if measured else None,
        )
        return self.knowing(vector(fold >= 0), round(-shift / gain - cut, 3)), report


def _cut(true: Array, false: Array | None, usual: float) -> float:
    """The raw logit from which the word counts as true. `usual` is that of the other words."""
    if false is None:
        return float(np.clip(np.quantile(true, 0.1), usual - 1, usual + 1))
    cuts = np.linspace(min(true.min(), false.min()), max(true.max(), false.max()), 200)[:, None]
    losses = np.logaddexp(0, cuts - true).mean(axis=1) + np.logaddexp(0, false - cuts).mean(axis=1)
    return float(cuts[losses.argmin(), 0])
