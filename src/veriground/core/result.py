"""The answer to one phrase on one picture."""

import html
import io
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, Box, as_boxes
from veriground.core.drawing import QUALITY, Mark, data_address, draw_marks
from veriground.core.errors import require
from veriground.core.masks import Mask

Verdict = Literal["found", "absent", "unsure"]


@dataclass(frozen=True)
class Match:
    """One instance that fits the phrase."""

    box: Box
    score: float
    rle: Mask | None = field(default=None, repr=False)
    """The mask, run-length encoded, if masks were asked for."""

    @property
    def mask(self) -> Array | None:
        """(height, width) booleans over the upright original picture, decoded on each use."""
        return self.rle.to_array() if self.rle else None

    def to_dict(self) -> dict[str, Any]:
        row = {"box": list(self.box), "score": self.score}
        return row | {"mask": self.rle.to_dict()} if self.rle else row


@dataclass(frozen=True)
class Evidence:
    """What one module made of some words; `span` is their place in the phrase."""

    words: str
    span: tuple[int, int]
    module: str
    holds: bool
    score: float
    seen: str | None = None
    """What was there instead of a false colour or person word."""
    read_as: str | None = None
    """The close word that was checked in place of one that the model does not know."""

    def to_dict(self) -> dict[str, Any]:
        row = {key: value for key, value in vars(self).items() if value is not None}
        return row | {"span": list(self.span)}


@dataclass(frozen=True)
class Result:
    """Boxes are (x1, y1, x2, y2) in pixels of the upright original picture."""

    image: str | None
    width: int
    height: int
    phrase: str
    verdict: Verdict
    score: float | None
    """The probability, at even prior odds, that the checked words are true of the picture."""
    box: Box | None
    """The best match, or the union of the matches for a plural; None unless found."""
    matches: tuple[Match, ...]
    closest: Box | None
    """The best candidate, whatever the verdict."""
    failed: tuple[str, ...]
    unchecked: tuple[str, ...]
    reason: str
    evidence: tuple[Evidence, ...]
    _preview: bytes = field(default=b"", repr=False, compare=False)

    @property
    def found(self) -> bool:
        return self.verdict == "found"

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON values, as `find --json` and `batch` write it."""
        return {key: value for key, value in vars(self).items() if key != "_preview"} | {
            "box": list(self.box) if self.box else None,
            "matches": [match.to_dict() for match in self.matches],
            "closest": list(self.closest) if self.closest else None,
            "failed": list(self.failed),
            "unchecked": list(self.unchecked),
            "evidence": [item.to_dict() for item in self.evidence],
        }

    def to_supervision(self) -> Any:
        """The matches as `supervision.Detections`, with their masks if any; empty unless found."""
        count, masks = (
            len(self.matches),
            [match.rle.to_array() for match in self.matches if match.rle],
        )
        return require("supervision", "supervision").Detections(
            xyxy=as_boxes([match.box for match in self.matches]),
            mask=np.stack(masks) if masks else None,
            confidence=np.array([match.score for match in self.matches], np.float32),
            class_id=np.zeros(count, int),
            data={"class_name": np.array([self.phrase] * count, str)},
        )

    def draw(self, image: Image.Image | None = None) -> Image.Image:
        """The answer on a copy of the upright picture (of any size), or on a small preview."""
        if image is None and self._preview:
            image = Image.open(io.BytesIO(self._preview))
        return draw([self], image or Image.new("RGB", (480, 360), "gray"))

    def __str__(self) -> str:
        score = "" if self.score is None else f" {self.score:.2f}"
        box = f" {list(self.box)}" if self.box else ""
        return f"{self.verdict}{score}  {' '.join(self.phrase.split())}{box}\n  {self.reason}"

    def _repr_html_(self) -> str:
        source = data_address(self.draw().save, "jpeg", quality=QUALITY)
        phrase, reason = html.escape(self.phrase), html.escape(self.reason)
        return (
            f'<figure style="margin:0"><img src="{source}" alt="{phrase}"><figcaption>'
            f"<b>{self.verdict}</b>: {phrase}<br>{reason}</figcaption></figure>"
        )


def draw(results: list[Result], image: Image.Image) -> Image.Image:
    """Several answers about one picture, on a copy of it."""
    marks = []
    for result in results:
        scale = [image.width / result.width, image.height / result.height] * 2
        boxes = as_boxes([match.box for match in result.matches]) * scale
        false = [
            item.span for item in result.evidence if not item.holds and item.words in result.failed
        ]
        marks.append(Mark(result.phrase, result.verdict, result.score, boxes, false))
    return draw_marks(marks, image)
