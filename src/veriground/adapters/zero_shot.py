"""A zero-shot detector as a grounding model: its best box, if that passes its threshold."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from veriground.adapters.encoders import in_batches
from veriground.adapters.protocol import Prediction
from veriground.core.boxes import Array
from veriground.runtime.detectors import Detections, ZeroShotDetector


class ZeroShot:
    def __init__(self, name: str, device: str, threshold: float | None = None) -> None:
        self._detector = ZeroShotDetector(name, device)
        self._threshold = self._detector.threshold if threshold is None else threshold

    def _prediction(self, phrase: str, found: Detections) -> Prediction:
        if not self._detector.fits(phrase):
            limit = f"{self._detector.longest} word pieces"
            return Prediction(unreadable=f"the phrase is over this model's limit of {limit}")
        box, score = tuple(np.round(found.boxes[0], 1).tolist()), round(float(found.scores[0]), 4)
        if score < self._threshold:
            return Prediction(None, score, closest=box)
        return Prediction(box, score)

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        return list(map(self._prediction, phrases, self._detector(image, phrases)))

    def embed(self, texts: Sequence[str]) -> Array:
        """OWL's own vector for a query. Grounding DINO has none, so its tokens are averaged."""
        import torch

        model = self._detector.model

        @torch.inference_mode()
        def run(rows: list[list[int]]) -> Array:
            ids = torch.tensor(rows, device=model.device)
            if clip := getattr(model, self._detector.kind, None):
                vectors = clip.text_projection(clip.text_model(input_ids=ids).pooler_output)
            else:
                vectors = model.model.text_backbone(input_ids=ids).last_hidden_state.mean(1)
            return np.asarray(vectors.float().cpu())

        tokens = self._detector.tokens(texts, truncation=True, max_length=self._detector.longest)
        return in_batches(tokens["input_ids"], run)
