"""Groups tokens into noun phrases and the connectives between them."""

from dataclasses import dataclass, field
from typing import Literal

from veriground.language import lexicon, words
from veriground.language.tokens import Token
from veriground.language.words import WORN

Role = Literal["noun phrase", "relation", "verb", "not", "and", "or", "of", "'s", "is", "break"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(words.RELATIONS, "relation"),
    **dict.fromkeys(words.NEGATIONS, "not"),
    **dict.fromkeys(words.COPULAS, "is"),
    **dict.fromkeys((*words.CLAUSE_WORDS, *",;.:!?"), "break"),
    **dict.fromkeys(("and", "&", "but", "plus"), "and"),
    **dict.fromkeys(("without", "lacking", "minus", "sans"), "relation"),
    "or": "or",
    "/": "or",
    "of": "of",
    "'s": "'s",
}
ANIMATE = ("person", "animal")


@dataclass
class Chunk:
    role: Role
    tokens: list[Token] = field(default_factory=list)


def is_number(token: Token) -> bool:
    return token.word in words.NUMBERS or (token.word.isdecimal() and len(token.word) < 3)


def is_modifier(token: Token) -> bool:
    """Whether the word is sure to describe a noun rather than be one, if another word follows."""
    word = token.word
    closed = (words.SHADES, words.DETERMINERS, words.POSITIONS, words.TONES, words.FOOD_SHADES)
    if any(word in group for group in closed) or is_number(token) or _ROLES.get(word) == "or":
        return True
    if word in words.PEOPLE or token.kind in WORN:
        return False
    return ("-" in word and not token.kind) or (
        lexicon.classes(word)[:1] == "a" and not token.plural
    )


def _is_verb(token: Token, run: list[Token], following: Token | None) -> bool:
    """Whether the word, after the noun that ends `run`, says what that noun does."""
    form = lexicon.verb_form(token.word)
    if form is None or any(
        token.word in each for each in (words.SHADES, words.POSITIONS, words.PEOPLE)
    ):
        return False
    base, ending = form
    object_follows = following is not None and following.word in words.DETERMINERS
    if token.noun is None or object_follows:
        return bool(ending) or not is_modifier(token)
    if base == "watch":
        return run[-1].kind in ANIMATE or not run[-1].kind
    verbal = lexicon.classes(base)[:1] == "v"
    if ending == "ing":
        listed = token.word in words.KINDS or token.word in words.SYNONYMS  # "winter clothing"
        return not token.kind or run[-1].kind in ANIMATE or (verbal and not listed)
    if ending == "s":
        singular = run[0].word in words.SINGULAR and token.word not in words.PAIRS
        acts = run[-1].kind in ANIMATE and token.kind not in WORN and following is not None
        return singular or acts or (verbal and token.kind not in WORN)
    return ending == "ed" or (run[-1].plural and token.kind not in WORN)


def _starts_anew(token: Token, run: list[Token], following: Token | None) -> bool:
    """Whether the word cannot belong to the noun phrase that `run` has so far."""
    last = run[-1]
    if token.word in words.DETERMINERS or is_number(token):
        return not is_modifier(last) or (
            token.word in words.DETERMINERS and last.word in words.SHADES
        )
    if is_modifier(last) or not last.noun:
        return False
    if last.word in words.PEOPLE and following and following.kind in ANIMATE:
        return False  # "a baby black bear"
    if token.word in words.SHADES or token.word in words.TONES:
        return bool(last.kind)
    if token.kind in ANIMATE:
        return last.kind in WORN  # "blue shirt guy"
    if last.kind in WORN and token.kind in WORN:
        return last.plural or last.word in words.PAIRS
    if token.kind in WORN and last.word in words.PEOPLE:
        return last.word != "baby"  # "man glasses"
    return bool(last.kind) and is_modifier(token) and not token.kind


def _joins_modifiers(run: list[Token], following: Token | None) -> bool:
    """Whether an "and", "or" or comma stands between two describing words."""
    if not run or following is None or not is_modifier(run[-1]) or is_number(run[-1]):
        return False
    if _ROLES.get(run[-1].word) or _ROLES.get(following.word):
        return False
    opens = following.word in words.DETERMINERS or is_number(following)
    return is_modifier(following) and not opens


def chunk(tokens: list[Token]) -> list[Chunk]:
    tokens = [token for token in tokens if token.word not in words.FILLERS]
    chunks: list[Chunk] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        run = chunks[-1].tokens if chunks and chunks[-1].role == "noun phrase" else []
        role = _ROLES.get(token.word)
        if token.word == "that" and not chunks:
            continue
        if role in ("and", "or") or token.word == ",":
            if _joins_modifiers(run, following):
                run += [token] * (role == "or")
                continue
        elif role == "relation" and run and run[-1].word in words.DETERMINERS and token.noun:
            role = None  # "a ride", "the inside"
        elif role is None and _acts(token, chunks, following):
            role = "verb"
        if role:
            chunks.append(Chunk(role, [token]))
        elif run and not _starts_anew(token, run, following):
            run.append(token)
        else:
            chunks.append(Chunk("noun phrase", [token]))
    return chunks


def _acts(token: Token, chunks: list[Chunk], following: Token | None) -> bool:
    if not chunks:
        return False
    before = chunks[-1]
    if before.role == "noun phrase":
        last = before.tokens[-1]
        if is_modifier(last) and last.word != "one":
            # "a man in red running", but not "a red running shoe".
            describes = following is not None and following.word not in _ROLES
            describes = (
                describes and following is not None and following.word not in words.DETERMINERS
            )
            bare = before.tokens[0].word not in words.DETERMINERS or last.word in words.POSITIONS
            return (
                bare
                and not describes
                and not token.kind
                and _is_verb(token, before.tokens, following)
            )
        return bool(last.noun) and _is_verb(token, before.tokens, following)
    form = lexicon.verb_form(token.word)
    if form is None or (is_modifier(token) and form[1] != "ing"):
        return False
    if before.role == "relation":
        return before.tokens[0].word == "to" and not form[1] and not token.kind
    if before.role in ("of", "'s") or len(chunks) == 1:
        return False
    if form[1] == "ing":
        return before.role == "is" or token.word not in words.KINDS
    if before.role == "verb":
        return False
    return not token.kind or (lexicon.classes(form[0])[:1] == "v" and token.kind not in WORN)
