"""The modular paper's way to ground a phrase: fuse the words' heat maps, and box the result.

It reads an entity, its attributes and its colours, those of its clothes included. All else that
a phrase says goes unchecked.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from veriground.core import coco
from veriground.core.boxes import Array, areas, union
from veriground.core.maths import logit
from veriground.grounding import proposers
from veriground.grounding.fusion import fuse
from veriground.grounding.plan import Plan
from veriground.language.parser import parse
from veriground.language.query import Term, Thing
from veriground.language.words import PERSON_WORDS, WORN
from veriground.research.heat.model import HeatModel
from veriground.research.heat.modules import grid_of
from veriground.runtime.text import TextEncoder
from veriground.vision.detector import stored_classes
from veriground.vision.regions import coverage
from veriground.vision.scene import Scene

MODULES = ("entity", "attribute", "colour")
_SIDE = 32
"""Every map is resampled to this many cells across and down."""
_UNDETECTED = 0.05
"""How far a box from the heat map is believed, beside the detector's for the same class."""
_TILT = {"attribute": 0.3, "colour": 0.5}
_LEVELS = {"place": 0.48, "person": 0.58, "animal": 0.6}
_OTHER_LEVEL = 0.66
"""Where a map that was learnt by contrast is cut, by the kind of thing; chosen on val."""
RIVALS = ("man", "woman", "boy", "girl")
_FOCUS = 3
"""A word is read where the entity's map, to this power, is high."""
_BACKGROUND = 0.5
"""How far a colour is discounted for being all over the picture."""

Asked = tuple[Term, str, tuple[str, ...]]
"""A term, its module, and the words whose map it gets."""


class Word(NamedTuple):
    term: Term
    module: str
    heat: Array
    logits: Array
    lead: Array | None = None
    """For man, woman, boy or girl: the logits less the other three's."""


