"""Gives each of a Query's claims to a scorer. What none accepts is reported as unchecked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from veriground.language import lexicon
from veriground.language.claims import Claim, Kind, Role, claims_about, role_of
from veriground.language.query import Link, Query, Term, Thing
from veriground.language.words import PERSON_WORDS
from veriground.scorers.scorer import Scorer
from veriground.vision.scene import Scene

_CHILDREN, _SMALL = ("boy", "girl", "child", "baby"), ("little", "young", "small")


class Assigned(NamedTuple):
    claim: Claim
    scorer: Scorer


class PlannedLink(NamedTuple):
    link: Link
    relation: Assigned | None
    """None where only the other thing's presence is claimed, as by "and"."""
    other: "PlannedThing"


class PlannedThing(NamedTuple):
    thing: Thing
    """With only what can be checked, each word as it is read."""
    claims: list[Assigned]
    """The noun comes first."""
    links: Sequence[PlannedLink] = ()
    alternative: "PlannedThing | None" = None


@dataclass(frozen=True)
class Plan:
    phrase: str
    head: Thing
    known: bool
    """Whether the head noun can be judged. If not, nothing else is checked either."""
    unchecked: tuple[Term, ...]
    unknown: tuple[Term, ...]
    """Those of the unchecked words that the model could be taught."""
    stand_ins: dict[tuple[int, int], str]
    """The span of each word that is checked as another, to that word."""
    modules: dict[tuple[int, int], str] = field(default_factory=dict)
    """The span of each checked word, to the name of its scorer."""


