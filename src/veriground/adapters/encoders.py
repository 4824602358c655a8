"""Any text encoder of the model hub, as one vector for each caption."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.runtime.pretrained import pretrained, torch_device, transformers

POOLINGS = ("pooler", "cls", "mean", "eos")
_TOKENS_AT_ONCE = 1024
_LONGEST = 512


def in_batches(rows: Sequence[list[int]], run: Callable[[list[list[int]]], Array]) -> Array:
    """Texts of one length go together, so that nothing is spent on padding."""
    by_length = defaultdict(list)
    for index, row in enumerate(rows):
        by_length[len(row)].append(index)
    order, parts = [], []
    for length, indices in by_length.items():
        step = max(_TOKENS_AT_ONCE // length, 1)
        for start in range(0, len(indices), step):
            parts.append(run([rows[index] for index in indices[start : start + step]]))
        order += indices
    return np.concatenate(parts)[np.argsort(order)]


class HubEncoder:
    """Of a model with two towers, such as CLIP, only the text tower and its projection are kept.

    Without a `pooling` it is eos for such a tower, mean for a sentence encoder or a model without
    a trained pooler, and otherwise pooler.
    """

    def __init__(self, name: str, pooling: str | None = None, device: str = "cpu") -> None:
        library = transformers()
        model, loading = pretrained(
            library.AutoModel, name, dtype="float32", output_loading_info=True
        )
        self._tokenizer = pretrained(library.AutoTokenizer, name)
        self._projection = getattr(model, "text_projection", None)
        tower = getattr(model, "text_model", None)
        if model.config.is_encoder_decoder:
            model = model.get_encoder()
        if tower is None and model.main_input_name != "input_ids":
            raise InputError(f"{name}: is not a text encoder")
        untrained = any("pooler" in key for key in loading["missing_keys"])
        has_pooler = tower is not None or (getattr(model, "pooler", None) and not untrained)
        if pooling == "pooler" and not has_pooler:
            raise InputError(f"{name}: has no trained pooler; choose --pooling cls, mean or eos")
        plain = "pooler" if has_pooler and "sentence-transformers" not in name else "mean"
        self.pooling = pooling or ("eos" if tower is not None else plain)
        self._model, self._device = (tower or model).eval(), torch_device(device)
        model.to(self._device)
        self._longest = min(self._tokenizer.model_max_length, _LONGEST)

    def __call__(self, texts: Sequence[str]) -> Array:
        texts = [text.encode(errors="replace").decode() for text in texts]
        rows = self._tokenizer(texts, truncation=True, max_length=self._longest)["input_ids"]
        return in_batches(rows, self._run)

    def _run(self, rows: list[list[int]]) -> Any:
        import torch

        with torch.inference_mode():
            output = self._model(input_ids=torch.tensor(rows, device=self._device))
            tokens = output.last_hidden_state
            ways = {"cls": tokens[:, 0], "eos": tokens[:, -1], "mean": tokens.mean(1)}
            pooled = output.pooler_output if self.pooling == "pooler" else ways[self.pooling]
            if self._projection is not None:
                pooled = self._projection(pooled)
            return pooled.float().cpu().numpy()
