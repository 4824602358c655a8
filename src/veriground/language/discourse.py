"""What has been said so far in a phrase, and what its connectives make of what comes next."""

from dataclasses import replace

from veriground.language import lexicon, phrases, subjects, verbs, words
from veriground.language.drafts import Draft, Tie
from veriground.language.query import GENERIC_NOUN, Span, Term
from veriground.language.roles import ANIMATE, Chunk
from veriground.language.tokens import Token
from veriground.language.words import WORN

FINITE_LINKS = ("has", "wears", "holds", "carries", "have", "wear", "hold", "carry")
_RELATIVE = ("who", "that", "which")
_INTENTS = ("about to ", "waiting for ", "searching for ")
_RAISED = {"up": "raised", "down": "lowered"}
_COVERS = ("lid", "cap", "cover", "wrapper", "label", "peel", "skin", "wheel")


def _is_particle(action: str, word: str) -> bool:
    """Whether a word after the object belongs to the verb, as in "taking his hat off"."""
    base = (lexicon.verb_form(action) or ("",))[0]
    governed = word in ("on", "off", "out") and (base, word) in verbs.GOVERNED
    return " " not in action and (governed or word in ("up", "down"))


def _ending(part: Chunk) -> str | None:
    form = lexicon.verb_form(part.tokens[0].text.lower().partition(" ")[0])
    is_verb = part.role in ("verb", "predicate") or part.word in (*FINITE_LINKS, "ride", "rides")
    return form[1] if form and is_verb else None


def _is_plural(part: Chunk) -> bool:
    """Whether it is a verb that needs more than one subject."""
    return part.word in ("are", "were", "have") or (
        part.role != "predicate" and _ending(part) == ""
    )


def _is_singular(part: Chunk) -> bool:
    return part.word in ("is", "was", "has") or _ending(part) == "s"


def _is_removable(thing: Draft) -> bool:
    """Whether its being "on" or "off" says that it is there or not, as for a lid but not a lamp."""
    return thing.kind in WORN or (thing.noun is not None and thing.noun.word in _COVERS)


