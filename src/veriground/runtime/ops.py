"""The few operations that the networks are written in.

Each network is described once, against this interface. One implementation runs it in PyTorch
(the reference, and the GPU path); the other writes it out as a quantised ONNX graph, so that a
CPU install needs no PyTorch at all.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from veriground.core.boxes import Array

Tensor = Any
Activation = Literal["relu", "gelu", "quick_gelu", "tanh_gelu", "sine"]
Checkpoint = Callable[[str], Array]
"""A published checkpoint: the name of a weight to its value."""
Ranges = Mapping[str, Sequence[float] | Array]
"""The lowest and highest value to expect from each convolution and residual sum. They may also be
given for a linear layer's input, or for each channel of a norm that feeds linear layers."""
UNCOVERED = 1e-30
"""Keeps the log of a cover finite."""


class Ops(Protocol):
    """Token tensors are (B, N, C), image tensors (B, C, H, W). `name` is a checkpoint prefix."""

    def input(self, name: str, rank: int, integer: bool = False) -> Tensor: ...

    def weight(self, name: str) -> Tensor: ...

    def add(self, a: Tensor, b: Tensor) -> Tensor: ...

    def subtract(self, a: Tensor, b: Tensor) -> Tensor: ...

    def multiply(self, a: Tensor, b: Tensor) -> Tensor: ...

    def matmul(self, a: Tensor, b: Tensor) -> Tensor: ...

    def lookup(self, name: str, indices: Tensor) -> Tensor:
        """Rows of an embedding table."""

    def tokens(self, x: Tensor, start: int, stop: int | None = None) -> Tensor:
        """A slice along the token axis."""

    def reshape(self, x: Tensor, *shape: int) -> Tensor: ...

    def reshape_like(self, x: Tensor, other: Tensor) -> Tensor: ...

    def pool_tokens(self, x: Tensor, channels: int) -> Tensor:
        """The maximum of every four tokens in turn: (B, N, C) to (B, N / 4, C)."""

    def best(self, scores: Tensor, most: int) -> Tensor:
        """Which tokens have the highest of the (B, N, 1) scores, best first."""

    def take(self, x: Tensor, chosen: Tensor) -> Tensor:
        """The tokens that `best` chose."""

    def join(self, a: Tensor, b: Tensor) -> Tensor:
        """The tokens of `a`, then those of `b`."""

    def cover_bias(self, cover: Tensor) -> Tensor:
        """The log of `cover` (B, N, M) as a `bias` for `attend`: a row for each of its columns."""

    def linear(self, x: Tensor, name: str, exact: bool = False) -> Tensor:
        """A linear layer; `exact` keeps it in floating point."""

    def norm(self, x: Tensor, name: str, epsilon: float = 1e-5) -> Tensor: ...

    def activate(self, x: Tensor, kind: Activation) -> Tensor: ...

    def attend(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        heads: int,
        causal: bool = False,
        bias: Tensor | None = None,
    ) -> Tensor:
        """Multi-head scaled dot-product attention, without projections.

        `bias` (B, 1, queries, keys) is added to every head's logits.
        """

    def conv(
        self, x: Tensor, name: str, norm: str, stride: int, relu: bool, dilation: int = 1
    ) -> Tensor:
        """A same-padded convolution with its frozen batch norm."""

    def pool(self, x: Tensor) -> Tensor:
        """3x3 max pooling with stride 2."""

    def merge(self, a: Tensor, b: Tensor, name: str) -> Tensor:
        """ReLU of a residual sum."""

    def flatten(self, x: Tensor) -> Tensor:
        """End a stack of convolutions: image to tokens, row by row."""


Architecture = Callable[[Ops], dict[str, Tensor]]


def linear_weights(checkpoint: Checkpoint, name: str) -> tuple[Array, Array | None]:
    """The (out, in) matrix and the bias, if any. A patch convolution counts as linear."""
    weight = checkpoint(f"{name}.weight")
    try:
        bias = checkpoint(f"{name}.bias")
    except KeyError:
        bias = None
    return weight.reshape(len(weight), -1), bias


def conv_weights(checkpoint: Checkpoint, name: str, norm: str) -> tuple[Array, Array]:
    """Kernel and bias, with the batch norm folded in."""
    gain = checkpoint(f"{norm}.weight") / (checkpoint(f"{norm}.running_var") + 1e-5) ** 0.5
    bias = checkpoint(f"{norm}.bias") - checkpoint(f"{norm}.running_mean") * gain
    return checkpoint(f"{name}.weight") * gain[:, None, None, None], bias
