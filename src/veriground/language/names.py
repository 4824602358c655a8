"""Finds proper names, since who someone is must stay unchecked."""

from collections.abc import Mapping
from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.tokens import FUNCTION_WORDS, Token, spanning

_TITLES = ("mr", "mrs", "ms", "dr", "president", "senator", "named", "called")
_OF_PEOPLE = ("sexual", "phobe", "phile", "holic", "ist", "ists", "ese", "ian", "ians")
"""Endings by which a word that no lexicon has is taken to mean a sort of person."""


def _is_strange(token: Token, nouns: Mapping[str, str]) -> bool:
    word = token.word
    closed = word in FUNCTION_WORDS or word in words.BRANDS or word in words.GENERIC
    if token.tag or token.noun or closed or word in nouns or not word.isalpha():
        return False
    return not lexicon.knows(word) and not lexicon.standing(word).isdecimal()


def _length(tokens: list[Token], at: int, nouns: Mapping[str, str]) -> int:
    """How many tokens from `at` on are a person's name."""
    token, before = tokens[at], tokens[at - 1].word if at else ""
    following = tokens[at + 1] if at + 1 < len(tokens) else None
    if following and (following.tag or following.word in FUNCTION_WORDS):
        following = None
    strange = _is_strange(token, nouns)
    if strange and not following and token.word.endswith(_OF_PEOPLE):
        return 1
    if token.tag or token.word in FUNCTION_WORDS or before in words.DETERMINERS:
        return 0  # With an article it names a make: "a Bugatti".
    capitals = bool(following and token.text.istitle() and following.text.istitle())
    if not (
        strange or capitals or before in _TITLES or (following and _is_strange(following, nouns))
    ):
        return 0
    forename = lexicon.is_forename(token.word)
    named = strange and lexicon.standing(token.word) in ("person", "name")
    if following is None:
        named = named or (strange and not at and token.span[0] > 0 and token.text.istitle())
        return int(named or (before in _TITLES and (strange or forename)))
    surname = _is_strange(following, nouns)
    if (capitals and (strange or forename)) or (surname and (named or forename)):
        return 2
    form = lexicon.verb_form(following.word)
    if named and form and form[1] in ("ing", "s") and following.word not in words.KINDS:
        return int(form[1] == "ing" or not following.kind)  # "obama smiling"
    famous = strange and (forename or lexicon.standing(token.word) == "person")
    return 2 if famous and following.word not in (*words.KINDS, *nouns) else 0  # not "nikon camera"


def mark(phrase: str, tokens: list[Token], nouns: Mapping[str, str]) -> list[Token]:
    """Make one token of each name: a place's has the kind place, and a person's is sensitive."""
    result, at = [], 0
    while at < len(tokens):
        size, kind = _length(tokens, at, nouns), "sensitive"
        pair = " ".join(token.word for token in tokens[at : at + 2])
        unusual = size or any(_is_strange(token, nouns) for token in tokens[at : at + 2])
        if unusual and lexicon.standing(pair) == "landmark":
            size, kind = len(tokens[at : at + 2]), "place"
        token = tokens[at]
        if size:
            name = " ".join(each.word for each in tokens[at : at + size])
            token = spanning(phrase, token, tokens[at + size - 1], name)
            token = replace(token, noun=name, kind=kind)
        result.append(token)
        at += size or 1
    return result
