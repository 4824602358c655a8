"""Writes an architecture out as an 8-bit ONNX graph for ONNX Runtime."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from onnx import GraphProto, TensorProto, helper, numpy_helper

from veriground.core.boxes import Array
from veriground.runtime.ops import (
    UNCOVERED,
    Activation,
    Architecture,
    Checkpoint,
    Ranges,
    conv_weights,
    linear_weights,
)

_CONTRIB = "com.microsoft"
_GELUS = {"gelu": "Gelu", "quick_gelu": "QuickGelu", "tanh_gelu": "FastGelu"}
_CENTRED = np.float32(1), np.uint8(128)
_LARGEST_PAIR = 160
"""The most that two neighbouring 8-bit weights may sum to. x86 without VNNI adds their products in
16 bits, which then saturate only for activations above 204."""


def export(architecture: Architecture, checkpoint: Checkpoint, ranges: Ranges) -> bytes:
    graph = _Graph(checkpoint, ranges)
    body = graph.model.graph
    for name, value in architecture(graph).items():
        body.node.append(helper.make_node("Identity", [value], [name]))
        body.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3))
    _drop_unused(body)
    return bytes(graph.model.SerializeToString())


def _drop_unused(body: GraphProto) -> None:
    """ONNX Runtime runs every node, whether or not an output needs it."""
    needed = {output.name for output in body.output}
    for index in reversed(range(len(body.node))):
        if needed.isdisjoint(body.node[index].output):
            del body.node[index]
        else:
            needed.update(body.node[index].input)


def _int8(weight: Array, finest: Array | float = 0.0) -> tuple[Array, Array]:
    """Symmetric 8-bit weights, with a scale for each output channel (the first axis)."""
    scale = np.maximum(np.abs(weight).reshape(len(weight), -1).max(axis=1), 1e-12) / 127
    scale = np.maximum(scale, finest)
    return np.round(weight.T / scale).T.astype(np.int8), scale.astype(np.float32)


class _Bytes(NamedTuple):
    """A tensor held as unsigned bytes."""

    value: str
    scale: np.float32
    zero: np.uint8


class _Graph:
    def __init__(self, checkpoint: Checkpoint, ranges: Ranges) -> None:
        self._checkpoint, self._ranges = checkpoint, ranges
        self._quantised: dict[str, tuple[str, str]] = {}
        self._floats: dict[str, str] = {}
        self._levelled: dict[str, tuple[_Bytes, Array, Array]] = {}
        self.model = helper.make_model(
            helper.make_graph([], "veriground", [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)],
            ir_version=8,
        )

    def _constant(self, value: Any) -> str:
        constants = self.model.graph.initializer
        constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(constants)}"))
        return str(constants[-1].name)

    def _node(self, op: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        output = f"t{len(self.model.graph.node)}"
        self.model.graph.node.append(helper.make_node(op, names, [output], **attributes))
        return output

    def input(self, name: str, rank: int, integer: bool = False) -> str:
        kind = TensorProto.INT64 if integer else TensorProto.FLOAT
        self.model.graph.input.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def weight(self, name: str) -> str:
        return self._constant(self._checkpoint(name))

    def add(self, a: str, b: str) -> str:
        return self._node("Add", a, b)

    def subtract(self, a: str, b: str) -> str:
        return self._node("Sub", a, b)

    def multiply(self, a: str, b: str) -> str:
        return self._node("Mul", a, b)

    def matmul(self, a: str, b: str) -> str:
        return self._node("MatMul", a, b)

    def lookup(self, name: str, indices: str) -> str:
        rows = self._node("Gather", self._checkpoint(f"{name}.weight").astype(np.float16), indices)
        return self._node("Cast", rows, to=TensorProto.FLOAT)

    def tokens(self, x: str, start: int, stop: int | None = None) -> str:
        bounds = [start], [2**31 if stop is None else stop], [1]
        return self._node("Slice", x, *np.array(bounds, np.int64))

    def _count(self, x: str) -> str:
        """(1,) how many tokens it has."""
        return self._node("Shape", x, start=1, end=2)

    def reshape(self, x: str, *shape: int) -> str:
        return self._node("Reshape", x, np.array(shape, np.int64))

    def reshape_like(self, x: str, other: str) -> str:
        return self._node("Reshape", x, self._node("Shape", other))

    def pool_tokens(self, x: str, channels: int) -> str:
        return self._node("ReduceMax", self.reshape(x, 0, -1, 4, channels), axes=[2], keepdims=0)

    def best(self, scores: str, most: int) -> str:
        count = self._node("Min", self._count(scores), np.int64(most))
        values = self._node("TopK", scores, count, axis=1)
        self.model.graph.node[-1].output.append(indices := f"{values}-indices")
        return indices

    def take(self, x: str, chosen: str) -> str:
        return self._node("GatherND", x, chosen, batch_dims=1)

    def join(self, a: str, b: str) -> str:
        return self._node("Concat", a, b, axis=1)

    def cover_bias(self, cover: str) -> str:
        logs = self._node("Log", self._node("Add", cover, np.float32(UNCOVERED)))
        bias = self._node("Transpose", logs, perm=[0, 2, 1])
        return self._node("Unsqueeze", bias, np.ones(1, np.int64))

    def linear(self, x: str, name: str, exact: bool = False) -> str:
        weight, bias = linear_weights(self._checkpoint, name)
        if exact:
            y = self._node("MatMul", x, weight.T)
        elif x in self._levelled:
            levels, centre, size = self._levelled[x]
            offset = weight @ centre
            return self._product(levels, weight * size, offset if bias is None else offset + bias)
        elif name in self._ranges:
            grid = self._grid(name)
            rounded = _Bytes(self._node("QuantizeLinear", x, *grid), *grid)
            return self._product(rounded, weight, bias)
        else:
            values, step = self._by_token(x)
            y = self._node("Mul", self._product(_Bytes(values, *_CENTRED), weight, None), step)
        return y if bias is None else self._node("Add", y, bias)

    def _product(self, x: _Bytes, weight: Array, bias: Array | None) -> str:
        pairs = weight[:, :-1:2] + weight[:, 1::2]
        matrix, scale = _int8(weight, np.abs(pairs).max(axis=1, initial=0) / _LARGEST_PAIR)
        inputs = x.value, matrix.T, x.scale, scale, x.zero, *([] if bias is None else ["", bias])
        return self._node("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)

    def _by_token(self, x: str) -> tuple[str, str]:
        """Bytes with a scale for each token: slower than a range known beforehand, but right
        even where a few tokens are a hundred times larger than the rest."""
        if x not in self._quantised:
            top = self._node("ReduceMax", x, axes=[-1])
            bottom = self._node("Neg", self._node("ReduceMin", x, axes=[-1]))
            step = self._node("Max", top, bottom, np.float32(1e-6))
            step = self._node("Div", step, np.float32(127))
            scaled = self._node("Mul", x, self._node("Reciprocal", step))
            values = self._node("QuantizeLinear", scaled, *_CENTRED)
            self._quantised[x] = values, step
        return self._quantised[x]

    def norm(self, x: str, name: str, epsilon: float = 1e-5) -> str:
        """With a range for each channel, it also gives bytes. The norm maps each range onto a
        byte's, and the next layer's weights map it back, so neither step costs anything."""
        gain, bias = self._checkpoint(f"{name}.weight"), self._checkpoint(f"{name}.bias")
        normalised = partial(self._node, "LayerNormalization", x, epsilon=epsilon)
        y = normalised(gain, bias)
        if name in self._ranges:
            low, high = np.asarray(self._ranges[name], np.float32)
            centre, size = (low + high) / 2, (high - low) / 254
            levels = normalised(gain / size, (bias - centre) / size)
            rounded = _Bytes(self._node("QuantizeLinear", levels, *_CENTRED), *_CENTRED)
            self._levelled[y] = rounded, centre, size
        return y

    def activate(self, x: str, kind: Activation) -> str:
        if kind in ("relu", "sine"):
            return self._node("Relu" if kind == "relu" else "Sin", x)
        return self._node(_GELUS[kind], x, domain=_CONTRIB)

    def attend(
        self, q: str, k: str, v: str, heads: int, causal: bool = False, bias: str | None = None
    ) -> str:
        options = {"num_heads": heads, "unidirectional": int(causal), "domain": _CONTRIB}
        optional = () if bias is None else ("", "", bias)
        return self._node("MultiHeadAttention", q, k, v, *optional, **options)

    def _grid(self, name: str) -> tuple[np.float32, np.uint8]:
        """Scale and zero point. A range that starts at 0 makes saturation do the ReLU."""
        low, high = map(float, self._ranges[name])
        scale = (high - low) / 255
        return np.float32(scale), np.uint8(round(-low / scale))

    def conv(
        self, x: _Bytes | str, name: str, norm: str, stride: int, relu: bool, dilation: int = 1
    ) -> _Bytes:
        weight, bias = conv_weights(self._checkpoint, name, norm)
        grid, margin = self._grid(name), weight.shape[-1] // 2 * dilation
        shape = {"strides": [stride] * 2, "pads": [margin] * 4, "dilations": [dilation] * 2}
        if isinstance(x, str):
            # Pixels fill the range of a byte, and x86 without VNNI saturates on sums of such
            # products. Later activations are mostly small, so only this layer stays in floats.
            y = self._node("Conv", x, weight, bias, **shape)
            self._floats[rounded := self._node("QuantizeLinear", y, *grid)] = y
            return _Bytes(rounded, *grid)
        # Dead channels have almost no weights; a coarser scale keeps their bias within 32 bits.
        kernel, scale = _int8(weight, finest=np.abs(bias) / x.scale / 2**30)
        bias, zeros = (
            np.round(bias / scale / x.scale).astype(np.int32),
            np.zeros(len(scale), np.int8),
        )
        return _Bytes(
            self._node("QLinearConv", *x, kernel, scale, zeros, *grid, bias, **shape), *grid
        )

    def pool(self, x: _Bytes) -> _Bytes:
        """Of the first convolution. Pooling before rounding gives the same bytes, much sooner."""
        shape = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}
        y = self._node("MaxPool", self._floats[x.value], **shape)
        return x._replace(value=self._node("QuantizeLinear", y, x.scale, x.zero))

    def merge(self, a: _Bytes, b: _Bytes, name: str) -> _Bytes:
        grid = self._grid(name)
        return _Bytes(self._node("QLinearAdd", *a, *b, *grid, domain=_CONTRIB), *grid)

    def flatten(self, x: _Bytes) -> str:
        y = self.reshape(self._node("DequantizeLinear", *x), 0, 0, -1)
        return self._node("Transpose", y, perm=[0, 2, 1])
