"""Reads one noun phrase: which word is the noun, and what the others say of it."""

from dataclasses import dataclass, field, replace

from veriground.language import lexicon, words
from veriground.language.chunks import ANIMATE, is_modifier, is_number
from veriground.language.query import GENERIC_NOUN, Link, Term, Thing
from veriground.language.tokens import Token

_HAIR = {"blonde": "blond", "blond": "blond", "brunette": "dark-haired", "redhead": "red-haired"}
_PIECES = ("half", "piece", "part", "portion", "slice")
_UNCHANGING = {*words.PAIRS, *words.PEOPLE, "sheep", "deer", "fish", "broccoli", "aircraft"}


def implied(word: str, at: tuple[int, int], negated: bool = False) -> Term:
    """A term that was not typed."""
    return Term("", (at[0], at[0]), word, negated)


@dataclass(eq=False)
class Draft:
    """A Thing under construction. Without a noun, it holds words said of some other thing."""

    noun: Term | None = None
    kind: str = ""
    plural: bool = False
    owned: bool = False
    """Introduced by "his", "its" and the like."""
    number: Term | None = None
    colours: list[Term] = field(default_factory=list)
    attributes: list[Term] = field(default_factory=list)
    positions: list[Term] = field(default_factory=list)
    links: list[tuple[Term, "Draft"]] = field(default_factory=list)
    alternative: "Draft | None" = None
    unchecked: list[Term] = field(default_factory=list)

    def absorb(self, other: "Draft", negated: bool = False) -> None:
        """Take over what `other` says."""

        def signed(terms: list[Term]) -> list[Term]:
            return [replace(term, negated=term.negated != negated) for term in terms]

        self.attributes += signed(other.attributes)
        self.positions += signed(other.positions)
        self.links += other.links
        self.unchecked += other.unchecked + ([other.number] if other.number else [])
        self.add_colours(signed(other.colours))

    def add_colours(self, colours: list[Term]) -> None:
        """A colour said of a person is their clothes', unless it may be meant of their skin."""
        if self.kind != "person":
            self.colours += colours
            return
        for colour in colours:
            if colour.word in words.SKIN_COLOURS:
                self.unchecked.append(colour)
            else:
                clothes = clothes_in([replace(colour, negated=False)])
                self.links.append((implied("wearing", colour.span, colour.negated), clothes))

    def all_unchecked(self) -> list[Term]:
        others = [draft for _, draft in self.links] + [self.alternative] * bool(self.alternative)
        return self.unchecked + [term for one in others if one for term in one.all_unchecked()]

    def finish(self) -> Thing:
        return Thing(
            self.noun or implied(GENERIC_NOUN, (0, 0)),
            self.kind if self.noun else "thing",
            self.plural,
            self.number,
            tuple(self.colours),
            tuple(self.attributes),
            tuple(self.positions),
            tuple(Link(relation, draft.finish()) for relation, draft in self.links),
            self.alternative.finish() if self.alternative else None,
        )


def clothes_in(colours: list[Term]) -> Draft:
    return Draft(implied("clothes", colours[0].span), "clothing", colours=colours)


def _is_noun(token: Token, run: list[Token], first: bool) -> bool:
    """Whether the last word of a run is its noun. `first` says that the phrase opens with it."""
    word, others = token.word, [each.word for each in run[:-1]]
    counted = any(other.word in words.DETERMINERS or is_number(other) for other in run[:-1])
    if word == "orange":
        return first or counted or any(other in words.POSITIONS for other in others)
    if word == "top":
        return bool(others) and not set(others) <= {"the", *words.POSITIONS}
    if word in words.GENERIC:
        return word != "one" or bool(others) or first
    if word in words.SHADES or word in words.POSITIONS or word in words.DETERMINERS:
        return False
    if (word in words.PLACE_WORDS and set(others) & words.POSITIONS.keys()) or is_number(token):
        return False
    if word in _PIECES and run[-2:-1] and run[-2].kind:
        return False  # "sandwich half"
    if word in _HAIR or word in words.SENSITIVE:
        return counted or (first and not others) or bool(token.kind and word == "skin")
    if token.noun is None:  # Unfamiliar words are taken for nouns; adjectives and verbs are not.
        familiar = lexicon.classes(word) or lexicon.verb_form(word) or "-" in word
        return not familiar or (counted and first)
    if word.endswith("ing") and lexicon.verb_form(word) and not counted and not token.kind:
        return False
    return (
        not is_modifier(token) or (bool(token.kind) and (counted or first)) or (counted and first)
    )


