"""Pseudo-boxes for photos that have only captions and tags: where each thing probably is."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from veriground.core.boxes import Array, areas, inside, iou, nms
from veriground.core.coco import COCO_CLASSES, columns
from veriground.core.maths import log_sigmoid
from veriground.datasets.annotations import Caption, Mention, Photo
from veriground.grounding import proposers
from veriground.language import words
from veriground.language.parser import parse
from veriground.language.query import GENERIC_NOUN, Thing
from veriground.language.words import PERSON_WORDS, WORN
from veriground.scorers.colour import box_inputs, columns_of, running_sums
from veriground.training.data.nouns import KIND_OF_TYPE, detector_class, has_words
from veriground.vision.candidates import same_instance
from veriground.vision.regions import Regions
from veriground.vision.scene import Scene

_TYPE_OF_KIND = {kind: name for name, kind in KIND_OF_TYPE.items()}
_LEAST_LOGIT = -4.5
"""Below this, OWL-ViT has not seen the noun at all."""
_MARGIN = 0.4
"""If another instance fits this nearly as well, the words cannot be pinned on either."""
_MOST_INSTANCES = 5
Vector = Callable[[str], Array]
"""A word's text vector."""


def annotate(photo: Photo, scene: Scene, vector: Vector, namer: dict[str, Array]) -> Photo:
    """The photo, with pseudo-boxes for its captions' things and its tags.

    They come from the frozen networks' own scores, and a colour namer that has seen no boxes.
    """
    locator = _Locator(scene, vector, namer)
    captions = tuple(locator.caption(c.text) for c in photo.captions if has_words(c.text))
    if photo.tags is None:
        return replace(photo, captions=captions)
    seen = locator.regions.seen
    objects = tuple(
        (name, tuple((box * seen.extent).tolist()))
        for name in sorted(photo.tags & {*COCO_CLASSES})
        for box in seen.detections[seen.classes[:, COCO_CLASSES.index(name)] > 1]
    )
    unplaced = photo.tags - {name for name, _ in objects}
    return replace(photo, captions=captions, objects=objects, crowds=unplaced)


def _span(text: str, thing: Thing) -> tuple[int, int]:
    """The noun with the words before it that describe it."""
    name = thing.name
    own = [*thing.colours, *thing.attributes, *([thing.count.term] if thing.count else [])]
    start = min(term.span[0] for term in [name, *own] if term.text)
    before = text[:start].split()[-1:]
    if before and before[0].lower() in words.DETERMINERS:
        start = text.rindex(before[0], 0, start)
    return start, name.span[1]


class _Locator:
    def __init__(self, scene: Scene, vector: Vector, namer: dict[str, Array]) -> None:
        self._scene, self._vector, self._namer = scene, vector, namer
        self.regions: Regions = proposers.detected(scene).regions
        self._same = same_instance(self.regions.pixels)
        self._chains: list[int] = []

    def caption(self, text: str) -> Caption:
        mentions: list[Mention] = []

        def visit(thing: Thing, wearer: list[int]) -> None:
            rows = []
            if thing.name.text and thing.kind not in ("", "sensitive") and not thing.noun.negated:
                rows, (start, end) = self._place(thing, wearer), _span(text, thing)
                boxes = tuple(tuple(self.regions.pixels[row].tolist()) for row in rows)
                chain = self._chain(rows[0]) if len(rows) == 1 else repr(sorted(rows))
                kind = _TYPE_OF_KIND.get(thing.kind, "other")
                mentions.append(Mention(text[start:end], boxes, f"{kind} {chain}", kind, start))
            for link in thing.links:
                if not link.relation.negated:
                    visit(link.thing, rows if link.thing.kind in WORN else [])

        visit(parse(text).head, [])
        return Caption(text, tuple(sorted(mentions, key=lambda mention: mention.start)))

    def _chain(self, row: int) -> str:
        """Mentions whose boxes nearly agree are of one thing."""
        self._chains.append(row)
        pixels = self.regions.pixels
        return str(self._chains[int((iou(pixels[[row]], pixels[self._chains]) > 0.7).argmax())])

    def _logits(self, word: str) -> Array:
        return self.regions.seen.logits(self._vector(word))

    def _noun(self, thing: Thing) -> Array:
        regions, word = self.regions, thing.noun.word
        general = ["shirt", "jacket", "dress"] if word == "clothes" else [word]
        general += ["person"] * (thing.kind == "person")
        logits = regions.carry(np.max([self._logits(each) for each in general], axis=0))
        if name := detector_class(word, thing.kind)[0]:
            classes = regions.seen.classes[:, columns(name)].max(axis=1)
            detected = log_sigmoid(regions.detected(classes))
            logits = logits + 1 + np.maximum(detected / 2, -2)
        return np.asarray(logits)

    def _colour(self, word: str) -> Array:
        """The share of the middle of each box that has the colour."""

        def shares() -> Array:
            sums = running_sums(self._namer, self._scene.thumbnail())
            cells = box_inputs(self.regions, sums)["cells"]
            side = round(cells.shape[1] ** 0.5)
            return np.asarray(cells.reshape(len(cells), side, side, -1)[:, 1:-1, 1:-1].mean((1, 2)))

        return self.regions.memo(_Locator, shares)[:, columns_of(word)].sum(axis=1)

    def _clothes_score(self, thing: Thing) -> Array | float:
        """How well each box holds the coloured garments that the thing is said to wear."""
        fit: Array | float = 0.0
        for link in thing.links:
            if link.thing.kind == "clothing" and link.thing.colours and not link.relation.negated:
                score = self._score(link.thing)
                held = inside(self.regions.pixels, self.regions.pixels).T > 0.8
                fit = fit + np.where(held, score - score.max(), -2).max(axis=1).clip(-2)
        return fit

    def _score(self, thing: Thing) -> Array:
        """(N,) how well each region fits the thing. Larger ones are likelier to be described."""
        regions = self.regions
        score = self._noun(thing) + 0.4 * np.log(areas(regions.boxes) + 1e-4)
        for term in thing.colours:
            score = score + 0.8 * np.log(self._colour(term.word) + 0.05)
        if thing.noun.word in PERSON_WORDS:
            lean = regions.own @ (self._logits(thing.noun.word) - self._logits("person"))
            score = score + 1.5 * lean
        return np.asarray(score + self._clothes_score(thing))

    def _place(self, thing: Thing, wearer: list[int]) -> list[int]:
        """Rows of the regions, or none if it is unclear which."""
        if thing.noun.word == GENERIC_NOUN:
            return []
        pixels, noun, score = self.regions.pixels, self._noun(thing), self._score(thing)
        if wearer:
            score = score - 3 * (inside(pixels, pixels[wearer]).max(axis=1) < 0.75)
        rows = nms(self._same, score, _MOST_INSTANCES)
        if noun[rows[0]] < _LEAST_LOGIT:
            return []
        if thing.plural:
            count = thing.count.least if thing.count else _MOST_INSTANCES
            return [row for row in rows[:count] if score[row] > score[rows[0]] - 1.5]
        unclear = len(rows) > 1 and score[rows[1]] > score[rows[0]] - _MARGIN
        return [] if unclear and thing.kind == "person" else rows[:1]
