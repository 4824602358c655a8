"""Reads a phrase as one text, which shows whether its words go together as they do in the picture.

Each word of "a dog chasing a boy" may pass alone. But a false phrase tends to fit the picture
better without its false word, and hardly better than its bare head noun does.
"""

from typing import NamedTuple

from veriground.grounding.plan import Plan
from veriground.grounding.scored import ScoredPhrase
from veriground.language.query import Term
from veriground.scorers.open.base import text_logits
from veriground.scorers.open.relation import OPEN_LINKS
from veriground.scorers.open.rivals import noun_text
from veriground.scorers.scorer import Resources

_LEFT_OUT = 3
"""Only so many of the weakest words are left out in turn, as each takes a pass of the network."""
_UNREAD = ("number", "position")
"""SigLIP 2 makes nothing of such claims, so leaving one out would show nothing."""


class Leads(NamedTuple):
    """By how much SigLIP 2's best logit for the whole phrase exceeds those of shorter texts."""

    over_noun: float
    over_shortened: float
    """Over the best of the texts that lack one word."""


def as_read(plan: Plan, *left_out: Term) -> str:
    """The phrase for a text network: spelt rightly, and without what may not be judged."""
    dropped = {term.span: "" for term in (*plan.withheld, *left_out)}
    text, end = plan.phrase, len(plan.phrase)
    for (start, stop), word in sorted({**plan.corrections, **dropped}.items(), reverse=True):
        if stop <= end:
            text, end = text[:start] + word + text[stop:], start
    return " ".join(text.lower().split())


def _relations(plan: Plan) -> list[Term]:
    return [link.relation for thing in plan.head.things() for link in thing.links]


def tells_how_things_lie(plan: Plan) -> bool:
    """Whether it has a verb or a preposition, and no number or position to speak for it."""
    counts = any(each.count or each.comparisons for each in plan.head.things())
    return not counts and any(each.word in OPEN_LINKS for each in _relations(plan))


def can_be_read_whole(scored: ScoredPhrase, taught: set[str]) -> bool:
    """False for one word, and where it would mislead: SigLIP 2 reads no "not", "or", side or
    taught word, and must not judge a quotation by what it means."""
    plan = scored.plan
    unread = {"left of", "right of", *taught}
    terms = [*plan.head.terms(), *_relations(plan)]
    if any(term.written or term.negated or term.word in unread for term in terms):
        return False
    choice = scored.options or any(each.alternative for each in plan.head.things())
    return scored.head.words() > 1 and not (choice or scored.beside or plan.unchecked)


def _weakest_words(scored: ScoredPhrase) -> list[Term]:
    found = scored.head.on_box(int(scored.logits.argmax()), strict=True)
    claims = (each.scored.claim for each in sorted(found, key=lambda each: each.logit))
    terms = {each.term.span: each.term for each in claims if each.kind not in _UNREAD}
    return [term for term in terms.values() if term.text][:_LEFT_OUT]


def leads(scored: ScoredPhrase, resources: Resources) -> Leads:
    """Each text is taken on the region of the picture that suits it best."""
    texts = [as_read(scored.plan), noun_text(scored.head.noun.claim.word)]
    texts += [as_read(scored.plan, term) for term in _weakest_words(scored)]
    whole, noun, *shortened = text_logits(resources, scored.scene, texts).max(axis=0).tolist()
    return Leads(whole - noun, whole - max(shortened, default=noun))
