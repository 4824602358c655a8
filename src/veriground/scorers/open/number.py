"""Are there three dogs? The detectors' third dog, and whether "three dogs" beats "two dogs".

SigLIP 2 counts a picture's main things fairly well, also where they are too close for the detectors
to tell apart. It overlooks small ones, which the detectors do not.
"""

import numpy as np

from veriground.core.maths import table
from veriground.language.claims import Claim
from veriground.language.inflection import article, is_uncounted, plural
from veriground.language.query import GENERIC_NOUN
from veriground.language.words import BROAD, NUMBERS, WORN
from veriground.scorers.number import NumberScorer, nth_instance_logit
from veriground.scorers.open.base import OpenScorer, softened, text_logits
from veriground.scorers.open.rivals import noun_text
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

_SPELT = dict(enumerate([*NUMBERS][:10], 1))
_PLAINLY_NONE = -3.0
"""With no likelier instance than this, there is nothing to count, and the text tower is spared."""


def _text(count: int, noun: str) -> str:
    return f"a photo of {_SPELT[count]} {noun if count == 1 else plural(noun)}"


class OpenNumberScorer(OpenScorer, NumberScorer):
    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        noun = claim.thing.noun.word
        whole = not (claim.is_component or claim.thing.kind in WORN)
        named = noun != GENERIC_NOUN and not is_uncounted(noun)
        small = claim.word.isdecimal() and 1 < int(claim.word) <= len(_SPELT)
        return whole and named and small and super().accepts(claim, scene)

    def _others(self, noun: str, scene: Scene) -> list[str]:
        """Of the other members of the noun's categories, if it has any, the likeliest here."""
        alike = {each for members in BROAD.values() if noun in members for each in members}
        if not (others := sorted(alike - {noun})):
            return []
        logits = text_logits(self.resources, scene, [*map(noun_text, others)])
        return [others[logits.max(axis=0).argmax()]]

    def _evidence(self, claim: Claim, candidates: Candidates, context: Context) -> list[float]:
        """The number's lead over the one before it, as it speaks for the phrase, against it, and
        against it where the things are small."""
        counted, count = np.minimum(context.distinct, context.own), int(claim.word)
        if counted.max() < _PLAINLY_NONE:
            return [0, 0, 0]
        noun, rows = claim.thing.noun.word, candidates.instances(counted, count)
        texts = [_text(count, noun), _text(count - 1, noun)]
        # Without this rival, a dog and a cat would look more like two dogs than like one.
        others = self._others(noun, candidates.scene)
        texts += [f"{texts[1]} and {article(each)}" for each in others]
        own, *fewer = text_logits(self.resources, candidates.scene, texts)[0]
        lead = float(softened(own - max(fewer)))
        # Three dogs need not be three black dogs. So the lead speaks for the phrase only as far
        # as it is the noun that the last instance lacks, and not what is said of it.
        of_noun = nth_instance_logit(candidates, context.distinct, count)
        share = np.exp(min(counted[rows[-1]] - of_noun, 0) / 2)
        return [max(lead, 0) * share, min(lead, 0), min(lead, 0) * candidates.smallness[rows].max()]

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        features = table(self._evidence(claim, candidates, context), len(candidates))
        logits = NumberScorer.score(self, claim, candidates, context).logits
        return Scores(logits, "open number", features=features)
