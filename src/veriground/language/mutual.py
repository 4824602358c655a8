"""Reads what things are to each other: "a dog and a cat far apart" is a dog far from a cat."""

from dataclasses import replace

from veriground.language import words
from veriground.language.pronouns import as_subject, subject_of
from veriground.language.tokens import FUNCTION_WORDS, Found, Token, kind_named, rewrite, spanning

_EACH_OTHER = "(?:each other|one another)"
_BEING = "(?:(?:that |which )?(?:are|have) (?:all |both )?)?(?:of |in )?(?:about |roughly )?"
_RESPECTS = (("size", "size"), ("height", "height"), ("colour", "colou?r"))
_WAYS = {
    "next to": f"(?:next to|close to|beside|near) {_EACH_OTHER}|close together",
    "far from": f"(?:far|far away|away) from {_EACH_OTHER}|far apart",
    "against": f"touching {_EACH_OTHER}",
    "facing away from": f"facing away from {_EACH_OTHER}|back to back",
    **{f"the same {way} as": f"{_BEING}(?:the same|equal) {said}" for way, said in _RESPECTS},
    **{f"a different {way} from": f"{_BEING}different {said}s?" for way, said in _RESPECTS},
}
"""Each relation that can be told of two boxes, to how it is said of both things at once."""
_MUTUAL = "|".join(f"({way})" for way in _WAYS.values())
_CONNECTIVES = FUNCTION_WORDS - {*words.DETERMINERS, *words.COPULAS, *words.NUMBERS}


def _related(found: Found) -> list[Token] | None:
    """Only where the phrase has named nothing but the two things, or the several."""
    relation = next(way for way, said in zip(_WAYS, found.match.groups(), strict=True) if said)
    start = len(found.inside) - len(found.match[found.match.lastindex or 0].split())
    named, mutual = found.inside[:start], found.inside[start:]
    link = spanning(found.phrase, mutual[0], mutual[-1], relation)
    joins = [at for at, token in enumerate(named) if token.word in _CONNECTIVES]
    if not joins and (subject := subject_of(replace(found, before=named))):
        other = replace(found, token=replace(link, text="", span=(link.span[1], link.span[1])))
        return [*named, link, *as_subject(other, subject)]
    if len(joins) != 1 or named[joins[0]].word != "and":
        return None
    first, second = named[: joins[0]], named[joins[0] + 1 :]
    if not (first and kind_named(first[-1]) and any(map(kind_named, second))):
        return None
    return [*first, link, *(token for token in second if token.word not in words.COPULAS)]


def mark(phrase: str, tokens: list[Token]) -> list[Token]:
    """Make a link of each such expression."""
    return rewrite(phrase, tokens, f"^(?:[a-z0-9#]+ ){{1,9}}?(?:{_MUTUAL})$", _related)
