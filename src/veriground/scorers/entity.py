"""Is this box a dog? One scorer serves every noun; a noun is just its vector."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from veriground.core import coco, thresholds
from veriground.core.boxes import Array
from veriground.core.maths import sigmoid, table
from veriground.language import lexicon, words
from veriground.language.claims import Claim, Kind
from veriground.language.query import GENERIC_NOUN
from veriground.runtime.text import TextEncoder
from veriground.scorers.base import Stored, Weights, dense, perceptron, relu
from veriground.scorers.instances import SureDetections, rivalry
from veriground.scorers.scorer import Context, Detections, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR, Regions, Unpacked, unpack
from veriground.vision.scene import Scene, is_fast

CLUES = 28
_TOO_BROAD = frozenset(("person", "object", "animal", "clothes", "structure", "device"))
_CLOSE = 0.65
"""The least cosine between a new word's vector and that of the word that stands in for it."""


class Noun(NamedTuple):
    vector: Array
    detector_class: str | None = None
    """The COCO class that it belongs to, if any."""
    is_class: bool = False
    """Whether it names all of that class, as "dog" does and "puppy" does not."""
    offset: float = 0.0
    """Added to the logits of a taught noun, to put it on the scale of the others."""


def clues(regions: Regions, noun: Noun) -> Array:
    """(N, CLUES) what the two detectors think of the noun: on, in and around each box."""
    seen, count = regions.seen, len(regions)
    logits = seen.logits(noun.vector)
    carried, best = regions.carry(logits), logits.max()

    def others() -> Array:
        """(regions, 3, N) 0 where a region is the box's own, or a smaller or a larger one."""
        apart = regions.overlap < thresholds.SAME_MATCH
        masks = np.array([~apart, apart & (regions.holds > 0.8), apart & (regions.within > 0.8)])
        return np.ascontiguousarray(~masks.transpose(2, 0, 1)) * np.float32(-99)

    def for_any_noun() -> list[Array]:
        found = regions.any_detection / 4, regions.detected(seen.classes[:, 0]) / 4
        return [*found, *regions.geometry.T, *regions.on_person.T]

    nearby = np.maximum((logits[:, None, None] + regions.memo(clues, others)).max(axis=0), FLOOR)
    detected, person, *place = regions.memo("any noun", for_any_noun)
    detector = np.zeros((2, count), np.float32)
    if noun.detector_class:
        own = seen.classes[:, coco.columns(noun.detector_class)].max(axis=1)
        detector[0], detector[1] = regions.detected(own), own.max()
    levels = [carried, *nearby, regions.own @ logits, regions.objectness, best, logits.mean()]
    columns = [
        *(level / 2 + 2 for level in levels),
        (carried - best) / 2,
        (carried - regions.objectness) / 2,
        *detector / 3,
        detected,
        person,
        bool(noun.detector_class),
        noun.is_class,
        *place,
    ]
    return table(columns, count)


def detections(candidates: Candidates, noun: Noun) -> Detections:
    own = coco.columns(noun.detector_class) if noun.detector_class else []

    def measure(regions: Regions) -> Array:
        classes = regions.seen.classes
        sides = classes[:, own], np.delete(classes, own, axis=1)
        by_detr = [regions.detected(side.max(axis=1, initial=FLOOR)) for side in sides]
        by_owl = [regions.carry(regions.seen.logits(noun.vector)), regions.objectness]
        return table(by_detr + by_owl, len(regions))

    own_class, other_class, named, any_noun = candidates.each(measure).T
    return Detections(own_class if own else None, other_class, named, any_noun, noun.is_class)


def look(weights: Weights, embedding: Any, patches: Any, xp: Any = np) -> Any:
    """The half of the scorer that does not depend on the noun."""
    parts = dense(weights, "region", embedding * 8), dense(weights, "patch", patches)
    return xp.concatenate(parts, axis=-1)


def forward(weights: Weights, clue: Any, looks: Any, vector: Any, xp: Any = np) -> Any:
    match = looks * dense(weights, "word", vector * 8)
    hidden = dense(weights, "mix", xp.concatenate([clue, match], axis=-1))
    hidden = relu(hidden + dense(weights, "lean", vector * 8))
    return perceptron(weights, "out", hidden)[..., 0]


def painted(seen: Unpacked, vector: Array) -> Array:
    """(patches,) the highest logit among the regions that cover each patch."""
    return (seen.logits(vector)[:, None] + seen.log_coverage).max(axis=0).clip(FLOOR) / 2 + 2


def heat_forward(weights: Weights, paint: Any, patches: Any, vector: Any) -> Any:
    match = perceptron(weights, "heat.patch", patches) * dense(weights, "heat.word", vector * 8)
    return match.sum(-1) + dense(weights, "heat.paint", paint[..., None])[..., 0]


