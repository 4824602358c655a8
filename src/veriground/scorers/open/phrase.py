"""Is this "un perro negro"? A phrase in another language is judged whole, as if it were a noun."""

import numpy as np

from veriground.language.claims import Claim
from veriground.scorers.open.noun import NounRivals
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR

_USUAL_OBJECTNESS = -2.0


class PhraseScorer(NounRivals):
    name, kinds = "phrase", ("phrase",)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        features = self.evidence(claim.term.text, candidates)
        # A box that fits the words should also be a thing, and not a stretch of the background.
        objectness = candidates.each(lambda regions: regions.objectness) - _USUAL_OBJECTNESS
        logits = 2 * features[:, 1] + objectness.clip(None, 0)
        # Nothing is known of how many it speaks of, so only its best box is an instance.
        distinct = np.where(np.arange(len(logits)) == logits.argmax(), logits, FLOOR)
        return Scores(logits, "phrase", distinct, features=features)