class Discourse:
    """Keeps track of who is spoken of, and settles all that needs no noun phrase."""

    def __init__(self, phrase: str, inverted: bool = False) -> None:
        self.phrase, self.inverted = phrase, inverted
        self.head = Draft()
        self.setting: list[Term] = []
        self.spent: list[Span] = []
        """Words that have done their work without a term, such as the "on" of "on the left"."""
        self.subject = self.head
        """What verbs and places are said of."""
        self.last = self.head
        """The thing named most recently."""
        self.last_tie: tuple[Draft, Tie] | None = None
        """Whose link `last` is."""
        self.ties: list[Tie] = []
        self.latest: Draft | None = None
        """Of whom the last claim was made."""
        self.denying = False
        """Whether that claim was negated, as the next is then too after "or"."""
        self.between: list[Chunk] = []
        """The connectives since that claim."""
        self.both = False
        """Whether what is said of the subject is also said of the head that it is joined to."""
        self.joint: list[Draft] = []
        """The earlier subjects that may share just the next claim: "a man and a dog sitting"."""
        self.agrees = False
        """Whether a plural verb shows that they do: "a man and a dog are sitting"."""
        self.stated = False
        """Whether the subject has had its verb, and no "who" or the like has come since."""
        self.waiting: list[tuple[Term, str]] = []
        """Relations that share the next one's object, with their conjunction: "on or under"."""

    def _has(self, *roles: str) -> bool:
        return any(part.role in roles for part in self.between)

    def _typed(self, *typed: str) -> bool:
        return any(part.word in typed for part in self.between)

    def _pending(self, role: str) -> Chunk | None:
        return next((part for part in reversed(self.between) if part.role == role), None)

    def _negated(self) -> bool:
        marks = sum(
            part.role in ("not", "instead", "except") or part.word in words.LACKING
            for part in self.between
        )
        return marks % 2 == 1 or (not marks and self._continues_denial())

    def _continues_denial(self) -> bool:
        """ "Not sitting or standing" denies both."""
        return self._typed("nor") or (self._has("or") and self.denying)

    def _relation(self) -> Term | None:
        part = self._pending("relation")
        if part is None:
            return None
        default = "having" if part.word in words.LACKING else "around"
        return part.tokens[0].term(words.RELATIONS.get(part.word, default))

    def _connective(self, part: Chunk, rest: list[Chunk]) -> None:
        if part.role == "both":
            self.both = self.subject is not self.head and self.last is self.subject
            return
        if self._opens_predicate(part):
            self.joint, self.agrees = self._fellow_subjects(), self.inverted or _is_plural(part)
        relation = self._relation()
        shares = part.role in ("and", "or") and bool(rest) and rest[0].role in ("relation", "verb")
        bare = self.last_tie is None or relation is None or relation.word in words.POSSESSION
        if relation and shares and not self._has("verb") and (bare or part.role == "or"):
            self.waiting.append((replace(relation, negated=self._negated()), part.role))
            self.between = [each for each in self.between if each.role != "relation"]
            return
        if (
            part.role == "verb"
            and relation
            and relation.text.lower().endswith("to")
            and not self._has("verb")
        ):
            self.spent.append(relation.span)  # "ready to hit the ball"
            self.between = [each for each in self.between if each.role != "relation"]
            relation = None
        follows_verb = part.role in ("relation", "of", "made of") and relation is None
        if not follows_verb and part.word not in ("no", "neither"):
            self._close()
        if part.role == "predicate":
            self._predicate(part.tokens[0])
        elif part.role == "setting":
            self._setting(part.tokens[0])
        else:
            self.between.append(part)
        form = lexicon.verb_form(part.tokens[0].text.lower().partition(" ")[0])
        finite = self._has_main_verb() or (form is not None and form[1] == "s")
        self.stated = (self.stated or finite) and not self._typed(*_RELATIVE)

    def _opens_predicate(self, part: Chunk) -> bool:
        """Whether this is the first verb or preposition of a subject after the first."""
        opens = part.role in ("is", "verb", "relation", "predicate") and not self.between
        return opens and not (self.stated or self.subject is self.head or _is_singular(part))

    def _fellow_subjects(self) -> list[Draft]:
        """Those that "and" joins to the subject."""
        *others, last = subjects.joined(self.head) or [self.head]
        if not (others and last is self.subject and last.noun and others[-1].noun):
            return []
        typed = self.phrase[others[-1].noun.span[1] : last.noun.span[0]].lower().split()
        # In "is he in red and she in blue?", the red is a predicate.
        answered = self.inverted and len(self.head.said) >= len(others) + 1
        return others if not {"and", "&", "nor"}.isdisjoint(typed) and not answered else []

    def _sharers(self, claim: Draft) -> list[Draft]:
        """The other subjects of whom a claim about the last one is made too."""
        if self.both:
            return self.joint or [self.head]
        if self.agrees:
            return self.joint
        return [each for each in self.joint if subjects.likely_shares(each, self.subject, claim)]

    def _say(self, owner: Draft, options: list[Draft], negated: bool) -> None:
        """Claim one of `options`; after "or" they are further options for the last claim."""
        if self._has("or") and not negated and self.latest is owner and owner.said:
            owner.said[-1] += options
        elif negated:
            owner.said += [[option] for option in options]
        else:
            owner.said.append(options)
        if owner is self.subject and not self._has("or"):
            for other in self._sharers(options[0]):
                other.said += owner.said[-len(options) if negated else -1 :]
        self.joint = []
        self.spent += [
            part.tokens[0].span
            for part in self.between
            if part.role in ("not", "instead", "except")
        ]
        self.latest, self.denying, self.between = owner, negated, []

    def _doer(self) -> Draft:
        """Who the pending verb is said of: "a dog next to a man running" is about the man."""
        verb = self._pending("verb")
        if self._has("or", "instead") and self.latest:
            return self.latest
        participle = verb is not None and verb.tokens[0].text.lower().partition(" ")[0].endswith(
            "ing"
        )
        adjacent = not self._has("and", "is")
        had = self.last_tie is not None and self.last_tie[1].relation.word == "having"
        # "a woman looks at a child being held by a man"
        undergoes = not had and [part.word for part in self.between[:1]] == ["being"]
        if had and self.denying and verb and verb.base in verbs.POSTURES:
            return self.subject  # "a bike without wheels sitting by a wall"
        goes_on = (adjacent and participle) or undergoes or self._has("break")
        if self.last.kind in ANIMATE and goes_on:
            self.subject = self.last
        elif verb and self._typed("that", "which") and self._befalls_the_last(verb):
            return self.last
        elif verb and not verb.word.split()[0].endswith("ing") and verb.base not in verbs.PLACED:
            if adjacent or self._typed(*_RELATIVE):
                return self.last  # "a man at a table covered in snow"
        elif self.subject.kind not in ANIMATE and self._typed(*_RELATIVE):
            return self.last
        elif had and adjacent and self.subject.kind not in ANIMATE:
            return self.last  # "a table with a vase sitting on it"
        return self.subject

    def _befalls_the_last(self, verb: Chunk) -> bool:
        return self.last.kind == "thing" and (self._typed("which") or verb.base in verbs.BEFALLING)

    def _topic(self) -> Draft:
        """What a description is said of: after "that" or "who", the thing just named."""
        if self._has("or") and self.latest:
            return self.latest
        if self._typed("who"):
            return self.last if self.last.kind == "person" else self.subject
        return self.last if self._typed(*_RELATIVE) else self.subject

    def _has_main_verb(self) -> bool:
        """Whether what comes next is said of the sentence's subject, whatever was named last."""
        if self._has("and"):  # "The man is behind the woman and wearing a tie."
            return self.stated and self._has("is", "relation", "verb")
        finite = self._has("is") or self._typed(*FINITE_LINKS)
        return finite and not self._has("break") and not self._typed("being")

    def _last_is_had(self) -> bool:
        """Whether the thing named last is one that another has, as in "a room with a lamp"."""
        if not self.last_tie:
            return False
        tie = self.last_tie[1]
        return self.last is tie.draft and tie.relation.word == "having" and not tie.relation.negated

    def _wearer(self) -> Draft:
        if self._has_main_verb():
            return self.subject
        if self.last.kind in ANIMATE:
            return self.last
        if self.last_tie and self.last_tie[0].kind in ANIMATE:
            return self.last_tie[0]
        return self.subject

    def _action(self, verb: Chunk, negated: bool = False) -> Term:
        return verb.tokens[0].term(phrases.attribute_name(verb.word), negated)

    def _close(self) -> None:
        """Settle a verb or a relation that turns out to have no object."""
        verb, relation, negated = self._pending("verb"), self._relation(), self._negated()
        if verb:
            self._say(self._doer(), [Draft(attributes=[self._action(verb, negated)])], negated)
        if relation is None:
            return
        typed, tie = relation.text.lower(), self.last_tie[1] if self.last_tie else None
        owned = tie is not None and tie.relation.word in words.POSSESSION and not verb
        removable = tie is not None and _is_removable(tie.draft)
        if tie and owned and (self._typed("missing") or (typed == "off" and removable)):
            tie.relation = replace(relation, word=tie.relation.word, negated=True)
        elif tie and owned and typed == "on" and removable:
            self.spent.append(relation.span)  # "with the lid on"
        elif tie and tie.verb and not verb and _is_particle(tie.verb.word, typed):
            tie.verb = replace(tie.verb, word=f"{tie.verb.word} {typed}")  # "picking a ball up"
            self.spent.append(relation.span)
        elif tie and owned and typed in _RAISED and self._can_be_raised(tie):
            term = replace(relation, word=_RAISED[typed], negated=negated)  # "with the lid up"
            self._say(self.last, [Draft(attributes=[term])], negated)
        elif tie and owned and typed in ("on", "up", "out") and tie.relation.word != "having":
            self.spent.append(relation.span)  # "with a hat on", "holding a sign up"
        elif typed in ("on", "off") and self.last.kind not in ANIMATE and not verb:
            term = replace(relation, word=f"turned {typed}", negated=negated)
            self._say(self.last if owned else self._topic(), [Draft(attributes=[term])], negated)
        elif not self._turns_back(relation, negated) and typed in ("up", "down", "nearby"):
            term = replace(relation, word=typed, negated=negated)
            self._say(self.last, [Draft(attributes=[term])], negated)
        self.between = []

    def _can_be_raised(self, tie: Tie) -> bool:
        return tie.relation.word != "holding" and self.last.kind not in ANIMATE

    def _turns_back(self, relation: Term, negated: bool) -> bool:
        """ "A table with a cat under it" is a table above a cat."""
        # In "a table with plates of food on it", the plates are on it.
        tie = next((tie for tie in reversed(self.ties) if tie.relation.text.lower() != "of"), None)
        if tie is None or tie.relation.word not in ("having", "wearing", "and"):
            return False
        if relation.word not in words.CONVERSES or tie.relation.says_something:
            return False
        if tie.relation.word == "wearing" and tie.relation.text.lower() == "in":
            return False  # "A man in a coat stands behind her."
        kept = relation.word in ("on", "within", "around") and tie.relation.word != "and"
        word = tie.relation.word if kept else words.CONVERSES[relation.word]
        # A picture or a logo is had, but whoever is on a bench must be more than near it.
        unnamed = tie.draft.noun is not None and tie.draft.noun.word == GENERIC_NOUN
        borne = tie.draft.kind in ANIMATE or unnamed
        if relation.word == "on" and borne and self._can_bear(tie, relation):
            word = words.BEARING
        self.spent.append(tie.relation.span)
        tie.relation = replace(relation, word=word, negated=negated != tie.relation.negated)
        self.spent += [part.tokens[0].span for part in self.between if part.role == "not"]
        return True

    def _can_bear(self, tie: Tie, relation: Term) -> bool:
        """Not a shirt "with a cat on it", which is only a picture of one, nor a place."""
        owner = self.last_tie[0] if self.last_tie and self.last_tie[1] is tie else None
        noun = owner.noun.word.split()[-1] if owner and owner.noun else ""
        on_top = owner is not None and owner.kind == "thing" and "top" in relation.text.lower()
        return on_top or noun in words.SEATS or noun in words.MOUNTS

    def _predicate(self, token: Token) -> None:
        negated = self._negated()
        has = token.text.lower().startswith(("has ", "have ")) and not self._has("break")
        owner = self._wearer() if token.word.startswith("with ") and not has else self._topic()
        if token.written:
            owner, negated = self._bearer(token), negated or token.negated
            token = replace(token, negated=False)
        elif not token.word.startswith("with ") and self.last_tie and not self.between:
            intends = token.word.startswith(_INTENTS) and self.last.kind not in ANIMATE
            owner = owner if intends or self.last.kind in (*WORN, "place") else self.last
        self._say(owner, [Draft(attributes=[token.term(negated=negated)])], negated)

    def _bearer(self, writing: Token) -> Draft:
        """What the writing is on: in "a sign on a pole that says STOP", not the pole."""

        def is_bearer(draft: Draft) -> bool:
            return draft.noun is not None and draft.noun.word.split()[-1] in words.BEARERS

        if self._has("and", "or", "instead") and self.latest:
            return self.latest
        owner = self.last_tie[0] if self.last_tie else self.subject
        main_verb = self._has("is") and not self._typed(*_RELATIVE)
        if is_bearer(self.last) and self.last.kind != "clothing" and not main_verb:
            return self.last
        if is_bearer(owner) or main_verb:
            return owner
        named = self.last.noun is not None and bool(self.last.noun.text)
        if writing.word.startswith("number") and owner.kind == "person" != self.last.kind:
            return self.last if named and self.last.kind == "clothing" else owner
        relative = self._typed(*_RELATIVE)
        return self.last if named and (self.last.kind != "place" or relative) else owner

    def _setting(self, token: Token) -> None:
        negated = self._negated()
        if self._has("or") and not negated:
            del self.setting[-1:]  # Neither half of "at night or at dusk" can be required.
        else:
            self.setting.append(token.term(negated=negated))
            self.spent += [part.tokens[0].span for part in self.between if part.role != "relation"]
        self.latest, self.denying, self.between = None, negated, []
