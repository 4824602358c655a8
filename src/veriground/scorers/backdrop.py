"""Is this on a white background? The rim of the picture tells. Nothing is learnt.

SigLIP 2 cannot: it takes the colour of the thing for that of its background.
"""

import numpy as np

from veriground.core.boxes import Array
from veriground.language.claims import Claim
from veriground.language.settings import against, background_word
from veriground.language.words import COLOURS, SHADES
from veriground.scorers.colour import Colour
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

_RIM = 0.06
"""Its width, as a share of the picture's shorter side."""
_ENOUGH, _SLOPE = 0.35, 12.0
"""The share of the rim at which the logit is 0, and what the whole rim adds to it."""
_GREYS = {"dark": (0, 100), "light": (150, 255), "bright": (150, 255), "pale": (150, 255)}
"""The grey levels of each tone."""


def _on_rim(values: Array) -> float:
    """The mean of a (rows, columns) map."""
    width, rim = max(round(_RIM * min(values.shape)), 1), np.ones(values.shape, bool)
    rim[width:-width, width:-width] = False
    return float(values[rim].mean())


class BackdropScorer(Scorer):
    name, kinds = "setting", ("setting",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return background_word(claim.word) in (*SHADES, *_GREYS)

    def _share(self, word: str, scene: Scene) -> float:
        if word not in _GREYS:
            return _on_rim(self.resources.part(Colour).heat(scene, word))
        (least, most), grey = _GREYS[word], np.asarray(scene.thumbnail().convert("L"))
        return _on_rim((least <= grey) & (grey <= most))

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        share = self._share(background_word(claim.word), candidates.scene)
        return Scores(np.full(len(candidates), _SLOPE * (share - _ENOUGH)))

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str | None:
        share, colour = max((self._share(each, candidates.scene), each) for each in COLOURS)
        return against(colour) if share > 0.5 else None
