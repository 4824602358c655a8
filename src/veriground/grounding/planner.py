"""Gives each of a Query's claims to a scorer. What none accepts is reported as unchecked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from veriground.grounding.plan import Assigned, Plan, PlannedLink, PlannedPair, PlannedThing
from veriground.language import lexicon
from veriground.language.claims import Claim, Kind, Role, claims_about, role_of
from veriground.language.implications import as_look
from veriground.language.predicates import predicate_start
from veriground.language.query import GENERIC_NOUN, WRITING_NOUN, Link, Query, Span, Term, Thing
from veriground.language.words import PERSON_WORDS, SYNONYMS
from veriground.scorers.picture import PictureScorer
from veriground.scorers.scorer import Scorer
from veriground.scorers.writing import WritingScorer
from veriground.vision.scene import Scene

_CHILDREN, _SMALL = ("boy", "girl", "child", "baby"), ("little", "young", "small")
_PICTURE, _PICTURE_SCORER = Thing(Term("", (0, 0), GENERIC_NOUN), "place"), PictureScorer()


def _options(thing: Thing | None) -> Iterator[Thing]:
    """Each side of an "or", alone."""
    while thing:
        yield replace(thing, alternative=None)
        thing = thing.alternative


def _either(options: Sequence[PlannedThing]) -> Thing:
    joined = options[-1].thing
    for each in reversed(options[:-1]):
        joined = replace(each.thing, alternative=joined)
    return joined


def _statements(head: Thing) -> list[Thing]:
    """The "no" of "no dogs and a cat" covers only the dogs, so the cat is a statement apart."""
    if not head.noun.negated:
        return [head]
    joined = [link for link in head.links if link.relation.word == "and"]
    apart = (
        replace(link.thing, noun=replace(link.thing.noun, negated=link.relation.negated))
        for link in joined
    )
    rest = replace(head, links=tuple(link for link in head.links if link not in joined))
    return [rest, *(each for thing in apart for each in _statements(thing))]


def _is_whole(thing: Thing, spans: set[Span]) -> bool:
    return all(term.span in spans for term in thing.terms())


class Planner:
    """For one phrase on one Scene, or without a Scene, on an ordinary picture.

    `kinds` gives the kind of each noun that the model was trained on.
    """

    def __init__(
        self, scorers: Sequence[Scorer], kinds: Mapping[str, str], scene: Scene | None
    ) -> None:
        self._scorers, self._kinds, self._scene = scorers, kinds, scene
        self._declined: list[Claim] = []
        self._stand_ins: dict[Span, str] = {}
        self._modules: dict[Span, str] = {}
        self._halves: dict[Span, tuple[Term, Term]] = {}
        """For a compound of which only the last word is checked: the rest, and that word."""
        self._implied: set[Span] = set()
        """The relations that are checked as part of an attribute."""
        self._partial = False

    def plan(self, query: Query) -> tuple[Plan, PlannedThing]:
        things = [each for thing in (query.head, *query.listed) for each in _statements(thing)]
        kind: Kind = "phrase" if query.foreign else "noun"
        parts = [part for thing in things if (part := self._statement(thing, kind, query))]
        claims = (Claim("setting", term, query.head) for term in query.setting)
        settings = [each for claim in claims if (each := self._modifier(claim))]
        if settings and (parts or not query.head.terms()):
            parts = _in_setting(parts, settings)
        head = parts[0]._replace(beside=parts[1:]) if parts else self._for_ranking(query.head)
        spans = head.spans() | self._implied if parts else set()
        unchecked = {*query.unchecked, *self._unchecked(query.terms(), spans)}
        declined = [claim for claim in self._declined if claim.term.span not in spans]
        advice = (s.why_not(claim, self._scene) for claim in declined for s in self._offered(claim))
        return Plan(
            query.phrase,
            _either([head, *head.alternatives]),
            known=bool(parts),
            unchecked=tuple(sorted(unchecked, key=lambda term: term.span)),
            unknown=tuple(claim.term for claim in declined if claim.kind in ("noun", "attribute")),
            stand_ins={span: word for span, word in self._stand_ins.items() if span in spans},
            modules=self._modules,
            partial=self._partial,
            restated=bool(self._implied),
            advice=next(filter(None, advice), None),
            withheld=query.withheld,
            corrections=query.corrections,
            colour_asked=query.colour_asked,
            foreign=query.foreign,
            setting=tuple(each.claim.term for each in settings if parts),
            listed=tuple(part.thing for part in parts[1:] if query.listed),
        ), head

    def _unchecked(self, terms: list[Term], spans: set[Span]) -> Iterator[Term]:
        """Whatever was typed and is not checked, so that no word is ever dropped silently."""
        for term in (term for term in terms if term.span not in spans):
            first, last = self._halves.get(term.span, (term, term))
            yield first if last.span in spans else term

    def _statement(self, thing: Thing, kind: Kind, query: Query) -> PlannedThing | None:
        """None if no side of its "or" can be checked."""
        planned = [self._thing(each, "entity", kind) for each in _options(thing)]
        if not (options := [each for each in planned if each and each.spans()]):
            return None
        options = [o._replace(predicate=predicate_start(query.phrase, o.thing)) for o in options]
        head = options[0]._replace(alternatives=options[1:])
        whole = _is_whole(thing, head.spans() | self._implied) and not query.unchecked
        self._partial |= not whole if thing.noun.negated else len(options) < len(planned)
        return head

    def _offered(self, claim: Claim) -> list[Scorer]:
        return [scorer for scorer in self._scorers if claim.kind in scorer.kinds]

    def _assign(self, claim: Claim) -> Assigned | None:
        for scorer in self._offered(claim):
            if scorer.accepts(claim, self._scene):
                self._modules.setdefault(claim.term.span, scorer.name)
                return Assigned(claim, scorer)
        self._declined.append(claim)
        return None

    def _for_ranking(self, head: Thing) -> PlannedThing:
        """An unknown noun is still scored, by the last scorer of nouns: that is good enough to
        give the closest box, though not a verdict."""
        thing = Thing(head.noun, head.kind, head.plural, positions=head.positions)
        claims = [Claim("noun", thing.noun, thing), *claims_about(thing, "entity")]
        assigned = []
        for claim in claims:
            offered = self._offered(claim)
            willing = (each for each in offered if each.accepts(claim, self._scene))
            assigned.append(Assigned(claim, next(willing, offered[-1])))
        return PlannedThing(thing, assigned)

    def _noun(self, claim: Claim) -> Assigned | None:
        # What is no pony may still be a horse, so nothing broader stands in for a denied noun.
        if (assigned := self._assign(claim)) or claim.kind == "phrase" or claim.denied:
            return assigned
        term = claim.term
        entry, last = lexicon.entry(term.word), term.word.split()[-1]
        last = SYNONYMS.get(last, last)
        # A "racing car" is a car, of which "racing" goes unchecked. A sea lion is no lion.
        before = term.text[: max(term.text.rfind(gap) for gap in " -_") + 1]
        (start, end), first = term.span, before.rstrip(" -_")
        plain = Term(term.text[len(before) :], (start + len(before), end), last, term.negated)
        divisible = first and (entry is None or last in entry.close) and not claim.is_identity
        if divisible and (assigned := self._assign(replace(claim, term=plain))):
            self._halves[term.span] = Term(first, (start, start + len(first)), first), plain
            return assigned
        for scorer in self._offered(claim):
            if close := scorer.stand_in(claim):
                self._stand_ins[term.span] = close
                return self._assign(claim.read_as(close))
        return None

    def _modifier(self, claim: Claim) -> Assigned | None:
        # Nearly any boy is called little or young, so these words say only that he is a child.
        small = claim.word in _SMALL and not (claim.denied or claim.term.degree)
        if claim.thing.noun.word in _CHILDREN and small:
            self._stand_ins[claim.term.span], claim = "child", claim.read_as("child")
        return self._noun(claim) if claim.kind == "noun" else self._assign(claim)

    def _sees_colours(self, thing: Thing) -> bool:
        return all(self._assign(Claim("colour", term, thing)) for term in thing.colours)

    def _reads(self, thing: Thing) -> bool:
        written = (term for term in thing.attributes if term.written)
        return all(self._assign(Claim("writing", term, thing)) for term in written)

    def _thing(
        self, thing: Thing, role: Role, kind: Kind = "noun", is_component: bool = False
    ) -> PlannedThing | None:
        """One side of an "or". None if it cannot be checked at all."""
        noun = self._noun(Claim(kind, thing.noun, thing, role))
        # Without its colour, "in red" says nothing.
        if noun is None or not (thing.noun.text or self._sees_colours(thing)):
            return None
        if thing.noun.word == WRITING_NOUN and not self._reads(thing):
            return None
        term = noun.claim.term
        sort = self._kinds.get(term.word, "person" if term.word in PERSON_WORDS else "thing")
        thing = replace(thing, noun=term, kind=thing.kind or sort)
        if isinstance(noun.scorer, WritingScorer):  # Like a place, it is not sought tile by tile.
            thing = replace(thing, kind="place")
        said = [each for claim in claims_about(thing, role) if (each := self._modifier(claim))]
        links = []
        for link in thing.links:
            if look := self._as_look(thing, link, role):
                said.append(look)
            elif kept := self._link(thing, link, role):
                links.append(kept)

        def terms(*kinds: Kind) -> tuple[Term, ...]:
            return tuple(c.term for c, _ in said if c.kind in kinds and not c.from_noun)

        thing = replace(
            thing,
            colours=terms("colour"),
            attributes=(
                *terms("attribute", "writing"),
                *(t for t in terms("position") if t.degree),
            ),
            identities=tuple(dict.fromkeys(c.term for c, _ in said if c.is_identity)),
            links=tuple(each.link for each in links),
        )
        claims = [
            Assigned(replace(claim, thing=thing, is_component=is_component), scorer)
            for claim, scorer in (noun, *said)
        ]
        return PlannedThing(thing, claims, links)

    def _as_look(self, owner: Thing, link: Link, role: Role) -> Assigned | None:
        """None leaves the link to the detectors, as where there is no SigLIP 2."""
        term = as_look(owner, link)
        look = self._assign(Claim("attribute", term, owner, role)) if term else None
        if look:
            self._implied.add(link.relation.span)
        return look

    def _only_colours(self, link: Link, garment: Thing) -> PlannedThing | None:
        """A man in a red garment of any unknown name is at least a man in red."""
        worn = link.relation.word == "wearing" and garment.kind == "clothing"
        if not (worn and garment.colours and self._sees_colours(garment)):
            return None
        noun = Term("", garment.noun.span, "clothes")
        return self._thing(Thing(noun, "clothing", colours=garment.colours), "part")

    def _link(self, owner: Thing, link: Link, role: Role) -> PlannedLink | None:
        """None unless every side of its "or" can be checked, and all of it if it is denied:
        "without a woollen hat" must not become "without a hat"."""
        options, had = [], link.relation.word == "having" and owner.kind in ("thing", "clothing")
        for thing in _options(link.thing):
            other = self._thing(thing, role_of(thing), is_component=had and thing.kind != "person")
            other = other or self._only_colours(link, thing)
            if other is None:
                return None
            own = replace(link, thing=other.thing)
            claim = Claim("relation", link.name, owner, role, own)
            relation = None if link.relation.word == "and" else self._assign(claim)
            options.append(PlannedPair(own, relation, other))
        either = _either([pair.other for pair in options])
        planned = PlannedLink(replace(link, thing=either), options)
        related = link.relation.word == "and" or all(pair.relation for pair in options)
        if link.relation.negated and not (
            related and _is_whole(link.thing, planned.spans() | self._implied)
        ):
            return None
        return planned


def _in_setting(parts: list[PlannedThing], settings: list[Assigned]) -> list[PlannedThing]:
    """The settings join the head's claims or, if it is denied or missing, the picture's."""

    def placed(part: PlannedThing) -> PlannedThing:
        said = [Assigned(replace(claim, thing=part.thing), scorer) for claim, scorer in settings]
        alternatives = [placed(each) for each in part.alternatives]
        return part._replace(claims=[*part.claims, *said], alternatives=alternatives)

    if parts and not parts[0].thing.noun.negated:
        return [placed(parts[0]), *parts[1:]]
    noun = Assigned(Claim("noun", _PICTURE.noun, _PICTURE), _PICTURE_SCORER)
    return [*parts, placed(PlannedThing(_PICTURE, [noun]))]
