"""Is this box a theodolite? A zero-shot detector looks at the picture, and takes any noun."""

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import Array, iou, nms
from veriground.core.errors import InputError
from veriground.core.maths import logit, sigmoid
from veriground.language.claims import Claim
from veriground.runtime.detectors import ZeroShotDetector
from veriground.scorers.scorer import Context, Resources, Scorer, Scores
from veriground.vision.candidates import Candidates
from veriground.vision.regions import FLOOR, carrying_cost, unpack
from veriground.vision.scene import Scene

_GAIN = 2.0
_MOST_PROPOSED = 6


class ZeroShotScorer(Scorer):
    name, kinds, cost = "entity", ("noun",), "costly"

    def __init__(self, resources: Resources) -> None:
        name = resources.detector
        self._detector = ZeroShotDetector(name, resources.device) if name else None
        gain, offset, _ = resources.parts["calibration"].settings["groups"]["entity"]
        self._even = -offset / gain
        """The logit of a box at the detector's own threshold, which is calibrated to 0."""

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        return self._detector is not None

    def _detected(self, claim: Claim, scene: Scene) -> tuple[Array, Array]:
        """Boxes in pixels, and their logits."""

        def detect() -> tuple[Array, Array]:
            assert self._detector
            if (image := scene.crop()) is None:
                raise InputError("this Scene lacks the pixels that another entity module needs")
            boxes, scores = self._detector(image, [f"a {claim.word}"])[0]
            above = logit(scores) - logit(self._detector.threshold)
            scale = np.tile([scene.width / image.width, scene.height / image.height], 2)
            return boxes * scale, above * _GAIN + self._even

        return unpack(scene).memo((self, claim.word), detect)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        boxes, logits = self._detected(claim, candidates.scene)
        carried = (logits - carrying_cost(iou(candidates.pixels, boxes))).max(axis=1)
        return Scores(np.maximum(carried, FLOOR).astype(np.float32), claim.role)

    def propose(self, claim: Claim, scene: Scene) -> Array:
        boxes, logits = self._detected(claim, scene)
        return boxes[nms(iou(boxes, boxes) > thresholds.SAME_MATCH, logits, _MOST_PROPOSED)]

    def heat(self, claim: Claim, scene: Scene) -> Array:
        seen, (boxes, logits) = unpack(scene), self._detected(claim, scene)
        painted = seen.coverage(boxes / seen.extent) * sigmoid(logits)[:, None]
        return painted.max(axis=0).reshape(seen.grid)
