"""Turns the claims scored on one box into scores of typed words, and names the false one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from veriground.core.boxes import Array
from veriground.core.maths import probability
from veriground.grounding.scored import ClaimOnBox, PassedOver, ScoredPhrase
from veriground.language.claims import Claim
from veriground.language.query import Span, Term

_PLAINLY_FALSE = 0.05
"""A second word is named beside the weakest only below this score."""


class Word(NamedTuple):
    """A typed term, with the weakest claim that bears on it."""

    term: Term
    module: str
    weakest: ClaimOnBox
    score: float
    answerable: bool
    """False for words that only share another's fate, like "wearing" in "not wearing a hat"."""
    of_denied: bool = False
    """It describes a head that is denied, like both words of "no black dogs"."""
    is_alternative: bool = False
    """It is on a side of an "or" that fitted less well than another."""

    @property
    def claim(self) -> Claim:
        return self.weakest.scored.claim

    def seen_instead(self) -> str | None:
        """What is there in place of a false word, if its scorer can tell."""
        scorer, owner = self.weakest.scored.scorer, self.weakest.owner
        if scorer is None or self.claim.denied or self.of_denied:
            return None
        seen = scorer.seen(self.claim, owner.candidates, self.weakest.box)
        return None if seen == self.term.word else seen


class Account(NamedTuple):
    """What became of each checked word of one statement."""

    words: list[Word]
    blamed: list[Word]
    """The words that make it false. If it is true, they are merely its weakest."""


def _bears_on(found: ClaimOnBox) -> Iterator[tuple[Term, bool]]:
    """The terms that a claim's score belongs to, and whether each may be blamed for it."""
    claim = found.scored.claim
    if (link := claim.link) is None:
        yield claim.term if claim.term.text else claim.thing.name, True
        if claim.ordinal and claim.ordinal.origin:
            yield claim.ordinal.origin, False
    elif link.name.says_something and not (claim.is_possession or link.relation.negated):
        yield link.name, True
    else:
        # Empty hands make "umbrella" the false word, even with an umbrella lying nearby.
        yield link.thing.name, True
        if link.name.says_something:
            yield link.name, False
        if link.relation.negated:
            yield from ((term, False) for term in link.thing.terms())


def _stood_for(noun: Term, scored: ScoredPhrase) -> Term:
    """The withheld word that an implied person stands for, or else the noun itself. With nobody in
    the picture, "a giraffe and its keeper" has no other word to blame."""
    typed = (term for term in scored.plan.withheld if term.span[0] == noun.span[0])
    return next((replace(term, word=noun.word) for term in typed), noun)


def _words(claims: Iterable[ClaimOnBox], scored: ScoredPhrase) -> list[Word]:
    """Their terms in the order typed, each with the weakest claim that bears on it."""
    modules, words = dict(scored.plan.modules), dict[Span, Word]()
    for found in claims:
        claim = found.scored.claim
        score = probability((found.logit + scored.allowance) * scored.sureness)
        if claim.from_noun and found.scored.scorer:  # "Man" has two scorers.
            modules[claim.term.span] = found.scored.scorer.name
        for term, answerable in _bears_on(found):
            if not term.text and claim.kind == "noun" and score < 0.5:
                term = _stood_for(term, scored)
            if term.text and (term.span not in words or score < words[term.span].score):
                module = modules.get(term.span, "position" if claim.ordinal else "relation")
                words[term.span] = Word(term, module, found, score, answerable)
    return [w._replace(module=modules.get(span, w.module)) for span, w in sorted(words.items())]


def likeliest(scored: ScoredPhrase, cost: Array | float = 0) -> int:
    """The box that fits or, if none does, the one that was likeliest meant."""
    logits, head = scored.logits - cost, scored.head
    return int(
        (logits if logits.max() > 0 else head.lenient + head.noun.logits / 2 - cost).argmax()
    )


def _rivals(
    scored: ScoredPhrase, chosen: ScoredPhrase, box: int, strict: bool, cost: Array | float
) -> Iterator[PassedOver]:
    """Every side of an "or" that was not chosen, each on the box that suits it."""
    yield from chosen.head.passed_over(box, strict)
    for other in (each for each in scored.options if each is not chosen):
        fits = bool((other.logits - cost).max() > 0)
        same_noun = other.head.thing.noun == chosen.head.thing.noun
        own = box if same_noun and not fits else likeliest(other, cost)
        yield PassedOver(list(other.head.on_box(own, fits)), list(chosen.head.on_box(box, strict)))
        yield from other.head.passed_over(own, fits)


def account(
    scored: ScoredPhrase, box: int, strict: bool, threshold: float, cost: Array | float = 0
) -> Account:
    """As judged on one of the candidates. `cost` is what each of them loses, as in `logit`."""
    chosen = max(scored.options or [scored], key=lambda each: each.logits[box])
    words = _words(chosen.head.on_box(box, strict), chosen)
    blamed, others = _blame(words, threshold), {word.term.span: word for word in words}
    for rival in _rivals(scored, chosen, box, strict, cost):
        side = [word._replace(is_alternative=True) for word in _words(rival.claims, chosen)]
        own = [word for word in side if word.term.span not in others]
        # An "or" is false only if each side is, so each then has its own false word.
        apart = {word.term.span for word in _words(rival.chosen, chosen)}
        apart -= {word.term.span for word in side}
        if any(word.term.span in apart for word in blamed):
            blamed += [word for word in _blame(own, threshold) if word.score < threshold]
        others |= {word.term.span: word for word in own}
    words = list(others.values())
    if not scored.denied:
        return Account(words, blamed)
    score, name = probability(scored.logit(cost)), chosen.head.thing.name
    words = [word._replace(score=score, of_denied=True, is_alternative=False) for word in words]
    return Account(words, [word for word in words if word.term.span == name.span])


def _blame(words: list[Word], threshold: float) -> list[Word]:
    """The weakest word, and any other that is plainly false for a reason of its own.

    Nothing is asked of a thing that is not there: of a red bear, only "bear" is false. Garments
    are hard to make out, so one must be well under the threshold to count as not there.
    """
    missing, false = [], [word for word in words if word.score < threshold]
    if any(word.claim.kind == "noun" and not word.claim.is_something for word in false):
        # Of "what is on the zebra?", it is the zebra that is missing.
        words, false = ([w for w in each if not w.claim.is_something] for each in (words, false))
    for word in false:
        claim, link = word.claim, word.claim.link
        names_it = claim.kind == "noun" or (claim.from_noun and claim.role == "other")
        sure = claim.role != "part" or word.score < threshold / 2
        if names_it and sure and not claim.is_identity:
            missing.append((claim.thing, word))
        elif link and claim.is_possession and not link.relation.negated and word.answerable:
            missing.append((link.thing, word))

    def moot(word: Word) -> bool:
        return any(thing in word.weakest.needs and cause is not word for thing, cause in missing)

    culprits = [word for word in words if word.answerable and not moot(word)] or words
    culprits = sorted(culprits, key=lambda word: word.score)
    # Where no dog is black, "black" is the false word of "every dog is black".
    others = [word for word in culprits if not word.claim.is_universal]
    culprits = others if others and others[0].score < threshold else culprits
    return culprits[:1] + [w for w in culprits[1:] if w.score < min(_PLAINLY_FALSE, threshold)]
