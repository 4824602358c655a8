"""Sorts a Query's words into those that a model can check and those that it cannot."""

from dataclasses import dataclass, replace

from veriground.language import lexicon, words
from veriground.language.query import Link, Query, Term, Thing
from veriground.runtime.text import TextEncoder
from veriground.scorers.attribute import AttributeTable
from veriground.scorers.entity import NounTable

PERSON_WORDS = frozenset(words.PEOPLE.values()) - {"person"}
"""Nouns that are checked as a person with an attribute."""

_TOO_BROAD = frozenset(("person", "object", "animal", "clothes", "structure", "device"))
_CHILDREN, _SMALL = ("boy", "girl", "child", "baby"), ("little", "young", "small")
_CLOSE = 0.65
"""The least cosine between a new word's vector and that of the word that stands in for it."""


@dataclass(frozen=True)
class Plan:
    """A Query cut down to what can be checked."""

    phrase: str
    head: Thing
    known: bool
    """Whether the head noun is known. If not, nothing else is checked either."""
    unchecked: tuple[Term, ...]
    unknown: tuple[Term, ...]
    """Those of the unchecked words that the model could be taught."""
    stand_ins: dict[tuple[int, int], str]
    """The span of each word that is checked as another, to that word."""


class Planner:
    def __init__(self, entity: NounTable, attribute: AttributeTable, text: TextEncoder) -> None:
        self._entity, self._attribute, self._text = entity, attribute, text

    def stand_in(self, word: str) -> str | None:
        """A known noun that WordNet calls the same or a little broader, and whose vector agrees.

        Either test alone is too loose: a zebra's vector is near a horse's, and WordNet makes a
        theodolite an instrument.
        """
        entry = lexicon.entry(word)
        for close in entry.close if entry else ():
            close = words.PEOPLE.get(close) or words.SYNONYMS.get(close, close)
            known = None if close in _TOO_BROAD else self._entity.nouns.get(close)
            if known and self._text.word(word) @ known.vector >= _CLOSE:
                return close
        return None

    def plan(self, query: Query, monochrome: bool) -> Plan:
        sorting = _Sorting(self, monochrome, list(query.unchecked))
        head = sorting.thing(query.head)
        if head is None:
            head = Thing(
                query.head.noun, query.head.kind, query.head.plural, positions=query.head.positions
            )
        unchecked = tuple(sorted(set(sorting.unchecked), key=lambda term: term.span))
        known = query.head.noun not in sorting.unknown and head.kind != "sensitive"
        known = known and bool(head.terms())
        return Plan(query.phrase, head, known, unchecked, tuple(sorting.unknown), sorting.stand_ins)

    def knows_noun(self, word: str) -> bool:
        return word in PERSON_WORDS or self._entity.knows(word)

    def knows_attribute(self, word: str, kind: str) -> bool:
        return self._attribute.knows(word, kind)

    def kind_of(self, word: str) -> str:
        return self._entity.kinds.get(word, "person" if word in PERSON_WORDS else "thing")


class _Sorting:
    def __init__(self, planner: Planner, monochrome: bool, unchecked: list[Term]) -> None:
        self.planner, self.monochrome, self.unchecked = planner, monochrome, unchecked
        self.unknown: list[Term] = []
        self.stand_ins: dict[tuple[int, int], str] = {}

    def _noun(self, term: Term) -> Term | None:
        if self.planner.knows_noun(term.word):
            return term
        entry, last = lexicon.entry(term.word), term.word.split()[-1]
        if entry and last in entry.close and self.planner.knows_noun(last):
            # A "racing car" is a car, of which "racing" goes unchecked. A sea lion is no lion.
            before = term.text[: max(term.text.rfind(gap) for gap in " -_") + 1]
            start, end = term.span
            if first := before.rstrip(" -_"):
                self.unchecked.append(Term(first, (start, start + len(first)), first))
            return Term(term.text[len(before) :], (start + len(before), end), last, term.negated)
        if close := self.planner.stand_in(term.word):
            self.stand_ins[term.span] = close
            return replace(term, word=close)
        return None

    def _attribute(self, term: Term, noun: Term) -> Term:
        """Nearly any boy is called little or young, so these words say only that he is a child."""
        if noun.word in _CHILDREN and term.word in _SMALL and not term.negated:
            self.stand_ins[term.span] = "child"
            return replace(term, word="child")
        return term

    def thing(self, thing: Thing) -> Thing | None:
        """None if it cannot be checked at all; its words are then all unchecked."""
        noun = None if thing.kind == "sensitive" else self._noun(thing.noun)
        alternative = self.thing(thing.alternative) if thing.alternative and noun else None
        # Without its colour, "in red" says nothing; and half of an "or" decides nothing.
        empty = not thing.noun.text and self.monochrome and bool(thing.colours)
        if noun is None or empty or (thing.alternative and alternative is None):
            self.unknown += [thing.noun] * (noun is None and thing.kind != "sensitive")
            self.unchecked += thing.terms()
            return None
        kind = thing.kind or self.planner.kind_of(noun.word)
        said = [self._attribute(term, noun) for term in thing.attributes]
        attributes = [term for term in said if self.planner.knows_attribute(term.word, kind)]
        unknown = [term for term in said if term not in attributes]
        self.unknown += unknown
        self.unchecked += unknown + list(thing.colours if self.monochrome else ())
        links = [kept for link in thing.links if (kept := self._link(link))]
        return replace(
            thing,
            noun=noun,
            kind=kind,
            colours=() if self.monochrome else thing.colours,
            attributes=tuple(attributes),
            links=tuple(links),
            alternative=alternative,
        )

    def _colours_remain(self, link: Link) -> bool:
        """A man in a red garment of any unknown name is at least a man in red."""
        worn = link.relation.word == "wearing" and link.thing.kind == "clothing"
        plain = not (link.relation.negated or link.thing.alternative or self.monochrome)
        return worn and plain and bool(link.thing.colours)

    def _link(self, link: Link) -> Link | None:
        before = len(self.unchecked)
        thing = self.thing(link.thing)
        if thing and link.relation.negated and len(self.unchecked) > before:
            # "Without a woollen hat" must not become "without a hat".
            self.unchecked += link.thing.terms()
            thing = None
        if thing is None and self._colours_remain(link):
            clothes = Thing(
                Term("", link.thing.noun.span, "clothes"), "clothing", colours=link.thing.colours
            )
            self.unchecked = [term for term in self.unchecked if term not in clothes.colours]
            thing = clothes
        if thing is None and link.relation.says_something:
            self.unchecked.append(link.relation)
        return Link(link.relation, thing) if thing else None
