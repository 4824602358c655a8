"""About how true a phrase is of each entry of an index, without opening any Scene.

An estimate cannot see which things are linked, nor where they lie.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from veriground.collection.sketches import Sketches
from veriground.collection.word_scores import MOST_COUNTED, is_scored
from veriground.core.boxes import Array
from veriground.core.maths import softmax
from veriground.grounding.fusion import conjunction
from veriground.grounding.plan import Assigned, PlannedPair, PlannedThing
from veriground.language.claims import Claim
from veriground.language.query import GENERIC_NOUN
from veriground.language.words import COLOURS
from veriground.scorers.colour import columns_of
from veriground.scorers.open import rivals
from veriground.scorers.open.base import (
    OpenScorer,
    TextVectors,
    log_sum_exp,
    softened,
    text_vectors,
)
from veriground.scorers.open.noun import sorts_of
from veriground.scorers.scorer import Resources

_USUAL_LEAD = -4.0
"""A noun's lead over all nouns together, on a box that is as likely to show it as not."""
_NOUN_GAIN, _QUALITY_GAIN = 2.0, 1.2
"""From a softened lead to a logit."""
_WORDS_SHARE = 0.5
"""What a word score counts beside a sketch, where there are both."""
_SURE = 6.0
_LEAST_WORD_SCORE = -3.0
"""A word without a score lies a little below those that were kept, as far as is known."""


def _keys(claim: Claim, noun: str) -> list[str]:
    """Of the word scores, any of which bears out a claim about the noun."""
    if claim.kind == "noun":
        return [claim.word]
    if claim.kind == "colour":
        return [f"{COLOURS[n]}|{noun}" for n in columns_of(claim.word)]
    if claim.kind == "number" and int(claim.word) > 1:
        return [f"{min(int(claim.word), MOST_COUNTED)}|{noun}"]
    return [f"{claim.word}|{noun}"] * (claim.kind == "attribute")


class WordEstimator:
    """From word scores alone. `column` gives a key's logit for each of E entries."""

    def __init__(self, column: Callable[[str], Array]) -> None:
        self._column = column

    def estimate(self, planned: PlannedThing) -> Array:
        """(E,) logits, without the allowance for the phrase's length."""

        def side(each: PlannedThing) -> Array:
            return self._thing(each) * (-1 if each.thing.noun.negated else 1)

        parts = (planned, *planned.beside)
        sides = [np.max([side(each) for each in (p, *p.alternatives)], axis=0) for p in parts]
        return np.asarray(np.min(sides, axis=0))

    def _thing(self, planned: PlannedThing) -> Array:
        parts = list(self._claims(planned))
        for link, options in planned.links:
            other = np.max([self._linked(planned, pair) for pair in options], axis=0)
            # That there is a hat somewhere only makes it less sure that this man has none.
            parts.append(np.maximum(-other, 2 - other / 4) if link.relation.negated else other)
        return np.asarray(conjunction(parts))

    def _linked(self, owner: PlannedThing, pair: PlannedPair) -> Array:
        return self._thing(pair.other)

    def _best(self, keys: Sequence[str]) -> Array:
        return np.asarray(np.max([self._column(key) for key in keys], axis=0))

    def _claims(self, planned: PlannedThing) -> Iterator[Array]:
        """A pair's score includes its noun's."""
        noun, *said = (each.claim for each in planned.claims)
        pairs = [keys for claim in said if not claim.denied and (keys := _keys(claim, noun.word))]
        return map(self._best, pairs or [[noun.word]])


class SketchEstimator(WordEstimator):
    """For any word: from the entries' sketches, and their word scores where there are any."""

    def __init__(
        self, column: Callable[[str], Array], sketches: Sketches, resources: Resources
    ) -> None:
        super().__init__(column)
        self._sketches, self._resources = sketches, resources

    def _logits(self, texts: Sequence[str]) -> Array:
        return self._sketches.logits(text_vectors(self._resources, texts))

    def _lead(self, own: str, others: Sequence[str]) -> Array:
        """(E, K) of a text over the mean of its rivals."""
        logits = self._logits([own, *others])
        return softened(logits[..., 0] - log_sum_exp(logits[..., 1:]) + np.log(len(others)))

    def _noun_lead(self, noun: Assigned) -> Array:
        """(E, K) of the noun, with its sorts, over all nouns. Any box may be of a taught noun."""
        claim, scorer = noun
        if not isinstance(scorer, OpenScorer):
            return np.zeros_like(self._sketches.nouns)
        texts = [claim.term.text]
        if claim.kind == "noun":
            part = self._resources.part(TextVectors)
            sorts = (part.nouns[row] for row in sorts_of(claim.word, part))
            texts = list(map(rivals.noun_text, (claim.word, *sorts)))
        return log_sum_exp(self._logits(texts)) - self._sketches.nouns - _USUAL_LEAD

    def _on(self, noun: Assigned, values: Array) -> Array:
        """(E,) from (E, K): on the boxes that seem to be of the noun."""
        return np.asarray((softmax(self._noun_lead(noun)) * values).sum(axis=1))

    def _from_sketches(self, assigned: Assigned, noun: Assigned) -> Array:
        claim, quality = assigned.claim, rivals.quality_text
        word, kind = claim.word, claim.thing.kind
        if claim.kind in ("noun", "phrase"):
            return _NOUN_GAIN * softened(self._noun_lead(assigned).max(axis=1))
        if claim.kind == "setting":
            others = rivals.rivals_of(word, "setting") or ("",)
            leads = self._lead(rivals.setting_text(word), list(map(rivals.setting_text, others)))
            return _QUALITY_GAIN * (leads[:, 0] - np.log(len(others)) / 2)
        if claim.is_age_or_gender:
            leads = self._lead(quality("", word), [quality("", w) for w in rivals.PEOPLE[word]])
        else:
            is_colour, name = claim.kind == "colour", claim.thing.noun.word
            leads = self._lead(quality(word, name), [quality("", name)])
            if others := rivals.colour_rivals(word) if is_colour else rivals.rivals_of(word, kind):
                own, *rest = (quality(each, rivals.any_of(kind)) for each in (word, *others))
                leads = (leads + self._lead(own, rest)) / 2
        return _QUALITY_GAIN * self._on(noun, leads)

    def _claims(self, planned: PlannedThing) -> Iterator[Array]:
        noun = planned.claims[0]
        for each in planned.claims:
            claim, keys = each.claim, _keys(each.claim, noun.claim.word)
            scored = bool(keys) and all(map(is_scored, keys)) and not claim.denied
            if isinstance(each.scorer, OpenScorer):
                seen = self._from_sketches(each, noun)
                if scored:
                    kept = self._best(keys).clip(_LEAST_WORD_SCORE)
                    seen = _WORDS_SHARE * kept + (1 - _WORDS_SHARE) * seen
                yield -seen if claim.denied else seen
            elif claim.word == GENERIC_NOUN:  # There is always "something".
                yield np.full(len(self._sketches.nouns), _SURE)
            elif scored or (claim.kind in ("noun", "attribute") and not claim.denied):  # Taught.
                yield self._best(keys)

    def _linked(self, owner: PlannedThing, pair: PlannedPair) -> Array:
        other = self._thing(pair.other)
        if not (pair.relation and isinstance(pair.relation.scorer, OpenScorer)):
            return other
        first, second = owner.thing.noun.word, pair.other.thing.noun.word
        said, plain = (f"a {first} {link} a {second}" for link in (pair.relation.claim.word, "and"))
        return other + self._on(owner.claims[0], self._lead(said, [plain]))
