"""Attaches each noun phrase, verb and description to the thing that it is said of."""

from dataclasses import replace

from veriground.language import lexicon, phrases, verbs, words
from veriground.language.chunks import ANIMATE, WORN, Chunk
from veriground.language.discourse import Discourse
from veriground.language.drafts import Draft, Tie, flipped, implied
from veriground.language.query import GENERIC_NOUN, Count, Span, Term
from veriground.language.tokens import Token, spanning

_HAIR_STYLES = ("blond", "dark", "long", "short", "curly")
_HAIR_SHADES = ("black", "brown", "red", "gray", "grey", "white")
_SIDES = frozenset(
    "side edge top end back front bottom middle corner center centre base foot rear".split()
)
_VACUOUS = frozenset(
    "pair one type kind sort variety assortment selection set bit body part portion section area "
    "rest side end edge corner".split()
)
"""Before "of", these say nothing that the thing after it does not."""
_GATHERINGS = ("group", "crowd", "flock", "herd", "pack", "team", "bunch", "gathering")
"""One person or animal is none of these."""
_PLACING = ("on", "within", "at", "around", "next to", "closest to", "having")
"""Before a position or a colour, these add nothing to it."""
_DESIGNS = ("pattern", "design", "print", "finish", "texture", "shape", "expression")


