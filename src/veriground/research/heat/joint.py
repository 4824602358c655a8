"""End-to-end training: the three heat-map modules and the backbone under them, together."""

from dataclasses import replace
from functools import cache

import torch
from torch import Tensor

from veriground.datasets.ebay import Swatch
from veriground.language.words import COLOURS
from veriground.media.images import read_frame
from veriground.research.heat import training
from veriground.research.heat.backbones import low_level, on_grid
from veriground.research.heat.model import HeatModel
from veriground.research.heat.modules import HeatAttribute, HeatColour, HeatEntity, name_low_level
from veriground.runtime.torch_ops import differentiable
from veriground.training.fitting import Parameters, Schedule, fit, learnable
from veriground.training.parts.attribute_heads import picture_loss, picture_targets

_BATCH = 4
_LEARNT = ("attention", "classes", "phi", "psi", "units", "offset", "namer")


def train_jointly(model: HeatModel, photos: training.Photos, swatches: list[Swatch]) -> HeatModel:
    """The result's backbone has yet to be measured for export. Batch norms stay frozen."""
    backbone, checkpoint = model.backbone, model.backbone.checkpoint()
    tuned: Parameters = {}

    @cache
    def weight(name: str) -> Tensor:
        value = torch.tensor(checkpoint(name))
        if value.ndim in (2, 4):
            tuned[name] = value.requires_grad_()
        return value

    def run(photo: Swatch | int, low: bool = False) -> dict[str, Tensor]:
        path = photos.labels[photo].photo.path if isinstance(photo, int) else photo.path
        inputs = backbone.inputs(read_frame(path).pixels)
        return differentiable(backbone.blueprint(low).architecture, weight, "cpu", **inputs)

    parts = model.entity, model.attribute, model.colour
    entity, attribute, colour = (learnable(part.weights, *_LEARNT) for part in parts)
    settings, scorer = dict(model.entity.settings), model.attribute.settings["scorer"]
    said = training.noun_targets(photos.labels, list(model.entity.nouns))
    targets, rarity = picture_targets(photos.labels, list(model.attribute.kinds))
    usable = said.any(1).nonzero()[:, 0]

    def colour_loss() -> Tensor:
        swatch = swatches[int(torch.randint(len(swatches), ()))]
        low = low_level(run(swatch, low=True), torch)
        logits = name_low_level(colour, low.flatten(0, 1)[training.masked_cells(swatch, len(low))])
        return -logits.log_softmax(1)[:, COLOURS.index(swatch.colour)].mean()

    def loss(batch: Tensor) -> Tensor:
        rows = usable[batch]
        cells = torch.stack([on_grid(run(row)["features"]).flatten(0, 1) for row in rows.tolist()])
        if settings["pooling"] == "dot":
            total = training.contrast_loss(entity, settings, cells, said[rows])
        else:
            word = said[rows].float().multinomial(1)[:, 0]
            total = training.attention_loss(entity, settings, cells, word, said[rows])
        total = total + picture_loss(scorer, attribute, cells, targets[rows], rarity)
        return total + colour_loss() if backbone.is_resnet else total

    run(0)  # Finds out which weights the backbone has.
    groups = {"tuned": tuned, "entity": entity, "attribute": attribute, "colour": colour}
    everything = {f"{group}/{k}": v for group, each in groups.items() for k, v in each.items()}
    schedule = Schedule(photos.recipe.joint, _BATCH, rate=1e-3, decay=1e-4, sgd=True)
    found = fit("joint", everything, loss, len(usable), schedule)
    done = {group: {key: found[f"{group}/{key}"] for key in each} for group, each in groups.items()}
    return replace(
        model,
        backbone=replace(backbone, tuned=done["tuned"]),
        entity=HeatEntity(done["entity"], model.entity.settings),
        attribute=HeatAttribute(done["attribute"], model.attribute.settings),
        colour=HeatColour(done["colour"], model.colour.settings),
    )
