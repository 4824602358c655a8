"""Do these lines say that? Compares text as typed with text as read, which may have slips."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from veriground.language import lexicon
from veriground.vision.writing import Line

NOT_SAID = -3.0
_EXACT = 4.5
"""The logit of text that was read letter for letter, with full confidence."""
_DOUBT, _DOUBT_OF_ONE_SIGN, _DOUBT_OF_A_SHAPE = 5.0, 12.0, 24.0
"""What it loses as the confidence falls from 1 to 0. Poles, wheels and eyes are read as 1 and 0."""
_SLIPS, _SLIPS_IN_DOUBT, _MOST_SLIPS = 0.13, 0.8, 0.36
"""The share of letters that may be wrong, how much more for each unit of doubt, and the most."""
_FIRM = 0.85
"""From this confidence on, a number, a short word or an English word was read as it is written."""
_TWINS = ("o0", "il1")
_ALIKE = ("s5", "b8", "z2", "g6", "d0")
_WORD = re.compile(r"\d+(?:[.,:]\d+)+|[^\W_]+")
_FEWEST_BYTES = 6
"""So long a text may lie inside a word, since spaces are often missed and Chinese has none."""


class Match(NamedTuple):
    logit: float
    lines: tuple[Line, ...] = ()
    """Those that hold the text, in its order."""


def words_of(text: str) -> tuple[str, ...]:
    """In small letters, without accents or punctuation."""
    letters = unicodedata.normalize(
        "NFKD", re.sub("['’ー]", "", text.casefold()).replace("&", " and ")
    )
    return tuple(_WORD.findall("".join(x for x in letters if not unicodedata.combining(x))))


def likeness(wanted: str, lines: Sequence[Line]) -> float:
    """The logit that the lines say the `wanted` text."""
    return best_match(wanted, lines).logit


def best_match(wanted: str, lines: Sequence[Line]) -> Match:
    """The text may be part of a line, or run on from the end of one to the start of another.
    Text without a word is matched by any legible line."""
    words = words_of(wanted)
    if not words:
        legible = tuple(line for line in lines if line.text)
        return Match(max(map(_sureness, legible), default=NOT_SAID), legible)
    pieces = sorted((*piece, line) for line in lines for piece in _pieces(words, line))
    reached = {0: Match(_EXACT)}
    for start, end, logit, line in pieces:
        if (before := reached.get(start)) and line not in before.lines:
            match = Match(min(before.logit, logit), (*before.lines, line))
            reached[end] = max(reached.get(end, match), match, key=lambda each: each.logit)
    return reached.get(len(words), Match(NOT_SAID))


def resemblance(wanted: str, line: Line) -> float:
    """From 0 to 1, for choosing which of several wrong lines to quote."""
    return SequenceMatcher(None, "".join(words_of(wanted)), "".join(words_of(line.text))).ratio()


def _sureness(line: Line) -> float:
    is_shape = line.text.lower() in "".join(_TWINS)
    doubt = _DOUBT if line.text[1:] else _DOUBT_OF_A_SHAPE if is_shape else _DOUBT_OF_ONE_SIGN
    return _EXACT - doubt * (1 - line.confidence)


def _runs(count: int, parts: int) -> Iterator[tuple[int, int, int, int]]:
    """Which of `count` wanted words may stand for which of a line's `parts`, as two ranges."""
    for start in range(count):
        for end in range(start + 1, min(start + 2 * parts + 8, count) + 1):
            for first in range(1 if start else parts):
                longest = min(first + 2 * (end - start) + 8, parts)
                lasts = range(first + 1, longest + 1) if end == count else (parts,)
                yield from ((start, end, first, last) for last in lasts)


@lru_cache(maxsize=4096)
def _pieces(wanted: tuple[str, ...], line: Line) -> list[tuple[int, int, float]]:
    """Each range of the wanted words that the line holds, with its logit."""
    read, found = words_of(line.text), []
    for start, end, first, last in _runs(len(wanted), len(read)) if read else ():
        text, run = "".join(wanted[start:end]), "".join(read[first:last])
        if last - first > 1 and end - start == 1 and text.isdecimal() and len(read) > last - first:
            continue  # Two numbers in a row are not one.
        if text.isdecimal() and run.isalpha() and len(read) > 1:
            continue  # The first word of "I love you" is no 1.
        within = len(text.encode()) >= _FEWEST_BYTES and text in run and not text.isdecimal()
        if text == run or (within and last - first == 1 and not lexicon.knows(run)):
            found.append((start, end, _sureness(line)))
        elif len(text) < 4 or SequenceMatcher(None, text, run).quick_ratio() > 0.5:
            cost = _slips(text, read[first:last], line.confidence)
            found += [(start, end, _sureness(line) * (1 - cost))] * (cost < 1.5)
    return found


def _slips(text: str, read: tuple[str, ...], confidence: float) -> float:
    """The edit distance, as a share of what slips of reading can account for."""
    slip = 1 / (len(text) * min(_SLIPS + _SLIPS_IN_DOUBT * (1 - confidence), _MOST_SLIPS))
    letters: list[tuple[str, float]] = []
    for word in read:
        firm = confidence >= _FIRM and (len(word) < 3 or lexicon.standing(word).isdecimal())
        letters += [(letter, 2.0 if firm or word.isdecimal() else slip) for letter in word]
    costs = [0.0]
    for _, cost in letters:
        costs.append(costs[-1] + cost)
    for wanted in text:
        least = 2.0 * wanted.isdecimal()
        previous, costs = costs, [costs[0] + max(letters[0][1], least)]
        for at, (letter, cost) in enumerate(letters):
            swap = _swap(wanted, letter, slip, max(cost, least))
            costs.append(
                min(previous[at] + swap, previous[at + 1] + max(cost, least), costs[at] + cost)
            )
    return costs[-1]


def _swap(wanted: str, read: str, slip: float, usual: float) -> float:
    if wanted == read:
        return 0.0
    if any(wanted in group and read in group for group in _TWINS):
        return min(slip / 4, 0.3) if (wanted + read).strip("il") else usual / 2
    return slip / 3 if any({wanted, read} == {*pair} for pair in _ALIKE) else usual
