"""Trains TransVG or SwimVG with the L1 and GIoU loss, continuing after a stop."""

import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from veriground.core.errors import InputError
from veriground.core.files import replacing
from veriground.research.regressors import files
from veriground.research.regressors.base import Regressor
from veriground.research.regressors.examples import Batch, Cached, Live
from veriground.research.regressors.referring import Example

log = logging.getLogger(__name__)

_STATE = "training.pt"
_WARM_UP = 100


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    rate: float
    decay: float = 0.0
    """Of the weights."""
    drop: float = 2 / 3
    """The share of the epochs after which the rate is a tenth."""
    gentle: bool = False
    """Instead of the drop: warm up, clip the gradients, and let the rate fall steadily."""
    seed: int = 0
    guidance: float = 0.0
    """The weight of `gaze_loss`, which is not the papers'. With it, a few epochs are enough."""

    def __post_init__(self) -> None:
        if min(self.epochs, self.batch) < 1 or not 0 < self.rate < 1 or not self.decay >= 0:
            raise InputError("epochs and batch must be at least 1, and the rate between 0 and 1")

    def factor(self, step: int, steps: int) -> float:
        if self.gentle:
            return min((step + 1) / _WARM_UP, 1, 1.5 * (1 - step / steps))
        return 1 if step < steps * self.drop else 0.1


FULL = {"transvg": Schedule(180, 64, 1e-4, 1e-4), "swimvg": Schedule(180, 32, 1e-4)}
"""The papers' for RefCOCO+. On the other data sets they train for 90 epochs."""
SMALL = {
    "transvg": Schedule(5, 32, 7e-4, 0.05, gentle=True, guidance=0.5),
    "swimvg": Schedule(4, 16, 7e-4, 0.05, gentle=True, guidance=1.0),
}


def overlaps(a: Tensor, b: Tensor, clamp: bool = False) -> tuple[Tensor, Tensor]:
    """IoU and GIoU, row by row, of centres and sizes. `clamp` keeps `a` on the canvas."""
    (a1, a2), (b1, b2) = ((x[:, :2] - x[:, 2:] / 2, x[:, :2] + x[:, 2:] / 2) for x in (a, b))
    if clamp:
        a1, a2 = a1.clamp(0, 1), a2.clamp(0, 1)
    shared = (torch.minimum(a2, b2) - torch.maximum(a1, b1)).clamp(min=0).prod(1)
    joined = (a2 - a1).prod(1) + (b2 - b1).prod(1) - shared + 1e-9
    hull = (torch.maximum(a2, b2) - torch.minimum(a1, b1)).prod(1) + 1e-9
    return shared / joined, shared / joined - (hull - joined) / hull


def box_loss(boxes: Tensor, targets: Tensor) -> Tensor:
    return ((boxes - targets).abs().sum(1) + 1 - overlaps(boxes, targets)[1]).mean()


def gaze_loss(gaze: Tensor, targets: Tensor) -> Tensor:
    """Cross-entropy from an even spread over each true box, to (B, cells) attention weights."""
    side = round(gaze.shape[1] ** 0.5)
    edges = torch.arange(side, device=gaze.device)
    centres, halves = targets[:, :2, None] * side, targets[:, 2:, None] * side / 2
    low, high = torch.maximum(centres - halves, edges), torch.minimum(centres + halves, edges + 1)
    across, down = (high - low).clamp(min=0).unbind(1)
    wanted = functional.normalize((down[:, :, None] * across[:, None]).flatten(1), p=1)
    return -(wanted * (gaze + 1e-4).log()).sum(1).mean()


@torch.no_grad()
def accuracy(
    network: Regressor, batches: Callable[[Sequence[Example]], Batch], examples: Sequence[Example]
) -> float:
    network.eval()
    hits = 0
    for start in range(0, len(examples), 32):
        seen, words, ids, targets = batches(examples[start : start + 32])
        found = network.locate(seen, words, ids)
        hits += int((overlaps(found, targets, clamp=True)[0] >= 0.5).sum())
    return round(hits / len(examples), 4)


def _optimiser(network: Regressor, schedule: Schedule) -> torch.optim.Optimizer:
    """TransVG's backbones learn at a tenth of the rate."""
    groups: dict[float, list[Tensor]] = {1: [], 0.1: []}
    for name, value in network.named_parameters():
        if value.requires_grad:
            groups[0.1 if name.startswith(("visumodel", "textmodel")) else 1].append(value)
    listed = [{"params": values, "share": share} for share, values in groups.items() if values]
    return torch.optim.AdamW(listed, schedule.rate, weight_decay=schedule.decay, fused=True)


def _resume(path: Path, settings: str, network: Regressor, optimiser: Any) -> int:
    if not path.exists():
        return 0
    state = files.restricted_load(path)
    if state.get("settings") != settings:
        raise InputError(f"{path}: is from a run with other settings; delete it to start afresh")
    network.load_state_dict(state["weights"], strict=False)
    optimiser.load_state_dict(state["optimiser"])
    log.info("Continuing after epoch %d", state["epoch"])
    return int(state["epoch"])


def train(
    kind: str,
    config: Any,
    schedule: Schedule,
    examples: tuple[Sequence[Example], Sequence[Example]],
    out: Path,
    device: str = "cpu",
) -> dict[str, Any]:
    """Returns the accuracy on the second set of examples, with their phrases and with none."""
    torch.manual_seed(schedule.seed)
    network, (learn, val) = files.build(kind, config).to(device), examples
    optimiser, settings = _optimiser(network, schedule), repr((config, schedule, len(learn)))
    done = _resume(out / _STATE, settings, network, optimiser)
    seed = schedule.seed + done
    batches = Cached(network, [*learn, *val]) if config.frozen else Live(network, seed)
    steps = max(len(learn) // schedule.batch, 1)
    for epoch in range(done, schedule.epochs):
        network.train()
        order, losses = random.Random(f"{schedule.seed} {epoch}").sample(learn, len(learn)), []
        for step in range(steps):
            factor = schedule.factor(epoch * steps + step, schedule.epochs * steps)
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate * group["share"] * factor
            start = step * schedule.batch
            seen, words, ids, targets = batches(order[start : start + schedule.batch])
            gaze: list[Tensor] | None = [] if schedule.guidance else None
            loss = box_loss(network.locate(seen, words, ids, gaze=gaze), targets)
            if gaze:
                loss = loss + schedule.guidance * gaze_loss(gaze[0], targets)
            optimiser.zero_grad()
            loss.backward()
            if schedule.gentle:
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            losses.append(loss.item())
            if (step + 1) % 200 == 0 or step + 1 == steps:
                recent = np.mean(losses[-200:])
                log.info("Epoch %d, step %d of %d: loss %.3f", epoch + 1, step + 1, steps, recent)
        state = {"weights": files.trained_part(network), "optimiser": optimiser.state_dict()}
        with replacing(out / _STATE) as temporary:
            torch.save(state | {"epoch": epoch + 1, "settings": settings}, temporary)
    figures = {
        "examples": len(learn),
        "val": len(val),
        "accuracy": accuracy(network, batches, val),
        "empty_caption": accuracy(network, batches, [(path, "", box) for path, _, box in val]),
    }
    files.save_folder(network, out, {"schedule": asdict(schedule), "figures": figures})
    (out / _STATE).unlink(missing_ok=True)
    return figures
