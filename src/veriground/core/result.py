"""The answer to one phrase on one picture."""

import html
import io
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from PIL import Image

from veriground.core.annotation import Mark, annotated
from veriground.core.boxes import Array, Box, as_boxes, to_pixels, union
from veriground.core.drawing import QUALITY, data_address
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
        count = len(self.matches)
        masks = [match.rle.to_array() for match in self.matches if match.rle]
        return require("supervision", "supervision").Detections(
            xyxy=as_boxes([match.box for match in self.matches]),
            mask=np.stack(masks) if masks else None,
            confidence=np.array([match.score for match in self.matches], np.float32),
            class_id=np.zeros(count, int),
            data={"class_name": np.array([self.phrase] * count, str)},
        )

    def draw(self, image: Image.Image | None = None, *, legend: bool = True) -> Image.Image:
        """The answer on a copy of the upright picture (of any size), or on a small preview.

        The legend is added under the picture. Without it, the copy has the picture's size.
        """
        if image is None and self._preview:
            image = Image.open(io.BytesIO(self._preview))
        return draw([self], image or Image.new("RGB", (480, 360), "gray"), legend)

    def crops(self, image: Image.Image) -> list[Image.Image]:
        """Each match, cut from the upright picture (of any size).

        One with a mask is RGBA, transparent outside the mask, and grown to hold all of it.
        """
        scale, crops = [image.width / self.width, image.height / self.height] * 2, []
        for match in self.matches:
            boxes = as_boxes([match.box, match.rle.box if match.rle else match.box])
            box = to_pixels(union(boxes), self.width, self.height)
            crop = image.crop(to_pixels(np.multiply(box, scale), *image.size)).convert("RGB")
            crop.info = {}
            if match.rle:
                crop.putalpha(Image.fromarray(match.rle.patch(box)).convert("L").resize(crop.size))
            crops.append(crop)
        return crops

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


def _mark(result: Result, size: tuple[int, int]) -> Mark:
    matches, failed = result.matches, result.failed
    scale = np.tile(np.divide(size, (result.width, result.height)), 2)
    notes = [f"{len(matches)} matches"] * (len(matches) > 1)
    notes += [f"not checked: {', '.join(result.unchecked)}"] * bool(result.unchecked)
    return Mark(
        result.phrase,
        result.verdict,
        result.score,
        as_boxes([match.box for match in matches]) * scale,
        [match.rle for match in matches if match.rle],
        [item.span for item in result.evidence if not item.holds and item.words in failed],
        f"({'; '.join(notes)})" if notes else "",
    )


def draw(results: list[Result], image: Image.Image, legend: bool = True) -> Image.Image:
    """Several answers about one picture, on a copy of it."""
    return annotated(image, [_mark(result, image.size) for result in results], legend)
