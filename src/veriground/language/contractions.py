"""Spells out contractions: "the dog's sleeping" owns nothing, while "the mans hat" is owned."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    FUNCTION_WORDS,
    Found,
    Reader,
    Token,
    kind_named,
    read_as,
    rewrite_all,
)

_BEFORE_IS = "that who what here there where it he she nobody everybody".split()


def _its(found: Found) -> list[Token] | None:
    """ "With it's mouth open" means "its", as "on it's side" does."""
    owns = found.previous in words.RELATIONS or found.previous.endswith("ing")
    return read_as("its")(found) if owns and found.following not in FUNCTION_WORDS else None


def _is_short_for_is(found: Found) -> list[Token] | None:
    """In "the cat's under the table" and "the dog's sleeping", nothing is owned."""
    word, later = found.following, [token.word for token in found.after[1:2]]
    placed = word in words.RELATIONS and bool(later) and later[0] in words.DETERMINERS
    doing = word.endswith("ing") and lexicon.verb_form(word) and not kind_named(found.after[0])
    said = placed or word in ("not", "a", "an") or (doing and FUNCTION_WORDS.issuperset(later))
    return read_as("is")(found) if said and kind_named(found.before[-1]) else None


def _owner(found: Found) -> list[Token]:
    """ "The mans hat" lacks its apostrophe."""
    (start, end), text = found.token.span, found.token.text
    return [
        Token(text[:-1], (start, end - 1), found.match[0][:-1]),
        Token(text[-1], (end - 1, end), "'s"),
    ]


def _plural_as_owner(found: Found) -> list[Token] | None:
    """So do "a dogs head" and "the boys shirt is red", but not "the dogs head home"."""
    owner, owned = replace(found.token, word=found.match[0][:-1]), found.after[0]
    is_plain_plural = lexicon.noun_form(found.match[0]) == (owner.word, True)
    if not (is_plain_plural and kind_named(owner) in ANIMATE and kind_named(owned)):
        return None
    acts = (lexicon.verb_form(owned.word) or ("", ""))[1] and kind_named(owned) not in words.WORN
    is_name = found.token.text.istitle() or lexicon.knows(f"{found.match[0]} {owned.word}")
    if acts or is_name:  # "a boys swings", "a Dolphins uniform"
        return None
    later = found.after[1].word if found.after[1:] else ""
    is_part = kind_named(owned) in words.WORN and not later
    is_one = found.previous != "the" and later in ("", *FUNCTION_WORDS)
    return _owner(found) if is_part or is_one or later in ("is", "has") else None


_RULES: tuple[tuple[str, Reader], ...] = (
    ("it 's(?= [a-z])", _its),
    ("|".join(rf"(?<=\b{word} )'s" for word in _BEFORE_IS), read_as("is")),
    ("(?<=[a-z] )'s(?= [a-z])", _is_short_for_is),
    ("(?:man|woman|child|lady|baby|someone)s(?= [a-z])(?! (?:an?|the) )", _owner),
    ("(?:(?<=^the )|(?<=^a )|(?<=^an )|(?<= the )|(?<= a ))[a-z]+s(?= [a-z])", _plural_as_owner),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave an "'s" just where something is owned."""
    return rewrite_all(phrase, tokens, _RULES)
