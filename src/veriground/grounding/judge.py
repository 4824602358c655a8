"""Scores a Thing on a set of boxes: the primitive under `find`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from veriground.core.boxes import Array, areas, inside, iou, suppress
from veriground.core.maths import log_sigmoid, logit, sigmoid
from veriground.grounding import candidates
from veriground.grounding.fusion import conjunction, fuse
from veriground.grounding.judgement import Check, Judgement, Pairing
from veriground.grounding.model import Model
from veriground.grounding.vocabulary import PERSON_WORDS
from veriground.language.chunks import WORN
from veriground.language.query import Link, Term, Thing
from veriground.language.words import POSSESSION
from veriground.scorers import position
from veriground.scorers.base import relu
from veriground.scorers.entity import Noun
from veriground.vision.regions import FLOOR, Memo, Regions
from veriground.vision.scene import Scene

_SAME_BOX = 0.75
"""Boxes that overlap by more than this stand for one another."""
_STRAYING = 30.0
"""What a box's logit loses for each unit of overlap by which it falls short of an instance."""
_HEADROOM = 1.5
"""How far a box's logit may exceed that of the instance which backs it."""
_FAR = 0.01
"""A rival with less than this share of a box's area is part of the distant crowd."""
_PARTNERS = 12
_RIVALS = 16
_FORGIVEN = -2.5
"""The most that one false word costs in the lenient score."""


