"""The recipes that learn heat maps from tags, and their settings."""

from dataclasses import dataclass, replace

from veriground.core.errors import InputError
from veriground.training.recipes import Recipe
from veriground.training.settings import check_choice


@dataclass(frozen=True)
class HeatRecipe(Recipe):
    backbone: str = ""
    """A ResNet or DINOv2, by hub name or folder, on which heat maps are learnt. If it is empty,
    the default model is trained, and the fields below are not used."""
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
        super().__post_init__()
        check_choice("pooling", self.pooling, ("bilinear", "gating", "dot"))
        check_choice("nouns", self.nouns, ("tags", "captions"))
        check_choice("optimiser", self.optimiser, ("sgd", "adamw"))
        if self.backbone and self.boxes:
            raise InputError("heat maps learn from tags: a backbone needs boxes=false")
        if not (32 <= self.size <= 1024 and 2 <= self.sketch <= 16_384):
            raise InputError("size must lie from 32 to 1024, and sketch from 2 to 16384")
        if not (0 < self.epochs < 1e4 and 0 <= self.joint < 1e4):
            raise InputError("epochs must be above 0, and joint no less than 0")


_PAPER = HeatRecipe(sets=("coco",), boxes=False, backbone="microsoft/resnet-50")
HEAT_RECIPES = {
    "weak-no-detector": HeatRecipe(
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
