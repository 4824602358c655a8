"""What to train, on what, and how."""

from dataclasses import dataclass, replace

from veriground.core.errors import InputError
from veriground.research.heat.modules import POOLINGS
from veriground.scorers.attribute_heads import SCORERS
from veriground.training.settings import changed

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
    backbone: str = ""
    """A ResNet or DINOv2, by hub name or folder, on which heat maps are learnt. Empty means the
    default encoder and its modules, which judge regions. The fields below are for heat maps."""
    size: int = 224
    detector: bool = False
    """Whether DETR's boxes are candidates too."""
    nouns: str = "tags"
    """The entities to learn: the COCO `tags`, or also the nouns of the `captions`."""
    pooling: str = "bilinear"
    sketch: int = 1024
    optimiser: str = "sgd"
    epochs: float = 4.0
    joint: float = 0.0
    """Further epochs in which the three modules and the backbone learn together."""

    def __post_init__(self) -> None:
        choices = {"scorer": SCORERS, "pooling": POOLINGS, "nouns": ("tags", "captions")}
        for name, allowed in (choices | {"optimiser": ("sgd", "adamw")}).items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of {', '.join(map(str, allowed))}")
        if not self.sets or not set(self.sets) <= set(SETS):
            raise InputError(f"sets must be some of {','.join(SETS)}")
        if self.photos is not None and self.photos < LEAST_PHOTOS:
            raise InputError(f"training needs at least {LEAST_PHOTOS} photos")
        if self.backbone and self.boxes:
            raise InputError(
                "heat maps learn from tags: a recipe with a backbone needs boxes=false"
            )
        if not (32 <= self.size <= 1024 and 2 <= self.sketch <= 16_384):
            raise InputError("size must lie from 32 to 1024, and sketch from 2 to 16384")
        if not (0 < self.epochs < 1e4 and 0 <= self.joint < 1e4 and 0 <= self.seed < 2**32):
            raise InputError("epochs must be above 0, and joint and seed no less than 0")

    def changed(self, settings: list[str]) -> "Recipe":
        """With each NAME=VALUE applied."""
        recipe: Recipe = changed(settings, self)[0]
        return recipe


_PAPER = Recipe(sets=("coco",), boxes=False, backbone="microsoft/resnet-50")
RECIPES = {
    "default": Recipe(),
    "weak": Recipe(boxes=False),
    "weak-no-detector": Recipe(
        sets=("flickr30k",),
        boxes=False,
        backbone="facebook/dinov2-small",
        size=280,
        nouns="captions",
        pooling="dot",
        optimiser="adamw",
        epochs=6.0,
    ),
    "paper": _PAPER,
    "paper-detector": replace(_PAPER, backbone="facebook/detr-resnet-50", detector=True),
}
