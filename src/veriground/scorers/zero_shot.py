"""An entity module that asks a zero-shot detector, and so takes any noun."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, iou, suppress
from veriground.core.errors import InputError
from veriground.core.maths import logit, sigmoid
from veriground.media.images import Frame
from veriground.runtime.detectors import ZeroShotDetector
from veriground.scorers.entity import Entity, Noun
from veriground.vision.encoder import Encoding
from veriground.vision.regions import FLOOR, Regions, carrying_cost, unpack
from veriground.vision.scene import Scene

_GAIN = 2.0
_MOST_PROPOSED = 6


class KeepingPixels:
    """An encoder whose Scenes also hold the picture, for the detector to look at."""

    def __init__(self, encoder: Encoding) -> None:
        self._encoder, self.fingerprint, self.device = encoder, encoder.fingerprint, encoder.device
        self.stamp = f"{encoder.stamp}+pixels"

    def encode(self, frame: Frame) -> Scene:
        scene, file = self._encoder.encode(frame), io.BytesIO()
        frame.pixels.save(file, "JPEG", quality=95, subsampling=0)
        return replace(
            scene, maps={**scene.maps, "pixels": np.frombuffer(file.getvalue(), np.uint8)}
        )


class OpenEntity(Entity):
    """It keeps our table of nouns, from which the parser learns their kinds."""

    def __init__(self, ours: Entity, detector: ZeroShotDetector, even: float) -> None:
        """A box at the detector's own threshold gets the logit `even`."""
        super().__init__(ours.weights, ours.settings)
        self._detector, self._even = detector, even

    def knows(self, word: str, kind: str = "") -> bool:
        return True

    def _detected(self, scene: Scene, word: str | Noun) -> tuple[Array, Array]:
        """Boxes in pixels, and their logits."""

        def detect() -> tuple[Array, Array]:
            if "pixels" not in scene.maps:
                raise InputError("this Scene lacks the pixels that another entity module needs")
            image = Image.open(io.BytesIO(scene.maps["pixels"].tobytes()))
            boxes, scores = self._detector(image, [f"a {word}"])[0]
            above = logit(scores) - logit(self._detector.threshold)
            scale = np.tile([scene.width / image.width, scene.height / image.height], 2)
            return boxes * scale, above * _GAIN + self._even

        return unpack(scene).memo((self, str(word)), detect)

    def propose(self, scene: Scene, word: str | Noun) -> Array:
        boxes, logits = self._detected(scene, word)
        return boxes[suppress(iou(boxes, boxes) > 0.6, logits, _MOST_PROPOSED)]

    def assess(self, regions: Regions, word: str | Noun) -> Array:
        boxes, logits = self._detected(regions.seen.scene, word)
        carried = (logits - carrying_cost(iou(regions.pixels, boxes))).max(axis=1)
        return np.maximum(carried, FLOOR)[:, None].astype(np.float32)

    def distinct(self, boxes: Array, assessed: Array) -> Array:
        logits = np.full(len(boxes), FLOOR, np.float32)
        kept = suppress(iou(boxes, boxes) > 0.4, assessed[:, 0])
        logits[kept] = assessed[kept, 0]
        return logits

    def heat(self, scene: Scene, word: str | Noun) -> Array:
        seen, (boxes, logits) = unpack(scene), self._detected(scene, word)
        painted = seen.coverage(boxes / seen.extent) * sigmoid(logits)[:, None]
        return painted.max(axis=0).reshape(seen.grid)
