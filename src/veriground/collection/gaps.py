"""The words that an index's entries from 0.1.0 or from --fast cannot judge."""

import logging
from collections.abc import Sequence

import numpy as np

from veriground.collection.store import Store
from veriground.core.boxes import Array
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import Grounder, engine_of
from veriground.jobs.strictness import quoted, refusal, unchecked_words
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

WITHOUT_EMBEDDINGS = Scene(None, 1, 1, False, "", {})
"""Stands for any such entry when a phrase is planned."""


def check_entries(
    store: Store,
    grounder: Grounder,
    phrases: Sequence[str],
    allow_unchecked: bool,
    needed: Array | None = None,
) -> int:
    """How many entries cannot judge a word that a new entry could, with a warning if any.

    Unless `allow_unchecked`, it refuses if no entry can, or if one of those `needed` cannot.
    """
    ids, engine = store.ids() if needed is None else needed, engine_of(grounder)
    old = len(np.setdiff1d(ids, store.sketched()))
    if not old or not isinstance(engine, Engine):
        return 0
    words = [
        word
        for phrase in phrases
        for word in unchecked_words(engine.searcher.plan(phrase, WITHOUT_EMBEDDINGS))
        if word not in unchecked_words(engine.plan(phrase))
    ]
    if not words:
        return 0
    cause = (
        f"{old} of the index's {len(ids)} pictures {'was' if old == 1 else 'were'} encoded by an "
        "earlier release or with --fast; run veriground index again, without --fast"
    )
    if not allow_unchecked and (old == len(ids) or needed is not None):
        raise refusal(words, cause)
    log.warning("Not checked in every picture: %s (%s)", quoted(words), cause)
    return old