def _set_noun(draft: Draft, token: Token) -> None:
    noun = token.noun or token.word
    draft.noun, draft.kind, draft.plural = token.term(noun), token.kind, token.plural
    if token.word in words.GENERIC:
        draft.noun, draft.kind = token.term(GENERIC_NOUN), "thing"
    elif noun in words.PEOPLE:
        draft.noun = token.term(words.PEOPLE[noun])
    elif noun in words.RELATIVES:
        draft.noun = token.term(words.RELATIVES[noun])
        draft.unchecked.append(token.term())
    elif noun in _HAIR:
        draft.noun, draft.kind = implied("person", token.span), "person"
        draft.attributes.append(token.term(_HAIR[noun]))
    elif noun in ("skin", "complexion"):
        draft.kind = "sensitive"
    elif token.kind == "sensitive" or token.word in words.SENSITIVE:
        draft.noun, draft.kind = implied("person", token.span), "person"
        draft.unchecked.append(token.term())


def attribute_name(word: str) -> str:
    return words.ATTRIBUTE_SYNONYMS.get(word, word)


def read(run: list[Token], phrase: str, first: bool) -> Draft:
    """`run` is a chunk's tokens, of which only modifiers may be joined by "or"."""
    cut = next((at for at, token in enumerate(run[:-1]) if at and token.word in ("or", "/")), None)
    if cut is not None:  # "a red or blue shirt" is a red shirt or a blue shirt.
        noun = run[-1:] if _is_noun(run[-1], run, first) else []
        draft = read(run[:cut] + noun, phrase, first)
        draft.alternative = read(run[: cut - 1] + run[cut + 1 :], phrase, first)
        return draft
    draft = Draft(owned=run[0].word in words.POSSESSIVES)
    # "man left", "laptop top right": places may trail their noun.
    end = len(run)
    while end > 1 and not _is_noun(run[end - 1], run[:end], first):
        end -= 1
    trailing = run[end:]
    if (not trailing or not is_modifier(run[end - 1])) and _is_noun(run[end - 1], run[:end], first):
        _set_noun(draft, run[end - 1])
        run = run[: end - 1] + trailing
    _describe(draft, run, phrase)
    return draft


def _describe(draft: Draft, modifiers: list[Token], phrase: str) -> None:
    colours: list[Term] = []
    for token, following in zip(modifiers, [*modifiers[1:], None], strict=False):
        word = token.word
        if word in words.DETERMINERS or (word in words.PLACE_WORDS and draft.positions):
            continue
        if word in words.TONES and following and following.word in words.SHADES:
            draft.unchecked.append(token.term())
        elif word in words.SHADES or (word in words.FOOD_SHADES and draft.kind == "clothing"):
            colours.append(token.term())
        elif is_number(token):
            count = words.NUMBERS.get(word) or int(word)
            draft.unchecked += [draft.number] if draft.number else []
            draft.number = token.term(str(count))
        elif word in words.POSITIONS and not (draft.kind == "body" and word in ("left", "right")):
            draft.positions.append(token.term(words.POSITIONS[word]))
        elif word in words.SENSITIVE or token.kind == "sensitive" or word.endswith("-skinned"):
            draft.unchecked.append(token.term())
        else:
            name = words.PEOPLE.get(word) if draft.kind in ANIMATE else None
            draft.attributes.append(token.term(name or attribute_name(word)))
    draft.add_colours(colours)
    if draft.number and draft.noun and int(draft.number.word) > 1:
        if draft.plural or draft.noun.word in _UNCHANGING:
            draft.plural = True
        else:  # "number 7 jersey"
            draft.unchecked.append(draft.number)
            draft.number = None
