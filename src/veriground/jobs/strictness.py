"""In a collection most pictures lack the thing, so more is asked before it counts as found."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from veriground.adapters.choice import Choice
from veriground.core.errors import InputError
from veriground.grounding.engine import load_model
from veriground.grounding.grounder import Grounder, engine_of
from veriground.language.parser import check_phrase

log = logging.getLogger(__name__)

STRICT = 0.8


def strict(choice: Choice) -> Choice:
    """A threshold that the user gave, or had `calibrate` store, stands."""
    if choice.threshold is not None:
        return choice
    stored = load_model(choice.weights).calibration.settings.get("threshold")
    return replace(choice, threshold=STRICT if stored is None else stored)


def check_words(grounder: Grounder, phrases: Sequence[str], allow_unchecked: bool) -> None:
    """Before any work: a word that is passed over would give many wrong finds without a sign."""
    words = []
    for phrase in phrases:
        check_phrase(phrase)
        plan = engine_of(grounder).plan(phrase)
        if not plan.known and allow_unchecked:
            log.warning("Nothing can be found for %r: its main noun is not known", phrase)
        words += [f'"{term.text}"' for term in plan.unchecked] or [repr(phrase)] * (not plan.known)
    if listed := ", ".join(dict.fromkeys(words)):
        if not allow_unchecked:
            raise InputError(
                f"cannot check {listed}; reword the phrase, teach the word with veriground train, "
                "or go on without it with --allow-unchecked"
            )
        log.warning("Not checked: %s", listed)
