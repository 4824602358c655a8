"""What is to be checked of a phrase, and by which scorers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from veriground.language.claims import Claim
from veriground.language.query import Link, Span, Term, Thing
from veriground.scorers.scorer import Scorer


class Assigned(NamedTuple):
    claim: Claim
    scorer: Scorer


class PlannedPair(NamedTuple):
    """A link to one thing."""

    link: Link
    relation: Assigned | None
    """None where only the other thing's presence is checked, as for "and"."""
    other: "PlannedThing"


class PlannedLink(NamedTuple):
    link: Link
    options: Sequence[PlannedPair]
    """One for each side of an "or": "with a hat or a scarf" has two."""

    def spans(self) -> set[Span]:
        names = {pair.link.name.span for pair in self.options if pair.relation}
        return names.union(*(pair.other.spans() for pair in self.options))


class PlannedThing(NamedTuple):
    thing: Thing
    """With only what can be checked, each word as it is read."""
    claims: list[Assigned]
    """The noun comes first."""
    links: Sequence[PlannedLink] = ()
    alternatives: Sequence["PlannedThing"] = ()
    """For the head: what follows each "or"."""
    beside: Sequence["PlannedThing"] = ()
    """For the head: what must hold as well, and is looked for on its own. These are the rest of a
    bare list, or what follows a denied head ("no dogs and no cats")."""
    predicate: int | None = None
    """For the head: the words from this place in the phrase on do not pick it out."""

    def narrows(self, term: Term) -> bool:
        """Whether a word helps to pick the thing out, and is not only said of it."""
        return self.predicate is None or term.span[0] < self.predicate

    def spans(self) -> set[Span]:
        """Where the words that are checked stand."""
        origin = self.thing.ordinal and self.thing.ordinal.origin
        terms = [*(each.claim.term for each in self.claims), *([origin] if origin else [])]
        others = [each.spans() for each in (*self.alternatives, *self.beside)]
        others += [link.spans() for link in self.links]
        return {term.span for term in terms if term.text}.union(*others)

    def words(self) -> int:
        """How many typed words could be the false one. A denial does not change that."""
        typed = {each.claim.term.text.lower() for each in self.claims if each.claim.term.text}
        return len(typed) + sum(link.options[0].other.words() for link in self.links)


@dataclass(frozen=True)
class Plan:
    phrase: str
    head: Thing
    known: bool
    """Whether the head noun can be judged. If not, nothing else is checked either."""
    unchecked: tuple[Term, ...]
    unknown: tuple[Term, ...]
    """Those of the unchecked words that the model could be taught."""
    stand_ins: dict[Span, str]
    """The span of each word that is checked as another, to that word."""
    modules: dict[Span, str] = field(default_factory=dict)
    """The span of each checked word, to the name of its scorer."""
    restated: bool = False
    """Whether a link is judged as a look, and so in other words than were typed."""
    partial: bool = False
    """The checked words can show that the phrase is true, but not that it is false: half of an
    "or" is unchecked, or part of what the phrase denies."""
    advice: str | None = None
    """Why a scorer declined a word, and what to do about it."""
    withheld: tuple[Term, ...] = ()
    corrections: Mapping[Span, str] = field(default_factory=dict)
    colour_asked: Term | None = None
    foreign: bool = False
    setting: tuple[Term, ...] = ()
    listed: tuple[Thing, ...] = ()
    """These six are the Query's, and the last two hold only what is checked."""

    def spelt(self, term: Term) -> str:
        """The term as typed, but for its misspellings."""
        (start, end), text = term.span, term.text
        for (first, last), word in sorted(self.corrections.items(), reverse=True):
            if start <= first and last <= end:
                text = text[: first - start] + word + text[last - start :]
        return text

    def read_as(self, term: Term) -> str | None:
        """What was checked in place of the words typed, if that differs."""
        corrected = self.spelt(term)
        return self.stand_ins.get(term.span) or (corrected if corrected != term.text else None)
