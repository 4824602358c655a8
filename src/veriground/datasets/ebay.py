"""The eBay colour names: KIND/COLOUR/NNN.jpg, each with NNN_MASK.png."""

from pathlib import Path
from typing import NamedTuple

from veriground.datasets.annotations import expect

_LAST_FOR_TRAINING = 9


class Swatch(NamedTuple):
    path: Path
    mask: Path
    colour: str


def read_ebay(folder: Path, split: str) -> list[Swatch]:
    """Photos 001 to 009 of each folder are `train`, the rest `test`."""
    expect(folder, "the eBay colour set", "*/*/*_MASK.png")
    swatches = []
    for mask in sorted(folder.glob("*/*/*_MASK.png")):
        number = mask.name.removesuffix("_MASK.png")
        if (int(number) <= _LAST_FOR_TRAINING) == (split == "train"):
            colour = mask.parent.name.replace("grey", "gray")
            swatches.append(Swatch(mask.with_name(f"{number}.jpg"), mask, colour))
    return swatches
