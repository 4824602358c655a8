"""What the stored files are made from. The tests lay the same inputs out again to open them."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

WORKING_FOLDER = Path("/tmp/veriground-release")
"""Indexes and audits store absolute paths. These are to say nothing of anybody's machine."""
MODIFIED = 1_700_000_000
"""The time of every file in the album. An index tells by size and time whether one has changed."""
AUDITED_MODEL = "record_release.inputs:LeftHalf"


def set_times(album: Path) -> None:
    for file in album.iterdir():
        os.utime(file, (MODIFIED, MODIFIED))


class LeftHalf:
    """A model to audit: it boxes the picture's left half, unless the phrase's length is odd."""

    photos_asked = 0

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[tuple[int, ...] | None]:
        LeftHalf.photos_asked += 1
        box = 0, 0, image.width // 2, image.height
        return [None if len(phrase) % 2 else box for phrase in phrases]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        seeds = (zlib.crc32(text.encode()) for text in texts)
        return np.array([np.random.RandomState(seed).normal(size=8) for seed in seeds])
