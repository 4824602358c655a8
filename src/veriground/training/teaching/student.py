"""Learns one new word from photos with and without it, and measures how well."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array, areas
from veriground.core.maths import softmax
from veriground.grounding import proposers
from veriground.grounding.model import Model
from veriground.grounding.search import Searcher
from veriground.language.query import GENERIC_NOUN
from veriground.scorers.entity import Noun
from veriground.scorers.relation import KINDS
from veriground.training.teaching.directions import REGIONS, Bags, contrast, learn_vector
from veriground.training.teaching.examples import WordExamples, kind_of
from veriground.vision.regions import unpack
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
        text = f"{self.word} ({self.role}): found in {self.found:.0%}"
        text += f" of {self.photos} held-out photos"
        if self.auc is None:
            return f"{text}; too few counter-examples to measure false finds"
        others = f"rejected in {self.rejected:.0%} of {self.counter_examples} others"
        return f"{text}, {others}, AUC {self.auc:.2f}"


class Student(ABC):
    """Learns one word's vector and offset. Subclasses say how, for a noun or an attribute."""

    def __init__(self, searcher: Searcher, examples: WordExamples, seed: int) -> None:
        self._model, self._text, self._examples = searcher.model, searcher.text, examples
        self._rng = np.random.default_rng([seed, zlib.crc32(examples.word.encode())])

    @abstractmethod
    def _vector(self, true: list[Scene], false: list[Scene]) -> Array: ...

    @abstractmethod
    def _score(self, vector: Array, scene: Scene) -> float:
        """The module's raw logit, before any offset."""

    @abstractmethod
    def _blind_threshold(self, vector: Array, true: Array, usual: float) -> float:
        """`_threshold` with no counter-examples. `usual` is that of the words already known."""

    @abstractmethod
    def _with_word(self, vector: Array, offset: float) -> Model: ...

    def _sample(self, scenes: list[Scene]) -> list[Scene]:
        return [scenes[i] for i in self._rng.permutation(len(scenes))[:_MOST_PHOTOS]]

    def learn(self, true: list[Scene], false: list[Scene]) -> tuple[Model, Report]:
        """Every photo is held out once. Those scores set the offset; then all are learnt from."""
        sides = [self._sample(true), self._sample(false)]
        vectors = [
            self._vector(*([x for i, x in enumerate(side) if i % _FOLDS != fold] for side in sides))
            for fold in range(_FOLDS)
        ]
        high, low = (
            np.array([self._score(vectors[i % _FOLDS], x) for i, x in enumerate(side)])
            for side in sides
        )
        gain, shift, _ = self._model.calibration.settings["groups"][self._examples.role]
        vector, measured = self._vector(*sides), len(low) >= LEAST_PHOTOS
        usual = -shift / gain
        cut = _threshold(high, low) if measured else self._blind_threshold(vector, high, usual)
        report = Report(
            self._examples.word,
            self._examples.role,
            len(high),
            len(low),
            found=round(float((high >= cut).mean()), 3),
            rejected=round(float((low < cut).mean()), 3) if measured else None,
            auc=round(float((high[:, None] > low).mean()), 3) if measured else None,
        )
        return self._with_word(vector, round(usual - cut, 3)), report


def _threshold(true: Array, false: Array) -> float:
    """The raw logit from which the word counts as true."""
    cuts = np.linspace(min(true.min(), false.min()), max(true.max(), false.max()), 200)[:, None]
    losses = np.logaddexp(0, cuts - true).mean(axis=1) + np.logaddexp(0, false - cuts).mean(axis=1)
    return float(cuts[losses.argmin(), 0])


class NounStudent(Student):
    def _bags(self, scenes: list[Scene]) -> Bags:
        rows = [np.resize(np.arange(len(each.maps["region_terms"])), REGIONS) for each in scenes]
        embeddings, terms = (
            np.stack([each.maps[name][own] for each, own in zip(scenes, rows, strict=True)])
            for name in ("region_embeddings", "region_terms")
        )
        step, shift, scale, _ = np.moveaxis(terms, -1, 0)
        return Bags(embeddings * step[..., None], shift * scale, scale)

    @cached_property
    def _background(self) -> Bags:
        """Made-up photos. Centres are all unlike, as a photo's regions are not, so half will do."""
        stored = self._model.background.weights
        count = len(stored["shift"])
        rows = np.resize(self._rng.permutation(count), (2 * count // REGIONS, REGIONS // 2))
        drawn = {name: values[rows.repeat(2, axis=1)] for name, values in stored.items()}
        return Bags(drawn["embeddings"], drawn["shift"] * drawn["scale"], drawn["scale"])

    def _vector(self, true: list[Scene], false: list[Scene]) -> Array:
        word, others = self._examples.word, self._background
        others = others.join(self._bags(false)) if false else others
        objectness = np.array([np.resize(unpack(each).objectness, REGIONS) for each in true])
        return learn_vector(word, self._text.word(word), self._bags(true), objectness, others)

    def _score(self, vector: Array, scene: Scene) -> float:
        regions = proposers.detected(scene).regions
        return float(self._model.entity.score(regions, Noun(vector)).max())

    def _blind_threshold(self, vector: Array, true: Array, usual: float) -> float:
        return float(np.clip(np.quantile(true, 0.1), usual - 0.5, usual + 1))

    def _with_word(self, vector: Array, offset: float) -> Model:
        word, noun = self._examples.word, Noun(vector, offset=offset)
        return replace(self._model, entity=self._model.entity.taught(word, kind_of(word), noun))


class AttributeStudent(Student):
    """Looks at the thing that the word is mostly said of, or else at each photo's main object."""

    @cached_property
    def _host(self) -> str:
        hosts = sorted(self._examples.hosts.values())
        return max(hosts, key=hosts.count) or GENERIC_NOUN

    @cached_property
    def _embedding(self) -> Callable[[Scene], Array]:
        @cache
        def of_host(scene: Scene) -> Array:
            regions = proposers.detected(scene).regions
            size = np.log(areas(regions.boxes) + 1e-4)
            weights = softmax(self._model.entity.score(regions, self._host) * 2 + size)
            return np.asarray(weights @ regions.embedding)

        return of_host

    @cached_property
    def _background(self) -> Array:
        centres = self._model.background.weights["embeddings"]
        likeness = centres @ self._model.entity.nouns[self._host].vector
        return centres[np.argsort(-likeness)[: 256 if self._host == GENERIC_NOUN else 24]]

    def _vector(self, true: list[Scene], false: list[Scene]) -> Array:
        high, low = (np.array([self._embedding(each) for each in side]) for side in (true, false))
        return contrast(high, low if len(low) > 1 else self._background) * _ATTRIBUTE_GAIN

    def _score(self, vector: Array, scene: Scene) -> float:
        return float(self._embedding(scene) @ vector)

    def _blind_threshold(self, vector: Array, true: Array, usual: float) -> float:
        return _threshold(true, self._background @ vector)

    def _with_word(self, vector: Array, offset: float) -> Model:
        attribute = self._model.attribute.taught(self._examples.word, list(KINDS), vector, offset)
        return replace(self._model, attribute=attribute)


STUDENTS: dict[str, type[Student]] = {"entity": NounStudent, "attribute": AttributeStudent}
