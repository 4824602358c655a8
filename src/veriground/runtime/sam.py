"""SAM 2.1 tiny's image encoder and mask decoder, under the weight names of its checkpoint.

Tokens come in nested order: the picture's squares of `SQUARE` pixels row by row, each square's
7x7 cells row by row, then each cell's four quarters, their quarters and theirs. Every attention
window, and every four tokens that are pooled, are then neighbours in the list, so a picture whose
sides are whole squares needs neither padding nor transposing.
"""

from functools import lru_cache

import numpy as np

from veriground.core.boxes import Array
from veriground.runtime.ops import Checkpoint, Ops, Tensor

SQUARE = 224
STRIDE, KERNEL = 4, 7
"""Of the first convolution, in pixels. The masks have a logit for each of its patches."""
MASK_TOKEN = 3
"""Which of the decoder's four masks is used. The last reads a box as the whole thing in it, and
with a detector's loose boxes beats both the first and the one of the best predicted IoU."""
_WIDTH = 256
_STAGES = ((1, 96, 64), (2, 192, 16), (7, 384, 196), (2, 768, 49))
"""The blocks, channels, and tokens in an attention window."""
_GLOBAL_BLOCKS = (5, 7, 9)
_HEAD_WIDTH, _DECODER_HEADS = 96, 8
_EPSILON = 1e-6
_TRUNK, _DECODER = "vision_encoder.backbone", "mask_decoder"