class Planner:
    """For one phrase on one Scene, or without a Scene, on an ordinary picture.

    `kinds` gives the kind of each noun that the model was trained on.
    """

    def __init__(
        self, scorers: Sequence[Scorer], kinds: Mapping[str, str], scene: Scene | None
    ) -> None:
        self._scorers, self._kinds, self._scene = scorers, kinds, scene
        self._unchecked: list[Term] = []
        self._unknown: list[Term] = []
        self._stand_ins: dict[tuple[int, int], str] = {}
        self._modules: dict[tuple[int, int], str] = {}

    def plan(self, query: Query) -> tuple[Plan, PlannedThing]:
        self._unchecked += query.unchecked
        head = self._thing(query.head, "entity") or self._for_ranking(query.head)
        thing = head.thing
        known = query.head.noun not in self._unknown and thing.kind != "sensitive"
        unchecked = tuple(sorted(set(self._unchecked), key=lambda term: term.span))
        words = unchecked, tuple(self._unknown), self._stand_ins, self._modules
        return Plan(query.phrase, thing, known and bool(thing.terms()), *words), head

    def _offered(self, claim: Claim) -> list[Scorer]:
        return [scorer for scorer in self._scorers if claim.kind in scorer.kinds]

    def _assign(self, claim: Claim) -> Assigned | None:
        for scorer in self._offered(claim):
            if scorer.accepts(claim, self._scene):
                self._modules.setdefault(claim.term.span, scorer.name)
                return Assigned(claim, scorer)
        return None

    def _for_ranking(self, head: Thing) -> PlannedThing:
        """An unknown noun is still scored, by the last scorer of nouns: that is good enough to
        give the closest box, though not a verdict."""
        thing = Thing(head.noun, head.kind, head.plural, positions=head.positions)
        claims = [Claim("noun", thing.noun, thing), *claims_about(thing, "entity")]
        assigned = [self._assign(c) or Assigned(c, self._offered(c)[-1]) for c in claims]
        return PlannedThing(thing, assigned)

    def _noun(self, claim: Claim) -> Assigned | None:
        if assigned := self._assign(claim):
            return assigned
        term = claim.term
        entry, last = lexicon.entry(term.word), term.word.split()[-1]
        # A "racing car" is a car, of which "racing" goes unchecked. A sea lion is no lion.
        before = term.text[: max(term.text.rfind(gap) for gap in " -_") + 1]
        (start, end), first = term.span, before.rstrip(" -_")
        plain = Term(term.text[len(before) :], (start + len(before), end), last, term.negated)
        if entry and last in entry.close and (assigned := self._assign(replace(claim, term=plain))):
            self._unchecked += [Term(first, (start, start + len(first)), first)] * bool(first)
            return assigned
        for scorer in self._offered(claim):
            if close := scorer.stand_in(claim):
                self._stand_ins[term.span] = close
                return self._assign(claim.read_as(close))
        return None

    def _modifier(self, claim: Claim) -> Assigned | None:
        # Nearly any boy is called little or young, so these words say only that he is a child.
        if claim.thing.noun.word in _CHILDREN and claim.word in _SMALL and not claim.denied:
            self._stand_ins[claim.term.span], claim = "child", claim.read_as("child")
        if not (assigned := self._assign(claim)):
            self._unchecked.append(claim.term)
            self._unknown += [claim.term] * (claim.kind == "attribute")
        return assigned

    def _sees_colours(self, thing: Thing) -> bool:
        return all(self._assign(Claim("colour", term, thing)) for term in thing.colours)

    def _thing(self, thing: Thing, role: Role) -> PlannedThing | None:
        """None if it cannot be checked at all; its words are then all unchecked."""
        sensitive = thing.kind == "sensitive"
        noun = None if sensitive else self._noun(Claim("noun", thing.noun, thing, role))
        alternative = self._thing(thing.alternative, role) if thing.alternative and noun else None
        # Without its colour, "in red" says nothing; and half of an "or" decides nothing.
        empty = not thing.noun.text and not self._sees_colours(thing)
        if noun is None or empty or (thing.alternative and alternative is None):
            self._unknown += [thing.noun] * (noun is None and not sensitive)
            self._unchecked += thing.terms()
            return None
        term = noun.claim.term
        kind = self._kinds.get(term.word, "person" if term.word in PERSON_WORDS else "thing")
        thing = replace(thing, noun=term, kind=thing.kind or kind)
        said = [each for claim in claims_about(thing, role) if (each := self._modifier(claim))]
        links = [kept for link in thing.links if (kept := self._link(thing, link, role))]

        def terms(kind: Kind) -> tuple[Term, ...]:
            return tuple(c.term for c, _ in said if c.kind == kind and not c.from_noun)

        thing = replace(
            thing,
            colours=terms("colour"),
            attributes=terms("attribute"),
            links=tuple(each.link for each in links),
            alternative=alternative.thing if alternative else None,
        )
        claims = [Assigned(replace(claim, thing=thing), scorer) for claim, scorer in (noun, *said)]
        return PlannedThing(thing, claims, links, alternative)

    def _only_colours(self, link: Link) -> PlannedThing | None:
        """A man in a red garment of any unknown name is at least a man in red."""
        garment = link.thing
        worn = link.relation.word == "wearing" and garment.kind == "clothing"
        plain = not (link.relation.negated or garment.alternative)
        if not (worn and plain and garment.colours and self._sees_colours(garment)):
            return None
        self._unchecked = [term for term in self._unchecked if term not in garment.colours]
        noun = Term("", garment.noun.span, "clothes")
        return self._thing(Thing(noun, "clothing", colours=garment.colours), "part")

    def _link(self, owner: Thing, link: Link, role: Role) -> PlannedLink | None:
        before = len(self._unchecked)
        other = self._thing(link.thing, role_of(link))
        if other and link.relation.negated and len(self._unchecked) > before:
            # "Without a woollen hat" must not become "without a hat".
            self._unchecked += link.thing.terms()
            other = None
        relation = None
        if other := other or self._only_colours(link):
            link = replace(link, thing=other.thing)
            relation = self._assign(Claim("relation", link.relation, owner, role, link))
        if relation is None and link.relation.says_something:
            self._unchecked.append(link.relation)
        return PlannedLink(link, relation, other) if other else None
