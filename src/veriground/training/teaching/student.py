"""Learns one new word from photos with and without it, and measures how well.

A word is learnt twice: as a vector among OWL-ViT's regions, which every Scene has and which place
a box best, and as a direction among SigLIP 2's embeddings, which tell best whether it is there.
"""

import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array, areas
from veriground.core.maths import softmax, unit
from veriground.grounding import proposers
from veriground.grounding.model import Model
from veriground.grounding.search import Searcher
from veriground.language import lexicon
from veriground.language.query import GENERIC_NOUN
from veriground.scorers.entity import Noun
from veriground.scorers.open.lessons import Lesson, Lessons
from veriground.scorers.open.taught import ATTRIBUTE_WEIGHT, ENTITY_WEIGHT, along_noun
from veriground.scorers.relation import KINDS
from veriground.training.teaching import directions
from veriground.training.teaching.directions import REGIONS, Bags
from veriground.training.teaching.examples import WordExamples, kind_of
from veriground.training.teaching.open_directions import Bag, Space
from veriground.vision.embeddings import mixing, mixing_weights, stored_embeddings
from veriground.vision.regions import FLOOR, unpack
from veriground.vision.scene import Scene

LEAST_PHOTOS = 3
_MOST_PHOTOS = 150
"""Of each sort."""
_FOLDS = 3
_ATTRIBUTE_GAIN, _OPEN_ATTRIBUTE_GAIN = 30.0, 15.0
_LIKELY_HOST = 0.1
"""A box may be the host if its weight is this share of the best box's."""
_BOX_SHARPNESS, _OBJECT_WEIGHT = 30.0, 1.5
"""In choosing a photo's region: what its projection counts for, and its being an object."""
_BLIND_SHARE = 0.2
"""Few photos without a noun reach a logit of 0. Its threshold lies at least this share of the way
from there to the logit of its usual photo."""
_BLIND_MISSES = 0.2
"""Without counter-examples, an attribute's threshold leaves out this share of its own photos."""
_IN_A_PHRASE = 1.2
"""What an attribute's logit gains in a phrase, from its length and from its host's poorer boxes."""
_SHARES = (0.5, 1.0, 0.0)
"""How much an English word's own meaning may count. Of those that do equally well, the first."""
_LEAST_OFFSET = 0.001
"""A noun is known for a taught one by its offset."""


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


class Fit(NamedTuple):
    vector: Array
    """(512,) among OWL-ViT's regions."""
    direction: Array
    """(768,) among SigLIP 2's embeddings."""
    detector_class: str | None = None


class Sides(NamedTuple):
    """A logit for each photo with the word, and for each without."""

    high: Array
    low: Array

    @property
    def measured(self) -> bool:
        return len(self.low) >= LEAST_PHOTOS

    def auc(self) -> float:
        return float((self.high[:, None] > self.low).mean()) if self.measured else 0.5

    def threshold(self) -> float:
        """The logit from which the word counts as true, if both sorts of error weigh the same."""
        both = np.concatenate(self)
        cuts = np.linspace(both.min(), both.max(), 200)[:, None]
        missed, false = np.logaddexp(0, cuts - self.high), np.logaddexp(0, self.low - cuts)
        return float(cuts[(missed.mean(axis=1) + false.mean(axis=1)).argmin(), 0])


