"""Puts the verb of a yes-or-no question back before what is asked.

In "is the dog on the couch black?", only the question shows that "black" is not the couch's.
"""

from itertools import pairwise

from veriground.language import lexicon, words
from veriground.language.roles import is_modifier, is_number, is_participle, role_of
from veriground.language.tokens import Token, untyped

_FULL = ("full", "of")
_LOOSE = words.MATERIALS | words.PATTERNS | {"open", "light"}
"""These also name things, but not without an article at the end of a question."""


def _describes(token: Token) -> bool:
    word = token.word
    if role_of(token) or is_number(token) or word in words.DETERMINERS or word in words.POSITIONS:
        return False
    past = is_participle(token) and not (token.kind or word.endswith("ing"))
    return is_modifier(token) or past or word in _LOOSE


def _is_doing(token: Token) -> bool:
    return token.word.split()[0].endswith("ing") and bool(lexicon.verb_form(token.word.split()[0]))


def _ends_subject(before: list[Token]) -> bool:
    """Whether the words so far could be a whole subject: "the man in red", "the dog lying down"."""
    if len(before) < 2:
        return False
    earlier, last = before[-2:]
    if last.word in ("up", "down"):
        return _is_doing(earlier)
    if last.word in words.SHADES:
        return not (earlier.word in words.ARTICLES and last.word != "orange")
    settled = last.tag in ("setting", "predicate") or last.word in (*words.POSITIONS, "one")
    return settled or (bool(last.noun) and not (role_of(last) or is_modifier(last)))


def _description(tokens: list[Token]) -> int:
    """Where the describing words at the end begin: "not dark green or blue"."""
    at = len(tokens) - 1
    if not _describes(tokens[at]):
        return 0
    while at > 2:
        earlier, word = tokens[at - 2], tokens[at - 1].word
        if word in ("and", "or", ",") and _describes(earlier):
            at -= 2
        elif word == "not" or (word in words.TONES and tokens[at].word in words.SHADES):
            at -= 1
        else:
            break
    owned = any(token.word == "with" for token in tokens) and any(map(_is_doing, tokens[:at]))
    return 0 if owned else at  # "Is he sitting with the door open?"


def _identity(tokens: list[Token]) -> int:
    """Where "a boy" begins in "is the person with the hat a boy"."""
    starts = (at for at, token in enumerate(tokens) if token.word in ("a", "an"))
    return next((at for at in starts if _ends_subject(tokens[:at])), 0)


def _contents(tokens: list[Token]) -> int:
    """Where "made of" or "full of" stands."""
    pairs = enumerate(pairwise(tokens))
    return next((at for at, (a, b) in pairs if a.tag == "made of" or (a.word, b.word) == _FULL), 0)


def _action(tokens: list[Token]) -> int:
    """Where the first verb stands. A later one may be said of its object."""
    verbs = (at for at, token in enumerate(tokens) if _is_doing(token) and not token.kind)
    at = next(verbs, 0)
    if at and tokens[at + 1 : at + 2] and tokens[at + 1].word in ("up", "down"):
        at = next(verbs, at) if tokens[at + 2 : at + 3] and _is_doing(tokens[at + 2]) else at
    return at - (at > 0 and tokens[at - 1].word == "not")


def with_copula(tokens: list[Token]) -> list[Token]:
    """For the tokens that follow an opening "is" or "are". They stay as they are where nothing
    shows the end of the subject."""
    if any(role_of(token) in ("is", "break") and token.word != "," for token in tokens):
        return tokens
    for find in (_identity, _contents, _description, _action):
        if _ends_subject(tokens[: (at := find(tokens))]):
            return [*tokens[:at], untyped("is", tokens[at].span[0]), *tokens[at:]]
    return tokens
