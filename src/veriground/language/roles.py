"""What part a word can play in a phrase: a connective, a number, or a describing word."""

import re
from dataclasses import dataclass, field
from typing import Literal

from veriground.language import lexicon, words
from veriground.language.tokens import Token
from veriground.language.words import WORN

Role = Literal[
    "noun phrase",
    "relation",
    "verb",
    "not",
    "and",
    "or",
    "of",
    "'s",
    "is",
    "break",
    "instead",
    "except",
    "made of",
    "pronoun",
    "predicate",
    "setting",
    "both",
]

_ROLES: dict[str, Role] = {
    **dict.fromkeys((*words.RELATIONS, *words.LACKING, "with missing", "than"), "relation"),
    **dict.fromkeys(words.NEGATIONS, "not"),
    **dict.fromkeys(words.COPULAS, "is"),
    **dict.fromkeys((*words.CLAUSE_WORDS, *",;.:!?"), "break"),
    **dict.fromkeys(("and", "&", "but", "plus"), "and"),
    **dict.fromkeys(("or", "/", "nor"), "or"),
    **dict.fromkeys(words.INSTEAD, "instead"),
    **dict.fromkeys(words.EXCEPT, "except"),
    **dict.fromkeys((*words.PRONOUNS - {"her"}, "each other"), "pronoun"),
    "of": "of",
    "'s": "'s",
}
_TAG_ROLES: dict[str, Role] = {role: role for role in ("setting", "predicate", "made of", "both")}
STATES = ("open", "shut", "empty", "dry", "clean", "wet", "full")
"""Without an object, these are no verbs."""
_ALSO_FOODS = ("cream", "olive", "lime")
"""Before a noun, these are nearly always colours."""
_SHAPED_LIKE_ADJECTIVE = re.compile("un[a-z]{2,}(?:ed|en)|[a-z]{3,}(?:less|capped)")
ANIMATE = ("person", "animal")


@dataclass
class Chunk:
    role: Role
    tokens: list[Token] = field(default_factory=list)
    adverbs: list[Token] = field(default_factory=list)
    """Those that follow it, each read as an adjective: "a dog happily playing" is a happy dog."""
    base: str = ""
    """A verb's plain form, once `clauses.bind` has read it."""

    @property
    def word(self) -> str:
        return self.tokens[0].word


def role_of(token: Token | None) -> Role | None:
    """The role of a connective; None for any other word."""
    if token is None:
        return None
    return _TAG_ROLES.get(token.tag) if token.tag else _ROLES.get(token.word)


def is_number(token: Token) -> bool:
    word = token.word
    digits = word.isascii() and word.isdecimal() and len(word) < 4 and int(word) > 0
    return token.tag == "count" or (not token.tag and (word in words.NUMBERS or digits))


def is_participle(token: Token) -> bool:
    form = lexicon.verb_form(token.word)
    return form is not None and form[1] in ("ing", "ed")


def is_modifier(token: Token) -> bool:
    """Whether the word is sure to describe a noun rather than be one, if another word follows."""
    word = token.word
    closed = (words.SHADES, words.DETERMINERS, words.POSITIONS, words.TONES, _ALSO_FOODS)
    if token.tag or any(word in group for group in closed) or is_number(token):
        return True
    if role_of(token) == "or" or word in ("upside down", "inside out"):
        return True
    if word in words.PEOPLE or token.kind in WORN:
        return False
    if not token.noun and not lexicon.knows(word) and _SHAPED_LIKE_ADJECTIVE.fullmatch(word):
        return True
    classes = lexicon.classes(word)
    state = "a" in classes and lexicon.sorts(word) & {"look", "shape"} and not is_participle(token)
    return ("-" in word and not token.kind) or (
        (classes[:1] == "a" or bool(state and (not token.kind or classes[0] != "n")))
        and not token.plural
    )


def continues(token: Token | None) -> bool:
    """Whether the word can go on with a noun phrase."""
    return token is not None and not role_of(token) and token.word not in words.DETERMINERS
