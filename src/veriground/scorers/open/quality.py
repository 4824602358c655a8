"""Is this laptop closed, this shirt red, this person a woman? Each word against its rivals."""

from collections.abc import Sequence

import numpy as np

from veriground.core.boxes import Array, sizes
from veriground.core.maths import sigmoid, table, unit
from veriground.language.claims import Claim
from veriground.language.words import COLOURS, MATTERS_OF_TASTE
from veriground.scorers.attribute import Attribute, AttributeScorer
from veriground.scorers.colour import Colour, ColourScorer
from veriground.scorers.open import rivals
from veriground.scorers.open.base import (
    SCALE,
    OpenScorer,
    TextVectors,
    log_sum_exp,
    softened,
    text_logits,
    text_vectors,
)
from veriground.scorers.open.rivals import any_of, quality_text
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import mixing_weights, stored_embeddings
from veriground.vision.scene import Scene

_CLOSEST_RIVALS = 2
"""So many rivals are also put in a text with the noun itself, which costs a pass of the tower."""
_BLANDNESS = 0.5
"""In naming what is seen instead, a word loses this share of its logit on an average box."""
_COLOUR_BY_TEXT = 2.0
"""In naming a colour, what SigLIP 2's logits count beside the colour network's."""
_SIZES = {
    "large": ("small", [0, 1], 1),
    "small": ("large", [0, 1], -1),
    "little": ("large", [0, 1], -1),
    "tall": ("short", [1], 1),
}
"""Each word's contrary, the sides of a box that it compares, and whether more is truer."""
_PLAIN_PORTIONS = ("slice", "half", "front", "back")
"""Before "of", these say something that shows."""
_MOST_COMPARED, _NOTABLY = 8, 0.3
"""The second is a difference of log lengths."""


def _is_loose(word: str) -> bool:
    """Whether few pictures refute it: nearly any paper is "a piece of" paper."""
    is_portion = word.endswith(" of") and word.split()[-2] not in _PLAIN_PORTIONS
    return is_portion or word in MATTERS_OF_TASTE


def _group(claim: Claim, others: Sequence[str]) -> str:
    """An attribute's calibration line, given its rivals."""
    if not others:
        return "opinion" if _is_loose(claim.word) else "lone attribute"
    if claim.is_component:
        return "component attribute"
    if claim.word.partition(" ")[0].endswith("ing"):
        return "action"
    return "material" if {"paper", "leather", "opaque", "transparent"} & {*others} else "state"


def _is_sided(claim: Claim) -> bool:
    """As "facing left" is. SigLIP 2 makes the same of such words in a picture's mirror image."""
    return claim.word.rpartition(" ")[2] in ("left", "right")


def _hardness(claim: Claim, candidates: Candidates) -> list[Array]:
    """Two (N,) features. The details of a small thing, or of one that is described at length, are
    hard to see, and so more of the doubt about them is noise."""
    details = len(claim.thing.attributes) + len(claim.thing.colours) + len(claim.thing.links)
    return [candidates.smallness, np.full(len(candidates), np.log(max(details, 1)))]


class Contrast(OpenScorer):
    def _lead(self, candidates: Candidates, own: str, others: Sequence[str]) -> list[Array]:
        """Three (N,) features: the text's lead over the others on each box, the same less what
        it is on an average box, and its lead on the whole picture."""
        return self._lead_of_first(candidates, text_vectors(self.resources, [own, *others]))

    def _lead_of_first(self, candidates: Candidates, vectors: Array) -> list[Array]:
        """`_lead`, from the texts' (T, 768) vectors."""
        logits = stored_embeddings(candidates.scene) @ vectors.T * SCALE
        usual = self.resources.part(TextVectors).on_average_box(vectors)
        plain, relative = (
            softened(each[:, 0] - log_sum_exp(each[:, 1:]) + np.log(len(vectors) - 1))
            for each in (logits, logits - usual)
        )
        weights = mixing_weights(candidates)
        return [weights @ plain, weights @ relative, np.full(len(candidates), plain[0])]

    def _on_box(self, candidates: Candidates, box: int, texts: Sequence[str]) -> Array:
        return np.asarray(
            mixing_weights(candidates)[box] @ text_logits(self.resources, candidates.scene, texts)
        )


class PersonScorer(Contrast, AttributeScorer):
    """For the words of apparent age and gender."""

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.is_age_or_gender and super().accepts(claim, scene)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        own, *others = (quality_text("", w) for w in (claim.word, *rivals.PEOPLE[claim.word]))
        leads = self._lead(candidates, own, others)
        features = table([*leads, leads[1] * candidates.smallness], len(candidates))
        return Scores(self.learnt(claim.word, candidates), "open person", features=features)

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str:
        others = rivals.PEOPLE[claim.word]
        logits = self._on_box(candidates, box, [quality_text("", word) for word in others])
        return others[int(np.argmax(logits + [self.learnt(w, candidates)[box] for w in others]))]


