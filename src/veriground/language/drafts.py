"""A Thing under construction, and how it is finished."""

from dataclasses import dataclass, field, replace
from itertools import product
from math import prod

from veriground.language import verbs, words
from veriground.language.implications import restated
from veriground.language.inflection import is_uncounted
from veriground.language.query import GENERIC_NOUN, Count, Link, Ordinal, Span, Term, Thing, implied

_MOST_VARIANTS = 8
_DEEPEST_CHOICE = 2
"""Each "or" multiplies the things to judge. Beyond these limits its words go unchecked."""
_COVERED = ("covered in", "covered with")


def flipped(terms: list[Term], negated: bool = True) -> list[Term]:
    return [replace(term, negated=term.negated != negated) for term in terms]


@dataclass(eq=False)
class Tie:
    """A Link under construction."""

    relation: Term
    draft: "Draft"
    verb: Term | None = None
    or_said_of: Span | None = None


@dataclass(eq=False)
class Draft:
    """Without a noun, it holds words said of some other thing."""

    noun: Term | None = None
    kind: str = ""
    plural: bool = False
    determiner: str = ""
    count: Count | None = None
    ordinal: Ordinal | None = None
    """Its direction is empty until one is known."""
    colours: list[Term] = field(default_factory=list)
    attributes: list[Term] = field(default_factory=list)
    positions: list[Term] = field(default_factory=list)
    identities: list[Term] = field(default_factory=list)
    ties: list[Tie] = field(default_factory=list)
    said: list[list["Draft"]] = field(default_factory=list)
    """What the rest of the phrase says of it. Of each inner list, one must hold."""
    alternatives: list[tuple["Draft", int]] = field(default_factory=list)
    """What follows "or", and from which index on it shares `said`."""

    def options(self) -> list["Draft"]:
        return [self, *(draft for draft, _ in self.alternatives)]

    def offer(self, alternative: "Draft") -> None:
        options, alternative.alternatives = alternative.options(), []
        self.alternatives += [(option, len(self.said)) for option in options]

    def description(self, negated: bool = False) -> "Draft":
        """What it says, without its noun."""
        return Draft(
            count=None if negated else self.count,
            ordinal=None if negated else self.ordinal,
            colours=flipped(self.colours, negated),
            attributes=flipped(self.attributes, negated),
            positions=flipped(self.positions, negated),
            ties=self.ties,
        )

    def finish(self, depth: int = 0) -> Thing:
        things = []
        for option, start in [(self, len(self.said)), *self.alternatives]:
            shared = self.said[start:] if depth <= _DEEPEST_CHOICE else []
            for parts in product(*_affordable(option.said + shared, depth)):
                things.append(_merge(option, [option, *parts], depth))
        for at in range(len(things) - 2, -1, -1):
            things[at] = replace(things[at], alternative=things[at + 1])
        return things[0]


def _affordable(said: list[list[Draft]], depth: int) -> list[list[Draft]]:
    kept: list[list[Draft]] = []
    for choice in said:
        variants = prod(map(len, kept))
        cheap = variants == 1 or variants * len(choice) <= _MOST_VARIANTS
        if len(choice) == 1 or (cheap and depth <= _DEEPEST_CHOICE):
            kept.append(choice)
    return kept


def _link(tie: Tie, depth: int) -> Link:
    relation, verb = tie.relation, tie.verb
    coats = tie.draft.noun and is_uncounted(tie.draft.noun.word)  # Snow and mud, unlike a net.
    if verb and (verb.word in verbs.MERELY_WITH or (coats and verb.word in _COVERED)):
        relation, verb = replace(verb, word="having", negated=relation.negated), None
    return Link(relation, tie.draft.finish(depth + 1), verb, tie.or_said_of)


def _merge(named: Draft, parts: list[Draft], depth: int) -> Thing:
    colours, links = [], []
    team = named.noun is not None and named.noun.word.endswith("team")
    for part in parts:
        for colour in part.colours:
            # A colour said of a person is their clothes', unless it may be meant of their skin.
            if named.kind != "person" or (colour.word in words.SKIN_COLOURS and not team):
                colours.append(colour)
            else:
                worn = (replace(colour, negated=False),)
                clothes = Thing(implied("clothes", colour.span), "clothing", colours=worn)
                links.append(Link(implied("wearing", colour.span, colour.negated), clothes))
        links += [_link(tie, depth) for tie in part.ties]
    positions = [term for part in parts for term in part.positions]
    ordinal = next((part.ordinal for part in parts if part.ordinal), None)
    if ordinal and not ordinal.direction:
        after = [each for each in positions if each.span > ordinal.term.span and not each.negated]
        origin = after[0] if after else None
        positions = [term for term in positions if term != origin]
        ordinal = replace(ordinal, direction=origin.word if origin else "left", origin=origin)
    thing = Thing(
        named.noun or implied(GENERIC_NOUN, (0, 0)),
        named.kind if named.noun else "thing",
        named.plural,
        next((part.count for part in parts if part.count), None),
        tuple(colours),
        tuple(term for part in parts for term in part.attributes),
        tuple(positions),
        tuple(links),
        ordinal=ordinal,
        identities=tuple(term for part in parts for term in part.identities),
    )
    return restated(thing, depth == 0) if named.noun else thing