@dataclass(frozen=True)
class Reading:
    """A phrase's maps on a Scene. The first word is the entity."""

    scene: Scene
    plan: Plan
    noun: str
    """The entity that was looked for: for an unknown one, the most similar that is known."""
    words: list[Word]
    relative: bool
    """Whether words are read as `raw` describes, or as the paper does: each on its own map."""

    def fused(self, fusion: str, modules: tuple[str, ...] = MODULES) -> Array:
        """The conjunction has no map of its own: there, the other words only tilt the entity's."""
        entity, attributes, colours = (
            [word.heat for word in self.words if word.module == name and name in modules]
            for name in MODULES
        )
        if fusion != "conjunction":
            return fuse(fusion, entity[0], attributes, colours)
        tilts = [
            (1 + word.heat / (word.heat.max() + 0.1) * _TILT[word.module])
            / (1 + _TILT[word.module])
            for word in self.words[1:]
            if word.module in modules
        ]
        return np.asarray(np.prod([*entity, *tilts], axis=0))

    def raw(self, box: Array) -> list[float]:
        """Each word's mean logit over the quarter of the box where it is highest.

        If `relative`, a word for a person is instead read against its rivals, and a colour against
        its share of the whole picture, both where the entity is.
        """
        within = coverage(box[None] / _extent(self.scene), (_SIDE, _SIDE))[0]
        within = within >= within.max() / 2
        focus = within * (self.words[0].heat.ravel() ** _FOCUS + 1e-9)

        def read(word: Word) -> float:
            if self.relative and word.lead is not None:
                return float(np.average(word.lead.ravel(), weights=focus))
            if self.relative and word.module == "colour":
                own = np.average(word.heat.ravel(), weights=focus)
                return float(np.log(own + 1e-3) - _BACKGROUND * np.log(word.heat.mean() + 1e-3))
            ranked = np.sort(word.logits.ravel()[within])
            return float(ranked[len(ranked) * 3 // 4 :].mean())

        return [read(word) for word in self.words]

    def group(self, word: Word) -> str:
        """The scale on which `raw` reads it."""
        if self.relative and word.module == "entity" and self.noun == "person":
            return "anyone"
        return "person" if self.relative and word.lead is not None else word.module


def _extent(scene: Scene) -> Array:
    return np.array([scene.width, scene.height] * 2, np.float32)


def _resampled(heat: Array) -> Array:
    image = Image.fromarray(heat.astype(np.float32))
    return np.asarray(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))


def hottest_area(gain: Array, several: bool) -> Array:
    """The box, in cells, around the connected area of most gain, or around all that come near."""
    from scipy import ndimage

    areas_found, count = ndimage.label(gain >= min(gain.max(), 0))
    worth = ndimage.sum(gain, areas_found, range(1, count + 1))
    least = min(worth.max() * (0.25 if several else 1), worth.max())
    return union(proposers.contours(areas_found > 0)[worth >= least])


class HeatSearcher:
    def __init__(self, model: HeatModel, text: TextEncoder) -> None:
        self.model, self.text = model, text

    def _entity(self, head: Thing) -> tuple[str, bool]:
        """The known noun to look for, and whether it may answer for the one typed."""
        nouns, word = self.model.entity.nouns, head.noun.word
        if word in PERSON_WORDS or word in nouns:
            return "person" if word in PERSON_WORDS else word, True
        if close := self.model.entity.stand_in(word, self.text):
            return close, True
        if head.kind in ("person", *WORN):
            return "person", False
        likeness = self.model.entity.weights["vectors"] @ self.text.word(word)
        return list(nouns)[int(likeness.argmax())], False

    def _word(self, scene: Scene, term: Term, module: str, *words: str) -> Word:
        def maps() -> tuple[Array, Array]:
            heat = _resampled(getattr(self.model, module).heat(scene, *words))
            if module == "entity":
                return heat, _resampled(self.model.entity.evidence(scene, words[0]))
            return heat, logit(heat, 1e-3)

        return Word(term, module, *grid_of(scene).memo((getattr(self.model, module), words), maps))

    def plan(self, phrase: str, monochrome: bool = False) -> tuple[Plan, str, list[Asked]]:
        """Also the entity to look for, and the words that get a map."""
        query, knows = parse(phrase, self.model.entity.kinds), self.model.attribute.knows
        head, (noun, known) = query.head, self._entity(query.head)
        linked = (link.thing for link in head.links if not link.relation.negated)
        worn = [thing for thing in linked if thing.kind == "clothing"]
        names = {head.noun.word} & PERSON_WORDS & self.model.entity.nouns.keys()
        words: list[Asked] = [(head.noun, "entity", (noun, *names))]
        if head.noun.word in PERSON_WORDS and knows(head.noun.word, "person"):
            words.append((head.noun, "attribute", (head.noun.word,)))
        vague = [head.noun] * (head.noun.word in PERSON_WORDS and len(words) == 1)
        for thing in (each for each in (head, *worn) if not each.alternative):
            said = [(t, "attribute") for t in thing.attributes if knows(t.word, thing.kind)]
            said += [(t, "colour") for t in thing.colours if not monochrome]
            words += [(t, module, (t.word,)) for t, module in said if not t.negated]
        unknown = () if known else (head.noun,)
        known = known and not head.alternative and not head.noun.negated
        checked = {term for term, *_ in words} - {*vague} if known else set()
        unchecked = sorted({*query.unchecked, *query.terms()} - checked, key=lambda term: term.span)
        stands_in = known and noun not in (head.noun.word, "person")
        stand_ins = {head.noun.span: noun} if stands_in else {}
        return Plan(phrase, head, known, tuple(unchecked), unknown, stand_ins), noun, words

    def read(self, scene: Scene, phrase: str) -> Reading:
        plan, noun, asked = self.plan(phrase, scene.monochrome)
        words = [self._word(scene, term, module, *words) for term, module, words in asked]
        if relative := self.model.calibration.settings.get("relative", False):
            words = [self._rivalled(scene, each) for each in words]
        return Reading(scene, plan, noun, words, relative)

    def _rivalled(self, scene: Scene, word: Word) -> Word:
        names = {name for name in RIVALS if self.model.attribute.knows(name, "person")}
        if word.module != "attribute" or not {word.term.word} < names:
            return word
        others = sorted(names - {word.term.word})
        logits = [self._word(scene, word.term, word.module, name).logits for name in others]
        return word._replace(lead=word.logits - np.logaddexp.reduce(logits))

    def _from_entity(self, reading: Reading) -> Array:
        make = partial(proposers.from_heat, reading.scene, reading.words[0].heat)
        return grid_of(reading.scene).memo((self, id(reading.words[0].heat)), make)

    def proposals(self, reading: Reading, heat: Array) -> tuple[Array, Array]:
        """Boxes from the map and from any detector, and how far each is believed."""
        scene, head = reading.scene, reading.plan.head
        if self.model.entity.by_contrast:
            gain = heat / (heat.max() + 1e-9) - _LEVELS.get(head.kind, _OTHER_LEVEL)
            boxes = hottest_area(gain, head.plural)[None] * _extent(scene) / _SIDE
        else:
            boxes = self._from_entity(reading)
            if not np.array_equal(heat, reading.words[0].heat):
                boxes = np.vstack([boxes, proposers.from_heat(scene, np.sqrt(heat))])
        if not self.model.detector:
            return boxes, np.ones(len(boxes))
        classes = stored_classes(scene.maps)
        name = self.model.entity.nouns[reading.noun].detector_class
        if name and (reading.plan.known or head.kind == "person"):
            belief, own = classes[:, coco.columns(name)].max(axis=1), _UNDETECTED
        else:
            belief, own = classes.max(axis=1), 0.7
        own = 1.0 if head.plural else own  # No detection covers a group.
        beliefs = np.append([own] * len(boxes), belief)
        return np.vstack([boxes, scene.maps["detection_boxes"]]), beliefs

    def locate(self, reading: Reading, heat: Array) -> Array:
        """(4,) the box that holds the most of the entity's and the fused map, and least else."""
        boxes, belief = self.proposals(reading, heat)
        cover = coverage(boxes / _extent(reading.scene), (_SIDE, _SIDE))
        for each in (reading.words[0].heat, heat):
            relative = each.ravel() / (each.max() + 1e-9)
            belief = belief * (cover @ relative) / (relative.sum() + cover @ (1 - relative) + 1e-9)
        return np.asarray(boxes[belief.argmax()])

    def largest(self, reading: Reading) -> Array:
        """(4,) the paper's baseline: the largest confident detection, or else proposal."""
        boxes, maps = self._from_entity(reading), reading.scene.maps
        if self.model.detector and (confident := stored_classes(maps).max(axis=1) > 0.5).any():
            boxes = maps["detection_boxes"][confident]
        return np.asarray(boxes[areas(boxes).argmax()])
