"""Says again what a second clause leaves out: "the man has a hat but the woman doesn't"."""

from dataclasses import replace

from veriground.language import lexicon, words
from veriground.language.roles import ANIMATE
from veriground.language.tokens import (
    Found,
    Reader,
    Token,
    before_function_word,
    kind_named,
    rewrite_all,
    untyped,
)

_VERB = "is|are|does|do|has|have"
_SUBJECT = "(?:the|his|her|its|an?)(?: [a-z]+){1,2}?"
_HAVING = ("with", "wearing", "holding", "carrying", "in", "has", "wears", "holds")


def _predicate(clause: list[Token]) -> list[Token]:
    """From the main verb on, less any "not" or "no". It is empty if there is no such verb."""
    for at, token in enumerate(clause[1:], 1):
        finite = token.word in (*words.COPULAS, "have", "has")
        acts = (lexicon.verb_form(token.word) or ("", ""))[1] == "s"
        if finite or (acts and kind_named(clause[at - 1]) in ANIMATE):
            said = (each for each in clause[at:] if each.word not in ("not", ","))
            return [replace(each, word="a") if each.word == "no" else each for each in said]
    return []


def _repeated(found: Found) -> list[Token] | None:
    """Of "and the woman is too", "and so is the woman", "but the woman is not" and their like."""
    if not (predicate := _predicate(found.before)):
        return None
    if any(token.word in (*words.NEGATIONS, "and", "but") for token in predicate):
        return None
    said = [token.word for token in found.inside]
    start = said.index(found.match["subject"].split()[0], 1)
    subject = found.inside[start : start + len(found.match["subject"].split())]
    if not kind_named(subject[-1]):
        return None
    denial = [replace(token, word="not") for token in found.inside if token.word in words.NEGATIONS]
    at = int(predicate[0].word in words.COPULAS)
    joint = replace(found.inside[0], word="and")
    return [joint, *subject, *predicate[:at], *denial[:1], *predicate[at:]]


def _thing_had(found: Found) -> list[Token] | None:
    """In "a man with a red hat and a woman with a blue one", it is a hat, as it is that the
    second lacks in "a man with a hat and one without"."""
    said = [token.word for token in found.before]
    joints = [at for at, word in enumerate(said) if word in ("and", "but")]
    links = [at for at, word in enumerate(said[: joints[-1]]) if word in _HAVING] if joints else []
    if not links or joints[-1] == len(said) - 1:
        return None
    had = found.before[links[-1] + 1 :]
    name = before_function_word(had[had[0].word in words.DETERMINERS :])
    if not (name and kind_named(name[-1])):
        return None
    *link, last = found.inside
    if last.word == "without":
        return [last, untyped(name[-1].word, last.span[1])]
    return [*link, replace(last, word=name[-1].word)]


def _noun_of_the_second(found: Found) -> list[Token] | None:
    """ "A big and a small dog" are two."""
    article, first, *second, noun = found.inside
    described = all(lexicon.describes(t.word) and not kind_named(t) for t in (first, second[-1]))
    if first.word in words.SHADES or not (described and kind_named(noun)):
        return None
    return [article, first, untyped(noun.word, first.span[1]), *second, noun]


_RULES: tuple[tuple[str, Reader], ...] = (
    (f"(?:and (?:so|neither)|nor) (?:{_VERB}) (?P<subject>{_SUBJECT})$", _repeated),
    (
        f"(?:and|but|while) (?P<subject>{_SUBJECT}) (?:(?:{_VERB}) (?:too|as well|not)"
        f"|(?:does|do|has|have)n'?t)$",
        _repeated,
    ),
    (f"but (?P<subject>{_SUBJECT}) (?:{_VERB})$", _repeated),
    (f"(?:{'|'.join(_HAVING)}) an?(?: [a-z]+){{1,2}} one$|without(?: one)?$", _thing_had),
    ("^an? [a-z]+ and an? [a-z]+ [a-z]+$", _noun_of_the_second),
)


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    return rewrite_all(phrase, tokens, _RULES)
