"""Is this "un perro negro"? A phrase in another language is judged whole.

SigLIP 2 reads many languages, so the English words whose vectors lie nearest to the phrase's are
its gloss. That noun gives the boxes, and the phrase must then fit as well as the bare noun does.
"""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import table, unit
from veriground.language import lexicon
from veriground.language.claims import Claim
from veriground.language.words import COLOURS
from veriground.scorers.open.base import TextVectors, softened, text_logits, text_vectors
from veriground.scorers.open.noun import OpenNounScorer
from veriground.scorers.open.quality import Contrast
from veriground.scorers.open.rivals import PEOPLE, colour_rivals, noun_text, quality_text
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.embeddings import mixing_weights
from veriground.vision.regions import FLOOR
from veriground.vision.scene import Scene

_PEOPLE = ("person", "man", "woman", "boy", "girl", "child")
"""The rival nouns lack all but the first, as the rest are attributes of a person."""
_AS_NEAR, _SAME_MEANING, _USUAL_LIKENESS = 0.1, 0.55, 0.5
"""Cosines between centred text vectors. A second noun is so nearly as like the phrase as the first
is, and less like the first than the next number."""
_NAMES_A_PERSON, _NAMES_A_COLOUR = 0.2, 0.18
_CLEAR_LEAD = 0.4
_WORD = re.compile(r"[\u3040-\u9fff]{1,3}|[^\W\u3040-\u9fff]{4,}")
"""Roughly a content word: articles are short, and Chinese and Japanese have no spaces."""


class _Gloss(NamedTuple):
    noun: str
    second: str
    """Another noun that the phrase seems to name, or else the same."""
    colour: str | None
    likeness: float
    """Of the phrase to its nearest noun."""

    def claim(self, phrase: Claim) -> Claim:
        return replace(phrase, kind="noun").read_as(self.noun)


class PhraseScorer(Contrast, OpenNounScorer):
    name, kinds = "phrase", ("phrase",)

    def _gloss(self, text: str) -> _Gloss:
        """Of two nouns, a person comes first and a place last."""
        part = self._rivals
        rivals, mean, directions = part.noun_vectors, part.mean_noun, part.directions
        own, *people = text_vectors(self.resources, [text, *map(noun_text, _PEOPLE)])
        colours = text_vectors(self.resources, [quality_text(each, "object") for each in COLOURS])
        colours = unit(colours - colours.mean(axis=0))
        tint = colours @ unit(own - rivals[(directions @ (own - mean)).argmax()])
        meant, colour = own - mean, None
        if tint.max() > _NAMES_A_COLOUR:  # Left in, it would make tomato sauce of a red shirt.
            colour, axis = COLOURS[tint.argmax()], colours[tint.argmax()]
            meant = meant - (meant @ axis) * axis
        likeness, human = (each @ unit(meant) for each in (directions, unit(people - mean)))
        near = np.argsort(-likeness)[: (likeness > likeness.max() - _AS_NEAR).sum()]
        others = near[directions[near] @ directions[near[0]] < _SAME_MEANING]
        nouns = [self.resources.part(TextVectors).nouns[row] for row in (near[0], *others[:1])]
        nouns.sort(key=lambda noun: lexicon.kind(noun) == "place")
        if human.max() > max(_NAMES_A_PERSON, likeness.max() - 2 * _AS_NEAR):
            nouns = [_PEOPLE[human.argmax()], *nouns[:1] * bool(likeness.max() > human.max())]
        return _Gloss(nouns[0], nouns[-1], colour, float(max(likeness.max(), human.max())))

    def _shortfalls(self, gloss: _Gloss, candidates: Candidates) -> list[Array | float]:
        """(N,) each: how far its word for a person, and its colour, fall short of a clear lead."""

        def shortfall(word: str, others: list[str], noun: str) -> Array:
            own, *texts = (quality_text(each, noun) for each in (word, *others))
            return np.asarray((self._lead(candidates, own, texts)[1] - _CLEAR_LEAD).clip(None, 0))

        noun, colour = gloss.noun, gloss.colour
        # Most of a person's box is not the garment, so its colour shows less.
        coloured, weight = ("garment", 0.5) if noun in _PEOPLE else ("object", 1)
        return [
            shortfall(noun, [*PEOPLE[noun]], "") if noun in PEOPLE else 0,
            shortfall(colour, [*colour_rivals(colour)], coloured) * weight if colour else 0,
        ]

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        gloss = self._gloss(text := claim.term.text)
        scores = super().score(gloss.claim(claim), candidates, context)
        assert scores.features is not None and scores.distinct is not None
        whole, bare = text_logits(self.resources, candidates.scene, [text, noun_text(gloss.noun)]).T
        lead = mixing_weights(candidates) @ softened(whole - bare)
        says_more = len(_WORD.findall(text)) > 1
        columns = [
            *self.evidence(text, candidates)[:, 1:4].T,
            *(lead, lead * says_more, says_more),
            self.evidence(noun_text(gloss.second), candidates)[:, 1].max(),
            (gloss.likeness - _USUAL_LIKENESS) * 4,
            *self._shortfalls(gloss, candidates),
        ]
        features = np.hstack([scores.features, table(columns, len(candidates))])
        distinct = scores.distinct
        if says_more:  # Nothing is known of how many it speaks of.
            distinct = np.where(distinct == distinct.max(), distinct, FLOOR)
        return scores._replace(group="phrase", distinct=distinct, features=features)

    def heat(self, claim: Claim, scene: Scene) -> Array:
        return super().heat(self._gloss(claim.term.text).claim(claim), scene)
