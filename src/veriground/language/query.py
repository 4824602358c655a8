"""What a phrase asks for."""

from collections.abc import Iterator
from dataclasses import dataclass

GENERIC_NOUN = "object"
_PLAIN_RELATIONS = ("in", "with", "without", "has", "have", "having")


@dataclass(frozen=True)
class Term:
    """Some words as typed, where they stand in the phrase, and the word that they are read as."""

    text: str
    span: tuple[int, int]
    word: str
    negated: bool = False

    @property
    def says_something(self) -> bool:
        """Whether a relation is a content word, unlike the "in" of "a man in a hat"."""
        plain = self.word in ("wearing", "having") and self.text.lower() in _PLAIN_RELATIONS
        return bool(self.text) and not plain and self.word not in ("and", "around")


@dataclass(frozen=True)
class Thing:
    """A noun with all that is said of it. An implied noun ("in red") has empty text."""

    noun: Term
    kind: str
    """person, animal, clothing, body, place or thing; empty for an unfamiliar noun."""
    plural: bool = False
    number: Term | None = None
    """Its word is the least count, in digits."""
    colours: tuple[Term, ...] = ()
    attributes: tuple[Term, ...] = ()
    positions: tuple[Term, ...] = ()
    links: tuple["Link", ...] = ()
    alternative: "Thing | None" = None
    """What follows "or"."""

    def things(self) -> Iterator["Thing"]:
        """This thing and all that it leads to."""
        yield self
        for other in (*(link.thing for link in self.links), self.alternative):
            yield from other.things() if other else ()

    def roles(self) -> Iterator[tuple[Term, str]]:
        """Every typed term of this thing and those it leads to, with the module that judges it."""
        for thing in self.things():
            relations = [link.relation for link in thing.links if link.relation.says_something]
            groups = {
                "entity": [thing.noun],
                "colour": thing.colours,
                "attribute": thing.attributes,
                "number": [thing.number] if thing.number else [],
                "position": thing.positions,
                "relation": relations,
            }
            yield from (
                (term, role) for role, terms in groups.items() for term in terms if term.text
            )

    def terms(self) -> list[Term]:
        return [term for term, _ in self.roles()]

    @property
    def name(self) -> Term:
        """The typed term that best stands for it: in "a man in red", "red" names the clothes."""
        return next(iter(self.terms()), self.noun)


@dataclass(frozen=True)
class Link:
    """`relation.word` is a value of `words.RELATIONS`, "of" or "and"; it carries any negation."""

    relation: Term
    thing: Thing


@dataclass(frozen=True)
class Query:
    phrase: str
    head: Thing
    unchecked: tuple[Term, ...] = ()
    """Content words that no model may or can judge."""