class NounTable(Stored):
    """The vocabulary of an entity module."""

    name = "entity"

    def __init__(self, weights: Mapping[str, Array], settings: Mapping[str, Any]) -> None:
        super().__init__(weights, settings)
        rows = settings["nouns"]
        self.kinds: dict[str, str] = {word: kind for word, kind, *_ in rows}
        self.nouns = {
            word: Noun(vector, *facts)
            for (word, _, *facts), vector in zip(rows, self.weights["vectors"], strict=True)
        }

    def knows(self, word: str, kind: str = "") -> bool:
        return word in self.nouns

    def noun(self, word: str, text: TextEncoder) -> Noun:
        """An unknown noun still has a vector: good enough to rank by, not to give a verdict."""
        return self.nouns.get(word) or Noun(text.word(word))

    def stand_in(self, word: str, text: TextEncoder) -> str | None:
        """A known noun that WordNet calls the same or a little broader, and whose vector agrees.

        Either test alone is too loose: a zebra's vector is near a horse's, and WordNet makes a
        theodolite an instrument.
        """
        entry = lexicon.entry(word)
        for close in entry.close if entry else ():
            close = words.PEOPLE.get(close) or words.SYNONYMS.get(close, close)
            known = None if close in _TOO_BROAD else self.nouns.get(close)
            if known and text.word(word) @ known.vector >= _CLOSE:
                return close
        return None

    def _noun(self, word: str | Noun) -> Noun:
        return self.nouns[word] if isinstance(word, str) else word


class Entity(NounTable):
    def taught(self, word: str, kind: str, noun: Noun) -> "Entity":
        """A copy that also knows this noun."""
        vectors = np.vstack([self.weights["vectors"], noun.vector])
        rows = [*self.settings["nouns"], [word, kind, *noun[1:]]]
        return Entity(self.weights | {"vectors": vectors}, {**self.settings, "nouns": rows})

    def untaught(self) -> "Entity":
        """A copy without the nouns that were taught."""
        kept = [row for row, noun in enumerate(self.nouns.values()) if not noun.offset]
        vectors, rows = self.weights["vectors"][kept], [self.settings["nouns"][n] for n in kept]
        return Entity(self.weights | {"vectors": vectors}, {**self.settings, "nouns": rows})

    def score(self, regions: Regions, word: str | Noun) -> Array:
        return self.assess(regions, word)[:, 0]

    def assess(self, regions: Regions, word: str | Noun) -> Array:
        """(N, 1 + CLUES) each box's logit, followed by the clues that led to it."""
        noun = self._noun(word)
        looks = regions.memo(self, lambda: look(self.weights, regions.embedding, regions.patches))
        found = clues(regions, noun)
        logits = forward(self.weights, found, looks, noun.vector) + noun.offset
        return np.column_stack([logits, found])

    def distinct(self, boxes: Array, assessed: Array) -> Array:
        """(N,) logits that each box is an instance which no better box has accounted for."""
        rows, features = rivalry(boxes, assessed[:, 0])
        logits = np.full(len(boxes), FLOOR, np.float32)
        inputs = np.hstack([features, assessed[rows, 1:]])
        logits[rows] = perceptron(self.weights, "distinct", inputs)[:, 0]
        return logits

    def heat(self, scene: Scene, word: str | Noun) -> Array:
        seen, vector = unpack(scene), self._noun(word).vector
        logits = heat_forward(self.weights, painted(seen, vector), seen.patches, vector)
        return sigmoid(logits).reshape(seen.grid)


class EntityScorer(Scorer):
    name = "entity"
    kinds: ClassVar[tuple[Kind, ...]] = ("noun",)

    @property
    def _entity(self) -> Entity:
        return self.resources.part(Entity)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return self._entity.knows(claim.word)

    def stand_in(self, claim: Claim) -> str | None:
        return self._entity.stand_in(claim.word, self.resources.text)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        entity, noun = self._entity, self._entity.noun(claim.word, self.resources.text)
        assessed = candidates.each(
            lambda regions: regions.memo((entity, claim.word), lambda: entity.assess(regions, noun))
        )
        # On a fast Scene's small picture, DETR draws loose boxes however sure it is.
        if noun.is_class and noun.detector_class and not is_fast(candidates.scene):
            seen, own = unpack(candidates.scene), coco.columns(noun.detector_class)
            sure = SureDetections(candidates.boxes, seen.detections, seen.classes[:, own].max(1))
            assessed = np.column_stack([sure.boxes(assessed[:, 0]), assessed[:, 1:]])
            distinct = sure.instances(entity.distinct(candidates.pixels, assessed), assessed[:, 0])
        else:
            distinct = entity.distinct(candidates.pixels, assessed)
        # A taught noun's vector is on a scale of its own, and "something" is no name.
        found = None if noun.offset or claim.word == GENERIC_NOUN else detections(candidates, noun)
        return Scores(assessed[:, 0], claim.role, distinct, detections=found)

    def heat(self, claim: Claim, scene: Scene) -> Array:
        return self._entity.heat(scene, self._entity.noun(claim.word, self.resources.text))

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        return {"entities": self._entity.nouns}
