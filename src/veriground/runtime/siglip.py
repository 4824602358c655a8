"""SigLIP 2's two towers, under the weight names of its published checkpoint."""

import numpy as np

from veriground.core.boxes import Array
from veriground.runtime.ops import Checkpoint, Ops, Tensor

WIDTH, HEADS, LAYERS = 768, 12, 12
TEXT_LENGTH = 64
_EPSILON = 1e-6
_EXACT_LAYERS = 3
"""The image tower's first feed-forward blocks stay in floats: most of the 8-bit error is theirs."""
_POOL = "vision_model.head"


def _feed_forward(ops: Ops, x: Tensor, name: str, norm: str, exact: bool = False) -> Tensor:
    h = ops.linear(ops.norm(x, f"{name}.{norm}", _EPSILON), f"{name}.mlp.fc1", exact)
    return ops.add(x, ops.linear(ops.activate(h, "tanh_gelu"), f"{name}.mlp.fc2", exact))


def _projections(ops: Ops, x: Tensor, name: str) -> list[Tensor]:
    """A layer's queries, keys and values."""
    h = ops.norm(x, f"{name}.layer_norm1", _EPSILON)
    return [ops.linear(h, f"{name}.self_attn.{part}_proj") for part in "qkv"]


def _finish_layer(
    ops: Ops, x: Tensor, name: str, q: Tensor, k: Tensor, v: Tensor, exact: bool = False
) -> Tensor:
    h = ops.linear(ops.attend(q, k, v, HEADS), f"{name}.self_attn.out_proj")
    return _feed_forward(ops, ops.add(x, h), name, "layer_norm2", exact)


def image(ops: Ops) -> dict[str, Tensor]:
    """N patches of 16x16 pixels to (B, M, 768) `embeddings` of M regions. Needs `folded`.

    `patches` is (B, N, 768) in -1..1, and `places` (B, N, P) mixes the checkpoint's P position
    codes for each patch. `regions` (B, 1, M, N) is added to the pooling head's attention logits:
    zeros give the published whole-picture embedding. `ones` is (B, M, 12).
    """
    tower = "vision_model"
    x = ops.linear(ops.input("patches", 3), f"{tower}.embeddings.patch_embedding", exact=True)
    codes = ops.weight(f"{tower}.embeddings.position_embedding.weight")
    x = ops.add(x, ops.matmul(ops.input("places", 3), codes))
    for layer in range(LAYERS):
        name = f"{tower}.encoder.layers.{layer}"
        q, k, v = _projections(ops, x, name)
        x = _finish_layer(ops, x, name, q, k, v, exact=layer < _EXACT_LAYERS)
    x = ops.norm(x, f"{tower}.post_layernorm", _EPSILON)
    logits, values = (ops.linear(x, f"{_POOL}.{part}", exact=True) for part in ("logits", "values"))
    x = ops.attend(ops.input("ones", 3), logits, values, HEADS, bias=ops.input("regions", 4))
    x = ops.linear(x, f"{_POOL}.attention.out_proj", exact=True)
    return {"embeddings": _feed_forward(ops, x, _POOL, "layernorm", exact=True)}


def folded(checkpoint: Checkpoint) -> Checkpoint:
    """Adds the pooling head's `logits` and `values` layers.

    The head's one query is a constant, so it is multiplied into the key projection, which then
    gives each patch's 12 attention logits directly. The keys' bias cancels in the softmax.
    """
    weights, biases = (
        np.split(checkpoint(f"{_POOL}.attention.in_proj_{part}"), 3) for part in ("weight", "bias")
    )
    query = (weights[0] @ checkpoint(f"{_POOL}.probe").ravel() + biases[0]).reshape(HEADS, -1, 1)
    logits = (query * weights[1].reshape(HEADS, -1, WIDTH)).sum(axis=1) / (WIDTH / HEADS) ** 0.5
    added: dict[str, Array] = {
        f"{_POOL}.logits.weight": logits,
        f"{_POOL}.values.weight": weights[2],
        f"{_POOL}.values.bias": biases[2],
    }
    return lambda name: added[name] if name in added else checkpoint(name)


def text(ops: Ops) -> dict[str, Tensor]:
    """(B, N, 768) `tokens`, rows of the token table, to (B, 1, 768) `embeddings`.

    The network was trained on texts padded to 64 tokens, and attends to the padding. Only N of
    those positions are computed, marked by the one-hot `places` (B, N, 64); the last must be
    among them. The others' keys and values are predicted: the adapter's mean for the position,
    plus a mix of how far the computed ones lie from their means. `mixes` (B, 24 * 64, N) stacks
    a (64, N) matrix for each layer's keys and values. With all 64 places and identity matrices,
    this is the published network.
    """
    tower, places, mixes = "text_model", ops.input("places", 3), ops.input("mixes", 3)

    def at_every_position(x: Tensor, index: int) -> Tensor:
        means = ops.weight(f"padding.means.{index}")
        deviations = ops.subtract(x, ops.matmul(places, means))
        mix = ops.tokens(mixes, index * TEXT_LENGTH, (index + 1) * TEXT_LENGTH)
        return ops.add(ops.matmul(mix, deviations), means)

    codes = ops.weight(f"{tower}.embeddings.position_embedding.weight")
    x = ops.add(ops.input("tokens", 3), ops.matmul(places, codes))
    for layer in range(LAYERS):
        name = f"{tower}.encoder.layers.{layer}"
        q, k, v = _projections(ops, x, name)
        if layer == LAYERS - 1:  # Only the last token is read.
            x, q = ops.tokens(x, -1), ops.tokens(q, -1)
        k, v = at_every_position(k, 2 * layer), at_every_position(v, 2 * layer + 1)
        x = _finish_layer(ops, x, name, q, k, v)
    x = ops.norm(x, f"{tower}.final_layer_norm", _EPSILON)
    return {"embeddings": ops.linear(x, f"{tower}.head", exact=True)}