class Reader(Discourse):
    """Reads chunks from left to right into `head`, `setting` and `spent`."""

    def read(self, chunks: list[Chunk]) -> None:
        rest = list(chunks)
        while rest:
            part = rest.pop(0)
            if part.role == "noun phrase":
                self._noun_phrase(part.tokens, rest)
            elif part.role == "pronoun":
                self._pronoun(part.tokens[0])
            else:
                self._connective(part, rest)
            for adverb in part.adverbs:
                self.subject.said.append([Draft(attributes=[adverb.term()])])
        self._close()

    def _pronoun(self, token: Token) -> None:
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
            if self._turns_back(whole, negated):
                self.subject = self.last_tie[0] if self.last_tie else self.subject
            self.between = []

    def _noun_phrase(self, tokens: list[Token], rest: list[Chunk]) -> None:
        relation = self._relation()
        first = self.head.noun is None and not relation and not self._has("verb", "made of")
        draft = phrases.read(tokens, self.phrase, first)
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
            or self._lists_materials()
        ):
            self._read_as_material(draft)
        stands_in = draft.noun is not None and draft.noun.text.lower() in ("one", "ones")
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
        if draft.noun is None and draft.count and self.subject.plural and not relation:
            self.between = []  # What is said of only some goes unchecked: "two dogs, one black".
            self.spent += [draft.count.term.span] * (len(tokens) == 1)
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

    def _quantifies(self, tokens: list[Token], draft: Draft, of: Token, inner: Draft) -> bool:
        """In "a group of", "a slice of" and the like, the thing meant is `inner`, which follows."""
        last = tokens[-1]
        word = last.noun or last.word
        span = tokens[0].span[0], of.span[1]
        if draft.positions and inner.noun and inner.noun.word in words.PICTURES:
            self.spent.append(inner.noun.span)  # "the left side of the picture"
            vars(inner).update(vars(draft))
            return True
        relation = self._pending("relation")
        if (
            relation
            and word in _SIDES
            and words.RELATIONS.get(relation.word) not in words.POSSESSION
        ):
            relation.tokens = [spanning(self.phrase, relation.tokens[0], of, relation.word)]
            return True  # "at the edge of"
        pictured = word in words.PICTURES
        if draft.noun and word not in words.COLLECTIVES | words.PORTIONS | {"one"}:
            return False
        if pictured and (self.head.noun or relation):
            return False  # "holding a picture of a dog"
        ranks = any(term.word.endswith("est") for term in draft.positions) and inner.plural
        if not draft.noun and draft.positions and (inner.count or ranks):
            self.spent += [span, *([inner.count.term.span] if inner.count else [])]
            # "The taller of the two men" is one man.
            inner.positions, inner.count, inner.plural = draft.positions, None, False
            return True
        if not draft.noun and last.word not in (
            *words.NUMBERS,
            *words.DETERMINERS,
            *words.PORTIONS,
            "most",
            "full",
        ):
            return last.tag == "count" and self._counts(draft, inner)
        plain = [token for token in tokens if token.word not in words.DETERMINERS]
        if last.word == "full" and self.head.noun:
            self.between.append(
                Chunk("verb", [spanning(self.phrase, last, of, "filled with")], base="fill")
            )
        elif pictured:
            self.spent.append((last.span[0], of.span[1]))
        elif len(plain) < 2 and (not plain or word in words.COLLECTIVES | _VACUOUS | {"most"}):
            self.spent.append(span)
            if word in _GATHERINGS and inner.kind in ANIMATE and not inner.count:
                several = spanning(self.phrase, last, of, "2").term()
                inner.count, inner.plural = Count(several, 2), True
        elif not draft.noun and draft.count:
            self._counts(draft, inner)
        else:
            for option in inner.options():
                option.colours[:0], option.positions[:0] = draft.colours, draft.positions
            moved = {term.span for term in (*draft.colours, *draft.positions)}
            start = max(
                (at + 1 for at, token in enumerate(plain[:-1]) if token.span in moved), default=0
            )
            name = " ".join(token.word for token in [*plain[start:], of])
            term = spanning(self.phrase, plain[start], of, name).term()
            early = [each for each in draft.attributes if each.span[1] <= term.span[0]]
            for option in inner.options():
                option.attributes[:0] = [*early, *([term] if last.span not in moved else [])]
        return True

    def _counts(self, draft: Draft, inner: Draft) -> bool:
        """ "Two of the dogs"."""
        inner.count = inner.count or draft.count
        return True

    def _lists_materials(self) -> bool:
        """Whether this goes on from a material, as in "made of metal and plastic"."""
        said = self.latest.said[-1][-1].attributes if self.latest and self.latest.said else []
        made = any(term.text.lower() in words.MATERIALS for term in said)
        return made and all(
            part.role in ("and", "or", "not", "instead", "break") for part in self.between
        )

    def _read_as_material(self, draft: Draft) -> None:
        made = self._pending("made of")
        for option in draft.options():
            noun = option.noun
            if noun and (
                made or (noun.word in words.MATERIALS | words.PATTERNS and not option.determiner)
            ):
                word = phrases.attribute_name(noun.word)
                plain = not made or noun.word in words.MATERIALS
                option.attributes.append(replace(noun, word=word if plain else f"of {word}"))
                option.noun = None

    def _is_idiom(self, draft: Draft) -> bool:
        """Whether there is nothing to box: "playing soccer", "at the camera", "in its mouth"."""
        assert draft.noun
        verb, relation = self._pending("verb"), self._relation()
        if not (verb or relation):
            return False
        noun = draft.noun.word if lexicon.knows(draft.noun.word) else draft.noun.word.split()[-1]
        had = relation is not None and relation.word in words.POSSESSION
        if noun in ("camera", "viewer") and draft.determiner in ("", "the") and not had:
            facing = relation is not None and relation.word in (
                "facing",
                "facing away from",
                "around",
                "far from",
            )
            aimed = verb is not None and (verb.base in verbs.GAZING or verb.word.endswith(" from"))
            return facing or aimed
        if draft.kind == "body":
            return not had and (
                draft.determiner in words.POSSESSIVES
                or (not draft.determiner and self.head.noun is not None)
            )
        if verb and verb.base == "take" and noun in words.PICTURES | {"selfie"}:
            return True
        if noun in _DESIGNS:
            return True
        if lexicon.kind(noun) or draft.kind == "person" or not draft.kind:
            return noun in words.PICTURES and not had and not draft.determiner
        sorts = lexicon.sorts(noun)
        if relation is None:
            return noun in words.KINDS or bool(sorts & {"event", "quality", "shown", "private"})
        if had:
            return (
                "shown" in sorts and self._wearer().kind == "person" and relation.word == "having"
            )
        return noun not in words.SCENES and (noun in words.KINDS or "quality" in sorts)

    def _idiom_owner(self, draft: Draft) -> Draft:
        if self._has("verb"):
            return self._doer()
        if draft.noun and draft.noun.word.split()[-1] in _DESIGNS:
            return self.last
        return self._wearer() if draft.kind == "body" else self._topic()

    def _idiom(self, tokens: list[Token], owner: Draft) -> None:
        """The pending verb and relation, with their object, become one attribute."""
        leading = [part.tokens[0] for part in self.between if part.role in ("verb", "relation")]
        negated = self._negated()
        having = (*words.LACKING, "featuring")
        said = ["with" if token.word in having else token.word for token in leading]
        said += [token.text.lower() if token.tag else token.word for token in tokens]
        tie = self.last_tie[1] if self.last_tie else None
        carried = tie and self.last is tie.draft and self.last_tie and self.last_tie[0] is owner
        carried = carried and tokens[-1].kind == "body" and not self._has("verb", "and", "is")
        if carried and tie and tie.draft.noun and tie.relation.word in (*words.POSSESSION, "doing"):
            noun = tie.draft.noun.word
            noun = noun if lexicon.knows(noun) else noun.split()[-1]
            said[:0] = "with", noun  # "a dog with a ball in its mouth"
            negated = negated != tie.relation.negated
        term = spanning(self.phrase, leading[0], tokens[-1], " ".join(said)).term(negated=negated)
        self._say(owner, [Draft(attributes=[term])], negated)

    def _describe(self, draft: Draft, tokens: list[Token]) -> None:
        """A phrase without a noun: "in red", "on the left", "is not black"."""
        verb, relation, negated = self._pending("verb"), self._relation(), self._negated()
        dressed = relation is not None and relation.word in ("wearing", "within", "having")
        if self.head.noun is None and dressed and draft.colours:
            self.head.noun, self.head.kind = implied("person", (0, 0)), "person"
        looks = verb is not None and verb.base in verbs.GAZING and bool(draft.positions)
        toward = looks and (relation is None or relation.word == "around")
        owned = draft.determiner in words.POSSESSIVES and (verb or relation)
        placed = draft.positions or draft.colours or draft.ordinal
        if toward or owned or (relation and (not placed or relation.word == "facing")):
            self._idiom(tokens, self._doer() if verb else self._topic())  # "on her back"
            return
        if verb:
            denied = negated and relation is None
            self._say(self._doer(), [Draft(attributes=[self._action(verb, denied)])], denied)
            negated = negated and not denied
        wearer = self._wearer()
        worn = (
            self.last.kind == "clothing" and self.last.noun is not None and not self.last.noun.text
        )
        if (
            draft.colours
            and wearer.kind == "person"
            and (dressed or (worn and self._has("or", "instead", "not")))
        ):
            positions, draft.positions = draft.positions, []
            for option in draft.options():
                option.noun, option.kind = (
                    implied("clothes", (relation or tokens[0]).span),
                    "clothing",
                )
            wearer.said.append([Draft(positions=positions)])
            wearing = relation or implied("wearing", tokens[0].span)
            self._tie(wearer, Tie(replace(wearing, word="wearing", negated=negated), draft))
            return
        if relation and relation.word in _PLACING:
            self.spent.append(relation.span)
        depth = any(term.word in ("front", "back") for term in draft.positions)
        trailing = depth or (
            not self.between and not verb and not draft.positions and not draft.ordinal
        )
        owner = self.last if trailing and self.last.kind not in WORN else self._topic()
        if self._has("made of") or self._denies_in_place() or (dressed and draft.colours):
            owner = self.last
        if self._lists_materials() and self.latest:
            owner = self.latest
        self._say(owner, [option.description(negated) for option in draft.options()], negated)

    def _denies_in_place(self) -> bool:
        """Whether what follows takes the role of what came before: "a cup, not a bottle"."""
        if self._has("verb", "relation", "is", "of") or self.head.noun is None:
            return False
        return self._has("instead", "except") or self._typed("not")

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
        copula = self._has("is") or (self.inverted and not self.between and named)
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

    def _excludes(self) -> bool:
        """Whether a negation is in force: "without a hat or a scarf" excludes both."""
        if self._typed("nor"):
            return True
        if self.last_tie:
            return self.last_tie[1].relation.negated
        return self.head.noun is not None and self.head.noun.negated

    def _link(self, draft: Draft, relation: Term | None, negated: bool, rest: list[Chunk]) -> None:
        assert draft.noun
        verb, doing, said = self._pending("verb"), None, []
        owner, at = self._doer() if verb else self._topic(), draft.noun.span
        if verb and not relation and verb.base in verbs.INTRANSITIVE and " " not in verb.word:
            self._close()  # "man standing blue shirt"
            verb, negated = None, False
        listed = self._has("and", "or", "break")
        if relation:
            worn = draft.kind in WORN and relation.word == "within"
            if (relation.word in words.POSSESSION or worn) and not self._has("or"):
                owner = self._wearer()
                if owner.kind not in ANIMATE or (relation.word == "having" and not draft.kind):
                    owner = owner if self._has("and", "is") else self.last
                elif [part.word for part in rest[1:2]] == ["it"] and rest[0].role == "relation":
                    owner = self.last  # "a man at a table with a cake on it"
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
        elif (
            listed
            and self.last_tie
            and self.last_tie[1].relation.word == "between"
            and not self.last.plural
            and not self.last.said
        ):
            self.last.said.append([Draft(ties=[Tie(implied("and", at), draft)])])
            return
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
        elif listed and (draft.kind in ANIMATE or not self.last_tie or negated):
            owner, relation = self.head, implied("and", at)
            # "No cats and dogs" denies both, but not "no cats and a dog".
            afresh = (draft.determiner or draft.count) and not self._has("or")
            negated = negated or (self._excludes() and not self.last_tie and not afresh)
        else:
            relation = implied("having", at)
        if self.head.noun is None and draft.kind in WORN:
            self.head.noun, self.head.kind = implied("person", (0, 0)), "person"
        if draft.kind in WORN and owner.kind in ANIMATE and relation.word in ("within", "having"):
            relation = replace(relation, word="wearing")
        if draft.noun.negated:  # "holding nothing"
            draft.noun, negated = replace(draft.noun, negated=False), not negated
        relation = replace(relation, negated=negated)
        self._tie(owner, Tie(relation, draft, doing, self._other_owner(owner, relation)), said)
        if relation.word == "and":
            self.subject = draft

    def _other_owner(self, owner: Draft, relation: Term) -> Span | None:
        """A preposition straight after a linked thing may be said of that thing, and not of
        `owner`. Clothes and places are seldom placed, and a denial keeps to one reading."""
        if not (self.last_tie and self.last.noun) or self.last_tie[0] is not owner:
            return None
        earlier = self.last_tie[1]
        adjacent = self.last is earlier.draft and all(
            part.role == "relation" or (part.role == "verb" and part.base in verbs.POSTURES)
            for part in self.between
        )
        places = relation.text and relation.word not in (*words.POSSESSION, "riding", "of")
        denied = relation.negated or earlier.relation.negated
        movable = self.last.kind not in (*WORN, "place") and earlier.relation.word != "and"
        return self.last.noun.span if adjacent and places and movable and not denied else None

    def _goes_on(self, draft: Draft, negated: bool) -> bool:
        """Whether a listed noun shares the last link: "holding a cup and a plate"."""
        assert self.last_tie
        if self._continues_denial():
            return True
        if negated:
            return self.last_tie[1].relation.word == "having"  # "with a cup and no plate"
        return draft.kind not in ANIMATE

    def _affirms(self, tie: Tie) -> bool:
        """ "With no hat and a red shirt" does not exclude the shirt; "without" would."""
        typed = tie.relation.text.lower()
        return not self._has("or") and typed not in words.LACKING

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
