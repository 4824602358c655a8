"""Splits a phrase into tokens, joining the words that belong together."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from veriground.language import lexicon, words
from veriground.language.query import Term

_WORD = re.compile(
    r"(?<=\w)\s?['’]\s?s\b|(?:[^\W_][\u0300-\u036f]*)+(?:['’]t\b)?|[,;.:!?&/]", re.IGNORECASE
)
_LONGEST = 5
_FIXED = {
    *words.SHADES,
    *words.RELATIONS,
    *words.POSITIONS,
    *words.FILLERS,
    *words.PICTURES,
    *words.PEOPLE,
    *words.SENSITIVE,
    *words.ATTRIBUTE_SYNONYMS,
}
_OPENS_NO_COMPOUND = {*words.SHADES, *words.POSITIONS, *words.DETERMINERS, *words.NUMBERS}
_OPENS_NO_COMPOUND |= {*words.RELATIONS, *words.PEOPLE, *words.SENSITIVE, *words.NEGATIONS}


@dataclass(frozen=True)
class Token:
    text: str
    span: tuple[int, int]
    word: str
    """In lower case, without accents."""
    noun: str | None = None
    """Its singular, if it can be a noun."""
    plural: bool = False
    kind: str = ""

    def term(self, word: str | None = None, negated: bool = False) -> Term:
        return Term(self.text, self.span, word or self.word, negated)


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold().replace("’", "'").replace(" ", ""))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _as_noun(word: str, nouns: Mapping[str, str]) -> tuple[str, bool, str] | None:
    """Singular, whether plural, and kind. `nouns` are a model's own, which may not be English."""
    form = lexicon.noun_form(word)
    if form is None:
        known = next((base for base in (word, *lexicon.singulars(word)) if base in nouns), None)
        if known is None:
            return None
        form = known, known != word
    noun = words.SYNONYMS.get(form[0], form[0])
    return noun, form[1] and noun not in words.PAIRS, _kind(noun, nouns)


def _kind(noun: str, nouns: Mapping[str, str]) -> str:
    settled = noun in words.KINDS or noun in words.SENSITIVE
    return nouns[noun] if noun in nouns and not settled else lexicon.kind(noun)


def _is_compound(parts: list[str], nouns: Mapping[str, str]) -> bool:
    """Whether the words name one thing, rather than describing the last of them."""
    found = _as_noun(" ".join(parts), nouns)
    if not found or not found[2]:
        return False
    if found[0] in words.KINDS or found[0] in nouns:
        return True
    last = lexicon.noun_form(parts[-1])
    if parts[0] in _OPENS_NO_COMPOUND or (last and last[0] in words.PEOPLE):
        return False
    describes = lexicon.classes(parts[0])[:1] == "a"
    acts = lexicon.classes(last[0] if last else "")[:1] == "v" or parts[-1].endswith("ing")
    return not describes and not acts and found[2] != "sensitive"


def _joined(parts: list[str], gaps: list[str], nouns: Mapping[str, str]) -> str | None:
    """The one word that these words make, if they do."""
    if any(gap.strip() not in ("", "-", "_") for gap in gaps):
        return None
    spaced, hyphenated = " ".join(parts), "-".join(parts)
    for word in (spaced, hyphenated):
        if word in _FIXED or word in words.SYNONYMS or word in words.KINDS:
            return word
    if len(parts) == 2 and parts[1] in ("haired", "skinned", "sleeved", "eyed"):
        return hyphenated
    if gaps == ["-"] and parts[1] == "hair":
        return f"{parts[0]}-haired"
    if _is_compound(parts, nouns):
        return spaced
    if set(gaps) == {"-"} and not {*parts} & {*words.SHADES, *words.NEGATIONS}:
        return hyphenated
    return None


def tokenise(phrase: str, nouns: Mapping[str, str]) -> list[Token]:
    spans = [match.span() for match in _WORD.finditer(phrase)]
    plain = [_plain(phrase[start:end]) for start, end in spans]
    gaps = [phrase[a[1] : b[0]] for a, b in pairwise(spans)]
    tokens, start = [], 0
    while start < len(spans):
        word, stop = plain[start], start + 1
        for end in range(min(start + _LONGEST, len(spans)), start + 1, -1):
            if joined := _joined(plain[start:end], gaps[start : end - 1], nouns):
                word, stop = joined, end
                break
        span = spans[start][0], spans[stop - 1][1]
        noun = _as_noun(word, nouns) or (None, False, "")
        tokens.append(Token(phrase[span[0] : span[1]], span, word, *noun))
        start = stop
    return tokens
