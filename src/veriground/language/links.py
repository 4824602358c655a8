"""Links a noun phrase to the thing that wears it, holds it, acts on it or lies by it."""

from dataclasses import replace

from veriground.language import phrases, verbs, words
from veriground.language.discourse import FINITE_LINKS, Discourse
from veriground.language.drafts import Draft, Tie, flipped
from veriground.language.query import Span, Term, implied
from veriground.language.roles import ANIMATE, Chunk
from veriground.language.tokens import spanning
from veriground.language.words import WORN

_HAIR_STYLES = ("blond", "dark", "long", "short", "curly")
_HAIR_SHADES = ("black", "brown", "red", "gray", "grey", "white")


class Linker(Discourse):
    """Decides whose link it is, and by which relation."""

    def _link(self, draft: Draft, relation: Term | None, negated: bool, rest: list[Chunk]) -> None:
        assert draft.noun
        verb, doing, said = self._pending("verb"), None, []
        owner, at = self._doer() if verb else self._topic(), draft.noun.span
        if verb and not relation and verb.base in verbs.INTRANSITIVE and " " not in verb.word:
            self._close()  # "man standing blue shirt"
            verb, negated = None, False
        listed = self._has("and", "or", "break")
        # "The man is wearing a tie and the lamp is red" has two clauses.
        verb_follows = bool(rest) and (rest[0].role == "is" or rest[0].word in FINITE_LINKS)
        new_clause = listed and self.stated and verb_follows and not self._has("or")
        if relation:
            worn = draft.kind in WORN and relation.word == "within"
            if (relation.word in words.POSSESSION or worn) and not self._has("or"):
                owner = self._wearer()
                if owner.kind not in ANIMATE or (relation.word == "having" and not draft.kind):
                    owner = owner if self._has("and", "is") or self._has_main_verb() else self.last
                elif [part.word for part in rest[1:2]] == ["it"] and rest[0].role == "relation":
                    owner = self.last  # "a man at a table with a cake on it"
            elif self._reaches_with_a_part(relation) and draft.kind != "place":
                relation = replace(relation, word="at")
            elif self._compares_the_last(relation) or self._places_the_last(owner, relation, draft):
                owner = self.last
            if (
                verb
                and (
                    negated
                    or (
                        verb.base in verbs.POSTURES
                        and owner.noun
                        and owner.noun.text
                        and owner.kind not in ("", *ANIMATE)
                    )
                )
                and not self._typed(*words.LACKING, "no")
            ):
                relation = spanning(self.phrase, verb.tokens[0], relation, relation.word).term()
            elif verb and owner is self._doer():
                said = [self._action(verb)]
            elif verb:
                self._doer().said.append([Draft(attributes=[self._action(verb)])])
        elif of := self._pending("of"):
            owner = self.last
            relation = of.tokens[0].term("of" if draft.kind in ANIMATE else "having")
            said = [self._action(verb)] if verb else []
        elif verb:
            relation, doing = implied("doing", at), verb.tokens[0].term()
        elif new_clause:
            owner, relation = self.head, implied("and", at)
        elif (
            listed
            and self.last_tie
            and self.last_tie[1].relation.word == "between"
            and not self.last.plural
            and not self.last.said
        ):
            self.last.said.append([Draft(ties=[Tie(implied("and", at), draft)])])
            return
        elif listed and self._is_placed_too(rest):
            owner, relation = self.head, implied("and", at)
        elif listed and self.last_tie and self._goes_on(draft, negated):
            owner, tie = self.last_tie
            relation, doing = implied(tie.relation.word, at), tie.verb
            if relation.word == "wearing" and draft.kind not in WORN:
                relation = implied("having", at)
            negated = negated or (tie.relation.negated and not self._affirms(tie))
        elif draft.kind in WORN and self._wearer().kind in ANIMATE:
            owner, relation = self._wearer(), implied("wearing", at)
            if draft.positions and not self.between:  # "guy far right blue hat"
                owner.said.append([Draft(positions=draft.positions)])
                draft.positions = []
        elif listed and (negated or self._stands_apart(draft)):
            owner, relation = self.head, implied("and", at)
            # "No cats and dogs" denies both, but not "no cats and a dog".
            afresh = (draft.determiner or draft.count or self._typed("but")) and not self._has("or")
            negated = negated or (self._excludes() and not self.last_tie and not afresh)
        else:
            relation = implied("having", at)
        if self.head.noun is None and draft.kind in WORN:
            self.head.noun, self.head.kind = implied("person", (0, 0)), "person"
        outfit = relation.word == "within" and draft.noun.word.split()[-1] in words.OUTFITS
        worn = outfit or (draft.kind in WORN and relation.word in ("within", "having"))
        if worn and owner.kind in ANIMATE:
            relation = replace(relation, word="wearing")
        if draft.noun.negated:  # "holding nothing"
            draft.noun, negated = replace(draft.noun, negated=False), not negated
        relation = replace(relation, negated=negated)
        self._tie(owner, Tie(relation, draft, doing, self._other_owner(owner, relation)), said)
        if relation.word == "and":
            self.subject = draft

    def _reaches_with_a_part(self, relation: Term) -> bool:
        """A cat "with its paws on a stool" is at the stool, and may well be on the floor."""
        is_own = self.last.kind == "body" and self.last.determiner in words.POSSESSIVES
        return is_own and relation.word in ("on", "within", "above") and len(self.between) == 1

    def _compares_the_last(self, relation: Term) -> bool:
        """As in "a table with more cups than plates" and "a man in a tie that matches his hat"."""
        by_colour = self.last.kind == "clothing" or not self._has("is", "and")
        return relation.word in words.BY_NUMBER or (relation.word in words.BY_COLOUR and by_colour)

    def _places_the_last(self, owner: Draft, relation: Term, support: Draft) -> bool:
        """In "a tv in a room with books on a table" and "a kitchen with cups on a shelf", it is
        not the tv or the kitchen that is there."""
        if not (self.last_tie and self._last_is_had()) or len(self.between) > 1:
            return False
        holder, tie = self.last_tie
        if owner.kind == "place":  # But "a street with cars in a city" is said of the street.
            return relation.word != "around" and support.kind != "place"
        whole = tie.relation.text.lower() == "of" and owner.kind in ANIMATE
        rests = relation.word in ("on", "within") and self.last.kind == support.kind == "thing"
        return rests and holder is not owner and not whole

    def _other_owner(self, owner: Draft, relation: Term) -> Span | None:
        """A preposition straight after a linked thing may be said of that thing, and not of
        `owner`. Clothes and places are seldom placed, and a denial keeps to one reading."""
        if not (self.last_tie and self.last.noun):
            return None
        holder, earlier = self.last_tie
        named = self.last is earlier.draft
        if earlier.relation.text.lower() == "of" and holder is not owner:  # "a cup of tea on"
            earlier = next((tie for tie in self.ties if tie.draft is holder), earlier)
        elif holder is not owner:
            return None
        other = earlier.draft
        adjacent = named and all(
            part.role == "relation" or (part.role == "verb" and part.base in verbs.POSTURES)
            for part in self.between
        )
        places = relation.text and relation.word not in (*words.POSSESSION, "riding", "of")
        denied = relation.negated or earlier.relation.negated
        movable = other.kind not in ("clothing", "place") and earlier.relation.word != "and"
        fits = adjacent and places and movable and not denied
        return other.noun.span if fits and other.noun else None

    def _goes_on(self, draft: Draft, negated: bool) -> bool:
        """Whether a listed noun shares the last link: "holding a cup and a plate"."""
        assert self.last_tie
        if self._continues_denial():
            return True
        if negated:
            return self.last_tie[1].relation.word == "having"  # "with a cup and no plate"
        return not self._stands_apart(draft)

    def _is_placed_too(self, rest: list[Chunk]) -> bool:
        """The photos of "cups on a shelf and photos on the wall" have no cups on them."""
        if not (self.last_tie and rest[1:] and self._typed("and")) or self._negated():
            return False
        relation = self.last_tie[1].relation
        placed = relation.word == "on" and not relation.negated and rest[0].word == "on"
        return placed and rest[1].role == "noun phrase" and bool(rest[1].tokens[-1].kind)

    def _stands_apart(self, draft: Draft) -> bool:
        """Whether a listed noun is just there too: "a man on a beach and a kite" is not on it."""
        if not self.last_tie or draft.kind in ANIMATE:
            return True
        assert draft.noun
        alike = self.head.noun is not None and self.head.noun.word == draft.noun.word
        placed = self.last_tie[1].relation.word in ("on", "within", "at", "around")
        return alike or (placed and bool(draft.determiner or draft.count))

    def _affirms(self, tie: Tie) -> bool:
        """ "With no hat and a red shirt" does not exclude the shirt; "without" would."""
        typed = tie.relation.text.lower()
        return not self._has("or") and typed not in words.LACKING

    def _excludes(self) -> bool:
        """Whether a negation is in force: "without a hat or a scarf" excludes both."""
        if self._typed("nor"):
            return True
        if self.last_tie:
            return self.last_tie[1].relation.negated
        return self.head.noun is not None and self.head.noun.negated

    def _tie(self, owner: Draft, tie: Tie, said: list[Term] | None = None) -> None:
        self.last_tie = owner, tie
        self.ties.append(tie)
        claim = self._hair_style(owner, tie.relation, tie.draft)
        if claim is None:
            claim, self.last = Draft(ties=[tie]), tie.draft
        claim.attributes[:0] = said or []
        options = [claim]
        for relation, conjunction in self.waiting:
            shared = Draft(ties=[Tie(relation, tie.draft)])
            if conjunction == "or":
                options.insert(-1, shared)
            else:
                owner.said.append([shared])
        self._say(owner, options, tie.relation.negated)

    def _hair_style(self, owner: Draft, relation: Term, draft: Draft) -> Draft | None:
        """Styles are learnt of the whole head, so they become the owner's attributes."""
        hair = draft.noun
        if owner.kind != "person" or not hair or hair.word != "hair" or draft.alternatives:
            return None
        styles = [term for term in draft.attributes if term.word in _HAIR_STYLES]
        styles += [term for term in draft.colours if term.word in _HAIR_SHADES]
        if not styles or relation.word not in words.POSSESSION:
            return None
        style = max(styles, key=lambda term: term.span)
        first, last = sorted((style, hair), key=lambda term: term.span)
        terms = [spanning(self.phrase, first, last, style.word).term()]
        terms += [term for term in (*draft.attributes, *draft.colours) if term != style]
        named = [
            replace(term, word=phrases.attribute_name(f"{term.word}-haired")) for term in terms
        ]
        self.spent.append(relation.span)
        return Draft(attributes=flipped(named[:1] if relation.negated else named, relation.negated))
