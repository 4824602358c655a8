"""The attribute scorers' parameters, and the two losses that need no boxes."""

import numpy as np
import torch
from torch import Tensor

from veriground.core.boxes import Array
from veriground.scorers import attribute_heads
from veriground.training.data.adjectives import implied
from veriground.training.data.labels import Labels
from veriground.training.fitting import Parameters, layer, logistic, tensors

TOP_SHARE = 1 / 36
"""The paper's T, as a share of the pixels."""
_SPACE = 96


def start_scorer(scorer: int, centre: Array, dictionary: Array) -> Parameters:
    """`centre` is the mean input, and `dictionary` has a vector for each word."""
    (count, size), width = dictionary.shape, len(centre)
    weights = tensors(centre=centre)
    weights["offset"] = torch.full([count], {2: 0.0, 3: 3.5, 4: 2.0}[scorer], requires_grad=True)
    if scorer == 2:
        return weights | {"units": torch.zeros(count, width, requires_grad=True)}
    weights |= tensors(dictionary=dictionary)
    if scorer == 3:
        return weights | layer("phi.direct", width, size, 0.1)
    weights["dictionary.centre"] = weights["dictionary"].mean(0)
    weights |= layer("phi.direct", width, _SPACE, 0.3) | layer("phi.hidden", width, 128)
    return weights | layer("phi.out", 128, _SPACE, 0.3) | layer("psi", size, _SPACE)


def picture_targets(photos: list[Labels], vocabulary: list[str]) -> tuple[Tensor, Tensor]:
    """(photos, words) whether each is mentioned, and (words,) its inverse frequency."""
    said = [implied(each.attributes) for each in photos]
    targets = torch.from_numpy(np.array([[word in each for word in vocabulary] for each in said]))
    return targets, ((~targets).sum(0) / (targets.sum(0) + 1)).clamp(max=30)


def picture_loss(
    scorer: int, weights: Parameters, pixels: Tensor, said: Tensor, rarity: Tensor, top: bool = True
) -> Tensor:
    """On each pooled picture and, with `top`, its highest pixels. `pixels` is (B, P, C)."""
    weight = torch.where(said, rarity, 1.0)
    loss = logistic(attribute_heads.logits(scorer, weights, pixels.mean(1), torch), said, weight)
    if not top:
        return loss
    count = max(round(pixels.shape[1] * TOP_SHARE), 1)
    best = attribute_heads.logits(scorer, weights, pixels, torch).topk(count, dim=1).values
    return loss + logistic(best, said[:, None].expand_as(best), weight[:, None].expand_as(best))
