"""Mends common slips of grammar: "in front the house", "is play with", "without wear a hat"."""

from veriground.language import lexicon, verbs
from veriground.language.appearance import is_action
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    dropped,
    read_as,
    rewrite_all,
    untyped,
)


def _with_of(found: Found) -> list[Token]:
    return [*found.inside, untyped("of", found.token.span[1])]


def _doing(found: Found) -> list[Token] | None:
    """After "is", a verb's plain form is its -ing form, unless it can describe or qualify:
    "is open", "is hang gliding"."""
    word = found.match[0]
    is_verb = lexicon.classes(word)[:1] == "v" and lexicon.verb_form(word) == (word, "")
    other = "a" in lexicon.classes(word) or word in (*verbs.SAME_IN_PAST, *FUNCTION_WORDS)
    qualifies = found.following.endswith("ing") or lexicon.describes(found.following)
    if not is_verb or other or qualifies or not (is_action(word) and found.follows_person):
        return None
    return read_as(lexicon.present_participle(word))(found)


_RULES: tuple[tuple[str, Reader], ...] = (
    ("(?<=[a-z] )(?:in front|on top)(?= (?:an?|the) [a-z]+(?: [a-z]+)?$)", _with_of),
    ("ontop(?: of)?", read_as("atop")),
    (
        "(?<!from )(near|beside|behind|under|above|below|beneath|underneath) of(?= (?:an?|the) )",
        read_as(r"\1"),
    ),
    ("(?<=without )(?:wear|hold|have)(?= [a-z])", dropped),
    ("(?:(?<= is )|(?<= are ))[a-z]+", _doing),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave the words that were meant."""
    return rewrite_all(phrase, tokens, _RULES)
