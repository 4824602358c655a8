"""Was this taken at night, indoors, in the rain? The whole picture, against rival settings."""

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import table
from veriground.language.claims import Claim
from veriground.scorers.open.base import OpenScorer, log_sum_exp, softened, text_logits
from veriground.scorers.open.rivals import rivals_of, setting_text
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates

_IF_GREY = {"in black and white": 6.0, "in colour": -6.0, "in color": -6.0}
"""Where no pixel has a colour, there is nothing to judge."""


class SettingScorer(OpenScorer):
    name, kinds = "setting", ("setting",)

    def _contest(self, claim: Claim, candidates: Candidates) -> tuple[list[str], Array]:
        """No setting, the claim's and its rivals, each with its logit on the whole picture."""
        settings = ["", claim.word, *rivals_of(claim.word, "setting")]
        return settings, text_logits(
            self.resources, candidates.scene, list(map(setting_text, settings))
        )[0]

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        plain, own, *others = self._contest(claim, candidates)[1]
        lead = own - (log_sum_exp(np.array(others)) if others else plain)
        if candidates.scene.monochrome and claim.word in _IF_GREY:
            return Scores(np.full(len(candidates), _IF_GREY[claim.word]))
        features = table([softened(own - plain)], len(candidates))
        return Scores(np.full(len(candidates), 2 * softened(lead)), "setting", features=features)

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str:
        settings, logits = self._contest(claim, candidates)
        return settings[1 + int(logits[1:].argmax())]