class Student(ABC):
    """Subclasses say how a noun or an attribute is learnt. `searcher` does not know the word."""

    stretches: tuple[float, ...] = (1.0,)
    """The lengths that are tried for the direction, against counter-examples."""

    def __init__(self, searcher: Searcher, space: Space, examples: WordExamples, seed: int) -> None:
        self._searcher, self._model, self._space = searcher, searcher.model, space
        self._examples = examples
        self._rng = np.random.default_rng([seed, zlib.crc32(examples.word.encode())])

    @abstractmethod
    def _fit(self, true: list[Scene], false: list[Scene]) -> Fit: ...

    @abstractmethod
    def _logits(self, fit: Fit, scene: Scene) -> list[float]:
        """Before any offset: the vector's, then the word's with each of the `stretches`."""

    @abstractmethod
    def _untaught(self, scene: Scene) -> float:
        """The calibrated logit that the word has by its own meaning."""

    @abstractmethod
    def _with_vector(self, fit: Fit, sides: Sides, usual: float) -> tuple[Model, float]:
        """The model with the word in its trained part, and what its logit will gain in use.
        `usual` is the threshold of the words that the part knew."""

    @abstractmethod
    def _threshold(self, sides: Sides) -> float: ...

    @property
    def _is_english(self) -> bool:
        return all(map(lexicon.knows, self._examples.word.replace("-", " ").split()))

    def _sample(self, scenes: list[Scene]) -> list[Scene]:
        return [scenes[i] for i in self._rng.permutation(len(scenes))[:_MOST_PHOTOS]]

    def _blend(self, taught: Sides, photos: list[list[Scene]]) -> tuple[float, Sides]:
        """The share for the word's own meaning that suits the photos best, and their logits."""
        if not self._is_english:
            return 0.0, taught
        own = Sides(*(np.array(list(map(self._untaught, side))) for side in photos))
        blends = {
            share: Sides(*((1 - share) * a + share * b for a, b in zip(taught, own, strict=True)))
            for share in _SHARES
        }
        means_this = np.median(own.high) > 0  # Someone's "jaguar" may be a pump.
        share = max(_SHARES, key=lambda each: blends[each].auc()) if means_this else 0.0
        return share, blends[share]

    def learn(self, true: list[Scene], false: list[Scene]) -> tuple[Model, Report]:
        """Every photo is held out once. Those logits set the offsets; then all are learnt from."""
        word, role = self._examples.word, self._examples.role
        photos = [self._sample(true), self._sample(false)]
        folds = [
            self._fit(*([x for i, x in enumerate(side) if i % _FOLDS != fold] for side in photos))
            for fold in range(_FOLDS)
        ]
        tables = (
            np.reshape(
                [self._logits(folds[i % _FOLDS], x) for i, x in enumerate(side)],
                (len(side), 1 + len(self.stretches)),
            ).T
            for side in photos
        )
        by_vector, *stretched = map(Sides, *tables)
        stretch, sides = max(zip(self.stretches, stretched, strict=True), key=lambda x: x[1].auc())
        fit = self._fit(*photos)
        gain, shift, _ = self._model.calibration.settings["groups"][role]
        model, added = self._with_vector(fit, by_vector, -shift / gain)
        cut = self._threshold(sides)
        share, sides = self._blend(Sides(sides.high - cut, sides.low - cut), photos)
        lesson = Lesson(fit.direction * stretch, round(-cut - added, 3), share)
        earlier = model.lessons.words if model.lessons else {}
        report = Report(
            word,
            role,
            len(sides.high),
            len(sides.low),
            found=round(float((sides.high >= 0).mean()), 3),
            rejected=round(float((sides.low < 0).mean()), 3) if sides.measured else None,
            auc=round(sides.auc(), 3) if sides.measured else None,
        )
        return replace(model, lessons=Lessons.of(earlier | {(word, role): lesson})), report


class NounStudent(Student):
    stretches = (1.0, 2.0, 4.0)
    """To OWL-ViT, one dog is much like another; SigLIP 2 must then count for more."""

    @cached_property
    def _bag(self) -> Callable[[Scene], Bag]:
        return cache(self._space.bag)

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

    @cached_property
    def _apart(self) -> Callable[[Array], Array]:
        return directions.apart_from(np.concatenate(self._background.embeddings))

    def _region(self, scene: Scene, direction: Array) -> Array:
        """(512,) OWL-ViT's embedding of the thing that SigLIP 2's direction points out."""
        seen = unpack(scene)
        along = mixing(scene, seen.boxes) @ (self._bag(scene).embeddings @ direction)
        weights = softmax(along * _BOX_SHARPNESS + seen.objectness * _OBJECT_WEIGHT)
        return np.asarray(weights @ seen.embeddings)

    def _likeness(self, true: list[Bag]) -> tuple[Array, str | None]:
        """The vector of the known nouns that the thing looks like, and their COCO class, if any."""
        nouns, classes = self._model.entity.nouns, Counter[str | None]()
        vector = np.zeros_like(nouns[GENERIC_NOUN].vector)
        for name, weight in zip(self._space.names, self._space.recurring(true), strict=True):
            if noun := nouns.get(name):
                vector += weight * noun.vector
                classes[noun.detector_class] += weight
        return unit(vector), next((name for name, weight in classes.items() if weight > 0.5), None)

    def _fit(self, true: list[Scene], false: list[Scene]) -> Fit:
        word, bags = self._examples.word, list(map(self._bag, true))
        direction = self._space.noun(bags, list(map(self._bag, false)))
        high = self._bags(true)
        low = self._background.join(self._bags(false)) if false else self._background
        start, detector_class = self._likeness(bags)
        start += self._apart(np.mean([self._region(each, direction) for each in true], axis=0))
        if self._is_english and directions.tells(own := self._searcher.text.word(word), high, low):
            start = unit(start) + own
        return Fit(directions.refine(word, unit(start), high, low), direction, detector_class)

    def _logits(self, fit: Fit, scene: Scene) -> list[float]:
        candidates = proposers.detected(scene)
        entity = self._model.entity.score(candidates.regions, Noun(fit.vector, fit.detector_class))
        along = along_noun(fit.direction, self._space.centre, candidates)
        return [entity.max(), *((ENTITY_WEIGHT * entity + n * along).max() for n in self.stretches)]

    def _untaught(self, scene: Scene) -> float:
        scored = self._searcher.search(scene, f"a {self._examples.word}")
        return scored.logit() if scored.plan.known else FLOOR

    def _with_vector(self, fit: Fit, sides: Sides, usual: float) -> tuple[Model, float]:
        blind = float(np.clip(np.quantile(sides.high, 0.1), usual - 0.5, usual + 1))
        offset = round(usual - (sides.threshold() if sides.measured else blind), 3) or _LEAST_OFFSET
        word, noun = self._examples.word, Noun(fit.vector, fit.detector_class, offset=offset)
        entity = self._model.entity.taught(word, kind_of(word), noun)
        return replace(self._model, entity=entity), ENTITY_WEIGHT * offset

    def _threshold(self, sides: Sides) -> float:
        """A few counter-examples that are nothing like it must not make the word easy to meet."""
        blind = _BLIND_SHARE * float(np.median(sides.high))
        return max(blind, sides.threshold()) if sides.measured else blind


