"""What a grounding model must offer to be asked, audited or guarded."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from PIL import Image

from veriground.core.boxes import Array
from veriground.core.errors import VerigroundError, cause, users_code
from veriground.media.images import ImageLike, read_frame

Corners = tuple[float, float, float, float]
Embed = Callable[[Sequence[str]], Array]
"""Texts to an (N, width) array."""


@dataclass(frozen=True)
class Prediction:
    """A model's answer to one phrase: a box, a refusal (no box), or an unreadable reply."""

    box: Corners | None = None
    """(x1, y1, x2, y2) in pixels of the picture that the model was given."""
    confidence: float | None = None
    """From 0 to 1, that the phrase is true of the picture."""
    unreadable: str | None = None
    """Why the reply was neither a box nor a refusal."""
    closest: Corners | None = None
    """The best candidate of a model that refused."""
    attention: tuple[tuple[int, int, float], ...] | None = None
    """For each piece of the phrase: where it starts and ends, and the weight that it was given."""

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


class GroundingModel(Protocol):
    """It may also have `embed(texts)`, which gives an (N, width) array, for the audit's bins."""

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> Sequence[Any]:
        """For each phrase a `Prediction`, or for short a box, None or "unreadable".

        The image is upright and RGB.
        """


def _corners(value: Any) -> Corners | None:
    if value is None:
        return None
    x1, y1, x2, y2 = map(float, value)
    if isinstance(value, str) or not all(map(math.isfinite, (x1, y1, x2, y2))):
        raise ValueError("a box must be four finite numbers")
    if x2 < x1 or y2 < y1:
        raise ValueError("a box must be corners, (x1, y1, x2, y2)")
    return x1, y1, x2, y2


def as_prediction(answer: Any) -> Prediction:
    """Whatever is not a valid answer is unreadable, and never taken for a refusal."""
    try:
        if isinstance(answer, str):
            return Prediction(unreadable=answer or "an empty text")
        if isinstance(answer, Mapping):
            known = {key: answer[key] for key in vars(Prediction()) if key in answer}
            if answer and not known:
                raise ValueError('it has no "box"')
            answer = Prediction(**known)
        elif not isinstance(answer, Prediction):
            answer = Prediction(answer)
        confidence = None if answer.confidence is None else float(answer.confidence)
        if confidence is not None and not 0 <= confidence <= 1:
            raise ValueError("a confidence must lie from 0 to 1")
        pieces = tuple((int(a), int(b), float(weight)) for a, b, weight in answer.attention or ())
        checked = Prediction(_corners(answer.box), confidence, None, _corners(answer.closest))
        if answer.unreadable:
            return Prediction(unreadable=str(answer.unreadable))
        return replace(checked, attention=pieces or None)
    except (TypeError, ValueError, OverflowError) as error:
        return Prediction(unreadable=f"{answer!r:.80} is not an answer: {cause(error)}")


def ask(model: GroundingModel, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
    """The model's answers, checked. A fault in its own code is reported in one line."""
    with users_code(name := f"{type(model).__name__}.ground"):
        answers = list(model.ground(image, list(phrases)))
    if len(answers) != len(phrases):
        raise VerigroundError(f"{name} gave {len(answers)} answers to {len(phrases)} phrases")
    return [as_prediction(each) for each in answers]


def open_picture(source: ImageLike) -> Image.Image:
    """As a model is given it: upright, RGB and of full size. `info["path"]` is its file, if any."""
    frame = read_frame(source, reduce=False)
    frame.pixels.info = {"path": frame.name}
    return frame.pixels


def embeddings_of(model: object) -> dict[str, Embed]:
    """The model's text embeddings by name, the main one first."""
    main = {"own": embed} if (embed := getattr(model, "embed", None)) else {}
    return dict(getattr(model, "embeddings", None) or main)
