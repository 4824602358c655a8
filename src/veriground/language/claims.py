"""A phrase's things, as statements that can be checked one by one."""

from dataclasses import dataclass, replace
from typing import Literal

from veriground.language.degrees import comparative
from veriground.language.query import GENERIC_NOUN, Degree, Link, Ordinal, Span, Term, Thing
from veriground.language.roles import ANIMATE
from veriground.language.words import (
    BEARING,
    BY_COLOUR,
    BY_NUMBER,
    PAIRS,
    PERSON_WORDS,
    PLACES,
    POSSESSION,
    WORN,
)

Kind = Literal[
    "noun", "phrase", "attribute", "colour", "writing", "setting", "relation", "position", "number"
]
"""A `phrase` is in another language, and stands whole in the place of the head noun. A `setting`
is said of the whole picture. A `position` may be by any quality: "the oldest". A `number` says
that there are at least so many or, if its word is "every", that there is no exception. `writing` is
text that is to be read on the thing."""
Role = Literal["entity", "part", "other"]
"""A thing is the `entity` that the phrase is about, a `part` that is worn, or an `other`."""

SHARED_LINKS = ("having", "holding", "of", "and", "doing", *BY_NUMBER)
"""One of a group may have these for them all: "two dogs with a ball"."""
_AT_ITS_BODY = ("on", "held by", "caught by", "eaten by", "bitten by", "chewed by")
_AS_GROUND = (BEARING, "under", "behind", "having")
_OPPOSED = (
    ("on", "under"),
    ("above", "under"),
    ("within", "outside"),
    ("next to", "far from"),
    ("behind", "in front of"),
    ("left of", "right of"),
    ("facing", "facing away from"),
    ("bigger than", "smaller than"),
    ("taller than", "shorter than"),
    ("higher than", "lower than"),
    ("wider than", "narrower than"),
    ("the same size as", "a different size from"),
    ("the same height as", "a different height from"),
    BY_COLOUR,
    BY_NUMBER,
)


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
    """For a relation, its link to the other thing. If `link.verb` is set, that is the `term`."""
    is_component: bool = False
    """Whether the thing is had by an object, as a lamp has a shade. Such things are often tiny."""

    @property
    def word(self) -> str:
        """What is to be judged. The noun "man" is a "person", with "man" as an attribute."""
        is_person = self.kind == "noun" and self.term.word in PERSON_WORDS
        return "person" if is_person else self.term.written.casefold() or self.term.word

    @property
    def key(self) -> tuple[Span, str]:
        """Tells it from the phrase's other claims. The one word "man" makes two."""
        return self.term.span, self.kind

    @property
    def is_identity(self) -> bool:
        """Whether it comes from a further noun, like "poodle" in "the dog is a poodle"."""
        return any(self.term.span == each.span for each in self.thing.identities)

    @property
    def is_something(self) -> bool:
        """Whether it is the "what" or "something" that is known only by its link to another thing.
        "The one by the door" may be a person, and "something red" a shirt."""
        thing, typed = self.thing, self.term.text.lower()
        unnamed = self.kind == "noun" and self.word == GENERIC_NOUN
        linked = bool(thing.links) or self.role != "entity"
        return unnamed and linked and typed not in ("", "one", "ones") and not thing.colours

    @property
    def kinds_sought(self) -> tuple[str, ...]:
        """What it may be, if it `is_something`. What a man stands on may be a place, and an animal
        on a dog or at its mouth is nearly always that dog."""
        if not self.is_something:
            return ()
        links = self.thing.links
        at_its_body = any(x.thing.kind == "animal" and x.name.word in _AT_ITS_BODY for x in links)
        as_ground = any(link.relation.word in _AS_GROUND for link in links)
        return "thing", *["animal"] * (not at_its_body), *["place"] * as_ground

    @property
    def denied(self) -> bool:
        """Whether the phrase says that this is not so. A scorer ignores that: the judge turns its
        score round. A denied head noun or link is turned round whole, and not claim by claim."""
        whole = self.kind in ("noun", "phrase", "relation") and not self.is_identity
        return self.term.negated and not whole

    @property
    def from_noun(self) -> bool:
        """Whether an attribute is part of a noun's meaning, like that of "man"."""
        is_noun = self.term.span == self.thing.noun.span or self.is_identity
        return self.kind == "attribute" and is_noun

    @property
    def is_age_or_gender(self) -> bool:
        of_person = self.from_noun or self.thing.kind == "person"
        return self.kind == "attribute" and self.word in PERSON_WORDS and of_person

    @property
    def is_possession(self) -> bool:
        return self.link is not None and self.link.relation.word in (*POSSESSION, "of")

    @property
    def ordinal(self) -> Ordinal | None:
        """The place in a row that it comes from: "third" claims a position and a number."""
        ordinal = self.thing.ordinal
        return ordinal if ordinal and ordinal.term.span == self.term.span else None

    @property
    def is_place(self) -> bool:
        """Whether it says where in the picture, unlike "biggest", "third" and "not on the left"."""
        placed = self.kind == "position" and self.word in PLACES
        return placed and not (self.ordinal or self.denied or self.term.degree)

    @property
    def is_universal(self) -> bool:
        return self.kind == "number" and self.term == self.thing.every

    @property
    def graded(self) -> tuple[str, Degree] | None:
        """For a relation such as "darker than": its adjective, and "more" or "less"."""
        return comparative(self.word) if self.link else None

    def read_as(self, word: str) -> "Claim":
        claim = replace(self, term=replace(self.term, word=word))
        return replace(claim, link=replace(self.link, relation=claim.term)) if self.link else claim

    def contraries(self) -> list["Claim"]:
        """For a relation, those that cannot hold of the same two things if it does."""
        if graded := self.graded:
            return [self.read_as(f"{'less' if graded[1] == 'more' else 'more'} {graded[0]} than")]
        word = self.link.relation.word if self.link else ""
        pairs = (pair for pair in _OPPOSED if word in pair)
        return [self.read_as(other) for pair in pairs for other in pair if other != word]