class AttributeStudent(Student):
    """Looks at the thing that the word is mostly said of, or else at each photo's main object."""

    @cached_property
    def _host(self) -> str:
        hosts = sorted(self._examples.hosts.values())
        return max(hosts, key=hosts.count) or GENERIC_NOUN

    @cached_property
    def _weights(self) -> Callable[[Scene], Array]:
        """(N,) how surely each detected box is the photo's host."""

        @cache
        def of_host(scene: Scene) -> Array:
            regions = proposers.detected(scene).regions
            size = np.log(areas(regions.boxes) + 1e-4)
            return softmax(self._model.entity.score(regions, self._host) * 2 + size)

        return of_host

    @cached_property
    def _embeddings(self) -> Callable[[Scene], tuple[Array, Array]]:
        """OWL-ViT's and SigLIP 2's, of the photo's host."""

        @cache
        def of_host(scene: Scene) -> tuple[Array, Array]:
            weights, candidates = self._weights(scene), proposers.detected(scene)
            stored = weights @ mixing_weights(candidates)
            return weights @ candidates.regions.embedding, stored @ stored_embeddings(scene)

        return of_host

    @cached_property
    def _background(self) -> Array:
        centres = self._model.background.weights["embeddings"]
        likeness = centres @ self._model.entity.nouns[self._host].vector
        return centres[np.argsort(-likeness)[: 256 if self._host == GENERIC_NOUN else 24]]

    def _fit(self, true: list[Scene], false: list[Scene]) -> Fit:
        high, low, open_high, open_low = (
            np.array([self._embeddings(each)[network] for each in side])
            for network in (0, 1)
            for side in (true, false)
        )
        vector = directions.contrast(high, low if len(low) > 1 else self._background)
        direction = self._space.attribute(open_high, open_low, self._host)
        return Fit(vector * _ATTRIBUTE_GAIN, direction * _OPEN_ATTRIBUTE_GAIN)

    def _logits(self, fit: Fit, scene: Scene) -> list[float]:
        candidates = proposers.detected(scene)
        by_vector = candidates.regions.embedding @ fit.vector
        along = mixing_weights(candidates) @ (stored_embeddings(scene) @ fit.direction)
        both = ATTRIBUTE_WEIGHT * by_vector + along
        return [self._weights(scene) @ by_vector, self._of_host(scene, both)]

    def _of_host(self, scene: Scene, logits: Array) -> float:
        """A phrase is found if any box of the host suits it, so it is the best one that counts."""
        weights = self._weights(scene)
        return float(logits[weights >= _LIKELY_HOST * weights.max()].max())

    def _untaught(self, scene: Scene) -> float:
        word = self._examples.word
        head = self._searcher.search(scene, f"a {word} {self._host}").head
        said = [each.logits for each in head.claims[1:] if each.claim.word == word]
        return self._of_host(scene, said[0][head.candidates.given :]) if said else FLOOR

    def _with_vector(self, fit: Fit, sides: Sides, usual: float) -> tuple[Model, float]:
        sides = sides if sides.measured else Sides(sides.high, self._background @ fit.vector)
        word, offset = self._examples.word, round(usual - sides.threshold(), 3)
        attribute = self._model.attribute.taught(word, list(KINDS), fit.vector, offset)
        return replace(self._model, attribute=attribute), ATTRIBUTE_WEIGHT * offset + _IN_A_PHRASE

    def _threshold(self, sides: Sides) -> float:
        blind = float(np.quantile(sides.high, _BLIND_MISSES))
        return sides.threshold() if sides.measured else blind


STUDENTS: dict[str, type[Student]] = {"entity": NounStudent, "attribute": AttributeStudent}
