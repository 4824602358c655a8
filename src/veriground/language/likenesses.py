"""Reads what a thing is like, or made of: "shaped like a heart", "built from brick"."""

from itertools import dropwhile

from veriground.language import lexicon, words
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    before_function_word,
    kind_named,
    read_as,
    rewrite_all,
    tagged,
    unread,
)

_MATERIAL = "|".join(sorted(words.MATERIALS))
_BUILT = frozenset(
    "arch bench bridge building chair church counter desk door fence floor frame gate house hut "
    "path road roof sculpture staircase statue step table vase".split()
)


def _made_of(found: Found) -> list[Token] | None:
    """A table "made of a wooden top and metal legs" has those parts."""
    after = dropwhile(lambda token: token.word in words.ARTICLES, found.after)
    said = [token.word for token in before_function_word(after)]
    materials = {*words.MATERIALS, "wooden", "material"}
    has_parts = bool(materials & {*said[:-1]}) and said[-1] not in materials
    return (read_as("with") if has_parts else tagged("made of", alone=False))(found)


def _built_of(found: Found) -> list[Token] | None:
    """A "table of wood" is made of it, while a "bag of cement" holds it."""
    built = lexicon.singular(found.previous) in _BUILT
    return tagged("made of", alone=False)(found) if built else None


def _likeness(found: Found) -> list[Token] | None:
    """A cake that looks like a car is no car, but "something that looks like a car" may be."""
    named = kind_named(found.before[-1]) == "thing" and found.previous not in words.GENERIC
    return tagged("predicate", r"shaped like \1")(found) if named else None


_RULES: tuple[tuple[str, Reader], ...] = (
    ("what (?:appears|seems) to be|what looks like", lambda found: [] if found.before else None),
    ("(?<=[a-z] )shaped like (?:an? )?[a-z]+(?: [a-z]+$)?", tagged("predicate")),
    (
        "(?<=[a-z] )(?:that |which )?(?:resembl(?:es|ing)|(?:decorated|shaped) to look like)"
        " ((?:an? )?[a-z]+)$",
        tagged("predicate", r"shaped like \1"),
    ),
    ("(?<=[a-z] )that looks like (an? [a-z]+)$", _likeness),
    (
        "(?:(?:made|designed|painted) to )?(?:looks?|looking) like|(?:appears?|seems?) to be",
        read_as("is"),
    ),
    ("(?:made|built|constructed)(?: out| up)? (?:of|from)", _made_of),
    (f"(?:made|built|constructed) with(?= (?:{_MATERIAL})$)", _made_of),
    (f"(?<=[a-z] )of(?= (?:{_MATERIAL})$)", _built_of),
    (f"({_MATERIAL}) material", read_as(r"\1")),
    ("(?:dressed|disguised)(?: up)? (?:as|like)(?: an?)? [a-z]+", tagged("predicate")),
    ("like an? [a-z]+$", lambda found: unread(found) if found.before[2:] else None),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make one token of each likeness, and of each "made of"."""
    return rewrite_all(phrase, tokens, _RULES)