class Judge(Memo):
    """Works on `boxes` followed by the Scene's own, which supply the rivals and the partners."""

    def __init__(
        self, model: Model, scene: Scene, boxes: Array, fusion: str = "conjunction"
    ) -> None:
        super().__init__()
        self._model, self.fusion = model, fusion
        self.parts = [Regions(scene, boxes)] * bool(len(boxes)) + [candidates.detected(scene)]
        self.given = len(boxes)
        self.pixels = self.each(lambda part: part.pixels)
        self.boxes = self.each(lambda part: part.boxes)
        self.smallness = np.maximum(np.log(0.4 / np.sqrt(areas(self.boxes) + 1e-5)), 0)

    def each(self, measure: Callable[[Regions], Array]) -> Array:
        return np.concatenate([measure(part) for part in self.parts])

    def _for_role(self, role: str, measure: Callable[[Regions], Array]) -> Array:
        """The given boxes are never partners, so they are measured only for the head."""
        if role == "entity":
            return self.each(measure)
        values = measure(self.parts[-1])
        return np.concatenate([np.full((self.given, *values.shape[1:]), FLOOR, np.float32), values])

    def locate(self, box: int) -> tuple[Regions, int]:
        """The part that holds one of the boxes, and its row there."""
        return (self.parts[0], box) if box < self.given else (self.parts[-1], box - self.given)

    @cached_property
    def overlap(self) -> Array:
        return iou(self.pixels, self.pixels)

    @cached_property
    def same(self) -> Array:
        return candidates.same_instance(self.pixels)

    def instances(self, logits: Array, most: int | None = None) -> list[int]:
        """One box for each distinct thing, best first."""
        return suppress(self.overlap > _SAME_BOX, logits, most)

    def head(self, thing: Thing, noun: Noun | None = None) -> Judgement:
        """`noun` stands in for a head noun that the model does not know."""
        return self._judge(thing, "entity", noun)

    def _check(self, term: Term, module: str, group: str, raw: Array) -> Check:
        smallness = self.smallness if raw.ndim == 1 else 0
        return Check(term, module, group, raw, self._model.calibration.word(group, raw, smallness))

    def _word(self, term: Term, module: str, group: str, role: str) -> Check:
        scorer = self._model.colour if module == "colour" else self._model.attribute
        raw = self._for_role(role, lambda part: scorer.score(part, term.word))
        check = self._check(term, module, group, raw)
        return self._check(term, module, "negation", -check.logits) if term.negated else check

    def _judge(self, thing: Thing, role: str, noun: Noun | None = None) -> Judgement:
        judged = self._noun(thing, role, noun)
        judged.checks += self._modifiers(thing, role)
        judged.pairings = [self._pair(judged, link) for link in thing.links]
        self._total(judged)
        for term in thing.positions:
            self._place(judged, term)
        if thing.number and (count := int(thing.number.word)) > 1:
            found = judged.counted[self.instances(judged.counted, count)]
            last = found[-1] if len(found) == count else FLOOR
            raw = np.full(len(self.boxes), last)
            judged.checks.append(self._check(thing.number, "number", "number", raw))
            self._total(judged)
        if thing.alternative:
            judged.alternative = other = self._judge(thing.alternative, role)
            judged.prefers_alternative = other.truth > judged.truth
            for name in ("truth", "own", "lenient", "distinct"):
                setattr(judged, name, np.maximum(getattr(judged, name), getattr(other, name)))
        return judged

    def _noun(self, thing: Thing, role: str, noun: Noun | None) -> Judgement:
        word = "person" if thing.noun.word in PERSON_WORDS else thing.noun.word
        raw, distinct = self.memo((word, role), lambda: self._assess(word, role, noun))
        return Judgement(thing, [self._check(thing.noun, "entity", role, raw)], distinct)

    def _assess(self, word: str, role: str, noun: Noun | None) -> tuple[Array, Array]:
        entity = self._model.entity
        assessed = self._for_role(
            role, lambda part: part.memo((entity, word), lambda: entity.assess(part, noun or word))
        )
        distinct = entity.distinct(self.pixels, assessed)
        # Otherwise any false word would find, among a thing's many poor boxes, one that suits it.
        backing = (distinct[None] - _STRAYING * relu(_SAME_BOX - self.overlap)).max(axis=1)
        return np.minimum(assessed[:, 0], backing + _HEADROOM), distinct

    def _modifiers(self, thing: Thing, role: str) -> list[Check]:
        checks, word = [], partial(self._word, role=role)
        if thing.noun.word in PERSON_WORDS:
            checks.append(word(replace(thing.noun, negated=False), "attribute", "person"))
        for each in thing.attributes:
            about_person = thing.kind == "person" and each.word in PERSON_WORDS
            checks.append(word(each, "attribute", "person" if about_person else "attribute"))
        return checks + [word(each, "colour", "colour") for each in thing.colours]

    def _total(self, judged: Judgement) -> None:
        noun, *others = judged.checks
        own = [check.logits for check in others if check.module != "number"]
        shared = [check.logits for check in others if check.module == "number"]
        coloured = [check.logits for check in others if check.module == "colour"]
        forgiving = [log_sigmoid(logits) for logits in own]
        for pairing in judged.pairings:
            logits = pairing.denial.logits if pairing.denial else pairing.strict.max(axis=1)
            personal = pairing.denial or pairing.link.relation.word == "wearing"
            (own if personal or not judged.thing.plural else shared).append(logits)
            coloured += [logits] * bool(pairing.link.thing.colours)
            forgiving.append(log_sigmoid(logits) if pairing.denial else pairing.lenient.max(axis=1))
        judged.own = self._fuse(noun.logits, own, coloured)
        judged.truth = self._fuse(noun.logits, own + shared, coloured) if shared else judged.own
        judged.lenient = (
            log_sigmoid(noun.logits) + sum(np.maximum(x, _FORGIVEN) for x in forgiving) / 2
        )

    def _fuse(self, noun: Array, others: list[Array], coloured: list[Array]) -> Array:
        if self.fusion == "conjunction":
            return np.asarray(conjunction([noun, *others]))
        colours = [sigmoid(x) for x in others if any(x is each for each in coloured)]
        attributes = [sigmoid(x) for x in others if not any(x is each for each in coloured)]
        return logit(fuse(self.fusion, sigmoid(noun), attributes, colours))

    def _pair(self, subject: Judgement, link: Link) -> Pairing:
        word, noun = link.relation.word, subject.checks[0].logits
        other = self._judge(link.thing, "part" if link.thing.kind in WORN else "other")
        best = [
            np.argsort(-scores[self.given :])[:_PARTNERS] for scores in (other.truth, other.lenient)
        ]
        partners = np.unique(best) + self.given
        strict = np.tile(other.truth[partners], (len(self.boxes), 1))
        lenient = np.tile(other.lenient[partners], (len(self.boxes), 1))
        relation = merit = None
        if self._model.relation.knows(word):
            kinds = subject.thing.kind, link.thing.kind
            raw = self._model.relation.score(word, self.pixels, self.pixels[partners], kinds)
            if word == "wearing":  # A garment has one wearer: the one that it fits best.
                claims = raw + log_sigmoid(subject.distinct)[:, None] * 2
                owners = self.instances(subject.distinct, _RIVALS)
                theirs = np.where(self.same[:, owners, None], FLOOR, claims[owners][None]).max(
                    axis=1
                )
                raw = raw - (theirs - raw).clip(0)
            group = "possession" if word in POSSESSION or word == "of" else "relation"
            relation = self._check(link.relation, "relation", group, raw)
            strict = conjunction([strict, relation.logits])
            lenient = lenient + log_sigmoid(relation.logits)
            if word == "wearing" and link.thing.colours:
                # The colour is asked of the subject's garment, not of any box that may be one.
                merit = other.checks[0].raw[partners] + log_sigmoid(relation.logits) * 2
                strict = strict - (merit.max(axis=1, keepdims=True) - merit)
        if subject.thing.kind == link.thing.kind and link.thing.kind not in (*WORN, "place"):
            itself = iou(self.pixels, self.pixels[partners]) > 0.7
            alike = subject.thing.kind != "thing" or subject.thing.noun.word == link.thing.noun.word
            itself |= self.same[:, partners] & alike & (subject.thing.kind != "person")
            strict, lenient = np.where(itself, FLOOR, strict), np.where(itself, FLOOR, lenient)
        denial = self._deny(link, noun, strict.max(axis=1)) if link.relation.negated else None
        return Pairing(link, other, partners, relation, strict, lenient, denial, merit)

    def _deny(self, link: Link, noun: Array, linked: Array) -> Check:
        """A box around a man's legs has no hat, so each box answers for the whole that it is in."""
        wholes = (
            self.same & (inside(self.pixels, self.pixels) > 0.7) & (noun[None] >= noun[:, None] - 1)
        )
        linked = np.where(wholes, linked[None], linked[:, None]).max(axis=1)
        return self._check(link.thing.name, "relation", "negation", -linked)

    def _place(self, judged: Judgement, term: Term) -> None:
        rivals = self.instances(judged.counted, _RIVALS)
        size = areas(self.boxes) + 1e-6
        threat = sigmoid(judged.counted[rivals]) * (self.overlap[:, rivals] < 0.6)
        if term.word not in ("smallest", "shortest", "back"):
            threat = threat * np.minimum(size[rivals] / size[:, None] / _FAR, 1)
        unbeaten, beats_some, fits = position.judge(
            term.word, self.boxes, self.boxes[rivals], threat
        )
        judged.singled_out = np.log(beats_some + 1e-3)
        standing = np.log(unbeaten + 1e-4)
        judged.standing = standing + (0 if judged.standing is None else judged.standing)
        if not judged.thing.plural:
            # Some instance is always the leftmost, however close the call.
            belief = log_sigmoid(judged.own)
            fits = fits * np.exp(
                (standing + belief.max() - (standing + belief).max()).clip(None, 0)
            )
        raw = logit(fits, 2e-3) * (-1 if term.negated else 1)
        judged.checks.append(self._check(term, "position", "position", raw))
        self._total(judged)
