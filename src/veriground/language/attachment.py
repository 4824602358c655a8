"""Attaches each noun phrase, verb and description to the thing that it is said of."""

from dataclasses import replace

from veriground.language import lexicon, phrases, verbs
from veriground.language.descriptions import Describer
from veriground.language.discourse import FINITE_LINKS
from veriground.language.drafts import Draft, Tie
from veriground.language.partitives import Partitives
from veriground.language.query import GENERIC_NOUN, Span, implied
from veriground.language.roles import ANIMATE, Chunk
from veriground.language.tokens import Token, spanning
from veriground.language.words import WORN

_BESIDE = ("left of", "right of", "next to", "behind", "in front of", "above", "under")


class Reader(Describer, Partitives):
    """Reads chunks from left to right into `head`, `setting` and `spent`."""

    def read(self, chunks: list[Chunk]) -> None:
        rest = list(chunks)
        while rest:
            part = rest.pop(0)
            if part.role == "noun phrase":
                self._noun_phrase(part.tokens, rest)
            elif part.role == "pronoun":
                self._pronoun(part.tokens[0], rest)
            else:
                self._connective(part, rest)
            for adverb in part.adverbs:
                self.subject.said.append([Draft(attributes=[adverb.term()])])
        self._close()

    def _pronoun(self, token: Token, rest: list[Chunk]) -> None:
        verb, relation, negated = self._pending("verb"), self._relation(), self._negated()
        if not (verb or relation):
            return
        tie = self.last_tie[1] if self.last_tie else None
        action = verb.tokens[0] if verb and not relation else None
        if relation and relation.word in ("holding", "riding", "wearing"):
            action = Token(relation.text, relation.span, relation.word)
        if token.word in ("us", "me", "you"):
            self._idiom([replace(token, word="the camera")], self._doer())
        elif tie and action and tie.relation.word == "having" and token.word != "each other":
            # "A horse with a girl riding it" is ridden by her.
            self.spent += [tie.relation.span, *(part.tokens[0].span for part in self.between)]
            tie.relation = implied("doing", action.span, tie.relation.negated != negated)
            tie.verb, self.between = action.term(lexicon.passive(action.word)), []
        elif relation is None or token.word == "each other":
            self._idiom([token], self._doer())
        elif (
            self.last_tie
            and self._has("instead", "not", "or")
            and not verb
            and self.last_tie[1].relation.says_something
        ):
            owner, tie = self.last_tie  # "on the table rather than under it"
            self._tie(owner, Tie(replace(relation, negated=negated), tie.draft))
        else:
            doer = self._doer()
            if verb and (doer.kind in ANIMATE or verb.base not in verbs.POSTURES):
                self._say(doer, [Draft(attributes=[self._action(verb)])], False)
            first = verb.tokens[0] if verb and self.between else relation
            whole = spanning(self.phrase, first, token, relation.word).term()
            # In "and the man behind him is holding a can", the second man goes on as the subject.
            goes_on = bool(rest) and (rest[0].role == "is" or rest[0].word in FINITE_LINKS)
            if self._turns_back(whole, negated) and not goes_on:
                self.subject = self.last_tie[0] if self.last_tie else self.subject
            self.between = []

    def _noun_phrase(self, tokens: list[Token], rest: list[Chunk]) -> None:
        relation = self._relation()
        first = self.head.noun is None and not relation and not self._has("verb", "made of")
        draft = phrases.read(tokens, self.phrase, first or self._awaits_thing(tokens))
        while [part.role for part in rest[:2]] == ["of", "noun phrase"]:
            inner = phrases.read(rest[1].tokens, self.phrase, first)
            if not self._quantifies(tokens, draft, rest[0].tokens[0], inner):
                if draft.noun and self._is_idiom(draft):
                    tokens = [*tokens, *rest.pop(0).tokens, *rest.pop(0).tokens]
                break
            tokens, draft = rest[1].tokens, inner
            del rest[:2]
        if (
            self._has("made of")
            or (self._has("is") and not draft.determiner)
            or (self._goes_on_describing() and not draft.determiner)
            or self._lists_materials()
        ):
            self._read_as_material(draft)
        generic = draft.noun if draft.noun and draft.noun.word == GENERIC_NOUN else None
        stands_in = generic is not None and generic.text.lower() in ("one", "ones")
        narrowed = bool(rest) and rest[0].role in ("relation", "verb") and self._denies_in_place()
        if draft.noun and narrowed and (self._has("except") or stands_in):
            # "Everyone except the man in red" is judged as those who are not in red.
            self.spent += [draft.noun.span] * stands_in
            return
        if draft.noun and stands_in and self.head.noun:
            if self._denies_in_place() or not (relation or self._has("and", "or", "of", "verb")):
                self.spent.append(draft.noun.span)
                draft.noun = None  # "a dog, the one on the left"
            elif self.last.noun:  # "a red car next to a blue one"
                draft.noun, draft.kind = (
                    replace(draft.noun, word=self.last.noun.word),
                    self.last.kind,
                )
        if self._says_whose_hair(draft):
            draft.noun = None
        if draft.noun is None and self._leaves_out_noun(draft):
            self._supply_noun(draft, tokens[-1].span)
        if draft.noun is None and draft.count and self.subject.plural and not relation:
            self.spent += [draft.count.term.span] * (len(tokens) == 1 and not self._has("is"))
            self.between = []  # What is said of only some goes unchecked: "two dogs, one black".
            return
        if draft.noun is None and draft.count and draft.count.term.text.isdecimal():
            number = draft.count.term  # "bus 42"
            draft.count = None
            draft.attributes.append(replace(number, word=f"number {number.word}"))
        if draft.noun is None:
            self._describe(draft, tokens)
        elif self._is_idiom(draft):
            self._idiom(tokens, self._idiom_owner(draft))
        else:
            self._attach(draft, rest)
        self.between, self.waiting = [], []

    def _says_whose_hair(self, draft: Draft) -> bool:
        """The "blonde" of "girl, blonde, smiling" is no second person."""
        unnamed = draft.noun is not None and not (draft.noun.text or draft.determiner)
        listed = [part.word for part in self.between] == [","]
        return unnamed and listed and self.subject.kind == "person" and not draft.plural

    def _leaves_out_noun(self, draft: Draft) -> bool:
        """ "A red car behind blue" is behind a blue car, and is not blue itself. So does "the left
        dog is bigger than the right" speak of another dog."""
        link = self._pending("relation") or self._pending("verb")
        if link and link.word.endswith(" than"):
            return draft.determiner == "the" and bool(draft.colours or draft.positions)
        relation = self._relation()
        beside = relation is not None and relation.word in _BESIDE
        return beside and bool(draft.colours) and not draft.positions

    def _supply_noun(self, draft: Draft, at: Span) -> None:
        if (topic := self._topic()).noun:
            noun = "person" if topic.kind == "person" else topic.noun.word
            for option in draft.options():
                option.noun, option.kind = implied(noun, at), topic.kind

    def _goes_on_describing(self) -> bool:
        """As after "the cup is broken and", where no other thing has been named."""
        return self.stated and self.last is self.subject and self._has("and")

    def _awaits_thing(self, tokens: list[Token]) -> bool:
        """Whether a lone word such as "orange" must be a noun here, and no colour."""
        relation = self._relation()
        if len(tokens) > 1 or tokens[0].kind != "thing":
            return False
        listed = self._typed("and") and len(self.between) == 1 and self.last.kind == "thing"
        listed = listed and not self._goes_on_describing()
        verb = self._pending("verb")
        handled = verb is not None and verb.base in verbs.TRANSITIVE and not relation
        held = relation is not None and relation.word == "holding"
        beside = relation is not None and relation.word in _BESIDE
        return held or handled or self._has("'s") or ((listed or beside) and not self.last.colours)

    def _attach(self, draft: Draft, rest: list[Chunk]) -> None:
        assert draft.noun
        relation, negated = self._relation(), self._negated()
        unlinked = relation is None and not self._has("verb")
        unnamed = self.head.noun is None or (
            not self.head.noun.text
            and self.last is not self.head
            and draft.kind == "person"
            and not self._has("and", "of", "'s", "or")
        )
        continues = self._has("and", "or", "of", "'s") and self.last_tie is not None
        named = draft.determiner in ("a", "an") or (
            self.last.kind == "person" and not draft.determiner
        )
        copula = self._has("is") and self.between[-1].role != "and"  # "is as fluffy as the cat"
        copula = copula or (self.inverted and not self.between and named)
        if unlinked and self.head.noun is None and self.head.said and self._has("or"):
            self.head.noun = implied(GENERIC_NOUN, draft.noun.span)  # "red or a cat"
            self._offer(draft, rest)
        elif unlinked and unnamed and not continues:
            self._become_head(draft, negated)
        elif self._has("'s") or (
            not self.between and draft.kind in ANIMATE and self.last.kind in WORN
        ):
            self._turn_around(draft)
        elif self._denies_in_place() and self.last_tie and not self._has("except"):
            owner, tie = self.last_tie
            again = implied(tie.relation.word, draft.noun.span, not tie.relation.negated)
            self._tie(owner, Tie(again, draft, tie.verb))
        elif self._denies_in_place():
            self._identify(self.last, draft, True)
        elif (
            unlinked
            and self.head.noun
            and (copula or (self._has("or") and self._just_identified()))
            and not self._typed("no")
        ):
            self._identify(self._topic(), draft, negated)
        elif unlinked and self._has("or") and not self._excludes():
            self._offer(draft, rest)
        else:
            self._link(draft, relation, negated, rest)

    def _become_head(self, draft: Draft, negated: bool) -> None:
        """Make the head the thing that `draft` describes, keeping what was said of it before."""
        earlier = self.head.said
        vars(self.head).update(vars(draft))
        self.head.said = earlier
        self.head.alternatives = [(option, 0) for option, _ in draft.alternatives]
        for option in self.head.options():
            if option.noun:
                option.noun = replace(option.noun, negated=option.noun.negated != negated)
        if negated and self.head.alternatives:  # "no red or blue cars" excludes both.
            others, self.head.alternatives = self.head.options()[1:], []
            for other in others:
                assert other.noun
                other.noun = replace(other.noun, negated=False)
                self.head.said.append(
                    [Draft(ties=[Tie(implied("and", other.noun.span, True), other)])]
                )
        self.spent += [part.tokens[0].span for part in self.between]
        self.last, self.last_tie, self.latest, self.denying = self.head, None, None, False

    def _just_identified(self) -> bool:
        return bool(self.latest and self.latest.said and self.latest.said[-1][-1].identities)

    def _identify(self, owner: Draft, draft: Draft, negated: bool) -> None:
        """ "The dog is a black poodle", "a fruit other than a banana"."""
        options = []
        for option in draft.options():
            noun = option.noun
            described = option.description(negated)
            modifiers = [*option.colours, *option.attributes]
            if noun and (not negated or not modifiers):
                described.identities.append(replace(noun, negated=negated))
            elif noun and owner.noun and noun.word == owner.noun.word:
                self.spent.append(noun.span)  # "a red car, not a blue car"
            elif noun:  # "Not a black poodle" denies neither word alone.
                terms = sorted([*modifiers, noun], key=lambda term: term.span)
                name = " ".join(term.word for term in terms)
                whole = spanning(self.phrase, terms[0], terms[-1], name).term(negated=True)
                described = Draft(identities=[whole])
            options.append(described)
        self._say(owner, options, negated)

    def _offer(self, draft: Draft, rest: list[Chunk]) -> None:
        """In "a man in red or a woman in blue", the woman stands for the man, not his clothes."""
        assert draft.noun
        root = self.subject
        alike = root.noun is not None and root.noun.word == draft.noun.word
        alike |= self.last.noun == draft.noun  # Said again, so it is no alternative to itself.
        own_clause = bool(rest) and rest[0].role in ("relation", "verb") and root.kind == draft.kind
        animate = draft.kind in ANIMATE and root.kind in ANIMATE and self.last.kind not in ANIMATE
        if (
            self.last_tie
            and self.last is not root
            and (alike or animate or (own_clause and draft.kind != self.last.kind))
        ):
            self.head.offer(draft)
            self.subject = self.last = draft
            self.last_tie = None
        elif self.last is not self.head and any(self.last is each for each in self.head.options()):
            self.head.offer(draft)
            self.subject = self.last = draft
        else:
            self.last.offer(draft)
        self.latest = None

    def _turn_around(self, draft: Draft) -> None:
        """In "the man's hat" and "blue shirt guy", the later noun takes the earlier one's place."""
        assert draft.noun
        place, earlier = self.last, replace(self.last)
        vars(place).update(vars(draft))
        if not self._has("'s"):
            place.positions, earlier.positions = place.positions + earlier.positions, []
            place.ordinal, earlier.ordinal = place.ordinal or earlier.ordinal, None
        relation = implied("of" if self._has("'s") else "wearing", draft.noun.span)
        if earlier.noun and earlier.noun.negated:  # "no hat guy"
            earlier.noun = replace(earlier.noun, negated=False)
            relation = replace(relation, negated=True)
        place.said.append(
            [self._hair_style(place, relation, earlier) or Draft(ties=[Tie(relation, earlier)])]
        )
