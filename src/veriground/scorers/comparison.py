"""Are there more cats than dogs? Is the car the same colour as the bus? Nothing is learnt."""

from collections.abc import Iterable, Mapping

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import logit, sigmoid
from veriground.language.claims import Claim
from veriground.language.words import BY_COLOUR, BY_NUMBER
from veriground.scorers.colour import Colour
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

_SEEN_ALREADY = 0.5
"""Where there is one thing, a doubtful second is likelier to be real, and its logit gains this."""
_ALIKE = 0.35
"""Two things of one colour overlap by more than this in their chances of each colour name."""
_MARGIN = 0.02
"""Neither comparison is ever surer than this."""


def _chances(tally: Array, most: int) -> Array:
    """(most,) the chances of just 1, 2, ... things, given that there is one."""
    at_least = np.zeros(most + 1)
    at_least[: len(tally)] = sigmoid(tally + _SEEN_ALREADY)
    at_least[0] = 1
    return np.asarray(-np.diff(at_least))


class NumerousScorer(Scorer):
    """Each side's count is uncertain, so it sums over every pair of counts."""

    name, kinds = "number", ("relation",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.word in BY_NUMBER

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        assert context.tallies
        most = max(map(len, context.tallies))
        joint = np.outer(*(_chances(each, most) for each in context.tallies))
        more, equal, fewer = np.tril(joint, -1).sum(), np.trace(joint), np.triu(joint, 1).sum()
        holds = logit((more, equal, fewer)[BY_NUMBER.index(claim.word)], _MARGIN)
        return Scores(np.full((len(candidates), len(context.partners)), holds), "relation")

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        return {"relations": BY_NUMBER}


class ColourMatchScorer(Scorer):
    """By the Bhattacharyya coefficient of the two boxes' chances of each colour name."""

    name, kinds = "colour", ("relation",)

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return claim.word in BY_COLOUR and not (scene and scene.monochrome)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        roots = np.sqrt(candidates.each(self.resources.part(Colour).chances))
        alike = logit(roots @ roots[context.partners].T, _MARGIN) - logit(_ALIKE)
        return Scores(alike if claim.word == BY_COLOUR[0] else -alike, "relation")

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        return {"relations": BY_COLOUR}
