"""Puts the verb of a yes-or-no question back before what is asked.

In "is the dog on the couch black?", only the question shows that "black" is not the couch's.
"""

from dataclasses import replace

from veriground.language import lexicon, verbs, words
from veriground.language.roles import ANIMATE, is_modifier, is_number, is_participle, role_of
from veriground.language.tokens import FUNCTION_WORDS, Token, kind_named, untyped

_LOOSE = words.MATERIALS | words.PATTERNS | {"open", "light"}
"""These also name things, but not without an article at the end of a question."""
_LINKS = ("have", "wear", "hold", "carry", "ride", "contain")
"""These are read rightly as they stand."""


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
    ends = (at for at in starts if _ends_subject(tokens[:at]) and not _ends_in_verb(tokens[:at]))
    return next(ends, 0)


def _ends_in_verb(tokens: list[Token]) -> bool:
    """Whether an object is to follow, as after "the man painting", "skiing down" and "trying to
    catch", but not after "the old painting" or "sitting down"."""
    *before, last = tokens
    earlier = lexicon.verb_form(before[-1].word.split()[0]) or ("",)
    if last.word in ("up", "down"):
        return earlier[0] not in verbs.POSTURES
    if before[-1].word == "to" and lexicon.verb_form(last.word) == (last.word, ""):
        return True
    has_doer = before[-1].kind or any(token.kind in ANIMATE for token in before)
    return _is_doing(last) and bool(has_doer or not last.kind)


def _participle(tokens: list[Token]) -> int:
    """Where "made of", "covered in" or a set phrase such as "on fire" stands."""
    for at in range(len(tokens) - 1, 0, -1):
        token, following = tokens[at], tokens[at + 1 : at + 2]
        passive = _describes(token) and is_participle(token) and not _is_doing(token)
        set_phrase = token.tag == "predicate" and not (following or token.word.startswith("with "))
        if (
            token.tag == "made of"
            or set_phrase
            or (passive and "relation" in map(role_of, following))
        ):
            return 0 if any(map(_is_doing, tokens[:at])) and passive else at
    return 0


def _action(tokens: list[Token]) -> int:
    """Where the first verb stands. A later one may be said of its object."""
    doing = (at for at, token in enumerate(tokens) if _is_doing(token) and not token.kind)
    at = next(doing, 0)
    if at and tokens[at + 1 : at + 2] and tokens[at + 1].word in ("up", "down"):
        at = next(doing, at) if tokens[at + 2 : at + 3] and _is_doing(tokens[at + 2]) else at
    return at - (at > 0 and tokens[at - 1].word == "not")


def with_copula(tokens: list[Token]) -> list[Token]:
    """For the tokens that follow an opening "is" or "are". They stay as they are where nothing
    shows the end of the subject."""
    if any(role_of(token) in ("is", "break") and token.word != "," for token in tokens):
        return tokens
    for find in (_identity, _participle, _description, _action):
        if _ends_subject(tokens[: (at := find(tokens))]):
            return [*tokens[:at], untyped("is", tokens[at].span[0]), *tokens[at:]]
    return tokens


def with_verb(tokens: list[Token]) -> list[Token]:
    """For the words that follow an opening "does", before compounds are joined. One such as "fish"
    or "bike" must then say what is done: "does the man in red fish" is "the man in red is fishing".
    """
    for at, token in enumerate(tokens[1:], 1):
        last, word = tokens[at - 1], token.word
        if lexicon.verb_form(word) != (word, "") or token.tag or word in words.PEOPLE:
            continue
        aimed = any(each.word in words.RELATIONS for each in tokens[at + 1 : at + 2])
        if word in verbs.LINKING and not aimed and kind_named(last):  # "does the cat look angry"
            return [*tokens[:at], replace(token, word=f"{word}s"), *tokens[at + 1 :]]
        if (word in verbs.LINKING and not aimed) or word in _LINKS:
            break
        dressed = last.word in words.SHADES and tokens[at - 2].word == "in"
        placed = last.word in words.POSITIONS and word not in words.PLACE_WORDS
        named = kind_named(last) and not is_modifier(last)
        compound = lexicon.knows(f"{last.word} {word}") and kind_named(last) not in (
            *ANIMATE,
            "clothing",
        )
        if word not in FUNCTION_WORDS and (dressed or placed or named) and not compound:
            doing = replace(token, word=lexicon.present_participle(word))
            return [*tokens[:at], untyped("is", token.span[0]), doing, *tokens[at + 1 :]]
    return tokens
