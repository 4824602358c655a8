"""How each family of vision-language models is asked for a box, and how it writes one."""

import json
import math
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from veriground.adapters.protocol import Prediction, as_prediction

Size = tuple[int, int]
_MOST_CELLS, _LEAST_CELLS = 1280, 4
_LEAST_QWEN_CELLS = 1024
"""Ollama enlarges a picture of fewer cells, and its older versions shrink one of over 1,280."""
_NARROWEST = 3
"""In cells. Qwen's processor refuses a picture that is over 200 times as long as wide."""
_OVERRUN = 0.02
_REFUSAL = re.compile(
    r"^\W*(none|null|no)\b(?!\s+(problem|idea))|\bthere (is|are) no(ne)?\b|\bno such\b"
    r"|\b(not|isn't|aren't) (present|visible|found|there|shown|in the (image|picture|photo))\b"
    r"|\bdoes(n't| not) (contain|show|have|appear)\b"
    r"|\b(cannot|can't|could not|couldn't|unable to|don't|do not) "
    r"(find|locate|see an?)\b(?! image)",
    re.IGNORECASE,
)
_NUMBER = r"\s*(\d+(?:\.\d+)?)\s*"


def _from_json(key: str, text: str) -> list[float] | None:
    """The first box of a JSON list or object, which may be fenced. None if the list is empty."""
    start = re.search(r"[\[{](?!\s*\])" if key in text else r"[\[{]", text)
    if start is None:
        raise ValueError("it holds no JSON")
    value = json.JSONDecoder().raw_decode(text, start.start())[0]
    first = value[0] if isinstance(value, list) and value else value
    box = first[key] if isinstance(first, dict) else value
    if box and not all(type(each) in (int, float) for each in box):
        raise ValueError("its box is not numbers")
    return box or None


def _from_corner_pairs(text: str) -> list[float] | None:
    found = re.search(rf"\({_NUMBER},{_NUMBER}\)\s*,\s*\({_NUMBER},{_NUMBER}\)", text)
    if found is None:
        raise ValueError("it holds no two corners")
    return list(map(float, found.groups()))


def _from_lists(text: str) -> list[float] | None:
    if found := re.search(rf"\[{_NUMBER},{_NUMBER},{_NUMBER},{_NUMBER}\]", text):
        return list(map(float, found.groups()))
    if re.search(r"\[\s*\]", text):
        return None
    raise ValueError("it holds no four numbers")


def _from_tokens(pattern: str, shift: float, text: str) -> list[float]:
    """The first box, or the box around the first outline, whose parts <sep> divides."""
    is_outline = "<poly>" in text
    run = re.search(r"<poly>.*?</poly>" if is_outline else rf"(?:{pattern}\s*)+", text, re.DOTALL)
    numbers = [int(each) + shift for each in re.findall(pattern, run[0] if run else "")]
    if len(numbers) < 4 or len(numbers) % (2 if is_outline else 4):
        raise ValueError("its location tokens make no box")
    across, down = numbers[::2], numbers[1::2]
    return [min(across), min(down), max(across), max(down)] if is_outline else numbers[:4]


def _from_yes_or_no(text: str) -> list[float] | None:
    """Yes is the whole picture."""
    said = re.match(r"(?:\W|<answer>|answer:)*(yes|no)\b(?! problem| idea)", text, re.IGNORECASE)
    if said is None:
        raise ValueError("it begins with neither yes nor no")
    return [0, 0, 1, 1] if said[1].lower() == "yes" else None


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"</?(?:s|eos|pad)>", " ", text).casefold())


