"""A heat map for each word of a scored phrase."""

from collections.abc import Iterator

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid
from veriground.core.result import Result
from veriground.grounding.explanation import Maps, Panel, resized
from veriground.grounding.fusion import fuse
from veriground.grounding.scored import ScoredPhrase, ScoredThing
from veriground.language.claims import Kind
from veriground.language.query import Term
from veriground.language.words import PERSON_WORDS
from veriground.vision.regions import unpack

_FUSED_SIZE = (160, 160)
_MOST_PAINTED = 12


def _painted(scored: ScoredThing, logits: Array) -> Array:
    """For words that are judged on whole boxes: each instance, filled with its score."""
    candidates, seen = scored.candidates, unpack(scored.candidates.scene)
    rows = candidates.instances(scored.distinct, _MOST_PAINTED)
    value = sigmoid(logits[rows]) * sigmoid(scored.distinct[rows])
    return (seen.coverage(candidates.boxes[rows]) * value[:, None]).max(axis=0).reshape(seen.grid)


def _maps(scored: ScoredThing) -> Iterator[tuple[Term, Kind, Array]]:
    """The head noun's comes first."""
    noun = np.ones((1, 1))
    for claim, scorer, _, _, logits in scored.claims:
        heat = scorer.heat(claim, scored.candidates.scene) if scorer else None
        if heat is None:
            heat = _painted(scored, logits)
        elif claim.kind == "attribute":  # It means something only where a thing of its kind is.
            heat = heat * (noun if claim.word in PERSON_WORDS else np.sqrt(noun))
        noun = heat if claim.kind == "noun" else noun
        yield claim.term, claim.kind, heat
    for each in scored.links:
        yield from _maps(each.other)
        yield each.link.relation, "relation", _painted(scored, each.strict.max(axis=1))
    yield from _maps(scored.alternative) if scored.alternative else ()


def word_maps(scored: ScoredPhrase, result: Result, fusion: str) -> tuple[Maps, Panel | None]:
    """Each word's map, and that of them all together if there are several."""
    found, shown = list(_maps(scored.head)), {item.span for item in result.evidence}
    attributes, colours = (
        [
            resized(heat, _FUSED_SIZE)
            for term, its, heat in found
            if its == kind and term.span in shown
        ]
        for kind in ("attribute", "colour")
    )
    together = None
    if attributes or colours:
        rule, noun = "paper" if fusion == "conjunction" else fusion, found[0][2]
        formula = "entity x (attribute + colour)" if rule == "paper" else f"the {rule} of the maps"
        together = Panel(fuse(rule, resized(noun, _FUSED_SIZE), attributes, colours), formula)
    return {term.span: heat for term, _, heat in found}, together