@lru_cache(maxsize=8)
def nested_order(columns: int, rows: int, halvings: int = 3) -> Array:
    """Each token's index in a row-by-row grid of this size, whose cells were halved so often."""
    quarters = [2] * halvings
    grid = np.arange(rows * columns).reshape(rows // 7 >> halvings, 7, *quarters, -1, 7, *quarters)
    return grid.transpose(np.arange(grid.ndim).reshape(2, -1).T.ravel()).ravel()


def _block(ops: Ops, x: Tensor, name: str, width: int, window: int | None, pools: bool) -> Tensor:
    """One block of Hiera. The first of a stage doubles the width, and pools four tokens to one."""
    h = ops.norm(x, f"{name}.layer_norm1", _EPSILON)
    q, k, v = (ops.linear(h, f"{name}.attn.qkv.{part}") for part in "qkv")
    if pools:
        x, q = ops.pool_tokens(ops.linear(h, f"{name}.proj"), width), ops.pool_tokens(q, width)
    if window:
        q = ops.reshape(q, -1, window // 4 if pools else window, width)
        k, v = ops.reshape(k, -1, window, width), ops.reshape(v, -1, window, width)
    h = ops.reshape_like(ops.attend(q, k, v, width // _HEAD_WIDTH), x)
    x = ops.add(x, ops.linear(h, f"{name}.attn.proj"))
    h = ops.linear(ops.norm(x, f"{name}.layer_norm2", _EPSILON), f"{name}.mlp.proj_in")
    return ops.add(x, ops.linear(ops.activate(h, "gelu"), f"{name}.mlp.proj_out"))


def image(ops: Ops) -> dict[str, Tensor]:
    """N patches to features at three scales. Needs `rearranged`.

    `patches` is (B, N, 147), and `places` (B, N, 49) mixes the checkpoint's position codes for
    each. The outputs are `fine` (B, N, 32), `middle` (B, N / 4, 64) and `coarse` (B, N / 16, 256).
    """
    x = ops.linear(ops.input("patches", 3), f"{_TRUNK}.patch_embed.projection", exact=True)
    x = ops.add(x, ops.matmul(ops.input("places", 3), ops.weight("picture_codes")))
    _, width, window = _STAGES[0]
    windows = ops.add(ops.reshape(x, -1, window, width), ops.weight("window_codes"))
    x, block, ends = ops.reshape_like(windows, x), 0, []
    for count, width, size in _STAGES:
        for index in range(count):
            seen = None if block in _GLOBAL_BLOCKS else window
            x = _block(ops, x, f"{_TRUNK}.blocks.{block}", width, seen, block > 0 and index == 0)
            block, window = block + 1, size
        ends.append(x)
    fine, middle, coarse, top = (
        ops.linear(end, f"neck.{stage}", exact=True) for stage, end in enumerate(ends)
    )
    fours = ops.add(ops.reshape(coarse, -1, 4, _WIDTH), ops.reshape(top, -1, 1, _WIDTH))
    return {"fine": fine, "middle": middle, "coarse": ops.reshape_like(fours, coarse)}


def _attention(ops: Ops, name: str, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    q, k, v = (
        ops.linear(x, f"{name}.{part}_proj", exact=True)
        for part, x in zip("qkv", (q, k, v), strict=True)
    )
    return ops.linear(ops.attend(q, k, v, _DECODER_HEADS), f"{name}.o_proj", exact=True)


def _perceptron(ops: Ops, x: Tensor, name: str, deep: bool = True) -> Tensor:
    for layer in ["proj_in"] + ["layers.0"] * deep:
        x = ops.activate(ops.linear(x, f"{name}.{layer}", exact=True), "relu")
    return ops.linear(x, f"{name}.proj_out", exact=True)


def decoder(ops: Ops) -> dict[str, Tensor]:
    """`image`'s outputs and a box to the (B, N, 1) logits of its `mask`. Needs `rearranged`.

    `corners` is the box as (B, 2, 2) x and y from -1 to 1, and `centres` (B, N / 16, 2) likewise
    places the coarse tokens.
    """
    corners, cells = (
        ops.activate(ops.linear(ops.input(points, 3), "waves", exact=True), "sine")
        for points in ("corners", "centres")
    )
    prompt = ops.add(ops.matmul(ops.weight("corner_rows"), corners), ops.weight("prompt"))
    x, picture = prompt, ops.input("coarse", 3)
    for layer in range(2):
        name, keys = f"{_DECODER}.transformer.layers.{layer}", ops.add(picture, cells)
        placed = ops.add(x, prompt) if layer else x
        h = _attention(ops, f"{name}.self_attn", placed, placed, x)
        x = ops.norm(ops.add(x, h) if layer else h, f"{name}.layer_norm1")
        h = _attention(ops, f"{name}.cross_attn_token_to_image", ops.add(x, prompt), keys, picture)
        x = ops.norm(ops.add(x, h), f"{name}.layer_norm2")
        h = _perceptron(ops, x, f"{name}.mlp", deep=False)
        x = ops.norm(ops.add(x, h), f"{name}.layer_norm3")
        h = _attention(ops, f"{name}.cross_attn_image_to_token", keys, ops.add(x, prompt), x)
        picture = ops.norm(ops.add(picture, h), f"{name}.layer_norm4")
    name, keys = f"{_DECODER}.transformer", ops.add(picture, cells)
    h = _attention(ops, f"{name}.final_attn_token_to_image", ops.add(x, prompt), keys, picture)
    x = ops.norm(ops.add(x, h), f"{name}.layer_norm_final_attn")

    def doubled(tokens: Tensor, layer: str, finer: Tensor) -> Tensor:
        return ops.add(ops.reshape_like(ops.linear(tokens, layer, exact=True), finer), finer)

    picture = doubled(picture, "upscale.1", ops.input("middle", 3))
    picture = ops.activate(ops.norm(picture, f"{_DECODER}.upscale_layer_norm", _EPSILON), "gelu")
    picture = ops.activate(doubled(picture, "upscale.2", ops.input("fine", 3)), "gelu")
    token = ops.tokens(x, 2 + MASK_TOKEN, 3 + MASK_TOKEN)
    kernel = _perceptron(ops, token, f"{_DECODER}.output_hypernetworks_mlps.{MASK_TOKEN}")
    return {"mask": ops.matmul(picture, ops.reshape(kernel, -1, _WIDTH // 8, 1))}


def rearranged(checkpoint: Checkpoint) -> Checkpoint:
    """Adds the published weights in the forms that `image` and `decoder` take.

    Queries, keys and values get a layer each, neighbouring 1x1 convolutions become one, a
    transposed convolution becomes a linear layer that gives four tokens, and constants are summed.
    """

    def layer(name: str) -> tuple[Array, Array]:
        return checkpoint(f"{name}.weight").squeeze(), checkpoint(f"{name}.bias")

    def table(*names: str) -> Array:
        return np.concatenate([checkpoint(f"{name}.weight") for name in names])

    layers = {f"neck.{3 - n}": layer(f"vision_encoder.neck.convs.{n}") for n in range(4)}
    for stage in range(2):
        first, offset = layers[f"neck.{stage}"]
        weight, bias = layer(f"{_DECODER}.conv_s{stage}")
        layers[f"neck.{stage}"] = weight @ first, weight @ offset + bias
        weight, bias = layer(f"{_DECODER}.upscale_conv{stage + 1}")
        matrix = weight.transpose(2, 3, 1, 0).reshape(-1, len(weight))
        layers[f"upscale.{stage + 1}"] = matrix, np.tile(bias, 4)
    unprompted = checkpoint("no_memory_embedding") + table("prompt_encoder.no_mask_embed")
    layers["neck.3"] = layers["neck.3"][0], layers["neck.3"][1] + unprompted.ravel()
    # The position code of a point is the sines, then the cosines, of fixed random waves.
    waves = 2 * np.pi * checkpoint("shared_image_embedding.positional_embedding").T
    layers["waves"] = np.tile(waves, (2, 1)), np.repeat([0, np.pi / 2], len(waves))
    outputs = table(*(f"{_DECODER}.{n}" for n in ("obj_score_token", "iou_token", "mask_tokens")))
    points = table("prompt_encoder.point_embed", "prompt_encoder.not_a_point_embed")[2:]
    picture, window = (checkpoint(f"{_TRUNK}.pos_embed{n}")[0] for n in ("", "_window"))
    added = {
        "picture_codes": picture.reshape(len(picture), -1).T,
        "window_codes": window.reshape(len(window), -1).T[_within_window()],
        "prompt": np.concatenate([outputs, points]),
        "corner_rows": np.eye(len(outputs) + len(points), 2, -len(outputs)),
        **{f"{name}.weight": weight for name, (weight, _) in layers.items()},
        **{f"{name}.bias": bias for name, (_, bias) in layers.items()},
    }

    def weight_of(name: str) -> Array:
        fused, split, rest = name.partition(".qkv.")
        if split:
            part, kind = rest.split(".")
            return np.split(checkpoint(f"{fused}.qkv.{kind}"), 3)["qkv".index(part)]
        return np.ascontiguousarray(added[name], np.float32) if name in added else checkpoint(name)

    return weight_of


def _within_window() -> Array:
    """The row-by-row index of each of the 8x8 tokens in one of the first stage's windows."""
    return np.arange(64).reshape([2] * 6).transpose(0, 3, 1, 4, 2, 5).ravel()
