"""Reads a verb with two objects: "throwing a dog a ball" is "throwing a ball to a dog"."""

from itertools import pairwise, takewhile

from veriground.language import lexicon
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Token,
    before_function_word,
    is_in_name,
    kind_named,
    rewrite,
    unread,
    untyped,
)

_GIVING = (
    "(?:(?:throw|toss|hand|offer|show|bring|read|sell)(?:s|es|ing)|(?:giv|serv)(?:es|ing))"
    " (?:an?|the|his|her|their)(?: [a-z]+){2,}"
)
_GIVEN = (
    "(?<=[a-z] )(?:(?:who|that) )?(?:(?:is|are|was|were)(?: being)?|being|gets?|getting)"
    " (?:given|handed|thrown|tossed|offered|shown|brought|read|sold|served)(?= [a-z])"
)
_GIFTS = ("thing", "clothing")
_OPENERS = ("a", "an", "the", "some", "his", "her", "their")


def _opens_gift(token: Token, recipient: Token) -> bool:
    """ "A woman flowers" is two things, but "the dog toys" is one."""
    if token.word in _OPENERS:
        return kind_named(recipient) in ANIMATE
    noun = lexicon.noun_form(token.word)
    return bool(noun and noun[1]) and kind_named(recipient) == "person"


def _recipient_last(found: Found) -> list[Token] | None:
    verb, *rest = found.inside
    for at, (noun, following) in enumerate(pairwise(rest[1:]), 2):
        if noun.word in FUNCTION_WORDS:
            break
        gift = [following, *takewhile(is_in_name, rest[at + 1 :])]
        if _opens_gift(following, noun) and kind_named(gift[-1]) in _GIFTS:
            to = untyped("to", rest[0].span[0])
            return [verb, *gift, to, *rest[:at], *rest[at + len(gift) :]]
    return None


def _received(found: Found) -> list[Token] | None:
    """Whoever "is handed a cup" hands nothing, and has the cup with them. "Is given a kiss" names
    no such thing."""
    gift = before_function_word(found.after[found.following in _OPENERS :])
    if not (gift and kind_named(found.before[-1]) in ANIMATE):
        return None
    acts = any(lexicon.classes(token.word).startswith("v") for token in gift)
    if acts or kind_named(gift[-1]) not in _GIFTS or gift[0].word.endswith("ing"):
        return None
    return [*unread(found), untyped("with", found.token.span[1])]


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Put the one who receives after the thing received."""
    tokens = rewrite(phrase, tokens, _GIVEN, _received)
    return rewrite(phrase, tokens, _GIVING, _recipient_last)