def _exact_cells(size: Size, least: int) -> list[int]:
    """From `least` to the most cells, as near to the picture's shape as those allow."""
    ratio = max(size) / min(size)
    shapes = [
        (min(max(round(short * ratio), math.ceil(least / short)), _MOST_CELLS // short), short)
        for short in range(_NARROWEST, math.isqrt(_MOST_CELLS) + 1)
    ]
    best = min(shapes, key=lambda shape: abs(math.log(shape[0] / shape[1] / ratio)))
    return sorted(best, reverse=size[0] >= size[1])


class Dialect(NamedTuple):
    prompt: str
    read: Callable[[str], list[float] | None]
    """The box's four numbers, or None for a refusal. It raises if the reply is neither."""
    scale: int | None
    """What the whole width or height is written as; None for pixels of the picture as sent."""
    y_first: bool = False
    cell: int = 28
    special_tokens: bool = False
    """Whether its boxes are tokens that a server would leave out unless told."""
    chats: bool = True
    """If not, it never thinks aloud, and writes nothing or just the label for what is absent."""
    least_cells: int | None = None
    """Set if servers enlarge a smaller picture for it."""
    draws_boxes: bool = True

    def size_to_send(self, size: Size) -> Size:
        """Whole cells, and about a megapixel at most, so that no server resizes it again."""
        cells = [max(round(side / self.cell), 1) for side in size]
        exact = size[0] * size[1] / self.cell**2
        if self.least_cells:
            cells = _exact_cells(size, self.least_cells)
        elif math.prod(cells) > _MOST_CELLS:
            shrink = (_MOST_CELLS / exact) ** 0.5
            cells = [min(max(int(side / self.cell * shrink), 1), _MOST_CELLS) for side in size]
        elif math.prod(cells) < _LEAST_CELLS:
            cells = [math.ceil(side / self.cell * (_LEAST_CELLS / exact) ** 0.5) for side in size]
        return cells[0] * self.cell, cells[1] * self.cell

    def parse(self, reply: str, sent: Size, size: Size, phrase: str = "") -> Prediction:
        """`sent` is the picture's size as the model got it, and `size` its original one."""
        if not self.chats and _words(reply) in ([], _words(phrase)):
            return Prediction()
        try:
            numbers = self.read(reply)
            if numbers is None or numbers == [0] * 4:
                return Prediction()
            a, b, c, d = numbers
            extent = (self.scale or sent[0], self.scale or sent[1]) * 2
            corners = (b, a, d, c) if self.y_first else (a, b, c, d)
            shares = [value / whole for value, whole in zip(corners, extent, strict=True)]
            if not all(-_OVERRUN <= share <= 1 + _OVERRUN for share in shares):
                raise ValueError("its box lies outside the picture")
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            prose = not re.search(r"[\[{(<]\s*[\d\"{]|<loc|<poly", reply)
            if prose and _REFUSAL.search(reply.replace("’", "'").rpartition("<s>")[2]):
                return Prediction()
            wanted = "no box" if self.draws_boxes else "neither yes nor no"
            return Prediction(unreadable=f"{wanted} can be read from {reply!r:.200}")
        pairs = zip(shares, size * 2, strict=True)
        return as_prediction([round(min(max(share, 0), 1) * side, 1) for share, side in pairs])


_IN_JSON = (
    'Locate "{phrase}" in the image. Answer with a JSON list of objects with "%s" and "label". '
    "If it is not there, answer []."
)
_QWEN = Dialect(
    _IN_JSON % "bbox_2d", partial(_from_json, "bbox_2d"), None, least_cells=_LEAST_QWEN_CELLS
)
DIALECTS = {
    "qwen2-vl": Dialect(
        "Give the bounding box of <|object_ref_start|>{phrase}<|object_ref_end|>. "
        "If it is not there, say none.",
        _from_corner_pairs,
        1000,
        special_tokens=True,
    ),
    "qwen2.5-vl": _QWEN,
    "qwen3-vl": _QWEN._replace(scale=1000, cell=32),
    "gemini": Dialect(
        _IN_JSON % "box_2d" + " A box is [ymin, xmin, ymax, xmax], from 0 to 1000.",
        partial(_from_json, "box_2d"),
        1000,
        y_first=True,
    ),
    "paligemma": Dialect(
        "detect {phrase}",
        partial(_from_tokens, r"<loc(\d{4})>", 0),
        1024,
        y_first=True,
        special_tokens=True,
        chats=False,
    ),
    "florence-2": Dialect(
        "<OPEN_VOCABULARY_DETECTION>{phrase}",
        partial(_from_tokens, r"<loc_(\d{1,3})>", 0.5),
        1000,
        special_tokens=True,
        chats=False,
    ),
    "internvl": Dialect(
        "Please provide the bounding box coordinate of the region this sentence describes: "
        "<ref>{phrase}</ref>\nIf it is not there, say none.",
        _from_lists,
        1000,
        special_tokens=True,
    ),
    "yes-no": Dialect(
        'Does this image show "{phrase}"? Answer yes or no.', _from_yes_or_no, 1, draws_boxes=False
    ),
}
