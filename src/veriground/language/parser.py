"""Builds a Query by attaching each noun phrase to the thing that it is said of."""

from collections.abc import Mapping
from dataclasses import replace

from veriground.core.errors import InputError
from veriground.core.limits import MAX_PHRASE_CHARACTERS
from veriground.language import lexicon, phrases, words
from veriground.language.chunks import ANIMATE, WORN, Chunk, chunk
from veriground.language.phrases import Draft, implied
from veriground.language.query import Query, Term
from veriground.language.tokens import Token, tokenise

_NEED_AN_OBJECT = ("holding", "riding", "wearing", "behind")
_HAIR_STYLES = ("blond", "dark", "long", "short", "curly")


def check_phrase(phrase: str) -> None:
    if not isinstance(phrase, str):
        raise InputError(f"the phrase must be text, not {type(phrase).__name__}")
    if len(phrase) > MAX_PHRASE_CHARACTERS:
        raise InputError(
            f"the phrase has {len(phrase):,} characters; the limit is {MAX_PHRASE_CHARACTERS:,}"
        )
    if not phrase.strip():
        raise InputError("the phrase is empty")
    if not any(map(str.isalnum, phrase)):
        raise InputError(f"the phrase {phrase!r} has no words")


def parse(phrase: str, nouns: Mapping[str, str] | None = None) -> Query:
    """`nouns` maps a model's own nouns to their kinds, so that its compounds stay whole."""
    check_phrase(phrase)
    return _Parser(phrase).read(chunk(tokenise(phrase, nouns or {})))


