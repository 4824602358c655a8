"""Tells whether what follows "a man and a woman" is said of both, or only of the second."""

from veriground.language import lexicon, verbs, words
from veriground.language.drafts import Draft, Tie
from veriground.language.roles import ANIMATE

_SMALL = "food drink device utensil drinkware tableware container bag toy".split()
_PORTABLE = {member for category in _SMALL for member in words.BROAD[category]} - {"tv"}
_PORTABLE |= {*"book glasses key notebook pen pencil phone mouse napkin scissors wallet".split()}
"""These lie on things together. "A bed and a lamp on a table" places only the lamp."""
_MOVING = frozenset("walk run swim jump play graze sleep wait pose cross".split())
"""People and animals do these together."""


def joined(head: Draft) -> list[Draft]:
    """The head and the things listed after it, if nothing but their dress is said of them."""
    listed = [tie.draft for tie in _ties(head) if tie.relation.word == "and"]
    members = [head, *listed]
    others = (tie for each in members for tie in _ties(each) if tie.relation.word != "wearing")
    described = any(draft.attributes for each in members[:-1] for draft in _said(each))
    denied = any(tie.relation.negated for tie in _ties(head)) or (head.noun and head.noun.negated)
    plain = [tie.draft for tie in others] == listed and not (described or denied)
    return members if plain and listed else []


def likely_shares(first: Draft, last: Draft, claim: Draft) -> bool:
    """For a claim with no "are" to show that it is about both. It is, if the two are of a sort that
    do such things together."""
    if last.determiner == "the" or any(tie.relation.negated for tie in claim.ties):
        return False  # "The dog and the cat on the bed" says which cat.
    if first.kind in ANIMATE and last.kind in ANIMATE:
        return _done_together(claim, first.kind == last.kind, last.plural)
    if first.kind == last.kind == "thing" and first.noun and claim.ties:
        named = {first.noun.word, first.noun.word.split()[-1]}
        lies = claim.ties[0].relation.word in ("on", "within") and _is_located(claim.ties[0])
        return lies and not _PORTABLE.isdisjoint(named)
    return False


def _done_together(claim: Draft, alike: bool, ends_plural: bool) -> bool:
    tie = claim.ties[0] if claim.ties else None
    actions = [*claim.attributes, *(each.verb for each in claim.ties if each.verb)]
    forms = [lexicon.verb_form(term.word.split()[0]) or ("", "") for term in actions]
    if any(ending != "ing" for _, ending in forms):
        return False
    if tie and (tie.relation.word in words.POSSESSION or tie.draft.kind in words.WORN):
        # "With umbrellas" may be said of two, but "with an umbrella" is said of the second.
        several = tie.draft.plural and tie.draft.kind != "body" and not tie.draft.count
        return alike and several and not ends_plural
    if actions:
        return alike or all(base in (*_MOVING, *verbs.POSTURES) for base, _ in forms)
    return tie is not None and _is_located(tie) and (alike or tie.draft.kind == "thing")


def _is_located(tie: Tie) -> bool:
    """Everything in a picture of a park is in it, so that need not be asked twice."""
    return tie.relation.word not in ("and", "around", "of") and tie.draft.kind != "place"


def _said(draft: Draft) -> list[Draft]:
    return [each for options in draft.said for each in options]


def _ties(draft: Draft) -> list[Tie]:
    return [tie for each in _said(draft) for tie in each.ties]
