"""A heat map for each word of a Search."""

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid
from veriground.core.result import Result
from veriground.grounding.explanation import Maps, Panel, resized
from veriground.grounding.fusion import fuse
from veriground.grounding.judgement import Judgement
from veriground.grounding.search import Search, Searcher
from veriground.grounding.vocabulary import PERSON_WORDS
from veriground.vision.regions import unpack

_FUSED_SIZE = (160, 160)


def _painted(search: Search, judged: Judgement, logits: Array) -> Array:
    """For words that are judged on whole boxes: each instance, filled with its score."""
    seen, noun = unpack(search.scene), judged.distinct
    rows = search.judge.instances(judged.distinct, 12)
    value = sigmoid(logits[rows]) * sigmoid(noun[rows])
    return (seen.coverage(search.judge.boxes[rows]) * value[:, None]).max(axis=0).reshape(seen.grid)


def heat_maps(searcher: Searcher, search: Search, judged: Judgement) -> Maps:
    model, scene, thing = searcher.model, search.scene, judged.thing
    maps = heat_maps(searcher, search, judged.alternative) if judged.alternative else {}
    noun = searcher.heat(scene, thing.noun.word)
    for check in judged.checks:
        if check.module == "entity":
            maps[check.term.span] = noun
        elif check.module == "colour":
            maps[check.term.span] = model.colour.heat(scene, check.term.word)
        elif check.module == "attribute":
            # An attribute means something only where a thing of its kind is.
            where = noun if check.term.word in PERSON_WORDS else np.sqrt(noun)
            maps[check.term.span] = model.attribute.heat(scene, check.term.word) * where
        else:
            maps[check.term.span] = _painted(search, judged, check.logits)
    for pairing in judged.pairings:
        maps |= heat_maps(searcher, search, pairing.other)
        maps[pairing.link.relation.span] = _painted(search, judged, pairing.strict.max(axis=1))
    return maps


def word_maps(
    searcher: Searcher, search: Search, result: Result, fusion: str
) -> tuple[Maps, Panel | None]:
    """Each word's map, and that of them all together if there are several."""
    maps, together = heat_maps(searcher, search, search.judged), None
    attributes, colours = (
        [
            resized(maps[e.span], _FUSED_SIZE)
            for e in result.evidence
            if e.module == name and e.span in maps
        ]
        for name in ("attribute", "colour")
    )
    if attributes or colours:
        rule = "paper" if fusion == "conjunction" else fusion
        noun = searcher.heat(search.scene, search.plan.head.noun.word)
        formula = "entity x (attribute + colour)" if rule == "paper" else f"the {rule} of the maps"
        together = Panel(fuse(rule, resized(noun, _FUSED_SIZE), attributes, colours), formula)
    return maps, together
