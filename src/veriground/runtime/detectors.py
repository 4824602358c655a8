"""transformers' zero-shot detectors: Grounding DINO, OWLv2 and OWL-ViT."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from veriground.core.boxes import Array, cxcywh_to_xyxy
from veriground.core.errors import InputError
from veriground.runtime.pretrained import pretrained, torch_device, transformers

_THRESHOLDS = {"owlvit": 0.1, "owlv2": 0.1, "grounding-dino": 0.35, "mm-grounding-dino": 0.35}
"""Those of their makers' examples."""
_MOST_BOXES = 30


class Detections(NamedTuple):
    boxes: Array
    """In pixels, best first."""
    scores: Array


class ZeroShotDetector:
    """No phrase's scores depend on the others that are asked with it."""

    def __init__(self, name: str, device: str = "cpu") -> None:
        library = transformers()
        self.kind = pretrained(library.AutoConfig, name).model_type
        if self.kind not in _THRESHOLDS:
            raise InputError(f"{name}: is a {self.kind}, not Grounding DINO, OWLv2 or OWL-ViT")
        self.threshold, self._device = _THRESHOLDS[self.kind], torch_device(device)
        self._processor = pretrained(library.AutoProcessor, name)
        # A checkpoint in half precision would otherwise keep it, while its inputs are float32.
        model = pretrained(library.AutoModelForZeroShotObjectDetection, name, dtype="float32")
        self.model, self._owl = model.to(self._device).eval(), self.kind.startswith("owl")
        config = model.config
        self.longest = (
            config.text_config.max_position_embeddings if self._owl else config.max_text_len
        )
        self._lock = threading.Lock()  # A tokenizer's padding is a setting, not an argument.

    def tokens(self, phrases: Sequence[str], **options: Any) -> Any:
        texts = [phrase.encode(errors="replace").decode().lower().strip() for phrase in phrases]
        if not self._owl:  # A full stop would part the phrase in two.
            texts = [text.replace(".", " ").strip() + "." for text in texts]
        with self._lock:
            return self._processor.tokenizer(texts, **options)

    def fits(self, phrase: str) -> bool:
        return bool(len(self.tokens([phrase])["input_ids"][0]) <= self.longest)

    def __call__(self, image: Image.Image, phrases: Sequence[str]) -> list[Detections]:
        import torch

        pixels = self._processor.image_processor(images=image, return_tensors="pt").to(self._device)
        # OWLv2 pads the picture to a square, to which its boxes refer.
        extent = np.tile([max(image.size)] * 2 if self.kind == "owlv2" else image.size, 2)
        options = {"padding": True, "truncation": True, "max_length": self.longest}
        found = []
        for some in [phrases] if self._owl and phrases else [[phrase] for phrase in phrases]:
            text = self.tokens(some, return_tensors="pt", **options).to(self._device)
            with torch.inference_mode():
                output = self.model(**pixels, **text)
            logits = output.logits[0] if self._owl else output.logits[0].amax(-1, keepdim=True)
            boxes = cxcywh_to_xyxy(output.pred_boxes[0].float().cpu().numpy()) * extent
            for scores in logits.sigmoid().float().cpu().numpy().T:
                best = np.argsort(-scores, kind="stable")[:_MOST_BOXES]
                found.append(Detections(boxes[best].clip(0, np.tile(image.size, 2)), scores[best]))
        return found
