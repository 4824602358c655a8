"""Reads a caption's sentences into statements.

Each thing gets a statement with its adjectives. What it wears, does or is next to gets another, in
which it is only named. So one false word spoils one statement, and a wrong guess at what a
preposition belongs to costs only that preposition.
"""

import re
from dataclasses import replace

from veriground.core.limits import MAX_PHRASE_CHARACTERS
from veriground.language import caption_words as known
from veriground.language import words
from veriground.language.caption_denials import Denier
from veriground.language.caption_discourse import HANDLING
from veriground.language.parser import parse
from veriground.language.roles import Chunk
from veriground.language.sentences import Sentence
from veriground.language.statements import Mention, Piece, Statement, mention, own, somebody
from veriground.language.tokens import FUNCTION_WORDS, Token

_PLACING = ("on", "under", "above", "behind", "in front of", "next to", "left of", "right of")
"""The prepositions that two boxes can tell."""
_COMPARING = tuple(f"{word} than" for word in ("bigger", "smaller", "taller", "shorter"))
_WEARING = ("wearing", "having", "within")
_MONOCHROME = re.compile(r"black[ -]and[ -]white|gr[ae]yscale|monochrome", re.IGNORECASE)
_WRITTEN = re.compile(
    r"\b(read|say|said|word|text|label|letter|number|writ|print|sign|name|mark|display)", re.I
)


