"""In a collection most pictures lack the thing, so more is asked before it counts as found."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from veriground.core.errors import InputError
from veriground.grounding.engine import load_model
from veriground.grounding.grounder import Grounder, engine_of, options_of, with_policy
from veriground.grounding.plan import Plan
from veriground.language import lexicon
from veriground.language.parser import check_phrase

log = logging.getLogger(__name__)

STRICT = 0.8


def strict(grounder: Grounder) -> Grounder:
    """A threshold that the user gave, or had `calibrate` store, stands."""
    if (options := options_of(grounder)).threshold is not None:
        return grounder
    stored = load_model(options.weights).calibration.settings.get("threshold")
    return with_policy(grounder, threshold=STRICT if stored is None else stored)


def unchecked_words(plan: Plan) -> list[str]:
    return [term.text for term in plan.unchecked] or [plan.phrase] * (not plan.known)


def quoted(words: Iterable[str]) -> str:
    return ", ".join(f'"{" ".join(word.split())}"' for word in dict.fromkeys(words))


def refusal(words: Iterable[str], cause: str) -> InputError:
    """The page shows what lies between "cannot check" and "; reword"."""
    return InputError(
        f"cannot check {quoted(words)} ({cause}); reword the phrase, "
        "or go on without it with --allow-unchecked"
    )


def _causes(plan: Plan, fast: bool) -> Iterator[str]:
    if plan.withheld:
        yield "such things are never judged of a person"
    if plan.advice and fast:
        yield "--fast checks only what veriground words lists, so leave it out"
    if any(not lexicon.classes(term.word.split()[-1]) for term in plan.unknown if term.word):
        yield "a made-up word can be taught with veriground train"


def check_words(grounder: Grounder, phrases: Sequence[str], allow_unchecked: bool) -> None:
    """Before any work: a word that is passed over would give many wrong finds without a sign."""
    words: list[str] = []
    causes: list[str] = []
    for phrase in phrases:
        check_phrase(phrase)
        plan = engine_of(grounder).plan(phrase)
        if not plan.known and allow_unchecked:
            log.warning("Nothing can be found for %r: its main noun cannot be checked", phrase)
        words += unchecked_words(plan)
        causes += _causes(plan, options_of(grounder).fast)
    if words:
        cause = "; ".join(dict.fromkeys(causes)) or "this model cannot judge it from a picture"
        if not allow_unchecked:
            raise refusal(words, cause)
        log.warning("Not checked: %s (%s)", quoted(words), cause)
