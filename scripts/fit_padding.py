"""Fit how SigLIP 2's text tower predicts most of its padding instead of computing it.

usage: python scripts/fit_padding.py DATA    (needs the train extra)

For each length of text it chooses the padding positions worth computing, and regresses the other
positions' keys and values on theirs. Afterwards run measure_ranges.py for siglip-text.
"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from measure_ranges import siglip_texts
from safetensors.numpy import save_file

from veriground.runtime import hub, manifest, siglip
from veriground.runtime.adapters import adapted
from veriground.runtime.ops import Tensor
from veriground.runtime.siglip import HEADS, LAYERS, TEXT_LENGTH, WIDTH
from veriground.runtime.siglip_text import FULL, siglip_ids, text_inputs
from veriground.runtime.torch_ops import TorchNetwork

COMPUTED = {8: 28, 12: 40}
"""For texts of up to so many tokens, how many positions are computed."""
TEXTS, BATCH = 160, 8
RIDGE = 1e-4


class Recorder:
    """Passes operations on, and notes every layer's keys, values and attention."""

    def __init__(self) -> None:
        self.seen: dict[int, list[np.ndarray]] = defaultdict(list)
        self.attention = np.zeros(TEXT_LENGTH)

    def __call__(self, ops: Any) -> dict[str, Tensor]:
        self.ops, self.index = ops, 0
        return siglip.text(self)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.ops, name)

    def attend(self, q: Tensor, k: Tensor, v: Tensor, heads: int) -> Tensor:
        for x in (k, v):
            self.seen[self.index].append(x.numpy())
            self.index += 1
        queries, keys = (x.unflatten(2, (heads, -1)).transpose(1, 2) for x in (q, k))
        shares = (queries @ keys.mT / (WIDTH / HEADS) ** 0.5).softmax(-1)
        self.attention += shares.mean((0, 1, 2)).numpy()
        return self.ops.attend(q, k, v, heads)


def choose(covariances: np.ndarray, attention: np.ndarray, longest: int) -> np.ndarray:
    """The text's own positions and the last; then, greedily, those that explain the most."""
    chosen, required, left = list[int](), [*range(longest), TEXT_LENGTH - 1], covariances.copy()
    while len(chosen) < COMPUTED[longest]:
        variances = np.einsum("lii->li", left) + RIDGE
        gains = ((left**2 * attention[:, None]).sum(axis=1) / variances).sum(axis=0)
        gains[chosen] = -1
        chosen.append(best := required.pop() if required else int(gains.argmax()))
        left -= left[:, :, [best]] * left[:, [best]] / variances[:, best, None, None]
    return np.sort(chosen)


def main(data: Path) -> None:
    texts, recorder = [siglip_ids(text) for text in siglip_texts(data, TEXTS)], Recorder()
    names = [f"padding.means.{index}" for index in range(2 * LAYERS)]
    zeros = dict.fromkeys(names, np.zeros((TEXT_LENGTH, WIDTH), np.float32))
    network = TorchNetwork(recorder, adapted(hub.open_checkpoint(manifest.SIGLIP), zeros), "cpu")
    for start in range(0, len(texts), BATCH):
        network(**text_inputs(texts[start : start + BATCH], FULL))
    adapter, products = {"padding.lengths": np.array([*COMPUTED])}, []
    for index, name in enumerate(names):
        values = np.concatenate(recorder.seen.pop(index))
        adapter[name] = values.mean(axis=0).astype(np.float16)
        deviations = (values - adapter[name]) / values.std()
        products.append(deviations @ deviations.swapaxes(1, 2) / WIDTH)
    for longest in COMPUTED:
        fitting = [len(ids) <= longest for ids in texts]
        covariances = np.array(products)[:, fitting].mean(axis=1, dtype=np.float64)
        positions = choose(covariances, recorder.attention, longest)
        across, identity = covariances[:, positions], np.eye(len(positions))
        mixes = np.linalg.solve(across[..., positions] + RIDGE * identity, across).swapaxes(1, 2)
        mixes[:, positions] = identity
        adapter[f"padding.positions.{longest}"] = positions
        adapter[f"padding.mixes.{longest}"] = np.ascontiguousarray(mixes, np.float32)
    save_file(adapter, manifest.TUNING / "siglip-text.adapter.safetensors")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
