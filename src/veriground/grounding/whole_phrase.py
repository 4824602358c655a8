"""Reads a phrase as one text, which shows whether its words go together as they do in the picture.

Each word of "a dog chasing a boy" may pass alone, but a false phrase tends to fit the picture
better without its false word. And "bowl" may fail alone, though "a skater in a concrete bowl" fits
far better with it than without. So a word gains or loses by what it does for the whole text.
"""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from veriground.grounding.plan import Plan
from veriground.grounding.scored import ClaimOnBox, Fits, ScoredClaim, ScoredPhrase
from veriground.grounding.texts import as_caption
from veriground.language.claims import Claim
from veriground.language.query import Term
from veriground.scorers.open.base import (
    SCALE,
    OpenScorer,
    TextVectors,
    log_sum_exp,
    softened,
    text_vectors,
)
from veriground.scorers.open.noun import noun_odds
from veriground.scorers.open.relation import OPEN_LINKS
from veriground.scorers.open.rivals import quality_text
from veriground.scorers.scorer import Resources
from veriground.vision.embeddings import mixing_weights, stored_embeddings

_LEFT_OUT = 3
"""Only so many of the weakest words are left out in turn, as each takes a pass of the network."""
_SORTS = ("noun", "attribute", "colour", "relation", "person", "setting")
"""Each has an offset of its own."""
_USUAL_CHANGE, _USUAL_WORDS = 1.5, 3
_QUALITIES = ("lone attribute", "state", "action", "material")
"""The calibration lines whose words are read with their noun, if not in the whole phrase."""


class _Reading(NamedTuple):
    """A text that makes a claim, the same without the claim's word, and the first's length."""

    found: ClaimOnBox
    whole: str
    shortened: str
    words: int


def _relations(plan: Plan) -> list[Term]:
    return [link.relation for thing in plan.head.things() for link in thing.links]


def tells_how_things_lie(plan: Plan) -> bool:
    """Whether it has a verb or a preposition, and no number or position to speak for it."""
    counts = any(each.count or each.comparisons for each in plan.head.things())
    return not counts and any(each.word in OPEN_LINKS for each in _relations(plan))


def can_be_read_whole(scored: ScoredPhrase, taught: set[str]) -> bool:
    """False for one word, and where it would mislead: SigLIP 2 reads no "not", "or", side,
    comparison or taught word, and must not judge a quotation by what it means."""
    plan = scored.plan
    unread = {"left of", "right of", *taught}
    terms = [*plan.head.terms(), *_relations(plan)]
    if any(term.written or term.negated or term.word in unread for term in terms):
        return False
    if any(link.compares for thing in plan.head.things() for link in thing.links):
        return False
    choice = scored.options or any(each.alternative for each in plan.head.things())
    return scored.head.words() > 1 and not (
        choice or scored.beside or plan.unchecked or plan.restated
    )


def _tells(found: ScoredClaim) -> bool:
    """Whether leaving its word out shows anything. Of a position or a number, it would not."""
    claim = found.claim
    is_read = isinstance(found.scorer, OpenScorer) or claim.is_possession
    return is_read and bool(claim.term.text) and claim.kind in _SORTS


def _weakest_claims(scored: ScoredPhrase) -> list[ClaimOnBox]:
    found = scored.head.on_box(int(scored.logits.argmax()), strict=True)
    read = (each for each in found if _tells(each.scored))
    return sorted(read, key=lambda each: each.logit)[:_LEFT_OUT]


def _sort(claim: Claim) -> str:
    return "person" if claim.is_age_or_gender else claim.kind


def word_fits(scored: ScoredPhrase, resources: Resources) -> Fits:
    """For each of the weakest claims, the features of what its word does for the whole text."""
    plan, whole, words = scored.plan, as_caption(scored.plan), scored.head.words()
    readings = [
        _Reading(each, whole, as_caption(plan, each.scored.claim.term), words)
        for each in _weakest_claims(scored)
    ]
    return _fits(scored, resources, readings)


def piece_fits(scored: ScoredPhrase, resources: Resources, listed: Container[str]) -> Fits:
    """For a phrase that cannot be read whole: each verb, and each attribute that is not `listed`,
    is read with just its nouns. The weights count on some such reading: with none, "dented" passes
    of any car, and so "not dented" fails.
    """
    readings = []
    for side in (each for each in scored.options or [scored] if each.head.words() > 1):
        for found in side.head.on_box(int(side.logits.argmax()), strict=True):
            claim = found.scored.claim
            word, noun, link = claim.word, claim.thing.noun.word, claim.link
            if link and link.verb and not link.compares:
                other = f"a {link.thing.noun.word}"
                readings.append(_Reading(found, f"a {noun} {word} {other}", f"a {noun} {other}", 3))
            elif found.scored.group in _QUALITIES and word not in listed:
                bare = quality_text("", noun)
                readings.append(_Reading(found, quality_text(word, noun), bare, 2))
    return _fits(scored, resources, readings)


def _fits(scored: ScoredPhrase, resources: Resources, readings: list[_Reading]) -> Fits:
    if not readings:
        return {}
    part, regions = resources.part(TextVectors), stored_embeddings(scored.scene) * SCALE
    texts = [text for each in readings for text in (each.whole, each.shortened)]
    vectors = text_vectors(resources, texts)
    best_noun, fits = noun_odds(part, scored.scene)[1], {}
    for reading, whole, short in zip(readings, vectors[::2], vectors[1::2], strict=True):
        each, length = reading.found, np.log(reading.words / _USUAL_WORDS)
        claim, change = each.scored.claim, whole - short
        logits, without = regions @ whole, regions @ short
        over_nouns = logits - best_noun
        leads = [
            log_sum_exp(logits) - log_sum_exp(without),  # Wherever each text fits best.
            logits[0] - without[0],  # On the whole picture.
            part.on_average_box(change),  # What the word would gain on any box.
            over_nouns.max(),
            mixing_weights(each.owner.candidates)[each.box] @ over_nouns,
        ]
        # The more that a word changes the text, the more it should gain where it is true.
        size = np.linalg.norm(change) * 4 - _USUAL_CHANGE
        sorts = [_sort(claim) == sort for sort in _SORTS]
        fits[claim.key] = np.array([*softened(np.array(leads)), size, length, *sorts], np.float32)
    return fits
