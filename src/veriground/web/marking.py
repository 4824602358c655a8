"""A phrase or a caption in pieces, for the page to mark each by its verdict."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from PIL import Image

from veriground import CaptionCheck, Result
from veriground.core.boxes import Array
from veriground.core.drawing import data_address
from veriground.grounding.explanation import Maps, tinted

Part = dict[str, Any]
Span = tuple[int, int]
_MAP_SIZE = (128, 128)


def _map_address(heat: Array, size: tuple[int, int] = _MAP_SIZE) -> str:
    image = Image.fromarray(tinted(heat, size).astype(np.uint8))
    return data_address(image.save, "png", compress_level=1)


SCALE = _map_address(np.linspace(0, 1, 64)[None], (64, 1))
"""The heat maps' colours from 0 to 1, for their legend."""


def _cut(text: str, marked: Iterable[tuple[Sequence[int], Part]]) -> list[Part]:
    """Where spans overlap, the shorter one wins, and of two equal ones the later."""
    owners: list[Part] = [{"state": "plain"}] * len(text)
    for (start, end), facts in sorted(marked, key=lambda each: each[0][0] - each[0][1]):
        owners[start:end] = [facts] * (end - start)
    runs = groupby(zip(owners, text, strict=True), key=itemgetter(0))
    return [{"text": "".join(letter for _, letter in run), **facts} for facts, run in runs]


def words_of(result: Result, maps: Maps) -> list[Part]:
    """Each has a `state`: holds, false, doubtful, unchecked or plain."""
    marked: dict[Span, Part] = {}
    for item in result.evidence:
        state = "holds" if item.holds else "false" if item.words in result.failed else "doubtful"
        heat = {"map": _map_address(maps[item.span])} if item.span in maps else {}
        marked[item.span] = {"state": state, "score": item.score, "seen": item.seen} | heat
        marked[item.span] |= {"read_as": item.read_as, "module": item.module}
    for words in result.unchecked:
        for found in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", result.phrase):
            marked.setdefault(found.span(), {"state": "unchecked"})
    return _cut(result.phrase, marked.items())


def claims_of(check: CaptionCheck) -> list[Part]:
    """With the states of `words_of`. A piece of a claim also has its number, as `claim`."""
    marked, states = [], {"found": "holds", "unsure": "doubtful", "absent": "doubtful"}
    for number, claim in enumerate(check.claims):
        marked.append((claim.span, {"state": states[claim.verdict], "claim": number}))
    for number, claim in enumerate(check.claims):
        spans = (claim.failed_spans or [claim.span]) if claim.verdict == "absent" else ()
        marked += [(span, {"state": "false", "claim": number}) for span in spans]
    return _cut(check.caption, marked)