class _Parser:
    def __init__(self, phrase: str) -> None:
        self.phrase = phrase
        self.head = Draft()
        self.subject = self.head
        """What verbs and places are said of."""
        self.last = self.head
        """The thing named most recently."""
        self.last_link: tuple[Draft, Term] | None = None
        """Whose link `last` is, and by which relation."""
        self.between: list[Chunk] = []
        """The connectives since the last noun phrase."""
        self.unchecked: list[Term] = []

    def read(self, chunks: list[Chunk]) -> Query:
        for index, part in enumerate(chunks):
            if part.role == "verb":
                self._verb(part.tokens[0])
            if part.role != "noun phrase":
                self.between.append(part)
                continue
            first = self.head.noun is None and not self._relation()
            draft = phrases.read(part.tokens, self.phrase, first)
            followed_by_of = index + 1 < len(chunks) and chunks[index + 1].role == "of"
            if not (followed_by_of and self._quantifies(part.tokens, draft, chunks[index + 2 :])):
                self._attach(draft)
                self.between = []
            else:
                chunks[index + 1].role = "is"
        self._leftovers()
        head = self.head.finish()
        unchecked = sorted({*self.unchecked, *self.head.all_unchecked()}, key=lambda t: t.span)
        return Query(self.phrase, head, tuple(term for term in unchecked if term.text))

    def _has(self, *roles: str) -> bool:
        return any(part.role in roles for part in self.between)

    def _negated(self) -> bool:
        marks = [
            part.role == "not" or part.tokens[0].word not in words.RELATIONS
            for part in self.between
            if part.role in ("not", "relation") and part.tokens[0].word != "nor"
        ]
        return sum(marks) % 2 == 1

    def _relation(self) -> Term | None:
        """The most telling relation since the last noun phrase."""
        tokens = [part.tokens[0] for part in self.between if part.role == "relation"]
        terms = [token.term(words.RELATIONS.get(token.word, "having")) for token in tokens]
        particle = len(terms) > 1 and tokens[-1].word in ("on", "onto", "up", "out")
        if particle and terms[-2].word in ("holding", "riding"):
            return terms[-2]  # "holding up a sign"
        self.unchecked += [term for term in terms[:-1] if term.word in ("holding", "riding")]
        return terms[-1] if terms else None

    def _doer(self, token: Token) -> Draft:
        """Who a verb is said of: "a dog next to a man running" is about the man."""
        adjacent = not self._has("and", "is") and token.word.endswith("ing")
        if self.last.kind in ANIMATE and (adjacent or self._has("break")):
            self.subject = self.last
        return self.subject

    def _verb(self, token: Token) -> None:
        action = phrases.attribute_name(lexicon.participle(token.word))
        negated = self._negated()
        if action in words.SENSITIVE:
            self.unchecked.append(token.term())
        else:
            self._doer(token).attributes.append(token.term(action, negated))

    def _quantifies(self, tokens: list[Token], draft: Draft, rest: list[Chunk]) -> bool:
        """Skip "a group of", "a slice of" and the like: the thing meant comes after them."""
        word = tokens[-1].noun or tokens[-1].word
        if not rest or rest[0].role != "noun phrase":
            return False
        if draft.noun and word not in words.COLLECTIVES | words.PORTIONS | {"one"}:
            return False
        if draft.positions and rest[0].tokens[-1].word in words.PICTURES:
            return False  # "the left side of the picture"
        if draft.noun and word not in words.PICTURES | words.COLLECTIVES | {"pair", "one"}:
            self.unchecked.append(draft.noun)
        said = [term for term in draft.finish().terms() if term != draft.noun]
        self.unchecked += said + draft.all_unchecked()
        return True

    def _attach(self, draft: Draft) -> None:
        relation, negated = self._relation(), self._negated()
        if (
            draft.noun
            and draft.noun.text.lower() == "one"
            and self.head.noun
            and relation is None
            and not self._has("and", "or", "of", "verb")
        ):
            draft.noun = None  # "a dog, the one on the left"
        if draft.noun is None:
            self._attach_description(draft, relation, negated)
        elif self._is_idiom(draft, relation):
            self.unchecked += draft.all_unchecked() + list(draft.finish().terms())
            if relation and relation.word in ("holding", "riding", "wearing"):
                self.unchecked.append(relation)
        elif self.head.noun is None and relation is None and not self.head.links:
            self._become(self.head, draft)
            self.head.noun = replace(draft.noun, negated=negated and not self._has("verb"))
        elif self._has("'s") or self._wears_what_came_before(draft):
            self._turn_around(draft)
        elif self._has("or") and relation is None and not self._excludes():
            self._last_alternative().alternative = draft
        else:
            self._link(draft, relation, negated)

    def _is_idiom(self, draft: Draft, relation: Term | None) -> bool:
        """Whether there is nothing to look for: "in the air", "at the camera", "in its mouth"."""
        assert draft.noun
        if draft.kind == "sensitive":
            return True
        if relation is None and self.head.noun is None:
            return False
        placed = relation is not None and relation.word not in words.POSSESSION
        if draft.noun.word in words.PICTURES and (placed or self._has("of", "verb")):
            return relation is None or relation.word in ("within", "around", "next to")
        abstract = not draft.kind and lexicon.entry(draft.noun.word) is not None
        return abstract or (draft.kind == "body" and (placed or (draft.owned and relation is None)))

    def _attach_description(self, draft: Draft, relation: Term | None, negated: bool) -> None:
        """A phrase without a noun: "in red", "on the left", "is not black"."""
        dressed = relation is not None and relation.word in ("wearing", "within", "having")
        wearer = self._wearer() if relation else self.subject
        if self.head.noun is None and dressed and draft.colours:
            self.head.noun, self.head.kind = implied("person", (0, 0)), "person"
        if relation and dressed and draft.colours and wearer.kind == "person":
            for option in filter(None, (draft, draft.alternative)):
                option.noun, option.kind = implied("clothes", relation.span), "clothing"
            wearer.positions += draft.positions
            draft.positions = []
            self._add_link(wearer, replace(relation, word="wearing", negated=negated), draft)
            return
        if relation and relation.word in words.POSSESSION | {"riding"}:
            self.unchecked.append(relation)
        if draft.alternative:  # Neither half of "is red or blue" can be required.
            self.unchecked += [*draft.finish().terms(), *draft.all_unchecked()]
            return
        if draft.owned or (relation is None and self._has("verb")):  # "on her back", "facing left"
            self.unchecked += draft.positions
            draft.positions = []
        depth = any(term.word in ("front", "back") for term in draft.positions)
        trailing = depth or (not self.between and not draft.positions)
        (self.last if trailing and self.last.kind not in WORN else self.subject).absorb(
            draft, negated
        )

    def _become(self, place: Draft, draft: Draft) -> None:
        """Make `place` the thing that `draft` describes, keeping what was said of it before."""
        earlier = replace(place)
        vars(place).update(vars(draft))
        place.absorb(earlier)
        self.last = place

    def _wears_what_came_before(self, draft: Draft) -> bool:
        return not self.between and draft.kind in ANIMATE and self.last.kind in WORN

    def _turn_around(self, draft: Draft) -> None:
        """In "the man's hat" and "blue shirt guy", the later noun takes the earlier one's place."""
        assert draft.noun
        place, earlier = self.last, replace(self.last)
        vars(place).update(vars(draft))
        if not self._has("'s"):
            place.positions, earlier.positions = place.positions + earlier.positions, []
        relation = implied("of" if self._has("'s") else "wearing", draft.noun.span)
        if earlier.noun and earlier.noun.negated:  # "no hat guy"
            earlier.noun, relation = (
                replace(earlier.noun, negated=False),
                replace(relation, negated=True),
            )
        if not self._takes_hair_style(place, relation, earlier):
            place.links.append((relation, earlier))

    def _excludes(self) -> bool:
        """Whether a negation is in force: "without a hat or a scarf" excludes both."""
        if self.last_link:
            return self.last_link[1].negated
        return self.head.noun is not None and self.head.noun.negated

    def _last_alternative(self) -> Draft:
        draft = self.last
        while draft.alternative:
            draft = draft.alternative
        return draft

    def _wearer(self) -> Draft:
        if self.last.kind in ANIMATE:
            return self.last
        if self.last_link and self.last_link[0].kind in ANIMATE:
            return self.last_link[0]
        return self.subject

    def _link(self, draft: Draft, relation: Term | None, negated: bool) -> None:
        assert draft.noun
        owner, at = self.subject, draft.noun.span
        listed = self._has("and", "or", "break") or any(
            p.tokens[0].word == "nor" for p in self.between
        )
        if relation:
            if relation.word in words.POSSESSION or (
                draft.kind in WORN and relation.word == "within"
            ):
                owner = self._wearer()
                if owner.kind not in ANIMATE or (relation.word == "having" and not draft.kind):
                    owner = owner if self._has("and", "is") else self.last
        elif self._has("of"):
            owner = self.last
            relation = implied("of" if draft.kind in ANIMATE else "having", at)
        elif self._has("verb"):
            relation = implied("around", at)
        elif listed and self.last_link and draft.kind not in ANIMATE and not negated:
            owner, relation = self.last_link[0], implied(self.last_link[1].word, at)
            if relation.word == "wearing" and draft.kind not in WORN:
                relation = implied("having", at)
            negated = self.last_link[1].negated and not self._has_determiner_after_and(draft)
        elif draft.kind in WORN and self._wearer().kind in ANIMATE:
            owner, relation = self._wearer(), implied("wearing", at)
        elif listed and (draft.kind in ANIMATE or not self.last_link):
            owner, relation = self.head, implied("and", at)
            negated = negated or (self._excludes() and not self.last_link)
        elif self._has("is"):  # "the man is a skier": a second name for the same thing.
            self.unchecked += draft.all_unchecked() + list(draft.finish().terms())
            return
        else:
            relation = implied("having", at)
        if self.head.noun is None and draft.kind in WORN:
            self.head.noun, self.head.kind = implied("person", (0, 0)), "person"
        if draft.kind in WORN and owner.kind in ANIMATE and relation.word in ("within", "having"):
            relation = replace(relation, word="wearing")
        self._add_link(owner, replace(relation, negated=negated), draft)
        if relation.word == "and":
            self.subject = draft

    def _has_determiner_after_and(self, draft: Draft) -> bool:
        """ "With no hat and a red shirt" does not exclude the shirt; "without" would."""
        assert self.last_link
        without = self.last_link[1].text.lower() not in words.RELATIONS and self.last_link[1].text
        return self._has("and", "break") and not self._has("or") and not without

    def _add_link(self, owner: Draft, relation: Term, draft: Draft) -> None:
        self.last_link = owner, relation
        if not self._takes_hair_style(owner, relation, draft):
            owner.links.append((relation, draft))
            self.last = draft

    def _takes_hair_style(self, owner: Draft, relation: Term, draft: Draft) -> bool:
        """Styles are learnt of the whole head, so they become the owner's attributes."""
        if owner.kind != "person" or not draft.noun or not (style := _hair_style(draft)):
            return False
        start, *_, end = sorted((*style.span, *draft.noun.span))
        word = phrases.attribute_name(f"{style.word}-haired")
        owner.attributes.append(Term(self.phrase[start:end], (start, end), word, relation.negated))
        others = [*draft.finish().terms(), *draft.all_unchecked()]
        self.unchecked += [term for term in others if term not in (style, draft.noun)]
        return True

    def _leftovers(self) -> None:
        """A relation or a negation at the very end has nothing to apply to."""
        for part in self.between:
            token = part.tokens[0]
            meaningful = words.RELATIONS.get(token.word) in _NEED_AN_OBJECT
            if (
                meaningful
                or (part.role == "not" and not self._has("verb"))
                or token.word == "without"
            ):
                self.unchecked.append(token.term())


def _hair_style(draft: Draft) -> Term | None:
    if not draft.noun or draft.noun.word != "hair" or draft.alternative:
        return None
    styles = [term for term in draft.attributes if term.word in _HAIR_STYLES]
    shades = [
        term
        for term in draft.colours
        if term.word in ("black", "brown", "red", "gray", "grey", "white")
    ]
    return max(styles + shades, key=lambda term: term.span, default=None)
