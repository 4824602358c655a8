"""Keeps track of who a caption speaks of, and states what they do."""

from collections.abc import Mapping
from dataclasses import replace

from veriground.language import caption_words as known
from veriground.language import verbs, words
from veriground.language.query import Span, Term
from veriground.language.roles import Chunk
from veriground.language.sentences import Sentence
from veriground.language.statements import Mention, Piece, Statement, Topic, mention, own, somebody
from veriground.language.tokens import Token

HANDLING = ("holding", "riding")
_PRONOUNS = ("he", "him", "his", "she", "her", "it", "its", "they", "them", "their")
_RELATIVE = ("who", "which", "that")
_LEADS_TO_A_POSE = ("with", "has", "have", "whose", "sticks", "sticking", "gives", "giving")


class CaptionDiscourse:
    """What has been named so far, and the connectives that wait for the next noun phrase."""

    def __init__(self, caption: str, nouns: Mapping[str, str]) -> None:
        self.caption, self.nouns = caption, nouns
        self.statements: list[Statement] = []
        self.spent: list[Span] = []
        """Words that need no statement, such as a thing's second mention."""
        self.named: list[Mention] = []
        """What pronouns may stand for, the likeliest last."""
        self.topic: Mention | None = None
        """The first subject of the sentence before, which "behind it" is likeliest to mean."""
        self.sentence = Sentence([], [], [], [])
        self.rest: list[Chunk] = []
        """The sentence's chunks that are still to be read."""
        self._begin()

    def _begin(self) -> None:
        self.subject: Mention | None = None
        self.opener: Mention | None = None
        self.last: Mention | None = None
        self.fellows: list[Mention] = []
        """Those named before the subject, and joined to it: "a man and a woman sit"."""
        self.outer: Mention | None = None
        """The subject to return to after a clause such as "that the woman is riding"."""
        self.has_verb = False
        self.pending: list[Chunk] = []
        """The connectives and verbs since the last noun phrase."""
        self.listing: tuple[Mention, Chunk] | None = None
        """The last link, which the next items of a list share: "a hat, a scarf and gloves"."""
        self.fronted: Piece | None = None
        """The side that a sentence opens with: "On the left, ..."."""
        self.landmark: tuple[Chunk, Mention] | None = None
        """The place that it opens with: "Behind the man is ..."."""

    def _between(self, first: Token, last: Token | Term) -> Piece:
        return Piece(self.caption[first.span[0] : last.span[1]], (first.span[0], last.span[1]))

    def _say(self, topic: Topic, *pieces: Piece, guessed: bool = False) -> None:
        typed = self.sentence.tokens
        statement = Statement(topic, pieces, (typed[0].span[0], typed[-1].span[1]))
        start, end = statement.span
        guessed |= any(a < end and start < b for a, b in self.sentence.guesses)
        faint = any(a <= start < b for a, b in self.sentence.faint)
        self.statements.append(replace(statement, guessed=guessed, faint=faint))

    def _has(self, *roles: str) -> Chunk | None:
        return next((part for part in reversed(self.pending) if part.role in roles), None)

    def _next_is(self, *roles: str) -> bool:
        return [part.role for part in self.rest[: len(roles)]] == list(roles)

    def _names_a_thing(self, parts: list[Chunk]) -> bool:
        named = (mention(p.tokens, self.caption) for p in parts if p.role == "noun phrase")
        return any(each.kind for each in named)

    def _antecedent(self, pronoun: str) -> Mention:
        if pronoun not in _PRONOUNS:
            return Mention()
        is_object = pronoun in ("him", "them") or (pronoun == "it" and self._has("relation"))
        suited = [
            each
            for each in (*self.named, self.topic, self.opener, self.subject)
            if each and each.kind and each.suits(pronoun)
            if not (is_object and each is self.subject)
        ]
        if pronoun in ("they", "their"):  # It may be one person, or a man and a woman.
            people = [each for each in self.named if each.kind == "person"]
            suited = [each for each in suited if each.is_animate] or (
                [somebody("person")] if people else suited
            )
        if suited:
            return suited[-1]
        return Mention() if pronoun in ("it", "its", "them") else somebody("person")

    def _connective(self, part: Chunk) -> None:
        if part.role != "relation":
            self._settle_verb()
        if self.outer and self.has_verb and self._is_finite(part):
            self.subject, self.outer, self.pending = self.outer, None, []
        elif part.word in _RELATIVE and self._next_is("noun phrase") and not self.has_verb:
            self.outer = self.subject if self.last is self.subject else None
        if self.fellows and not self.has_verb and not self._is_plural(part):
            self.fellows = []
        if (part.word in _RELATIVE and self.last) or (
            part.role == "verb" and self._describes_last(part)
        ):
            self.subject = self.last
        if part.role in ("and", "break", "verb", "is"):
            over = ("relation", "is") if part.role == "verb" else ("relation",)
            self.pending = [each for each in self.pending if each.role not in over]
        self.has_verb |= self._is_finite(part)
        self.pending.append(part)

    def _describes_last(self, verb: Chunk) -> bool:
        """As in "shows a man running" and "next to a dog lying down"."""
        participle = verb.tokens[0].text.partition(" ")[0].endswith(("ing", "ed"))
        if not participle or self.pending or self.last is None:
            return False
        if self.last.is_worn:  # "his eyes fixed on the ball"
            return self.last.kind == "body" and verb.tokens[0].text.split()[0].endswith("ed")
        return self.last.is_animate or not (self.subject and self.subject.is_animate)

    @staticmethod
    def _is_finite(part: Chunk) -> bool:
        first = part.tokens[0].text.lower().split()[:1] or [""]
        acts = part.role == "verb" or words.RELATIONS.get(part.word) in (*HANDLING, "wearing")
        acts |= part.word in ("has", "have", "features", "contains", "includes")
        return part.role == "is" or (acts and not first[0].endswith(("ing", "ed")))

    def _is_plural(self, part: Chunk) -> bool:
        """Whether it is a main verb for more than one subject, or may still lead to one."""
        typed = part.tokens[0].text.lower().partition(" ")[0]
        plural = self._is_finite(part) and not typed.endswith("s")
        return plural or part.role == "and" or part.word == ","

    def _with_fellows(self, one: Mention) -> list[Mention]:
        return [*self.fellows, one] if one is self.subject else [one]

    def _note_fellow(self, found: Mention) -> None:
        """Keeps the subject so far, if the new one only joins it."""
        earlier = self.subject
        joins = bool(self._has("and") or self._has("break")) and not self.has_verb
        if earlier and earlier.kind and found.kind and joins and not earlier.is_worn:
            self.fellows.append(earlier)
        else:
            self.fellows = []

    def _starts_clause(self) -> bool:
        """Whether the noun phrase in hand is a subject."""
        if self._has("relation", "of", "made of"):
            return False
        if self.subject is None or not self.subject.kind:
            return True
        if not self._has("and", "break") or self.pending[-1].role in ("verb", "is"):
            return False
        if not self.has_verb:
            return self.listing is None
        for part in self.rest:
            if self._is_finite(part):
                return True
            if part.role in ("break", "and"):
                break
        return self.listing is None

    def _wearer(self) -> Mention | None:
        near = self.last and (self.last.owner or self.last)
        adjacent = not self._has("and", "is", "verb") and not self._is_finite(self.pending[-1])
        for each in (near, self.subject) if adjacent else (self.subject, near):
            if each and each.is_animate:
                return each
        return None

    def _settle_verb(self, target: Mention | None = None) -> None:
        """States the pending verb, with its object if it has one."""
        verb, doer = self._has("verb"), self.subject
        if verb is None:
            return
        guessed = bool(self._has("or")) or self._next_is("or")
        self.pending = [part for part in self.pending if part is not verb]
        if doer is None or not doer.kind or verb.base in known.SHOWING:
            return
        said, active = own(verb.tokens[0]), verb.word.endswith("ing")
        if not doer.is_animate and verb.base in known.BEING_THERE:
            self.spent.append(verb.tokens[0].span)
        elif not doer.is_animate and self._is_finite(verb):
            return  # "the sign reads", "the windows let in"
        elif target and target.kind and not target.is_worn and (doer.is_animate or active):
            for each in self._with_fellows(doer):
                self._say("relation", each.name(), said, target.name(), guessed=guessed)
        elif target and target.noun and (verb.base == "play" or target.noun.word == "camera"):
            self._act(self._between(verb.tokens[0], target.noun), guessed)
        elif verb.word.endswith((" in", " with", " by", " at")):
            return  # Its object is nothing to look for: "covered in liquid".
        elif target is None or verb.base in verbs.INTRANSITIVE:
            self._act(said, guessed)

    def _act(self, piece: Piece, guessed: bool = False) -> None:
        if self.subject and self.subject.kind and not self.subject.is_worn:
            for each in self._with_fellows(self.subject):
                self._say("action", each.name(), piece, guessed=guessed)

    def _predicate(self, token: Token) -> None:
        """A pose or a drink belongs to whatever was named just before it."""
        near = self.last and (self.last.owner or self.last)
        poser = near if near and near.is_animate and not self.pending else self.subject
        if token.word.startswith("filled with") and near and near.kind:
            self._say("thing", near.name(), Piece("of"), own(token))
        elif token.word.startswith("with ") and poser and poser.kind and not poser.is_worn:
            link = [Piece("with")] * (token.text.split()[0].lower() not in _LEADS_TO_A_POSE)
            self._say("action", poser.name(), *link, own(token))
        else:
            self._act(own(token))
