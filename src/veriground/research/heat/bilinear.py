"""Multimodal compact bilinear pooling: the count sketch of an outer product, by way of the FFT."""

from typing import Any

import numpy as np

from veriground.core.boxes import Array


def draw_hashes(width: int, size: int, rng: np.random.Generator) -> list[int]:
    """For each input channel, its bucket counted from 1, with the sign that it is added under."""
    return list((rng.integers(1, size + 1, width) * rng.choice([-1, 1], width)).tolist())


def count_sketch(x: Any, hashes: Array, size: int, xp: Any = np) -> Any:
    """(..., width) to (..., size)."""
    buckets, signs = np.abs(hashes) - 1, np.sign(hashes).astype(np.float32)
    if xp is not np:
        sketch = x.new_zeros(*x.shape[:-1], size)
        return sketch.index_add(-1, xp.from_numpy(buckets), x * xp.from_numpy(signs))
    from scipy.sparse import csr_array

    matrix = csr_array((signs, (buckets, np.arange(len(hashes)))), (size, len(hashes)))
    return (matrix @ x.reshape(-1, len(hashes)).T).T.reshape(*x.shape[:-1], size)


def pool(first: Any, second: Any, xp: Any = np) -> Any:
    """The sketch of the outer product of two vectors, from the sketch of each."""
    if xp is np:
        from scipy import fft
    else:
        fft = xp.fft
    return fft.irfft(fft.rfft(first) * fft.rfft(second), first.shape[-1])
