"""Runs an architecture in PyTorch, unquantised: the reference, and the GPU path."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from veriground.core.boxes import Array
from veriground.runtime.ops import (
    UNCOVERED,
    Activation,
    Architecture,
    Checkpoint,
    conv_weights,
    linear_weights,
)


class TorchNetwork:
    """A callable network. `watch` sees the output of every convolution and residual sum.

    `half` runs in 16-bit floats whatever the export runs in 8 bits, and attention.
    """

    def __init__(
        self,
        architecture: Architecture,
        checkpoint: Checkpoint,
        device: str,
        watch: Callable[[str, Tensor], None] = lambda name, value: None,
        half: bool = False,
    ) -> None:
        def move(*arrays: Array | None, exact: bool = False) -> list[Tensor]:
            kind = torch.float16 if half and not exact else torch.float32
            return [torch.tensor(x, dtype=kind, device=device) for x in arrays if x is not None]

        self.architecture, self.device, self.watch = architecture, device, watch
        self.weight: Callable[[str], Tensor] = cache(
            lambda name: move(checkpoint(name), exact=True)[0]
        )
        self.linear: Callable[[str, bool], Any] = cache(
            lambda name, exact: move(*linear_weights(checkpoint, name), exact=exact)
        )
        self.conv: Callable[[str, str], Any] = cache(
            lambda name, norm: move(*conv_weights(checkpoint, name, norm))
        )

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        with torch.inference_mode():
            outputs = self.architecture(_Run(self, inputs))
        return {name: value.float().cpu().numpy() for name, value in outputs.items()}


def differentiable(
    architecture: Architecture, weights: Callable[[str], Any], device: str, **inputs: Any
) -> dict[str, Tensor]:
    """One pass, with gradients for whichever of the weights ask for them."""
    network = TorchNetwork(architecture, weights, device)
    network.weight = weights
    network.linear = lambda name, exact: linear_weights(weights, name)
    network.conv = partial(conv_weights, weights)
    return architecture(_Run(network, inputs))


class _Run:
    def __init__(self, network: TorchNetwork, inputs: dict[str, Array]) -> None:
        self._network, self._inputs = network, inputs

    def input(self, name: str, rank: int, integer: bool = False) -> Tensor:
        return torch.as_tensor(self._inputs[name], device=self._network.device)

    def weight(self, name: str) -> Tensor:
        return self._network.weight(name)

    def add(self, a: Tensor, b: Tensor) -> Tensor:
        return a + b

    def subtract(self, a: Tensor, b: Tensor) -> Tensor:
        return a - b

    def multiply(self, a: Tensor, b: Tensor) -> Tensor:
        return a * b

    def matmul(self, a: Tensor, b: Tensor) -> Tensor:
        return a @ b

    def lookup(self, name: str, indices: Tensor) -> Tensor:
        return self.weight(f"{name}.weight")[indices]

    def tokens(self, x: Tensor, start: int, stop: int | None = None) -> Tensor:
        return x[:, start:stop]

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return x.reshape(shape)

    def reshape_like(self, x: Tensor, other: Tensor) -> Tensor:
        return x.reshape_as(other)

    def pool_tokens(self, x: Tensor, channels: int) -> Tensor:
        return x.unflatten(1, (-1, 4)).amax(2)

    def best(self, scores: Tensor, most: int) -> Tensor:
        return scores.topk(min(most, scores.shape[1]), dim=1).indices

    def take(self, x: Tensor, chosen: Tensor) -> Tensor:
        return x.gather(1, chosen.expand(-1, -1, x.shape[2]))

    def join(self, a: Tensor, b: Tensor) -> Tensor:
        return torch.cat([a, b], dim=1)

    def cover_bias(self, cover: Tensor) -> Tensor:
        return (cover + UNCOVERED).log().mT[:, None]

    def linear(self, x: Tensor, name: str, exact: bool = False) -> Tensor:
        weights = self._network.linear(name, exact)
        return functional.linear(x.to(weights[0].dtype), *weights)

    def norm(self, x: Tensor, name: str, epsilon: float = 1e-5) -> Tensor:
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return functional.layer_norm(x.float(), gain.shape, gain, bias, epsilon)

    def activate(self, x: Tensor, kind: Activation) -> Tensor:
        if kind == "quick_gelu":
            return x * torch.sigmoid(1.702 * x)
        if kind == "sine":
            return x.sin()
        if kind == "tanh_gelu":
            return functional.gelu(x, approximate="tanh")
        return functional.gelu(x) if kind == "gelu" else x.relu()

    def attend(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        heads: int,
        causal: bool = False,
        bias: Tensor | None = None,
    ) -> Tensor:
        q, k, v = (x.unflatten(2, (heads, -1)).transpose(1, 2) for x in (q, k, v))
        k, v, bias = k.to(q.dtype), v.to(q.dtype), None if bias is None else bias.to(q.dtype)
        mixed = functional.scaled_dot_product_attention(q, k, v, bias, is_causal=causal)
        return mixed.transpose(1, 2).flatten(2)

    def conv(
        self, x: Tensor, name: str, norm: str, stride: int, relu: bool, dilation: int = 1
    ) -> Tensor:
        kernel, bias = self._network.conv(name, norm)
        margin = kernel.shape[-1] // 2 * dilation
        x = functional.conv2d(x.to(kernel.dtype), kernel, bias, stride, margin, dilation)
        return self._watched(name, x.relu() if relu else x)

    def pool(self, x: Tensor) -> Tensor:
        return functional.max_pool2d(x, 3, 2, 1)

    def merge(self, a: Tensor, b: Tensor, name: str) -> Tensor:
        return self._watched(name, (a + b).relu())

    def flatten(self, x: Tensor) -> Tensor:
        return x.flatten(2).transpose(1, 2)

    def _watched(self, name: str, x: Tensor) -> Tensor:
        self._network.watch(name, x)
        return x
