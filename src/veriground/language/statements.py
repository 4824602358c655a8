"""One short phrase made from a caption's words, and the things that such phrases speak of."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from veriground.language import caption_words as known
from veriground.language import lexicon, phrases, words
from veriground.language.inflection import a_or_an
from veriground.language.query import GENERIC_NOUN, Span, Term
from veriground.language.roles import ANIMATE, is_modifier
from veriground.language.tokens import FUNCTION_WORDS, Token

Topic = Literal[
    "thing", "worn", "action", "relation", "position", "setting", "denial", "writing", "foreign"
]
_HE, _SHE = ("man", "boy", "male"), ("woman", "girl", "female")


class Piece(NamedTuple):
    """Some words of a statement's phrase."""

    text: str
    span: Span | None = None
    """Their place in the caption, if they are what the statement adds. The rest is context."""


def own(part: Token | Term) -> Piece:
    return Piece(part.text, part.span)


@dataclass(frozen=True)
class Statement:
    """Something that a caption says, as a phrase that stands alone."""

    topic: Topic
    pieces: tuple[Piece, ...]
    sentence: Span
    """Where its sentence stands in the caption."""
    guessed: bool = False
    """The caption hedges it."""
    faint: bool = False
    """The caption says that it is far off, blurred or half hidden."""

    @property
    def phrase(self) -> str:
        return " ".join(piece.text for piece in self.pieces)

    @property
    def span(self) -> Span:
        spans = [piece.span for piece in self.pieces if piece.span]
        return min(spans)[0], max(end for _, end in spans)

    def source(self, span: Span) -> Span | None:
        """Where some words of the phrase stand in the caption; None if they are only context."""
        found, at = [], 0
        for piece in self.pieces:
            start, end = max(span[0] - at, 0), min(span[1] - at, len(piece.text))
            if piece.span and start < end:
                found.append((piece.span[0] + start, piece.span[0] + end))
            at += len(piece.text) + 1
        return (min(found)[0], max(found)[1]) if found else None


@dataclass(eq=False)
class Mention:
    """A noun phrase of a caption, or the thing that a pronoun stands for."""

    noun: Term | None = None
    kind: str = ""
    """Empty if it names nothing to look for: "the mood", "the left side"."""
    plural: bool = False
    determiner: str = ""
    modifiers: list[Piece] = field(default_factory=list)
    colours: list[Piece] = field(default_factory=list)
    """Those of the modifiers that are colours."""
    count: Piece | None = None
    side: Term | None = None
    """Left or right."""
    placed: bool = False
    """It has a word for a place in the picture."""
    owner: "Mention | None" = None
    """Who wears it."""
    where: str = ""
    """Such as "on the left", if that picks it out from others of its sort."""

    @property
    def is_animate(self) -> bool:
        return self.kind in ANIMATE

    @property
    def is_worn(self) -> bool:
        return self.kind in words.WORN

    @property
    def is_definite(self) -> bool:
        return self.determiner in ("the", "this", "these", "those", *words.POSSESSIVES)

    def suits(self, pronoun: str) -> bool:
        word = self.noun.word if self.noun else ""
        if pronoun in ("they", "them", "their"):
            return self.plural
        if pronoun in ("it", "its"):
            return not self.plural and self.kind not in ("person", *words.WORN)
        others = _SHE if pronoun in ("he", "him", "his") else _HE
        return self.is_animate and not self.plural and word not in others

    def name(self) -> Piece:
        """As context for what else is said of it. A role is left out, as it may be the false
        word, which would then hide any other."""
        assert self.noun
        text = self.noun.text.lower()
        if self.kind == "person" and self.noun.word not in words.PERSON_WORDS:
            text = "people" if self.plural else "person"
        return Piece(f"the {text} {self.where}".strip())

    def described(self) -> list[Piece]:
        """With the words that it was introduced by."""
        assert self.noun
        pieces = [*filter(None, [self.count]), *self.modifiers, own(self.noun)]
        if self.count or self.plural or not self.determiner or self.noun.word in words.PAIRS:
            return pieces
        indefinite = self.determiner in ("a", "an", "another")
        return [Piece(a_or_an(pieces[0].text) if indefinite else "the"), *pieces]


def somebody(word: str, plural: bool = False, kind: str = "person") -> Mention:
    """One that the caption does not name in so many words."""
    text = "people" if plural and word == "person" else word
    return Mention(Term(text, (0, 0), word), kind, plural)


def mention(tokens: list[Token], caption: str) -> Mention:
    """Reads a noun phrase, leaving out what is opinion."""
    draft = phrases.read(tokens, caption, False)
    options = draft.options()
    terms = {term.span: term for each in options for term in (*each.attributes, *each.colours)}
    colours = {term.span for each in options for term in each.colours}
    found = Mention(draft.noun, "", draft.plural, draft.determiner, placed=bool(draft.positions))
    found.side = next((term for term in draft.positions if term.word in ("left", "right")), None)
    if draft.count and draft.count.term.text.lower() not in (*known.VAGUE, "one"):
        found.count = own(draft.count.term)
    elif draft.count and not draft.plural:
        found.determiner = found.determiner or "a"
    last = None
    for span, term in sorted(terms.items()):
        trails = draft.noun is not None and span >= draft.noun.span
        if trails or term.text.lower() in known.OPINIONS | known.VAGUE:
            continue
        between = caption[last : span[0]].strip(" ,-") if last else ""
        found.modifiers += [Piece(between)] * (between in ("and", "or"))
        found.modifiers += [Piece("non")] * term.negated + [own(term)]
        found.colours += [own(term)] * (span in colours)
        last = span[1]
    if draft.noun and draft.noun.text and _can_be_seen(draft.noun, tokens):
        found.kind = draft.kind or "thing"
    return found


def _can_be_seen(noun: Term, tokens: list[Token]) -> bool:
    head, last = noun.word.split()[-1], tokens[-1]
    base, ending = lexicon.verb_form(last.word) or ("", "s")
    if len(tokens) == 1 and (ending == "ed" or (ending != "s" and base in known.FINITE)):
        return False  # "gathered to watch"
    if last.word in FUNCTION_WORDS or [each.word for each in tokens] == ["the", "camera"]:
        return False
    if last.word in ("pictures", "photos", "photographs"):
        return True
    if noun.word in known.FRAMES or noun.word == GENERIC_NOUN or noun.negated:
        return False
    if head in known.FRAMES and not lexicon.kind(noun.word):
        return False
    if noun.text.lower() in known.OPINIONS | known.PARTITIVES:
        return False
    strange = not lexicon.knows(head) and head.isalpha() and not is_modifier(last)
    strange &= not head.endswith("ing")
    return bool(last.kind or lexicon.kind(noun.word) or head in words.SCENES or strange)
