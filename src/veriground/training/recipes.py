"""Recipes: which data a training run reads, and which of its labels."""

from dataclasses import dataclass

from veriground.core.errors import InputError
from veriground.scorers.attribute_heads import SCORERS
from veriground.training.settings import check_choice, check_seed

LEAST_PHOTOS = 100
SETS = ("flickr30k", "coco", "refcoco", "refcocog")


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    photos: int | None = None
    """Use only this many training photos, and a quarter as many val photos and colour samples."""
    sets: tuple[str, ...] = SETS
    without: tuple[str, ...] = ()
    """Nouns to keep out of training, with every photo whose captions use them."""
    boxes: bool = True
    """Whether the data's boxes may be read. Without them there are only captions and tags."""
    scorer: int = 4
    """The modular paper's equation for attributes."""

    def __post_init__(self) -> None:
        check_choice("scorer", self.scorer, SCORERS)
        if not self.sets or not set(self.sets) <= set(SETS):
            raise InputError(f"sets must be some of {','.join(SETS)}")
        if self.photos is not None and self.photos < LEAST_PHOTOS:
            raise InputError(f"training needs at least {LEAST_PHOTOS} photos")
        check_seed(self.seed)


RECIPES = {
    "default": Recipe(),
    "weak": Recipe(boxes=False),
    "open": Recipe(),
    "shipped": Recipe(photos=5000),
}
