"""Texts to SigLIP 2's vectors, in any language that it reads."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load, save

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.runtime import bpe, hub, manifest
from veriground.runtime.cache import kept
from veriground.runtime.siglip import LAYERS, TEXT_LENGTH
from veriground.runtime.text import TextEncoder

PAD, END = 0, 1
_MOST_CHARACTERS = 2000
"""Far more than 64 tokens hold. It bounds the tokenizer's time."""
_BATCH_TOKENS = 768
"""Bounds a batch's memory."""


class Layout(NamedTuple):
    """Which of the 64 positions are computed for a text of up to `longest` tokens."""

    longest: int
    positions: Array
    """(N,) ascending: the first `longest`, then some of the padding."""
    mixes: Array
    """(24, 64, N): see `siglip.text`."""


FULL = Layout(
    TEXT_LENGTH,
    np.arange(TEXT_LENGTH),
    np.broadcast_to(np.eye(TEXT_LENGTH, dtype=np.float32), (2 * LAYERS, TEXT_LENGTH, TEXT_LENGTH)),
)


@cache
def layouts() -> list[Layout]:
    """Shortest first. scripts/fit_padding.py fits all but the last."""
    adapter = load(manifest.tuning("siglip-text")[0])
    return [
        Layout(n, adapter[f"padding.positions.{n}"], adapter[f"padding.mixes.{n}"])
        for n in adapter["padding.lengths"].tolist()
    ] + [FULL]


@cache
def _tokenizer() -> dict[str, Array]:
    def build() -> bytes:
        return bytes(save(hub.read(manifest.SIGLIP, ("tokenizer.json",), bpe.compile_tables)))

    name = f"siglip-tokenizer-{manifest.SIGLIP.sha256['tokenizer.json'][:8]}-1"
    stored = kept(name, ".safetensors", build)
    return dict(load(stored if isinstance(stored, bytes) else stored.read_bytes()))


@cache
def _token_table() -> hub.Table:
    return hub.Table(manifest.SIGLIP, "text_model.embeddings.token_embedding.weight")


def siglip_ids(text: str) -> list[int]:
    """At most 64 ids with the end token, of the text in lower case with single spaces."""
    text = " ".join(text.lower().split())[:_MOST_CHARACTERS]
    return [*bpe.encode(_tokenizer(), text)[: TEXT_LENGTH - 1], END]


def text_inputs(texts: list[list[int]], layout: Layout) -> dict[str, Array]:
    """For `siglip.text`, from the ids of texts that fit the layout."""
    count = len(layout.positions)
    padded = np.array([ids + [PAD] * (count - len(ids)) for ids in texts])
    places = np.eye(TEXT_LENGTH, dtype=np.float32)[layout.positions]
    return {
        "tokens": _token_table().rows(padded),
        "places": np.tile(places, (len(texts), 1, 1)),
        "mixes": np.tile(layout.mixes.reshape(-1, count), (len(texts), 1, 1)),
    }


class SiglipTextEncoder(TextEncoder):
    """Gives (768,) unit vectors in the space of `vision.siglip.RegionEmbedder`'s.

    SigLIP's own logit for a text and a picture is `logit_scale * cosine + logit_bias`. Texts are
    cut to 64 tokens. Nothing is downloaded or loaded until the first text is embedded.
    """

    network = "siglip-text"
    logit_scale, logit_bias = manifest.SIGLIP_LOGIT_SCALE, manifest.SIGLIP_LOGIT_BIAS

    def _embed(self, texts: list[str]) -> dict[str, Array]:
        ids, groups = {text: siglip_ids(text) for text in texts}, defaultdict(list)
        by_length = {layout.longest: layout for layout in layouts()}
        for text in texts:
            groups[min(n for n in by_length if n >= len(ids[text]))].append(text)
        vectors: dict[str, Array] = {}
        for length, group in groups.items():
            layout = by_length[length]
            size = _BATCH_TOKENS // len(layout.positions)
            for batch in (group[start : start + size] for start in range(0, len(group), size)):
                outputs = self._network(**text_inputs([ids[text] for text in batch], layout))
                vectors.update(zip(batch, map(unit, outputs["embeddings"][:, 0]), strict=True))
        return vectors
