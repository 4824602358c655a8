"""Is this one on, holding, next to that one? Judged from how the two boxes lie."""

from collections.abc import Iterable, Mapping

import numpy as np

from veriground.core.boxes import Array, areas, intersections
from veriground.core.maths import log_sigmoid, table
from veriground.language.claims import Claim
from veriground.language.query import Thing
from veriground.language.roles import ANIMATE
from veriground.language.words import BEARING, BY_COLOUR, BY_NUMBER, LINKS
from veriground.scorers import geometry
from veriground.scorers.base import Stored, perceptron, relu
from veriground.scorers.instances import shown_by
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR
from veriground.vision.scene import Scene

LEARNT = (
    *("wearing", "holding", "riding", "having", "on", "next to", "within"),
    *("under", "behind", "in front of"),
)
KINDS = ("person", "animal", "clothing", "body", "place", "thing")
FEATURES = 17 + len(KINDS)

_BY_NET = ("wearing", "holding", "riding", "having", "of")
"""For the rest of its words, `geometry` does better than the net."""
_UNTOLD = ("and", "doing", "around", "facing", "facing away from", *BY_COLOUR, *BY_NUMBER)
"""The links that two boxes cannot tell."""
_LAYOUT_KINDS = {
    noun: kind
    for kind, nouns in {
        "place": "wall ceiling pavement carpet rug track concrete cement gravel",
        "sprawling": "rock stairs step",
        "barrier": "fence cage gate net bar glass window curtain railing podium",
        "table": "counter countertop desk table",
        "support": "bed couch dish mat napkin pan paper plate platter saucer seat shelf tray "
        "airplane boat bus ferry ship train tram",
        "seat": "bench chair stool",
        "vessel": "basket bowl bucket jar",
        "vase": "flowerpot planter pot vase",
        "board": "skateboard skis snowboard surfboard wakeboard",
        "rope": "chain rope swing vine",
        "canopy": "arch awning bridge canopy roof tarp tent tree",
        "cover": "bedspread blanket comforter cover duvet quilt sheet",
        "sky": "sky",
        "raised": "sign light streetlight signal clock meter",
    }.items()
    for noun in nouns.split()
}
"""Things whose box says less than usual of where they are, to their kind in `geometry`."""
_MOST_OWNERS = 16


def pair_features(subjects: Array, objects: Array, kind: str) -> Array:
    """(S, O, FEATURES), the same at any scale and in a mirror. `kind` is the objects'."""
    # Worked out as (x and y, O, S): NumPy is slow along a short last axis.
    a, b = np.ascontiguousarray(subjects.T)[:, None], objects.T[:, :, None]
    own, other = relu(a[2:] - a[:2]) + 1, relu(b[2:] - b[:2]) + 1
    ours, theirs = areas(subjects)[None], areas(objects)[:, None]
    shared = intersections(objects, subjects)
    shift = (b[:2] + b[2:]) / 2 - (a[:2] + a[2:]) / 2
    gap = np.maximum(b[:2] - a[2:], a[:2] - b[2:])
    reach = np.sqrt(np.maximum(ours, theirs) + 1)
    distances = [
        np.abs(shift[0]) / own[0],
        np.abs(shift[0]) / other[0],
        shift[1] / own[1],
        shift[1] / other[1],
        *gap / reach,
        *((b[i] - a[j]) / own[1] for i in (1, 3) for j in (1, 3)),
        np.sqrt((relu(gap) ** 2).sum(axis=0)) / reach,
    ]
    columns = [
        *(2 * shared / np.maximum(whole, 1e-9) for whole in (theirs, ours)),
        3 * shared / np.maximum(ours + theirs - shared, 1e-9),
        *np.log(other / own),
        np.log(own[0] / own[1]),
        *(np.arcsinh(2 * distance) for distance in distances),
        *(kind == each for each in KINDS),
    ]
    return table(columns, len(objects), len(subjects)).swapaxes(0, 1)


class Relation(Stored):
    name = "relation"

    def score(self, word: str, subjects: Array, objects: Array, kinds: tuple[str, str]) -> Array:
        """(S, O) logits for boxes in pixels; `kinds` are the subjects' and the objects'."""
        if word == "of":
            return self.score("having", objects, subjects, kinds[::-1]).T
        features = pair_features(subjects, objects, kinds[1]).swapaxes(0, 1)  # As it is stored.
        logits: Array = perceptron(self.weights, "net", features.reshape(-1, FEATURES))
        return logits[:, LEARNT.index(word)].reshape(features.shape[:2]).T


def _behind_the_owner(raw: Array, candidates: Candidates, distinct: Array) -> Array:
    """(N, partners) how much better each partner fits someone else. A garment has one wearer, and
    a bag one owner: the one that it fits best."""
    owners = candidates.instances(distinct, _MOST_OWNERS)
    fits = raw[owners] + log_sigmoid(distinct[owners])[:, None] * 2
    theirs = np.where(candidates.same[:, owners, None], FLOOR, fits[None])
    behind = (theirs.max(axis=1) - raw).clip(0)
    # A loose box of a woman may take in her neighbour's tie, but she does not.
    return np.asarray(np.maximum(behind, behind[shown_by(candidates, distinct, owners)]))


class RelationScorer(Scorer):
    """Judges what is worn, held or ridden, with a small net."""

    name, kinds = "relation", ("relation",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        word = claim.link.relation.word if claim.link else ""
        # It learnt how people hold and ride things, and not how a vase holds or a horse rides.
        doers = {"holding": ANIMATE, "riding": ("person",)}.get(word)
        return word in _BY_NET and (doers is None or claim.thing.kind in doers)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        assert claim.link
        boxes, kinds = candidates.pixels, (claim.thing.kind, claim.link.thing.kind)
        raw = self.resources.part(Relation).score(claim.word, boxes, boxes[context.partners], kinds)
        owned = (claim.word, kinds) == ("having", ("person", "thing"))
        if owned or claim.word in ("wearing", "holding"):
            raw = raw - _behind_the_owner(raw, candidates, context.distinct)
        return Scores(raw, "possession" if claim.is_possession else "relation")


def _layout_kind(thing: Thing) -> str:
    return _LAYOUT_KINDS.get(thing.noun.word.split()[-1], thing.kind)


class PrepositionScorer(Scorer):
    """Judges the links that `geometry` can tell. Nothing is learnt."""

    name, kinds = "relation", ("relation",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        assert claim.link
        word = claim.link.relation.word
        # A photo taken inside a pub and one taken outside it are both filled by its box.
        return word not in _UNTOLD and (word, claim.link.thing.kind) != ("outside", "place")

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        assert claim.link
        boxes, other = candidates.pixels, claim.link.thing
        kinds = _layout_kind(claim.thing), _layout_kind(other)
        partners, size = boxes[context.partners], (candidates.scene.width, candidates.scene.height)
        raw = geometry.logits(claim.link.way, boxes, partners, kinds, size)
        if context.seconds is not None:
            raw = np.minimum(raw, geometry.flanked(boxes, partners, boxes[context.seconds]))
        if claim.word in geometry.SUPERLATIVES:
            rivals = boxes[context.distinct >= min(context.distinct.max(), 0)]
            raw = np.minimum(raw, geometry.unbeaten(claim.word, boxes, rivals, partners, size))
        return Scores(raw, "relation")

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        return {"relations": LINKS - {*_UNTOLD, "of", BEARING}}
