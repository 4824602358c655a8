"""Answers "what colour is the car?", once the car has been found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from veriground.core.result import Evidence, Result
from veriground.grounding import proposers
from veriground.grounding.scored import ScoredPhrase
from veriground.language.claims import Claim
from veriground.language.query import Term
from veriground.scorers.scorer import Scorer


def with_colour(result: Result, scored: ScoredPhrase, scorers: Sequence[Scorer]) -> Result:
    """The main colour of the best match is added, if the phrase asks for it. That of a person or
    of their body, other than their hair, stays unchecked."""
    asked, head, scene = scored.plan.colour_asked, scored.head.thing, scored.scene
    if asked is None or not result.matches or head.noun.negated:
        return result
    maybe_person = head.kind == "person" or head.noun.text.lower() in ("", "one")
    if maybe_person or (head.kind == "body" and head.noun.word != "hair"):
        return _unchecked(result, asked, "The colour of a person is not judged.")
    claim = Claim("colour", asked, head)
    able = [each for each in scorers if "colour" in each.kinds and each.accepts(claim, scene)]
    match = result.matches[0]
    box = proposers.given(scene, np.array([match.box], np.float32))
    if not (able and (name := able[0].seen(claim, box, 0))):
        return _unchecked(result, asked, "A grey picture shows no colour.")
    named = Evidence(asked.text, asked.span, able[0].name, True, match.score, read_as=name)
    reason = f"{result.reason} {'The first' if result.matches[1:] else 'It'} looks mostly {name}."
    return replace(result, evidence=(named, *result.evidence), reason=reason)


def _unchecked(result: Result, asked: Term, why: str) -> Result:
    unchecked = (asked.text, *result.unchecked)
    return replace(result, unchecked=unchecked, reason=f"{result.reason} {why}")
