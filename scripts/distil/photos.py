"""Batches of changed photos, made on the device."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array

_SIDE = 640
_ASPECTS = (4 / 3, 4 / 3, 3 / 2, 3 / 2, 16 / 9, 1, 3 / 4, 2 / 3)


def grid(aspect: float, cells: int) -> tuple[int, int]:
    columns = round((cells * aspect) ** 0.5)
    return columns, round(cells / columns)


def resized(pixels: Tensor, columns: int, rows: int) -> Tensor:
    size = rows * 32, columns * 32
    return functional.interpolate(pixels, size, mode="bicubic", antialias=True).clamp(0, 255)


def normalised(pixels: Tensor, levels: Array) -> Tensor:
    mean, deviation = torch.as_tensor(levels, device=pixels.device)
    return (pixels - mean) / deviation


def cropped(pixels: Tensor, centres: Tensor, sizes: Tensor, width: int, height: int) -> Tensor:
    """Centres and sizes are fractions of the pictures. A negative width mirrors."""
    transform = torch.cat([torch.diag_embed(sizes), centres[..., None] * 2 - 1], dim=2)
    points = functional.affine_grid(transform, [len(pixels), 3, height, width], False)
    return functional.grid_sample(pixels, points, "bicubic", "border", False).clamp(0, 255)


class Photos:
    def __init__(self, paths: list[Path], device: str) -> None:
        def read(path: Path) -> tuple[Tensor, float]:
            image = Image.open(path).convert("RGB")
            square = image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
            return torch.tensor(np.asarray(square), device=device), image.width / image.height

        with ThreadPoolExecutor(8) as pool:
            pixels, aspects = zip(*pool.map(read, paths), strict=True)
        self._pixels, self._aspects = torch.stack(pixels), torch.tensor(aspects, device=device)

    def batch(self, count: int, cells: int) -> Tensor:
        """(count, 3, height, width) from 0 to 255, all of one shape and about so many cells."""

        def chance(*shape: int) -> Tensor:
            return torch.rand(count, *shape, device=self._pixels.device)

        aspect = random.choice(_ASPECTS)
        misfit = (self._aspects / aspect).log()
        rows = torch.multinomial((-4 * misfit.abs()).exp(), count)
        shape = torch.stack([-misfit[rows], misfit[rows]], dim=1).clamp(max=0) * 0.7
        sizes = shape.exp() * (1 - 0.4 * chance(1) ** 2) * (1 - 0.1 * chance(2))
        centres = sizes / 2 + (1 - sizes) * chance(2)
        sizes[:, 0] *= (chance() - 0.5).sign()
        pixels = self._pixels[rows].permute(0, 3, 1, 2).float()
        pixels = cropped(pixels, centres, sizes, *(32 * n for n in grid(aspect, cells)))
        pixels = torch.where(chance(1, 1, 1) < 0.08, pixels.roll(random.choice((1, 2)), 1), pixels)
        grey = pixels.mean(1, keepdim=True)
        pixels = grey + (pixels - grey) * (0.7 + 0.6 * chance(1, 1, 1))
        return (pixels * (0.8 + 0.35 * chance(1, 1, 1))).clamp(0, 255)