class CaptionReader(Denier):
    """Reads each sentence's chunks from left to right."""

    def read(self, sentence: Sentence) -> None:
        self.sentence, self.rest = sentence, list(sentence.chunks)
        self._begin()
        whole = self._between(sentence.tokens[0], sentence.tokens[-1])
        if any(map(str.isalpha, whole.text)) and self._is_foreign(whole.text):
            self._say("foreign", whole)
            return
        while self.rest:
            part = self.rest.pop(0)
            if part.role == "not" or part.word in words.LACKING or part.tokens[0].negated:
                self._deny(part)
            elif part.role == "noun phrase":
                self._noun_phrase(part)
            elif part.role == "pronoun":
                self._meet(self._antecedent(part.word), part, is_new=False)
            elif part.role == "setting":
                self._setting(part.tokens[0])
            elif part.role == "predicate":
                self._predicate(part.tokens[0])
            else:
                self._connective(part)
        self._settle_verb()
        if self.subject and self.subject.kind:
            self.named.append(self.subject)
            self.topic = self.opener

    def quote(self, match: re.Match[str]) -> None:
        """Quoted words are written in the picture, if their sentence speaks of writing."""
        before = re.split(r"[.!?]\s", self.caption[: match.start()])[-1]
        after = re.split(r"[.!?]", self.caption[match.end() :])[0]
        start, end = match.span(match.lastindex or 0)
        text = self.caption[start:end].rstrip(".,")
        if any(map(str.isalnum, text)) and _WRITTEN.search(f"{before} {after}"):
            quoted = Piece(f'"{text}"', (start - 1, start + len(text) + 1))
            self.statements.append(Statement("writing", (Piece("the text"), quoted), match.span()))

    def _is_foreign(self, text: str) -> bool:
        english = sum(
            token.word in FUNCTION_WORDS for token in self.sentence.tokens if token.text > "@"
        )
        fits = len(text) <= MAX_PHRASE_CHARACTERS and english * 4 < len(self.sentence.tokens)
        return fits and parse(text, self.nouns).foreign

    def _setting(self, token: Token) -> None:
        text, start = re.sub(r"\s+of$", "", token.text), token.span[0]
        photo = [Piece("photo")] * text.lower().endswith("up")
        # A thing may be "outside" a window, or "inside" a box.
        guessed = text.lower() in ("inside", "outside")
        self._say("setting", Piece(text, (start, start + len(text))), *photo, guessed=guessed)

    def _noun_phrase(self, part: Chunk) -> None:
        found, last = mention(part.tokens, self.caption), part.tokens[-1]
        word = last.noun or last.word
        if found.noun and found.noun.word in words.PICTURES:
            self._picture(part)
        if self._need_not_show(found):
            self.pending, self.listing = [], None
        elif self._is_partitive(part, found):
            self._meet(self._member(part), part, is_new=False)
        elif self._next_is("of", "noun phrase") and word in known.QUANTITIES and not found.side:
            del self.rest[0]
            self.spent.append(last.span)
            self.pending *= word not in words.PICTURES  # "taking a photo of"
        elif self._next_is("'s", "noun phrase"):
            self._possessor(found, part)
        elif [word] == [each.word for each in part.tokens] and self._is_a_look(word):
            self._describe(Mention(modifiers=[own(last)]), part)
        elif not found.kind:
            self._describe(found, part)
        else:
            self._meet(found, part, is_new=True)

    def _need_not_show(self, found: Mention) -> bool:
        """As in "instead of a helmet", "as big as a pony" and "looking for her keys"."""
        lead = self.pending[-1].word if self.pending else ""
        compared = lead in ("like", "unlike") or lead.endswith((" than", " as"))
        if compared and self._has("is", "verb", "relation"):
            return found.determiner in ("a", "an")
        sought = lead in ("looking for", "searching for")
        return sought or bool(self._has("instead", "except")) or self._is_young_animal(found)

    def _is_a_look(self, word: str) -> bool:
        """The "vintage" of "the plane is vintage" is no second thing."""
        after_is = bool(self.pending) and self.pending[-1].role == "is"
        return after_is and (word in words.PATTERNS or word in words.MATERIALS)

    def _is_young_animal(self, found: Mention) -> bool:
        """An elephant's "baby" or "mother" is no person."""
        kin = found.noun is not None and found.noun.word in ("baby", "mother")
        if not (kin and found.determiner in words.POSSESSIVES):
            return False
        return self._antecedent(found.determiner).kind == "animal"

    def _picture(self, part: Chunk) -> None:
        if match := _MONOCHROME.search(
            self.caption, part.tokens[0].span[0], part.tokens[-1].span[1]
        ):
            self._say("setting", Piece("a"), Piece(match[0], match.span()), Piece("photo"))

    def _is_partitive(self, part: Chunk, found: Mention) -> bool:
        """ "One of them", "the other two", "some"."""
        some = (token.word in (*known.PARTITIVES, *words.NUMBERS, "the") for token in part.tokens)
        return all(some) and part.tokens[-1].word != "the" and not found.kind

    def _member(self, part: Chunk) -> Mention:
        """One of the last group, which stands for any number of them."""
        groups = [each for each in self.named if each.plural and not each.is_worn]
        start = self.sentence.tokens[0].span[0]
        likely = [
            g
            for g in groups
            if g.is_animate or (g.count and g.count.span and g.count.span[0] >= start)
        ]
        group = likely[-1] if likely else None
        group = group or (groups[-1] if groups else None)
        if self._next_is("of", "noun phrase"):
            group = mention(self.rest[1].tokens, self.caption)
            if group.kind and not self._is_known(group):
                self._say("thing", *group.described())
        elif self._next_is("of", "pronoun") and groups:
            group = self._antecedent("them")
        if self._next_is("of"):
            del self.rest[:2]
        if not (group and group.noun and group.kind):
            return Mention()
        return somebody(group.noun.word, kind=group.kind)

    def _possessor(self, found: Mention, part: Chunk) -> None:
        """ "The man's hat" is his, while "a white chef's hat" is a white hat."""
        del self.rest[0]
        following = self.rest.pop(0)
        owned = mention(following.tokens, self.caption)
        owned.determiner = found.determiner
        if found.determiner in ("a", "an"):  # Of "a woman's hand", no more of her need show.
            owned.modifiers[:0] = found.colours * (owned.kind != "body")
        elif found.kind:
            self._introduce(found)
            owned.owner = found if found.is_animate and owned.is_worn else None
        self._meet(owned, following, is_new=bool(owned.kind))

    def _describe(self, found: Mention, part: Chunk) -> None:
        """A phrase that names no thing: "is red", "in blue", "on the left", "the mood"."""
        relation, subject = self._has("relation"), self.subject
        link = words.RELATIONS.get(relation.word) if relation else None
        if found.side and relation and found.determiner not in words.POSSESSIVES:
            self._side(self._between(relation.tokens[0], part.tokens[-1]), found)
        elif found.noun and found.noun.text:
            self._meet(found, part, is_new=False)
            return
        elif found.colours and relation and link in _WEARING:
            if (wearer := self._wearer()) and wearer.kind == "person":
                self._say("worn", wearer.name(), Piece("in"), *found.modifiers)
                self.spent.append(relation.tokens[0].span)
            elif subject and subject.kind and link == "within" and self._has("is"):
                self._state(replace(subject, modifiers=found.modifiers, count=None), True)
        elif found.modifiers and not relation and subject and subject.kind and self._is_predicate():
            self._state(replace(subject, modifiers=found.modifiers, count=None), True)
        self._settle_verb()
        self.pending = [] if relation else self.pending

    def _is_predicate(self) -> bool:
        limb = self.subject and self.subject.noun and self.subject.noun.word in known.LIMBS
        return bool(self._has("is", "made of")) and not limb

    def _side(self, place: Piece, found: Mention) -> None:
        assert found.side
        placed = self.subject if self.pending[:-1] or not self.last else self.last
        placed = self.subject if placed and placed.kind == "place" else placed
        placed = placed and (placed.owner or placed)
        if self._next_is("of", "noun phrase") and self._names_a_thing(self.rest[1:2]):
            return  # "the left side of the road"
        if placed is None:
            self.fronted = place
        elif placed.kind:
            self._say("position", replace(placed, where="").name(), place)
            if (placed.is_definite or not placed.determiner) and not self.has_verb:
                placed.where = f"on the {found.side.word}" * (not placed.plural)

    def _meet(self, found: Mention, part: Chunk, is_new: bool) -> None:
        """States a thing if it is new, and how it stands to the others."""
        relation, is_subject = self._has("relation"), self._starts_clause()
        if found.determiner in words.POSSESSIVES and found.is_worn:
            owner = self._antecedent(found.determiner)
            found.owner = owner if owner.is_animate else None
        if relation and (linked := self._linked_from(relation, found)):
            self.listing = linked, relation
        elif is_subject or relation or self._has("verb", "of", "is"):
            self.listing = None
        if self.listing and found.is_worn and self._dresses(*self.listing):
            found.owner = self.listing[0]
            self.spent.append(self.listing[1].tokens[0].span)
        if is_new and self._is_private(found, part):
            found.kind = ""
        elif is_new and self._has("made of") and self.subject and self.subject.kind:
            said = own(self.pending[-1].tokens[0]), *found.described()
            self._say("thing", self.subject.name(), *said)
        elif is_new:
            self._introduce(found, self._alternatives())
        self._settle_verb(None if relation or is_subject else found)
        if self.listing and found.kind and not found.is_worn:
            self._relate(*self.listing, found, shared=relation is None)
        if relation and self.subject is None and self.last is None and found.kind:
            self.landmark = relation, found
        if is_subject:
            self._note_fellow(found)
            self.subject, self.has_verb = found, False
            self.opener = self.opener or (found if found.kind else None)
            if self.fronted and found.kind:
                self._say("position", found.name(), self.fronted)
                self.fronted = None
            if self.landmark and found.kind and not found.is_worn:
                self._relate(found, *self.landmark, shared=False)
                self.landmark = None
        self.last, self.pending = found, []

    def _linked_from(self, relation: Chunk, found: Mention) -> Mention | None:
        link = words.RELATIONS.get(relation.word)
        if link in HANDLING or (link in _WEARING and found.is_worn):
            return self._wearer()
        if [part.role for part in self.pending[-2:]] == ["and", "relation"]:
            return None  # "..., and under the desk lies a dog"
        owner = self.subject if self.pending[:-1] or not self.last else self.last
        if owner and owner.kind == "body" and owner is self.subject:
            return None  # "His hands rest on the table" does not put him on it.
        owner = owner and (owner.owner or owner)
        return owner if owner and owner.kind and owner is not found else None

    @staticmethod
    def _dresses(owner: Mention, relation: Chunk) -> bool:
        return owner.is_animate and words.RELATIONS.get(relation.word) in _WEARING

    def _is_private(self, found: Mention, part: Chunk) -> bool:
        """The rule on people, for what tells of a person only by being linked to one: "from
        Nigeria", "has covid", "is a pig"."""
        link = self._has("relation", "of") or (self.listing and self.listing[1])
        linked = [self.subject, self.last if link else None]
        owners = (each for each in linked if each and each.kind == "person")
        link = link or (self._has("is") if not self._has("and", "break") else None)
        if not link or found.is_worn or not any(owners) or not found.noun:
            return False
        said = self._between(part.tokens[0], part.tokens[-1]).text[:200]
        lead = f"a person {'is' if link.role == 'is' else link.word} "
        withheld = parse(lead + said, self.nouns).withheld
        return found.kind != "person" and any(t.text in found.noun.text for t in withheld)

    def _alternatives(self) -> list[Piece]:
        """What follows "or", to be judged in the same statement."""
        pieces = []
        while self._next_is("or", "noun phrase"):
            other = mention(self.rest[1].tokens, self.caption)
            pieces += [Piece("or"), *other.described()] if other.noun and other.noun.text else []
            del self.rest[:2]
        return pieces

    def _is_known(self, found: Mention) -> bool:
        assert found.noun
        same = (each for each in self.named if each.noun and each.noun.word == found.noun.word)
        return found.is_definite and not found.modifiers and not found.count and any(same)

    def _introduce(self, found: Mention, alternatives: list[Piece] | None = None) -> None:
        assert found.noun
        if self._is_known(found) or (found.noun.word in known.ANATOMY and not found.modifiers):
            self.spent.append(found.noun.span)
        else:
            self._state(found, False, alternatives)
        self.named.append(found)

    def _state(self, found: Mention, again: bool, more: list[Piece] | None = None) -> None:
        """`again`: the noun has had its own statement, and is only context here."""
        pieces = found.described()
        if again and found.kind == "person":
            pieces = [found.name(), Piece("are" if found.plural else "is"), *found.modifiers]
        elif again:
            pieces[-1] = Piece(pieces[-1].text)
        if found.owner:
            link = Piece("with" if found.kind == "body" else "wearing")
            self._say("worn", found.owner.name(), link, *pieces, *more or ())
        else:
            assert found.noun
            opens = found.noun.span[0] <= self.sentence.tokens[0].span[0]
            is_name = found.noun.text.istitle() and not opens  # "in Paris"
            self._say("thing", *pieces, *more or (), guessed=is_name)

    def _relate(self, owner: Mention, relation: Chunk, other: Mention, shared: bool) -> None:
        link, word = words.RELATIONS.get(relation.word), own(relation.tokens[0])
        told = link in (*_PLACING, *HANDLING, *_COMPARING)
        for each in self._with_fellows(owner) if told and not shared and not owner.is_worn else ():
            if each.name() != other.name():
                self._say("relation", each.name(), word, other.name())
