"""What a phrase asks for."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from veriground.language import words

GENERIC_NOUN = "object"
WRITING_NOUN = "text"
"""The noun of "the word STOP", where the writing is itself the thing to find."""
ANY_WRITING = "*"
_PLAIN_RELATIONS = ("in", "with", "without", "has", "have", "having", "had")
_OF_DISTANCE = re.compile(r"near|close|\bby$|reach|far|away|distan|long way", re.IGNORECASE)
_COMPARING = re.compile(r" (than|as)$|^a different |^outnumber")

Span = tuple[int, int]
Degree = Literal["", "more", "most", "less", "least"]


@dataclass(frozen=True)
class Term:
    """Some words as typed, where they stand in the phrase, and the word that they are read as.

    `text` is always `phrase[span[0]:span[1]]`; it is empty for a term that is only implied. The
    word of negation ("not", "no") is outside the span, unless one word says both ("without").
    """

    text: str
    span: Span
    word: str
    negated: bool = False
    written: str = ""
    """For an attribute such as "number 8": the text that must be read on the thing."""
    degree: Degree = ""
    """For an attribute that sets a thing against the others of its sort: "the darker horse" is
    "more" of the word "dark"."""

    @property
    def says_something(self) -> bool:
        """Whether a relation is a content word, unlike the "in" of "a man in a hat"."""
        plain = self.word in ("wearing", "having") and self.text.lower() in _PLAIN_RELATIONS
        return bool(self.text) and not plain and self.word != "and"


def implied(word: str, at: Span, negated: bool = False) -> Term:
    """A term that was not typed."""
    return Term("", (at[0], at[0]), word, negated)


@dataclass(frozen=True)
class Count:
    """How many there must be: "three" is (3, None), "exactly three" (3, 3), "up to three" (1, 3).

    `term` spans all its words ("at most two"), and its word is `least` in digits. It is never
    negated: "not more than two" is (1, 2). `least` is at least 1, since "no dogs" denies the noun.
    """

    term: Term
    least: int
    most: int | None = None
    form: Literal["number", "bounds", "vague"] = "number"
    """How it was said: as in "three", "at least three" or "several"."""


@dataclass(frozen=True)
class Ordinal:
    """A place in a row: "third man from the left" is rank 3 (counted from 1), direction "left".

    `direction` is a value of `words.POSITIONS`, and "left" where none is typed ("the second dog").
    `term` holds the ordinal word, and its word is the rank in digits. `origin` holds the words
    that give the direction ("from the left", "tallest"), which are then not in `Thing.positions`.
    """

    term: Term
    rank: int
    direction: str
    origin: Term | None = None


@dataclass(frozen=True)
class Thing:
    """A noun with all that is said of it. An implied noun ("in red") has empty text."""

    noun: Term
    """Its word is singular, and holds a compound whole ("traffic cone"). If negated, the phrase
    says that there is no such thing, with all that is said of it ("nobody is wearing a hat")."""
    kind: str
    """person, animal, clothing, body, place or thing; empty for a noun that no lexicon has."""
    plural: bool = False
    count: Count | None = None
    colours: tuple[Term, ...] = ()
    attributes: tuple[Term, ...] = ()
    """Any other describing words. Most read well before the noun ("wooden", "lying down"); those
    that open with a preposition or hold an object read after it ("in the air", "looking at the
    camera", "with mouth open"): `words.follows_noun` tells which."""
    positions: tuple[Term, ...] = ()
    """Places in the picture and superlatives; each word is a value of `words.POSITIONS`."""
    links: tuple["Link", ...] = ()
    alternative: "Thing | None" = None
    """What follows "or", which may have an alternative in turn. Each is whole: in "a red or blue
    bus on a road" both have the same noun term and the same link."""
    ordinal: Ordinal | None = None
    identities: tuple[Term, ...] = ()
    """Further nouns that this same thing is ("the dog is a poodle") or, if negated, is not."""
    every: Term | None = None
    """The word of "every dog is black" or "everyone is seated" that allows no exception."""

    def things(self) -> Iterator["Thing"]:
        """This thing and all that it leads to."""
        yield self
        for other in (*(link.thing for link in self.links), self.alternative):
            yield from other.things() if other else ()

    def roles(self) -> Iterator[tuple[Term, str]]:
        """Every typed term of this thing and those it leads to, with the module that judges it."""
        for thing in self.things():
            ordinal = (thing.ordinal.term, thing.ordinal.origin) if thing.ordinal else ()
            every = [thing.every] if thing.every and thing.every.span != thing.noun.span else []
            groups = {
                "entity": [thing.noun, *thing.identities],
                "colour": thing.colours,
                "attribute": thing.attributes,
                "number": [*([thing.count.term] if thing.count else []), *every],
                "position": [*thing.positions, *filter(None, ordinal)],
                "relation": [link.name for link in thing.links if link.name.says_something],
            }
            yield from (
                (term, role) for role, terms in groups.items() for term in terms if term.text
            )

    def terms(self) -> list[Term]:
        return [term for term, _ in self.roles()]

    @property
    def is_several(self) -> bool:
        """Whether one box of it goes round several matches: a plural, or a crowd and the like."""
        return self.plural or self.noun.word.rpartition(" ")[2] in words.GROUPS

    @property
    def comparisons(self) -> list[Term]:
        """The words that pick it out from the others of its sort: "left", "third", "oldest"."""
        ordinal = (self.ordinal.term, self.ordinal.origin) if self.ordinal else ()
        graded = (term for term in self.attributes if term.degree)
        return [*self.positions, *filter(None, ordinal), *graded]

    @property
    def has_writing(self) -> bool:
        return any(term.written for term in self.attributes)

    @property
    def name(self) -> Term:
        """The typed term that best stands for it: in "a man in red", "red" names the clothes."""
        return next(iter(self.terms()), self.noun)


@dataclass(frozen=True)
class Link:
    """What one thing is to another, which is `thing`.

    `relation.word` is one of `words.LINKS`, and `relation.negated` denies the whole link: "a man
    not at a table" says nothing about tables elsewhere. For "around", the typed text says which
    preposition it was. For "between", `thing` is plural or has an "and" link to the second thing.
    """

    relation: Term
    thing: Thing
    verb: Term | None = None
    """Set when the relation is "doing", which is then implied. Its word is the -ing form with any
    particle ("chasing", "looking at") or, where `thing` does it or the owner undergoes it, the
    participle with its preposition ("held by", "covered in"). It is never negated itself."""
    or_said_of: Span | None = None
    """The noun of an earlier link's thing, if this link may as well be meant of that: in "a man
    holding a cup on a table", either the man or the cup may be on it."""

    @property
    def name(self) -> Term:
        """The term that stands for the link: its verb if it has one."""
        return self.verb or self.relation

    @property
    def compares(self) -> bool:
        """As "darker than", "the same size as" and "outnumbering" do."""
        return bool(_COMPARING.search(self.name.word))

    @property
    def way(self) -> str:
        """Its relation's word, or "near" where "next to" was typed as a distance or stands for the
        contrary of one. What a person holds is near them, though it is not beside them."""
        loosely = self.relation.word == "next to" and _OF_DISTANCE.search(self.relation.text)
        return "near" if loosely else self.relation.word


@dataclass(frozen=True)
class Query:
    phrase: str
    head: Thing
    unchecked: tuple[Term, ...] = ()
    """Content words that no model may or can judge, in the order typed."""
    withheld: tuple[Term, ...] = ()
    """Those of `unchecked` that say of a person what no picture shows."""
    setting: tuple[Term, ...] = ()
    """Claims about the whole picture, which may be negated. Each word reads after "a photo
    taken": "at night", "indoors". If the phrase says no more, `head` is an implied noun."""
    listed: tuple[Thing, ...] = ()
    """For a bare list of classes ("cat, laptop"), the things after `head`, each to be found."""
    corrections: Mapping[Span, str] = field(default_factory=dict, hash=False)
    """The span of each misspelt word, to the word that it is read as."""
    colour_asked: Term | None = None
    """The word "colour" of "what colour is the car?", which asks for the head's."""
    foreign: bool = False
    """The phrase is not English. `head.noun` then spans all of it, and nothing else is read."""

    def terms(self) -> list[Term]:
        """Every typed term that is to be judged."""
        listed = [term for thing in self.listed for term in thing.terms()]
        return [*self.head.terms(), *listed, *self.setting]
