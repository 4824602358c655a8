"""Splits a long caption into statements, each a short phrase that can be judged alone."""

from collections.abc import Mapping
from typing import NamedTuple

from veriground.core.errors import InputError
from veriground.core.limits import MAX_CAPTION_CHARACTERS, MAX_PHRASE_CHARACTERS
from veriground.language import caption_words as known
from veriground.language import words
from veriground.language.caption_reader import CaptionReader
from veriground.language.query import Span
from veriground.language.sentences import QUOTED, sentences
from veriground.language.statements import Statement
from veriground.language.tokens import FUNCTION_WORDS, split

_SILENT = {*FUNCTION_WORDS, *known.PARTITIVES, *words.PICTURES, *known.SHOWING} - words.NEGATIONS
_SILENT |= {f"{verb}s" for verb in known.SHOWING} | {"visible"}
"""Words that say nothing by themselves, and so are never listed as unchecked."""


class Split(NamedTuple):
    statements: list[Statement]
    unchecked: list[Span]
    """The stretches of the caption whose content words are in no statement."""


def check_caption_text(caption: str) -> None:
    if not isinstance(caption, str):
        raise InputError(f"the caption must be text, not {type(caption).__name__}")
    if len(caption) > MAX_CAPTION_CHARACTERS:
        limit = f"the limit is {MAX_CAPTION_CHARACTERS:,}"
        raise InputError(f"the caption has {len(caption):,} characters; {limit}")
    if not any(map(str.isalnum, caption)):
        raise InputError("the caption has no words")


def split_caption(caption: str, nouns: Mapping[str, str] | None = None) -> Split:
    """`nouns` are a model's own words, as for `parse`."""
    check_caption_text(caption)
    reader = CaptionReader(caption, nouns or {})
    for sentence in sentences(caption, nouns or {}):
        reader.read(sentence)
    for match in QUOTED.finditer(caption):
        reader.quote(match)
    first: dict[str, Statement] = {}
    for statement in sorted(reader.statements, key=lambda each: each.span):
        if len(statement.phrase) <= MAX_PHRASE_CHARACTERS:
            first.setdefault(statement.phrase.lower(), statement)
    said = [piece.span for each in reader.statements for piece in each.pieces if piece.span]
    return Split(list(first.values()), _left_over(caption, said + reader.spent))


def _left_over(caption: str, used: list[Span]) -> list[Span]:
    """Runs of unused words, from the first content word of each to its last."""
    covered = {at for span in used for at in range(*span)}
    runs: list[Span] = []
    is_open = False
    for token in split(caption):
        if token.span[0] in covered or token.word in ".!?;:":
            is_open = False
        elif token.word not in _SILENT:
            runs.append((runs.pop()[0] if is_open else token.span[0], token.span[1]))
            is_open = True
    return runs
