"""Parts words that were typed as one, before they are taken for misspellings: "theyre", "NoHat"."""

import re
from collections.abc import Mapping
from dataclasses import replace

from veriground.language import lexicon, spelling
from veriground.language.tokens import Found, Token, rewrite

_BEFORE_IS = "there here what where who that it he she".split()
_WITHOUT_APOSTROPHE = {
    **{f"{word}s": (word, "is") for word in _BEFORE_IS},
    **{f"{word}re": (word, "are") for word in ("they", "you")},
    **{f"{word}ve": (word, "have") for word in ("i", "we", "they")},
    "im": ("i", "am"),
}
_CONTRACTED = (
    "(?:^(?:heres|whats|wheres|ive|weve)|theres|thats|whos|s?hes|theyre|theyve|youre)(?= [a-z])"
    "|^(?:its|im)(?= (?:an?|not|on|at|in|[a-z]+ing)(?: |$))"
)
_CAMEL_CASE = re.compile("[A-Za-z][a-z]+(?:[A-Z][a-z]+)+")


def _spelt_out(found: Found) -> list[Token]:
    return [replace(found.token, word=word) for word in _WITHOUT_APOSTROPHE[found.match[0]]]


def _parted(token: Token, nouns: Mapping[str, str]) -> list[Token]:
    """A class name such as "ManRidingHorse", but not "iPhone" or a model's own word."""
    is_one_word = token.tag or token.word in nouns or not _CAMEL_CASE.fullmatch(token.text)
    if is_one_word or spelling.is_word(token.word):
        return [token]
    start = token.span[0]
    parts = [
        Token(part[0], (start + part.start(), start + part.end()), part[0].lower())
        for part in re.finditer(".[a-z]+", token.text)
    ]
    everyday = all(lexicon.standing(part.word).isdecimal() for part in parts)
    return parts if everyday else [token]


def mark(phrase: str, tokens: list[Token], nouns: Mapping[str, str]) -> list[Token]:
    """Make a token of each word."""
    parted = [part for token in tokens for part in _parted(token, nouns)]
    return rewrite(phrase, parted, _CONTRACTED, _spelt_out)
