"""Is this box a forklift? The entity network's logit, with the noun's lead over other nouns."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.coco import COCO_CLASSES
from veriground.core.maths import table, unit
from veriground.language.claims import Claim
from veriground.language.query import GENERIC_NOUN
from veriground.language.words import BROAD, FEATURES, PARTS, STUFF
from veriground.scorers.entity import Entity, EntityScorer
from veriground.scorers.open.base import (
    SCALE,
    OpenScorer,
    TextVectors,
    softened,
    text_logits,
    text_vectors,
)
from veriground.scorers.open.rivals import is_sort_of, noun_text, quality_text
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import mixing_weights, stored_embeddings
from veriground.vision.regions import FLOOR, unpack
from veriground.vision.scene import Scene

_UNRELATED, _NO_SYNONYM = 0.6, 0.85
"""Cosines between centred text vectors. Below the first, a noun names another sort of thing; up to
the second it may be a look-alike, such as another breed of dog."""
_ITSELF = 0.98
_LOOK_ALIKES = (6, 25)
"""A noun is also set against the best of so many nouns that are most like it."""
_BLANDNESS = 0.5
"""Each of those loses this share of its lead on an average box, as common words suit any."""
CATCH_ALLS = {
    *("object", "accessory", "apparatus", "contraption", "device", "equipment", "gear", "holder"),
    *("instrument", "machine", "maker", "material", "piece", "product", "structure", "stuff"),
    "tool",
}
"""No rivals to any noun: that a thing looks like a device does not make it less of a camera."""
_KEPT_NOUNS = 512
_LEAD_SLACK = 0.5
_PRESUMED = 2.0
"""What the clothes of "a man in black" gain: the phrase presumes them, and does not claim them."""
_ANY_TOP = ("shirt", "top", "clothes")
"""People say these of nearly whatever someone wears."""
_SHIRTS, _PLAINLY_BARE = ("shirt", "t-shirt"), 5.0
"""The detectors take any torso for one of these."""
_USUAL_LOGIT, _USUAL_LEAD = 10.0, -4.0


@lru_cache(maxsize=4096)
def sorts_of(word: str, part: TextVectors) -> tuple[int, ...]:
    members = BROAD.get(word, ())
    return tuple(
        row
        for row, noun in enumerate(part.nouns)
        if noun in members or (noun != word and is_sort_of(noun, word))
    )


def noun_odds(part: TextVectors, scene: Scene) -> tuple[Array, Array]:
    """For the Scene's K embeddings: (K, V) each listed noun's odds beside the best one's, and (K,)
    that one's logit."""

    def work() -> tuple[Array, Array]:
        logits = stored_embeddings(scene) @ part.noun_vectors.T * SCALE
        best = logits.max(axis=1)
        return np.exp(logits - best[:, None]), best

    return unpack(scene).memo((part, "odds"), work)


class _Reading(NamedTuple):
    vector: Array
    rivals: Array
    """(2, V) which nouns are unrelated to it, and which are no synonyms."""
    nearest: Array
    """The rows of the nouns that are most like it, nearest first."""


