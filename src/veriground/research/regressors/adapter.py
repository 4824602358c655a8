"""A trained TransVG or SwimVG as a model to be asked."""

from collections.abc import Sequence
from functools import partial

import torch
from PIL import Image

from veriground.adapters.encoders import in_batches
from veriground.adapters.protocol import Prediction
from veriground.core.boxes import Array
from veriground.research.regressors.base import Regressor
from veriground.research.regressors.canvas import place

_AT_ONCE = 32


class RegressorModel:
    """It has no confidence and never refuses."""

    def __init__(self, network: Regressor, device: str = "cpu") -> None:
        self._network, self._device = network.to(device).eval(), device
        self.embeddings = {name: partial(self._embed, name) for name in network.poolings}

    @torch.inference_mode()
    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        network, found = self._network, []
        canvas = place(image, network.config.size)
        seen = network.see(*(torch.tensor(each[None], device=self._device) for each in canvas[:2]))
        for start in range(0, len(phrases), _AT_ONCE):
            some = phrases[start : start + _AT_ONCE]
            ids, layers = network.ids(some), list[torch.Tensor]()
            boxes = network.locate(seen.expand(len(ids), -1, -1), network.read(ids), ids, layers)
            corners = canvas.to_corners(boxes.cpu().numpy()).round(1).tolist()
            attention = torch.stack(layers).mean(0).tolist()
            for phrase, box, weights in zip(some, corners, attention, strict=True):
                pieces = zip(network.pieces(phrase).spans, weights, strict=False)
                words = tuple((*span, float(f"{weight:.3g}")) for span, weight in pieces if span[1])
                found.append(Prediction(tuple(box), attention=words))
        return found

    def _embed(self, pooling: str, texts: Sequence[str]) -> Array:
        @torch.inference_mode()
        def run(rows: list[list[int]]) -> Array:
            ids = torch.tensor(rows, device=self._device)
            return self._network.embed(ids, pooling).cpu().numpy()

        return in_batches([self._network.pieces(text).ids for text in texts], run)
