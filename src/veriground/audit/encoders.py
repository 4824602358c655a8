"""The audit's first stage on its own, for any text encoder."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from veriground.adapters.encoders import HubEncoder
from veriground.audit import geometry
from veriground.core.files import PathLike
from veriground.datasets.expressions import read_caption_list
from veriground.runtime.networks import choose_device


def measure_anisotropy(
    encoder: str,
    captions: PathLike | Iterable[str],
    *,
    pooling: str | None = None,
    split: str | None = None,
    pairs: int = geometry.PAIRS,
    bins: int = geometry.BINS,
    seed: int = 0,
    device: str = "auto",
) -> dict[str, Any]:
    """How alike a text encoder finds random captions, as `veriground anisotropy --json` prints it.

    Args:
        encoder: A hub name or a folder.
        captions: The captions, or a text file, a table or a data set's folder of them.
        pooling: pooler, cls, mean or eos; by default the encoder's usual way.
        split: Which split of a data set.
        pairs: How many pairs of different captions are drawn.
        bins: Into how many bins of equal share their cosines are cut.
        seed: For the draw.
        device: Where the encoder runs.

    Returns:
        Among others the `mean` cosine, the inner `edges` of the bins and the `isoscore`.
    """
    if isinstance(captions, str | os.PathLike):
        texts = geometry.distinct(read_caption_list(Path(captions), split), f"{captions}:")
    else:
        texts = geometry.distinct(list(captions))
    embed = HubEncoder(encoder, pooling, choose_device(device))
    found = geometry.anisotropy(geometry.embedded(embed, texts), seed, pairs, bins)
    return {"encoder": encoder, "pooling": embed.pooling, "seed": seed} | found