class OpenNounScorer(OpenScorer, EntityScorer):
    @property
    def _rivals(self) -> TextVectors:
        return self.resources.part(TextVectors)

    @cached_property
    def _read(self) -> Callable[[str, tuple[int, ...]], _Reading]:
        part = self._rivals
        vague = [row for row, noun in enumerate(part.nouns) if noun in CATCH_ALLS]

        @lru_cache(_KEPT_NOUNS)
        def read(text: str, sorts: tuple[int, ...]) -> _Reading:
            (vector,) = text_vectors(self.resources, [text])
            likeness = part.directions @ unit(vector - part.mean_noun)
            nearest = np.argsort(-likeness)[(likeness > _ITSELF).sum() :][: max(_LOOK_ALIKES)]
            likeness[[*sorts, *vague]] = 1
            rivals = np.array([likeness < _UNRELATED, likeness < _NO_SYNONYM], np.float32)
            return _Reading(vector, rivals, nearest)

        return read

    def evidence(self, text: str, candidates: Candidates, sorts: Sequence[int] = ()) -> Array:
        """(N, 9) how well the text names each box and the whole picture, beside other nouns.

        The nouns in the rows `sorts` are no rivals, but speak for it.
        """
        scene, mean = candidates.scene, self._rivals.mean_noun
        embeddings = stored_embeddings(scene)
        vector, rivals, _ = self._read(text, tuple(sorts))
        odds, best = noun_odds(self._rivals, scene)
        own = embeddings @ vector * SCALE
        if sorts:
            own = np.maximum(own, best + np.log(odds[:, list(sorts)].max(axis=1) + 1e-9))
        leads = softened(own - best - np.log(rivals @ odds.T + 1e-9) - _USUAL_LEAD)
        centre = self._rivals.weights["centre"]
        centred = embeddings @ (vector - mean) - centre @ (vector - mean)
        stored = table([(own - _USUAL_LOGIT) / 3, *leads, centred * SCALE / 3], len(own))
        boxes = mixing_weights(candidates) @ stored
        overall = stored[0, 0], stored[0, 1], stored[:, 1].max()
        smallness = candidates.smallness
        return table([*boxes.T, *overall, smallness, boxes[:, 1] * smallness], len(candidates))

    def _over_look_alikes(self, text: str, candidates: Candidates, sorts: tuple[int, ...]) -> Array:
        """(N, 2) its lead over the nouns nearest to it, synonyms and all. Any clock is more of a
        "wall clock" than of most things, but only one on a wall is more that than a "clock"."""
        vector, _, nearest = self._read(text, sorts)
        odds, best = noun_odds(self._rivals, candidates.scene)
        own = stored_embeddings(candidates.scene) @ vector * SCALE - best
        usual = self._rivals.on_average_box(self._rivals.noun_vectors[nearest] - vector)
        theirs = np.log(odds[:, nearest] + 1e-9) - _BLANDNESS * usual
        leads = [own - theirs[:, :few].max(axis=1) for few in _LOOK_ALIKES]
        return np.asarray(mixing_weights(candidates) @ softened(np.array(leads).T))

    def _bareness(self, candidates: Candidates) -> Array:
        """(N,) by how much a box looks more like a shirtless person than like a clothed one."""
        texts = [quality_text(word, "person") for word in ("shirtless", "clothed")]
        bare, clothed = text_logits(self.resources, candidates.scene, texts).T
        return np.asarray((mixing_weights(candidates) @ (bare - clothed)).clip(0, _PLAINLY_BARE))

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        # A taught noun may be made up, and "something" has no rivals.
        known = self.resources.part(Entity).nouns.get(claim.word)
        special = claim.word == GENERIC_NOUN or bool(known and known.offset)
        return not special and super().accepts(claim, scene)

    def _group(self, claim: Claim) -> str:
        """The less the detectors know of a noun, the more SigLIP 2 counts. Backgrounds, categories
        and parts trail their rivals even where they are true, so each has a line of its own."""
        if claim.is_component and claim.word not in COCO_CLASSES:
            return "component"
        if claim.word in STUFF or claim.word in BROAD:
            return "stuff" if claim.word in STUFF else "broad noun"
        # Whoever is there has a hand, but need have no beard.
        is_given = claim.thing.kind == "body" and claim.word.split()[-1] not in FEATURES
        if claim.word in PARTS or is_given:
            return "part noun"
        known = self.resources.part(Entity).nouns.get(claim.word)
        if claim.thing.kind in ("place", "clothing"):
            return "place" if claim.thing.kind == "place" else "garment"
        return "new noun" if known is None else "class noun" if known.is_class else "known noun"

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        scores = EntityScorer.score(self, claim, candidates, context)
        if claim.role == "part" and not claim.term.text:
            assert scores.distinct is not None
            distinct = np.where(scores.distinct > FLOOR, scores.distinct + _PRESUMED, FLOOR)
            scores = scores._replace(logits=scores.logits + _PRESUMED, distinct=distinct)
        # The entity network says where a noun fits best far better than whether it is there, so
        # its best logit has a weight of its own.
        overall = (
            scores.logits.max(),
            claim.role != "entity",
            claim.is_component,
            claim.word in _ANY_TOP,
        )
        sorts = sorts_of(claim.word, self._rivals)
        evidence = self.evidence(noun_text(claim.word), candidates, sorts)
        bare = self._bareness(candidates) if claim.word in _SHIRTS else 0
        group, exactness = self._group(claim), np.zeros((len(candidates), len(_LOOK_ALIKES)), "f")
        if group != "class noun" and claim.word not in _ANY_TOP:  # These cover their look-alikes.
            exactness = self._over_look_alikes(noun_text(claim.word), candidates, sorts)
        features = np.hstack([evidence, table([*overall, bare], len(candidates)), exactness])
        # A cat beside a dog is no second dog: each further instance must rival the first's lead.
        assert scores.distinct is not None
        behind = evidence[scores.distinct.argmax(), 1] - evidence[:, 1]
        distinct = np.maximum(scores.distinct - (behind - _LEAD_SLACK).clip(0), FLOOR)
        seen = scores.detections and scores.detections._replace(lead=evidence[:, 2])
        return Scores(scores.logits, group, distinct, None, features, seen)
