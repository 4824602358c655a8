"""A phrase's things, as statements that can be checked one by one."""

from dataclasses import dataclass, replace
from typing import Literal

from veriground.language.query import Link, Term, Thing
from veriground.language.words import PERSON_WORDS, POSSESSION, WORN

Kind = Literal["noun", "attribute", "colour", "relation", "position", "number"]
Role = Literal["entity", "part", "other"]
"""A thing is the `entity` that the phrase is about, a `part` that is worn, or an `other`."""


@dataclass(frozen=True, eq=False)
class Claim:
    """One checkable statement: this is a laptop, it is closed, it is on that."""

    kind: Kind
    term: Term
    """The words as typed, their span in the phrase, and the word that they are read as."""
    thing: Thing
    """What it is said of."""
    role: Role = "entity"
    link: Link | None = None
    """For a relation, its link to the other thing."""

    @property
    def word(self) -> str:
        """What is to be judged. The noun "man" is a "person", with "man" as an attribute."""
        is_person = self.kind == "noun" and self.term.word in PERSON_WORDS
        return "person" if is_person else self.term.word

    @property
    def denied(self) -> bool:
        """Whether the phrase says that the thing lacks this quality."""
        return self.term.negated and self.kind in ("attribute", "colour")

    @property
    def from_noun(self) -> bool:
        """Whether an attribute is part of the noun's meaning, like that of "man"."""
        return self.kind == "attribute" and self.term.span == self.thing.noun.span

    @property
    def is_age_or_gender(self) -> bool:
        of_person = self.from_noun or self.thing.kind == "person"
        return self.kind == "attribute" and self.word in PERSON_WORDS and of_person

    @property
    def is_possession(self) -> bool:
        return self.kind == "relation" and self.word in (*POSSESSION, "of")

    def read_as(self, word: str) -> "Claim":
        return replace(self, term=replace(self.term, word=word))


def role_of(link: Link) -> Role:
    return "part" if link.thing.kind in WORN else "other"


def claims_about(thing: Thing, role: Role) -> list[Claim]:
    """All that is said of one thing, apart from its noun and its links."""
    person = [replace(thing.noun, negated=False)] * (thing.noun.word in PERSON_WORDS)
    terms: dict[Kind, tuple[Term, ...]] = {
        "attribute": (*person, *thing.attributes),
        "colour": thing.colours,
        "position": thing.positions,
        "number": (thing.number,) if thing.number else (),
    }
    return [Claim(kind, term, thing, role) for kind in terms for term in terms[kind]]
