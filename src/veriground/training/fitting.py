"""The one optimisation loop, and a plain logistic regression."""

import logging
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn import functional
from torch.optim import SGD, AdamW

from veriground.core.boxes import Array
from veriground.core.maths import sigmoid

log = logging.getLogger(__name__)

_PULL = 2e-5
"""The weight decay of `logistic_line`."""

Parameters = dict[str, Tensor]
Loss = Callable[[Tensor], Tensor]
"""From a batch of sample indices to the loss on those samples."""


class Schedule(NamedTuple):
    epochs: float
    batch: int
    rate: float
    """The peak of the one-cycle learning rate."""
    decay: float = 0.01
    sgd: bool = False


def layer(name: str, inputs: int, outputs: int, gain: float = 1.0) -> Parameters:
    weight = (torch.randn(inputs, outputs) * gain / inputs**0.5).requires_grad_()
    return {f"{name}.weight": weight, f"{name}.bias": torch.zeros(outputs, requires_grad=True)}


def layers(name: str, *widths: int) -> Parameters:
    """The parameters of `scorers.base.perceptron`."""
    made = (layer(f"{name}.{index}", *pair) for index, pair in enumerate(pairwise(widths)))
    return {key: value for each in made for key, value in each.items()}


def tensors(**arrays: Array) -> Parameters:
    return {name: torch.from_numpy(np.ascontiguousarray(array)) for name, array in arrays.items()}


def learnable(arrays: Mapping[str, Array], *prefixes: str) -> Parameters:
    """Trained weights as parameters again, of which only those so named will change."""
    return {
        name: torch.tensor(array, requires_grad=name.startswith(prefixes))
        for name, array in arrays.items()
    }


def stacked(tables: Iterable[dict[str, Array]]) -> Parameters:
    """Tables with the same columns, joined end to end."""
    rows = list(tables)
    return tensors(**{name: np.concatenate([row[name] for row in rows]) for name in rows[0]})


def logistic(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """The weighted mean of the logistic loss."""
    losses = functional.binary_cross_entropy_with_logits(logits, targets.float(), reduction="none")
    return (losses * weights).sum() / (weights.sum() + 1e-6)


def fit(
    name: str, parameters: Parameters, loss: Loss, samples: int, schedule: Schedule
) -> dict[str, Array]:
    """AdamW or SGD over shuffled batches of sample indices. Parameters without gradients stay."""
    epochs, batch, rate, decay, sgd = schedule
    learnt = [value for value in parameters.values() if value.requires_grad]
    groups = [
        {"params": [value for value in learnt if value.ndim > 1], "weight_decay": decay},
        {"params": [value for value in learnt if value.ndim < 2], "weight_decay": 0},
    ]
    optimiser = SGD(groups, rate, momentum=0.9) if sgd else AdamW(groups, rate)
    steps = max(round(epochs * samples / batch), 20)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.15)
    waiting: list[Tensor] = []
    recent = []
    for _ in range(steps):
        waiting = waiting or list(torch.randperm(samples).tensor_split(max(samples // batch, 1)))
        value = loss(waiting.pop())
        optimiser.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(learnt, 2.0)
        optimiser.step()
        scheduler.step()
        recent.append(value.item())
    if samples > 1:
        log.info("%s: %d samples, loss %.3f", name, samples, np.mean(recent[-steps // 10 :]))
    return {key: value.detach().numpy() for key, value in parameters.items()}


def logistic_line(features: Array, true: Array, weights: Array) -> list[float]:
    """A logistic regression's offset and weights."""
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    x, weights = np.c_[np.ones(len(true)), (features - mean) / spread], weights / weights.sum()

    def loss(line: Array) -> tuple[float, Array]:
        logits = x @ line
        value = weights @ (np.logaddexp(0, logits) - true * logits) + _PULL * line @ line
        return value, (weights * (sigmoid(logits) - true)) @ x + 2 * _PULL * line

    found = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B").x
    slopes = found[1:] / spread
    return [round(float(each), 3) for each in (found[0] - slopes @ mean, *slopes)]
