"""A phrase or a caption in pieces, for the page to mark each by its verdict."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from PIL import Image

from veriground.core.boxes import Array
from veriground.core.drawing import data_address
from veriground.core.result import Result
from veriground.grounding.explanation import Maps, tinted

Part = dict[str, Any]
Span = tuple[int, int]
_MAP_SIZE = (128, 128)


def _map_address(heat: Array, size: tuple[int, int] = _MAP_SIZE) -> str:
    image = Image.fromarray(tinted(heat, size).astype(np.uint8))
    return data_address(image.save, "png", compress_level=1)


SCALE = _map_address(np.linspace(0, 1, 64)[None], (64, 1))
"""The heat maps' colours from 0 to 1, for their legend."""


def _cut(text: str, marked: Iterable[tuple[Span, Part]]) -> list[Part]:
    """Of two spans that overlap, the second keeps what lies beyond the first."""
    parts, done = [], 0
    for (start, end), facts in sorted(marked, key=lambda each: each[0]):
        parts += [{"text": text[done:start], "state": "plain"}]
        parts += [{"text": text[max(start, done) : end], **facts}]
        done = max(end, done)
    return [part for part in (*parts, {"text": text[done:], "state": "plain"}) if part["text"]]


def words_of(result: Result, maps: Maps) -> list[Part]:
    """Each has a `state`: holds, false, doubtful, unchecked or plain."""
    marked: dict[Span, Part] = {}
    for item in result.evidence:
        state = "holds" if item.holds else "false" if item.words in result.failed else "doubtful"
        heat = {"map": _map_address(maps[item.span])} if item.span in maps else {}
        marked[item.span] = {"state": state, "score": item.score, "seen": item.seen} | heat
        marked[item.span]["read_as"] = item.read_as
    for words in result.unchecked:
        for found in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", result.phrase):
            marked.setdefault(found.span(), {"state": "unchecked"})
    return _cut(result.phrase, marked.items())


def claims_of(caption: str, claims: Iterable[Mapping[str, Any]]) -> list[Part]:
    """Each has a `state`, which is plain or a verdict, and then its number as `claim`."""
    marked = (
        ((claim["span"][0], claim["span"][1]), {"state": claim["verdict"], "claim": number})
        for number, claim in enumerate(claims)
    )
    return _cut(caption, marked)
