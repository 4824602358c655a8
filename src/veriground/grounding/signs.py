"""A second try at `the "Fidelity" sign`, for the many signs that the detectors give no box."""

from dataclasses import replace

from veriground.grounding import proposers
from veriground.grounding.judge import Judge
from veriground.grounding.plan import Assigned
from veriground.grounding.scored import ScoredPhrase
from veriground.grounding.search import Searcher
from veriground.scorers.writing import BARE_SIGNS


def or_lettering(searcher: Searcher, scored: ScoredPhrase, fusion: str) -> ScoredPhrase:
    """If no sign was found with the writing, the same writing on no known object counts as one."""
    planned, scene = scored.head.planned, scored.scene
    reader = next((each for each in planned.claims if each.claim.kind == "writing"), None)
    noun = planned.claims[0].claim
    if reader is None or reader.claim.denied or noun.word not in BARE_SIGNS:
        return scored
    if scored.logits.max() > 0 or scored.options or scored.beside:
        return scored
    # Like a place, it is judged on the whole picture, and not tile by tile.
    thing = replace(noun.thing, kind="place")
    lettering = Assigned(replace(noun, thing=thing), reader.scorer)
    said = [
        Assigned(replace(claim, thing=thing) if claim.kind == "writing" else claim, scorer)
        for claim, scorer in planned.claims[1:]
    ]
    planned = planned._replace(claims=[lettering, *said])
    judge = Judge(searcher.calibration(scene), fusion, searcher.model.looks)
    second = judge.score(scored.plan, planned, proposers.proposed(scene, lettering))
    return second if second.logits.max() > 0 else scored
