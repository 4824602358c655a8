"""Which box is meant by phrases of the sorts that the ranker hardly met in training."""

import numpy as np

from veriground.core.boxes import Array, areas
from veriground.core.coco import ALIVE
from veriground.core.maths import log_sigmoid, sigmoid
from veriground.grounding.scored import ScoredThing
from veriground.language.query import GENERIC_NOUN
from veriground.language.words import ACTS, WORN
from veriground.scorers.colour import Colour

_SINGLED_OUT = 4.0
"""The ranker favours large things, and those near whatever else is named. It must be overruled for
"the small dog" and "the dog far from the cat"."""
_PROMINENCE = 2.0
"""A phrase without a noun ("the other one") means a large thing. This weighs how large."""
_DOER = 6.0
"""What a person's or an animal's box gains for "the one playing a guitar"."""
_LINKED = 0.8
"""For "what is he holding?", what the link counts beside being a thing."""


def of_something(head: ScoredThing) -> Array:
    """(N,) in the ranker's place, as that goes by the noun's name."""
    links = sum(each.logits for each in head.links)
    return np.asarray(head.noun.logits + _LINKED * (links + sum(x.logits for x in head.claims[1:])))


def corrections(head: ScoredThing, colour: Colour) -> Array | float:
    """(N,) what is added to the ranker's scores."""
    said = sum(each.singles_out for each in head.claims if not each.claim.denied)
    far = ("far from", "furthest from")
    apart = (each for each in head.links if each.denial or each.link.relation.word in far)
    added = _SINGLED_OUT * (said + sum(log_sigmoid(each.logits) for each in apart))
    if head.thing.noun.word == GENERIC_NOUN and head.thing.noun.text.lower() in ("", "one"):
        return added + _PROMINENCE * _prominence(head, colour) + _DOER * _is_a_doer(head)
    return added


def _prominence(head: ScoredThing, colour: Colour) -> Array:
    """(N,) each box's log area or, for "red" and "the white one", how purely it is so too."""
    size = np.log(areas(head.candidates.boxes) + 1e-4)
    if not (colours := [term.word for term in head.thing.colours if not term.negated]):
        return size
    share = head.candidates.each(lambda regions: colour.share(regions, colours))
    return np.asarray(size / 2 + np.log(share + 0.02))


def _is_a_doer(head: ScoredThing) -> Array | float:
    """(N,) DETR's chance of a person or an animal, if the thing does what only they can."""
    links = (each for each in head.thing.links if not each.name.word.endswith(" by"))
    if not any(each.verb or each.name.word in ACTS or each.thing.kind in WORN for each in links):
        return 0.0
    return head.candidates.each(lambda x: sigmoid(x.detected(x.seen.classes[:, ALIVE].max(axis=1))))
