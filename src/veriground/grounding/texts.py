"""The text in which a phrase is shown to a text network."""

import re
from collections.abc import Iterable

from veriground.grounding.plan import Plan
from veriground.language.query import Span, Term, Thing
from veriground.language.words import ACTS

_ARTICLE = re.compile(r"\b(an?|the) +$", re.IGNORECASE)


def _changed(plan: Plan, left_out: Iterable[Term], changes: dict[Span, str]) -> str:
    dropped = {term.span: "" for term in (*plan.withheld, *left_out)}
    text, end = plan.phrase, len(plan.phrase)
    for (start, stop), word in sorted((dict(plan.corrections) | changes | dropped).items())[::-1]:
        if stop <= end:
            text, end = text[:start] + word + text[stop:], start
    return " ".join(text.lower().split())


def as_read(plan: Plan) -> str:
    """Spelt rightly, and without what may not be judged."""
    return _changed(plan, (), {})


def _opening(phrase: str, thing: Thing) -> Span:
    """Where the thing's article stands or, if it has none, would stand."""
    own = (thing.noun, *thing.colours, *thing.attributes)
    start = min((term.span[0] for term in own if term.text), default=0)
    article = _ARTICLE.search(phrase[:start])
    return article.span(1) if article else (start, start)


def as_caption(plan: Plan, *left_out: Term) -> str:
    """`as_read`, and as "a man holding a cup" for "find the man holding the cup". SigLIP 2 learnt
    from captions, and would otherwise give the same claim another verdict. They do say "on the
    table", so only the two ends of an action change their article."""
    things, phrase = list(plan.head.things()), plan.phrase
    acts = (
        (thing, link.thing)
        for thing in things
        for link in thing.links
        if link.verb or link.name.word in ACTS
    )
    acting = (thing for pair in acts for thing in pair if not (thing.plural or thing.comparisons))
    articles = (_opening(phrase, thing) for thing in acting if thing.kind != "place")
    changes = {span: "a" for span in articles if phrase[slice(*span)].lower() == "the"}
    terms = (*plan.head.terms(), *plan.setting, *plan.unchecked)
    first, _ = min([*(_opening(phrase, thing) for thing in things), *(t.span for t in terms)])
    return _changed(plan, left_out, changes | {(0, first): ""})
