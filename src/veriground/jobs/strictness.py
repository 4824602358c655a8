"""In a collection most pictures lack the thing, so more is asked before it counts as found."""

import logging
from collections.abc import Sequence

from veriground.core.errors import InputError
from veriground.grounding.engine import load_model
from veriground.grounding.grounder import Grounder, engine_of, options_of, with_policy
from veriground.language.parser import check_phrase

log = logging.getLogger(__name__)

STRICT = 0.8


def strict(grounder: Grounder) -> Grounder:
    """A threshold that the user gave, or had `calibrate` store, stands."""
    if (options := options_of(grounder)).threshold is not None:
        return grounder
    stored = load_model(options.weights).calibration.settings.get("threshold")
    return with_policy(grounder, threshold=STRICT if stored is None else stored)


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
