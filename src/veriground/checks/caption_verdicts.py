"""Which of a caption's doubtful claims are doubtful enough to call false.

A caption has dozens of words, so some true one nearly always scores under `find`'s threshold.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from veriground.checks.weights import log_odds, weights
from veriground.checks.word_evidence import Word, can_be_false
from veriground.core.maths import probability
from veriground.core.result import Result
from veriground.language.query import Span
from veriground.language.statements import Statement


@dataclass(frozen=True, kw_only=True)
class CaptionClaim(Result):
    """The answer to one thing that a caption says. Its `phrase` stands alone, with any pronoun
    replaced, and the spans in its `evidence` are places in that phrase."""

    span: Span
    """Where the words that it checks stand in the caption."""
    failed_spans: tuple[Span, ...] = ()
    """Where each of its `failed` words stands in the caption."""
    suspicion: float = 0.0
    """Roughly the probability that it is false, if every other caption has one error."""

    def to_dict(self) -> dict[str, Any]:
        spans = {"span": list(self.span), "failed_spans": list(map(list, self.failed_spans))}
        return super().to_dict() | spans


class Answered(NamedTuple):
    statement: Statement
    result: Result
    """As `find` gave it."""
    words: list[Word]


def prior(answers: Sequence[Answered]) -> float:
    """The more words a caption has, the less likely each is to be its false one."""
    return -math.log(max(sum(len(each.words) for each in answers), 1))


def _claim(answer: Answered, **changes: Any) -> CaptionClaim:
    facts = {each.name: getattr(answer.result, each.name) for each in fields(Result)}
    return CaptionClaim(**facts | changes, span=answer.statement.span)


def _unsure(answer: Answered, why: str, suspicion: float = 0.0) -> CaptionClaim:
    return _claim(answer, verdict="unsure", failed=(), reason=why, suspicion=suspicion)


def _settled(answer: Answered, start: float, missing: set[str]) -> CaptionClaim:
    """`missing` are the words that earlier claims have shown to be false."""
    statement, result, own = answer
    if result.verdict != "absent":
        return _claim(answer)
    context = {e.words.lower() for e in result.evidence if not statement.source(e.span)}
    if premises := sorted(context & missing):
        return _unsure(answer, f'It is said of "{premises[0]}", which is false.')
    if not can_be_false(statement, result):
        why = "the caption only guesses it" if statement.guessed else "it is not in English"
        return _unsure(answer, f"This is not confirmed, and never called false, as {why}.")
    odds = [log_odds("caption", word.features) + start for word in own]
    worst, suspicion = own[odds.index(max(odds))], probability(max(odds))
    if max(odds) < weights()["caption verdict"]["least log odds"] or worst.evidence.holds:
        doubted = ", ".join(f'"{word}"' for word in result.failed)
        why = (
            f"This is not confirmed, but the doubt about {doubted} is too slight to call it false."
        )
        return _unsure(answer, why, suspicion)
    blamed, reason = [word for word in own if word.evidence.words in result.failed], result.reason
    if worst not in blamed:
        instead = f' "{worst.evidence.seen}" fits better.' * bool(worst.evidence.seen)
        blamed, reason = [worst], f'"{worst.evidence.words}" does not fit the picture.{instead}'
    failed, spans = zip(*((word.evidence.words, word.span) for word in blamed), strict=True)
    return _claim(answer, failed=failed, failed_spans=spans, reason=reason, suspicion=suspicion)


def claims_of(answers: Sequence[Answered]) -> list[CaptionClaim]:
    """One for each statement of which any word was checked."""
    start, missing, claims = prior(answers), set[str](), {}
    # Things come first: nothing is asked of one that is not there.
    for at in sorted(range(len(answers)), key=lambda at: answers[at].statement.topic != "thing"):
        if answers[at].words:
            claims[at] = claim = _settled(answers[at], start, missing)
            missing |= {word.lower() for word in claim.failed}
    return [claims[at] for at in sorted(claims)]