class OpenColourScorer(Contrast, ColourScorer):
    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return super().accepts(claim, scene) and ColourScorer.accepts(self, claim, scene)

    def why_not(self, claim: Claim, scene: Scene | None) -> None:
        """A colour goes unchecked only on a grey picture."""

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        colours = claim.word, *rivals.colour_rivals(claim.word)
        own, *others = (quality_text(word, any_of(claim.thing.kind)) for word in colours)
        leads = self._lead(candidates, own, others)
        mixed = np.full(len(candidates), len(claim.thing.colours) > 1)
        columns = [*leads, leads[1] * candidates.smallness, mixed]
        logits = ColourScorer.score(self, claim, candidates, context).logits
        return Scores(
            logits,
            "component colour" if claim.is_component else "open colour",
            features=table(columns, len(candidates)),
        )

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str:
        texts = [quality_text(word, any_of(claim.thing.kind)) for word in COLOURS]
        by_pixels = candidates.each(self.resources.part(Colour).log_odds)[box]
        by_text = self._on_box(candidates, box, texts)
        return COLOURS[int(np.argmax(by_pixels + _COLOUR_BY_TEXT * by_text))]


class OpenAttributeScorer(Contrast, AttributeScorer):
    """For states, materials, patterns, expressions and actions."""

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        taught = self.resources.part(Attribute).settings.get("taught", ())
        return not (claim.word in taught or _is_sided(claim)) and super().accepts(claim, scene)

    def why_not(self, claim: Claim, scene: Scene | None) -> str | None:
        sided = "A thing's own left and right cannot be told, nor which way an object faces."
        return sided if _is_sided(claim) else super().why_not(claim, scene)

    def _is_learnt(self, claim: Claim) -> bool:
        return self.resources.part(Attribute).knows(claim.word, claim.thing.kind)

    def _closest(self, claim: Claim, candidates: Candidates, box: int) -> list[str]:
        """The rivals that suit a box best."""
        others, noun = rivals.rivals_of(claim.word, claim.thing.kind), any_of(claim.thing.kind)
        logits = self._on_box(candidates, box, [quality_text(word, noun) for word in others])
        return [others[row] for row in np.argsort(-logits)[:_CLOSEST_RIVALS]]

    def _senses(self, claim: Claim) -> Array:
        """(T, 768) for the word and for each rival, the mean of its bare synonyms. With no noun in
        the text, a box is not liked for being the sort of thing that is usually so."""
        sides = rivals.sides_of(claim.word, claim.thing.kind)
        return unit(np.array([text_vectors(self.resources, side).mean(axis=0) for side in sides]))

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        word, noun, kind = claim.word, claim.thing.noun.word, claim.thing.kind
        own = quality_text(word, noun)
        others = () if word in MATTERS_OF_TASTE else rivals.rivals_of(word, kind)
        columns = self._lead(candidates, own, [quality_text("", noun)])
        if others:
            first, *rest = (quality_text(each, any_of(kind)) for each in (word, *others))
            closest = self._closest(claim, candidates, int(context.own.argmax()))
            columns += self._lead(candidates, first, rest)
            columns += self._lead(candidates, own, [quality_text(w, noun) for w in closest])
            columns += self._lead_of_first(candidates, self._senses(claim))
            columns += [
                np.full(len(candidates), np.log(len(others))),
                *_hardness(claim, candidates),
            ]
        learnt = self._is_learnt(claim)
        logits = self.learnt(word, candidates) if learnt else np.zeros(len(candidates), "f")
        return Scores(
            logits, _group(claim, others), features=table([*columns, learnt], len(candidates))
        )

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str | None:
        if not (others := rivals.rivals_of(claim.word, claim.thing.kind)):
            return None
        words = [claim.word, *others]
        texts = [quality_text(word, any_of(claim.thing.kind)) for word in words]
        usual = self.resources.part(TextVectors).on_average_box(text_vectors(self.resources, texts))
        return words[int((self._on_box(candidates, box, texts) - _BLANDNESS * usual).argmax())]

    def heat(self, claim: Claim, scene: Scene) -> Array | None:
        return None


class SizeScorer(Contrast):
    """Is this a big dog? It may be of a big sort, or bigger than the other dogs."""

    name, kinds = "attribute", ("attribute",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.word in _SIZES and super().accepts(claim, scene)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        (contrary, sides, sign), noun = _SIZES[claim.word], claim.thing.noun.word
        own, other = (quality_text(word, noun) for word in (claim.word, contrary))
        size = np.log(sizes(candidates.pixels)[:, sides] + 1).mean(axis=1)
        rows = candidates.instances(context.distinct, _MOST_COMPARED)
        # (N, rows) the chance that each instance is there, and is another thing than the box's.
        others = sigmoid(2 * context.distinct[rows]) * ~candidates.same[:, rows]
        ahead = np.tanh(sign * (size[:, None] - size[rows]) / _NOTABLY)
        compared = (others * ahead).sum(axis=1) / np.maximum(others.sum(axis=1), 1)
        compared = compared * (not claim.thing.plural)
        features = table([*self._lead(candidates, own, [other]), compared], len(size))
        return Scores(np.zeros(len(size), "f"), "size", features=features, singles_out=compared)

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str:
        return _SIZES[claim.word][0]
