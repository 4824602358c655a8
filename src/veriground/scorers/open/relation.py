"""Is this dog chasing that ball? How the two boxes lie, with what SigLIP 2 sees in and round them.

SigLIP 2 tells verbs apart fairly well and prepositions hardly at all, so each has its own weights.
"""

import numpy as np
from numpy.typing import ArrayLike

from veriground.core.boxes import Array
from veriground.core.maths import table
from veriground.language import lexicon
from veriground.language.claims import Claim
from veriground.language.query import GENERIC_NOUN
from veriground.language.roles import ANIMATE
from veriground.language.verbs import DISTANT
from veriground.language.words import BEARING
from veriground.scorers import geometry
from veriground.scorers.open.base import softened, text_logits
from veriground.scorers.open.quality import Contrast
from veriground.scorers.open.rivals import SUPPORTS, quality_text, setting_text
from veriground.scorers.relation import PrepositionScorer, RelationScorer
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import mixing_weights
from veriground.vision.scene import Scene

OPEN_LINKS = {
    **dict.fromkeys(("holding", "riding"), "handling"),
    **dict.fromkeys(("doing", "facing", "facing away from"), "verb"),
    "around": "path",
    **dict.fromkeys(("on", "under", "above", "within", "outside", "at", "against"), "preposition"),
    **dict.fromkeys(("next to", "far from", "behind", "in front of", "between"), "preposition"),
    BEARING: "preposition",
}
"""The links that it judges, to their calibration lines. The rest are plain geometry."""
_LEAST_IF_DISTANT = 1.0
"""A kite is flown from afar, so the gap between the boxes says little."""
_BUILDINGS = frozenset(
    "bakery bar barn building cabin cafe church factory garage home hospital hotel house library "
    "mall museum office pub restaurant school shop store supermarket warehouse".split()
)
_INDOORS_RANGE = (-3.0, 2.5)
_GROUNDS = frozenset("floor ground carpet rug pavement concrete cement gravel asphalt".split())
_FOOTING_RANGE = (-0.2, 0.25)
"""In shares of the picture's height."""


def _tells_indoors(claim: Claim) -> bool:
    """As "a man in a shop" does, unlike "a window in a building"."""
    assert claim.link
    relation, building = claim.link.relation, claim.link.thing.noun.word.split()[-1]
    built_in = relation.text.lower() == "in" and claim.thing.kind not in ANIMATE
    return relation.word in ("within", "outside") and building in _BUILDINGS and not built_in


def _said(claim: Claim) -> str:
    """The words between the two nouns."""
    assert claim.link
    word = claim.link.relation.word
    return claim.term.text.lower() if word == "around" else "in" if word == "within" else claim.word


def _is_ground(claim: Claim) -> bool:
    assert claim.link
    other = claim.link.thing
    return claim.word == "on" and (other.kind == "place" or other.noun.word in _GROUNDS)


def _predicates(claim: Claim) -> tuple[str, list[str]]:
    """The link without its subject ("on a bed"), and what might be said in its place."""
    assert claim.link
    other, is_ground = claim.link.thing.noun.word, _is_ground(claim)
    own = f"{_said(claim)} {'the' if is_ground else 'a'} {other}"
    if claim.word != "on":
        return own, [f"{'on' if claim.word == 'next to' else 'next to'} a {other}"]
    rivals = (text for text in SUPPORTS if not (is_ground and text.split()[-1] in _GROUNDS))
    return own, [text for text in rivals if text != own]


def _footing(candidates: Candidates, partners: Array) -> Array:
    """(N, partners) how far each box reaches below the top of each partner's, from -0.8 to 1."""
    below = candidates.boxes[:, 3, None] - candidates.boxes[partners, 1]
    return np.asarray(below.clip(*_FOOTING_RANGE) / _FOOTING_RANGE[1])


class OpenRelationScorer(Contrast):
    name, kinds = "relation", ("relation",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        assert claim.link
        return claim.link.relation.word in OPEN_LINKS and super().accepts(claim, scene)

    def _indoors(self, claim: Claim, candidates: Candidates) -> float:
        """A building fills the picture from inside and from outside, so boxes cannot tell."""
        texts = [setting_text(setting) for setting in ("indoors", "outdoors")]
        indoors, outdoors = text_logits(self.resources, candidates.scene, texts)[0]
        lead = (indoors - outdoors) * (1 if claim.word == "within" else -1)
        return float(np.clip(1 + 2 * softened(lead), *_INDOORS_RANGE))

    def _layout(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        assert claim.link
        if _tells_indoors(claim):
            return Scores(
                np.full((len(candidates), len(context.partners)), self._indoors(claim, candidates))
            )
        for scorer in (RelationScorer(self.resources), PrepositionScorer(self.resources)):
            if scorer.accepts(claim, candidates.scene):
                return scorer.score(claim, candidates, context)
        boxes, scene = candidates.pixels, candidates.scene
        kinds, size = (claim.thing.kind, claim.link.thing.kind), (scene.width, scene.height)
        near = geometry.logits("doing", boxes, boxes[context.partners], kinds, size)
        action = claim.link.verb and lexicon.verb_form(claim.link.verb.word.split()[0])
        return Scores(near.clip(_LEAST_IF_DISTANT) if action and action[0] in DISTANT else near)

    def _instead(self, claim: Claim, candidates: Candidates, context: Context) -> list[ArrayLike]:
        """Features of how the link compares with what might be said in its place. What a thing is
        on shows far better than other links do, so "on" has weights of its own."""
        assert claim.link
        leads = [np.zeros((1, 1), np.float32)] * 3
        if OPEN_LINKS[claim.link.relation.word] != "path":  # Its line weighs none of these.
            leads = [each[:, None] for each in self._lead(candidates, *_predicates(claim))]
        is_on, is_ground = claim.word == "on", _is_ground(claim)
        grounded = is_ground, _footing(candidates, context.partners) * is_ground
        return [*(each * used for used in (not is_on, is_on) for each in leads), *grounded]

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        assert claim.link
        layout, said = self._layout(claim, candidates, context).logits, _said(claim)
        subject, other = claim.thing.noun.word, claim.link.thing.noun.word
        texts = [f"a {subject} {link} a {other}" for link in (said, "and")]
        # Some box always lies under a person, so "riding something" goes by the pose.
        is_act = bool(claim.link.verb) or (said, other) == ("riding", GENERIC_NOUN)
        texts += [quality_text(word, subject) for word in (said * is_act, "")]
        logits = text_logits(self.resources, candidates.scene, texts)
        pair, alone = softened(logits[:, 0] - logits[:, 1]), softened(logits[:, 2] - logits[:, 3])
        weights = mixing_weights(candidates)
        on_box, in_a_place = weights @ pair, claim.link.thing.kind == "place"
        columns = [on_box[:, None], on_box[context.partners], pair[0], (weights @ alone)[:, None]]
        columns += [alone[0], in_a_place, *self._instead(claim, candidates, context)]
        features = table(columns, *layout.shape)
        told = _tells_indoors(claim) or PrepositionScorer(self.resources).accepts(claim, None)
        group = OPEN_LINKS[claim.link.relation.word]
        group = "verb" if is_act or (group == "preposition" and not told) else group
        return Scores(np.asarray(layout), group, features=features)
