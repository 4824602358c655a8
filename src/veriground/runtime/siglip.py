"""SigLIP 2's two towers, under the weight names of its published checkpoint."""

from collections.abc import Sequence

import numpy as np

from veriground.core.boxes import Array
from veriground.runtime.ops import Checkpoint, Ops, Tensor

WIDTH, HEADS, LAYERS = 768, 12, 12
TEXT_LENGTH = 64
_EPSILON = 1e-6
POOL = "vision_model.head"


def _feed_forward(ops: Ops, x: Tensor, name: str, norm: str, exact: Sequence[str] = ()) -> Tensor:
    h = ops.linear(ops.norm(x, f"{name}.{norm}", _EPSILON), f"{name}.mlp.fc1", "fc1" in exact)
    return ops.add(x, ops.linear(ops.activate(h, "tanh_gelu"), f"{name}.mlp.fc2", "fc2" in exact))


def _projections(ops: Ops, x: Tensor, name: str) -> list[Tensor]:
    """A layer's queries, keys and values."""
    h = ops.norm(x, f"{name}.layer_norm1", _EPSILON)
    return [ops.linear(h, f"{name}.self_attn.{part}_proj") for part in "qkv"]


def _attention(ops: Ops, x: Tensor, name: str, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return ops.add(x, ops.linear(ops.attend(q, k, v, HEADS), f"{name}.self_attn.out_proj"))


def tower(ops: Ops) -> dict[str, Tensor]:
    """N patches of 16x16 pixels to (B, N, 768) `tokens`.

    `patches` is (B, N, 768) in -1..1, and `places` (B, N, P) mixes the checkpoint's P position
    codes for each patch.
    """
    x = ops.linear(ops.input("patches", 3), "vision_model.embeddings.patch_embedding", exact=True)
    codes = ops.weight("vision_model.embeddings.position_embedding.weight")
    x = ops.add(x, ops.matmul(ops.input("places", 3), codes))
    for layer in range(LAYERS):
        name = f"vision_model.encoder.layers.{layer}"
        x = _attention(ops, x, name, *_projections(ops, x, name))
        # The first block has a few huge activations, which 8 bits cannot hold beside the rest.
        x = _feed_forward(ops, x, name, "layer_norm2", exact=() if layer else ("fc2",))
    return {"tokens": ops.norm(x, "vision_model.post_layernorm", _EPSILON)}


def pooled(ops: Ops) -> dict[str, Tensor]:
    """The tower's `tokens` to (B, M, 768) `embeddings`: the published one of the whole picture,
    then one for each other region.

    The published attention seeks out the few tokens that sum up the picture, so every box would
    look much like the whole. The adapter's `region` weights attend more evenly, and take out what
    the rest of the picture adds.

    The input `regions` (B, N, M - 1) is the share of each patch that lies in each other region, and
    `ones` is (B, M, 12). Needs `folded`.
    """
    tokens, ones = ops.input("tokens", 3), ops.input("ones", 3)
    values = ops.linear(tokens, f"{POOL}.values", exact=True)
    logits = ops.linear(tokens, f"{POOL}.logits", exact=True)
    whole = ops.attend(ops.tokens(ones, 0, 1), logits, values, HEADS)
    logits = ops.linear(tokens, "region.logits", exact=True)
    bias = ops.cover_bias(ops.input("regions", 3))
    x = ops.attend(ops.tokens(ones, 1), logits, values, HEADS, bias=bias)
    x = ops.add(x, ops.multiply(ops.subtract(x, whole), ops.weight("region.contrast")))
    context = ops.linear(ops.linear(whole, "region.down", exact=True), "region.up", exact=True)
    x = ops.linear(ops.join(whole, ops.add(x, context)), f"{POOL}.attention.out_proj", exact=True)
    return {"embeddings": _feed_forward(ops, x, POOL, "layernorm", exact=("fc1", "fc2"))}


def folded(checkpoint: Checkpoint) -> Checkpoint:
    """Adds the pooling head's `logits` and `values` layers.

    The head's one query is a constant, so it is multiplied into the key projection, which then
    gives each patch's 12 attention logits directly. The keys' bias cancels in the softmax.
    """
    weights, biases = (
        np.split(checkpoint(f"{POOL}.attention.in_proj_{part}"), 3) for part in ("weight", "bias")
    )
    query = (weights[0] @ checkpoint(f"{POOL}.probe").ravel() + biases[0]).reshape(HEADS, -1, 1)
    logits = (query * weights[1].reshape(HEADS, -1, WIDTH)).sum(axis=1) / (WIDTH / HEADS) ** 0.5
    added: dict[str, Array] = {
        f"{POOL}.logits.weight": logits,
        f"{POOL}.values.weight": weights[2],
        f"{POOL}.values.bias": biases[2],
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
    prefix, places, mixes = "text_model", ops.input("places", 3), ops.input("mixes", 3)

    def at_every_position(x: Tensor, index: int) -> Tensor:
        means = ops.weight(f"padding.means.{index}")
        deviations = ops.subtract(x, ops.matmul(places, means))
        mix = ops.tokens(mixes, index * TEXT_LENGTH, (index + 1) * TEXT_LENGTH)
        return ops.add(ops.matmul(mix, deviations), means)

    codes = ops.weight(f"{prefix}.embeddings.position_embedding.weight")
    x = ops.add(ops.input("tokens", 3), ops.matmul(places, codes))
    for layer in range(LAYERS):
        name = f"{prefix}.encoder.layers.{layer}"
        q, k, v = _projections(ops, x, name)
        if layer == LAYERS - 1:  # Only the last token is read.
            x, q = ops.tokens(x, -1), ops.tokens(q, -1)
        k, v = at_every_position(k, 2 * layer), at_every_position(v, 2 * layer + 1)
        x = _feed_forward(ops, _attention(ops, x, name, q, k, v), name, "layer_norm2")
    x = ops.norm(x, f"{prefix}.final_layer_norm", _EPSILON)
    return {"embeddings": ops.linear(x, f"{prefix}.head", exact=True)}
