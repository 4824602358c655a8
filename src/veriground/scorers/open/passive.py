"""Is this ball held by that boy? It is judged as the boy holding the ball. So is a bench with a cat
on it judged as the cat on the bench.

The relation network and the calibration learnt such links from the doer's side.
"""

from dataclasses import replace

import numpy as np

from veriground.language import lexicon, words
from veriground.language.claims import Claim
from veriground.language.query import Link
from veriground.scorers.open.relation import OPEN_LINKS, OpenRelationScorer
from veriground.scorers.relation import RelationScorer
from veriground.scorers.scorer import Context, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR
from veriground.vision.scene import Scene


def _active(claim: Claim) -> Claim:
    """The same claim, with the doer as its subject."""
    assert claim.link
    word = "on" if claim.word == words.BEARING else lexicon.active(claim.word)
    verb = replace(claim.term, word=word)
    if relation := words.RELATIONS.get(verb.word):
        link = Link(replace(verb, word=relation), claim.thing)
    else:
        link = Link(claim.link.relation, claim.thing, verb)
    return replace(claim, term=link.name, thing=claim.link.thing, link=link)


class PassiveScorer(OpenRelationScorer):
    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        assert claim.link
        is_passive = claim.link.verb is not None and claim.word.endswith(" by")
        return (is_passive or claim.word == words.BEARING) and super().accepts(claim, scene)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        active, doers = _active(claim), context.partners
        distinct = np.full(len(candidates), FLOOR, np.float32)
        distinct[doers] = 0
        turned = Context(distinct, distinct, partners=np.arange(len(candidates)))
        assert active.link
        is_open = active.link.relation.word in OPEN_LINKS
        score = super().score if is_open else RelationScorer(self.resources).score
        scores = score(active, candidates, turned)
        features = None if scores.features is None else scores.features[doers].swapaxes(0, 1)
        return scores._replace(logits=scores.logits[doers].T, features=features)
