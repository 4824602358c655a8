"""A published network with fewer neurons and an adapter to learn, and the loop that trains it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch import Tensor

from veriground.runtime import hub
from veriground.runtime.adapters import adapted
from veriground.runtime.ops import Architecture
from veriground.runtime.torch_ops import differentiable

Tensors = dict[str, Tensor]
_WARM_UP, _REPORT = 100, 50


class _Relay:
    """Passes operations on, except that it has a `linear` of its own."""

    def __init__(self, ops: Any, linear: Callable[..., Tensor]) -> None:
        self._ops, self.linear = ops, partial(linear, ops)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ops, name)


class Student:
    def __init__(self, source: hub.Source, architecture: Architecture, device: str) -> None:
        checkpoint = hub.open_checkpoint(source)
        self.architecture, self.device = architecture, device
        self.adapter: Tensors = {}
        self._read: set[str] = set()

        @cache
        def published(name: str) -> Tensor:
            value = torch.tensor(checkpoint(name), dtype=torch.float32, device=device)
            self._read.add(name)
            return value

        self._published = published

    def _run(self, architecture: Architecture, weights: Any, inputs: Tensors) -> Tensors:
        return differentiable(architecture, weights, self.device, **inputs)

    def teacher(self, inputs: Tensors) -> Tensors:
        return self._run(self.architecture, self._published, inputs)

    def __call__(self, inputs: Tensors, **options: Any) -> Tensors:
        weights = adapted(self._published, self.adapter)

        def linear(ops: Any, x: Tensor, name: str, exact: bool = False) -> Tensor:
            """The thin matrices stay apart, so that no gradient is needed for the large one."""
            if (up := self.adapter.get(f"{name}.weight.up")) is None:
                return ops.linear(x, name, exact)
            y = x @ self._pruned(f"{name}.weight").flatten(1).T
            y = y + x @ self.adapter[f"{name}.weight.down"].T @ up.T
            return y + weights(f"{name}.bias") if f"{name}.bias" in self._read else y

        return self._run(
            lambda ops: self.architecture(_Relay(ops, linear), **options), weights, inputs
        )

    def prune(self, widths: dict[str, int], batches: Iterable[Tensors]) -> None:
        """Keeps the neurons of each feed-forward block that add most; the rest become their mean.
        The fourth moment spares those that fire seldom but hard, as for a rare noun."""
        moments = defaultdict(list)

        def linear(ops: Any, x: Tensor, name: str, exact: bool = False) -> Tensor:
            if name.endswith(".fc2"):
                rows = x.flatten(0, 1)
                squares = (rows - rows.mean(0)) ** 2
                found = [rows.mean(0), squares.mean(0), (squares**2).mean(0)]
                moments[name.removesuffix(".fc2")].append(torch.stack(found))
            return ops.linear(x, name, exact)

        for inputs in batches:
            self._run(lambda ops: self.architecture(_Relay(ops, linear)), self._published, inputs)
        for block, width in widths.items():
            mean, second, fourth = torch.stack(moments[block]).mean(0)
            weight = self._published(f"{block}.fc2.weight")
            order = (second**0.75 * fourth**0.125 * (weight**2).sum(0)).argsort(descending=True)
            kept, dropped = order[:width].sort().values, order[width:]
            for name in ("fc1.weight.rows", "fc1.bias.rows", "fc2.weight.columns"):
                self.adapter[f"{block}.{name}"] = kept
            self.adapter[f"{block}.fc2.bias.change"] = weight[:, dropped] @ mean[dropped]

    def loosen(self, rank: int) -> None:
        """Lets every weight that the teacher has used change: a large one within a low rank."""
        self._pruned = cache(adapted(self._published, dict(self.adapter)))
        for name in sorted(self._read):
            weight = self._pruned(name)
            rows, columns = len(weight), weight[0].numel()
            if rank * (rows + columns) < weight.numel():
                self.adapter[f"{name}.up"] = weight.new_zeros(rows, rank)
                down = torch.randn(rank, columns, device=self.device)
                self.adapter[f"{name}.down"] = down / columns**0.5
            else:
                self.adapter.setdefault(f"{name}.change", torch.zeros_like(weight))

    def train(self, losses: Callable[[float], Tensors], steps: int, rate: float) -> None:
        """`losses` is told how far the training has got, from 0 to 1."""
        learnt = {k: v.requires_grad_() for k, v in self.adapter.items() if v.is_floating_point()}
        groups = [
            {"params": [v for k, v in learnt.items() if k.endswith(".change") == small], "share": n}
            for small, n in ((False, 1.0), (True, 0.1))
        ]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
        recent = defaultdict(list)
        for step in range(1, steps + 1):
            falling = (1 + math.cos(math.pi * step / steps)) / 2
            for group in optimiser.param_groups:
                group["lr"] = rate * group["share"] * min(step / _WARM_UP, 1) * falling
            parts = losses(step / steps)
            optimiser.zero_grad()
            torch.stack(list(parts.values())).sum().backward()
            torch.nn.utils.clip_grad_norm_(learnt.values(), 1.0)
            optimiser.step()
            for name, value in parts.items():
                recent[name].append(value.detach())
            if step % _REPORT == 0:
                means = (f"{k} {torch.stack(v).mean():.3f}" for k, v in recent.items())
                print(f"Step {step}:", ", ".join(means), flush=True)
                recent.clear()

    def save(self, path: Path) -> None:
        def small(value: Tensor) -> Tensor:
            return value.detach().to(
                "cpu", torch.half if value.is_floating_point() else torch.short
            )

        save_file({name: small(value) for name, value in self.adapter.items()}, path)