def role_of(thing: Thing) -> Role:
    """For a thing that another is linked to."""
    return "part" if thing.kind in WORN else "other"


def _numbers(thing: Thing) -> list[Term]:
    """An upper bound denies one more: "exactly two" is at least two, and not at least three."""
    terms = [term for term in (thing.ordinal and thing.ordinal.term, thing.every) if term]
    if count := thing.count:
        terms.append(count.term)
        if count.most is not None:
            terms.append(replace(count.term, word=str(count.most + 1), negated=True))
    return terms


def claims_about(thing: Thing, role: Role) -> list[Claim]:
    """All that is said of one thing, apart from its own noun and its links."""
    nouns = [replace(thing.noun, negated=False), *thing.identities]
    is_person, origin = thing.kind == "person", thing.ordinal and thing.ordinal.origin
    people = [t for t in nouns if t.word in PERSON_WORDS and (is_person or not t.negated)]
    terms: dict[Kind, list[Term]] = {
        "noun": [term for term in thing.identities if not (is_person and term in people)],
        "attribute": [*people, *(t for t in thing.attributes if not (t.written or t.degree))],
        "colour": [*thing.colours],
        "writing": [term for term in thing.attributes if term.written],
        "position": [term for term in thing.comparisons if term != origin],
        "number": _numbers(thing),
    }
    return [Claim(kind, term, thing, role) for kind in terms for term in terms[kind]]


def is_one_each(owner: Thing, link: Link) -> bool:
    """Whether each of a group has its own, as in "two men in hats" and "two men holding cups"."""
    had = link.relation.word in ("having", "holding") and link.thing.kind == "thing"
    several = (link.thing.plural or link.thing.noun.word in PAIRS) and not link.thing.count
    return link.relation.word == "wearing" or (had and several and owner.kind in ANIMATE)
