"""Another model's answers, in our own format."""

from PIL import Image

from veriground.adapters.protocol import Corners, Prediction
from veriground.core.boxes import Box, as_boxes, to_pixels
from veriground.core.errors import InputError
from veriground.core.result import Match, Result

Outcome = Result | InputError


def result_of(prediction: Prediction, image: Image.Image, phrase: str) -> Outcome:
    def pixels(box: Corners | None) -> Box | None:
        return to_pixels(as_boxes(box)[0].clip(-1, max(image.size)), *image.size) if box else None

    if prediction.unreadable:
        return InputError(f"the model's reply is unreadable: {prediction.unreadable}")
    box, score = pixels(prediction.box), prediction.confidence
    says = "is there" if box else "is not there"
    drew = box and box != (0, 0, *image.size)
    return Result(
        image.info.get("path"),
        *image.size,
        phrase=phrase,
        verdict="found" if box else "absent",
        score=score,
        box=box,
        matches=(Match(box, 1.0 if score is None else score),) if box else (),
        closest=box or pixels(prediction.closest),
        failed=(),
        unchecked=(),
        reason="The model drew a box." if drew else f"The model says that it {says}.",
        evidence=(),
    )
