"""Reads a verb with two objects: "throwing a dog a ball" is "throwing a ball to a dog"."""

from itertools import pairwise, takewhile

from veriground.language import lexicon
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Token,
    is_in_name,
    kind_named,
    rewrite,
    untyped,
)

_GIVING = (
    "(?:(?:throw|toss|hand|offer|show|bring|read|sell)(?:s|es|ing)|(?:giv|serv)(?:es|ing))"
    " (?:an?|the|his|her|their)(?: [a-z]+){2,}"
)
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
        if _opens_gift(following, noun) and kind_named(gift[-1]) in ("thing", "clothing"):
            to = untyped("to", rest[0].span[0])
            return [verb, *gift, to, *rest[:at], *rest[at + len(gift) :]]
    return None


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Put the one who receives after the thing received."""
    return rewrite(phrase, tokens, _GIVING, _recipient_last)
