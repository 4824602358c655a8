"""Reads the shorthand of class names and alerts: "helmet on", "dog detected", "bus (vehicle)"."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    dropped,
    is_name,
    kind_named,
    rewrite_all,
    spanning,
    unread_part,
    untyped,
)

_NAME = "[a-z]+(?: [a-z]+){0,2}?"
_KEYS = "object|type|class|category|colou?r|material|pattern|state|size|action|pose|position"
"""What a record's fields are called, as in "type: car, colour: red"."""


def _before_equals(found: Found) -> list[Token] | None:
    is_key = found.phrase[found.token.span[1] :].lstrip().startswith("=")
    return [untyped(",", found.token.span[0])] * bool(found.before) if is_key else None


def _is_there(found: Found) -> list[Token] | None:
    """A "birthday present" is a gift, but a "dog present" is a dog."""
    if not kind_named(found.before[-1]):
        return None
    maybe_gift = found.match[0] == "present" and kind_named(found.before[-1]) == "place"
    return None if maybe_gift or found.previous in words.SCENES else []


def _absent(found: Found) -> list[Token] | None:
    name = found.inside[: found.match[1].count(" ") + 1]
    said = spanning(found.phrase, found.inside[len(name)], found.inside[-1], "no")
    return [said, *name] if is_name(name) else None


def _worn_or_not(found: Found) -> list[Token] | None:
    """ "Helmet on" and "missing helmet" speak of someone, and "lights on" of the lights."""
    state = next(token for token in found.inside if token.word in ("on", "off", "missing"))
    name = [token for token in found.inside if token is not state]
    last_two = replace(name[-1], word=" ".join(token.word for token in name[-2:]))
    if not is_name(name) or "person" in map(kind_named, name):
        return None
    if "clothing" not in (kind_named(name[-1]), kind_named(last_two)):
        return None
    return [replace(state, word="with" if state.word == "on" else "without"), *name]


def _usual_sense(found: Found) -> list[Token] | None:
    """The bracket of "orange (fruit)" only says which sense is meant. A rarer sense, as in "mouse
    (animal)", is judged with both words."""
    opening = found.phrase.find("(", found.token.span[0])
    name = [token for token in found.inside if token.span[1] <= opening]
    sense = found.inside[len(name) :]
    if not (name and is_name(sense) and found.phrase.rstrip().endswith(")")):
        return None
    noun = " ".join(token.word for token in name)
    sort = words.SYNONYMS.get(sense[-1].word, sense[-1].word)
    entry = lexicon.entry(words.SYNONYMS.get(noun, noun))
    if entry is None or entry.kind != lexicon.kind(sort):
        return None
    if sort in entry.close or noun in words.BROAD.get(sort, ()):
        return name
    return [*name, *unread_part(found, sense)] if sort in words.BROAD else None


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"(?:^|(?<=[,;] ))(?:{_KEYS}) :(?= [a-z])", dropped),
    (f"(?:{_KEYS})(?= [a-z])", _before_equals),
    (f"^({_NAME}) (?:absent|missing|not (?:detected|present|found))$", _absent),
    ("(?<=[a-z] )(?:(?:is|are) )?(?:detected|found)$|(?<=[a-z] )present$", _is_there),
    (f"^{_NAME} (?:on|off)$|^missing {_NAME}$", _worn_or_not),
    ("^[a-z]+(?: [a-z]+){1,4}$", _usual_sense),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Leave the plain words for each."""
    return rewrite_all(phrase, tokens, _RULES)
