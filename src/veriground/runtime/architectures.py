"""The transformers, under the weight names of their published checkpoints."""

from veriground.runtime import resnet
from veriground.runtime.ops import Ops, Tensor

PATCH_LAYER = 8
"""The OWL-ViT layer whose tokens still describe their own patch; later ones describe a box."""


def _attention(
    ops: Ops, name: str, q: Tensor, k: Tensor, v: Tensor, heads: int, causal: bool = False
) -> Tensor:
    q, k, v = (ops.linear(x, f"{name}.{p}_proj") for p, x in zip("qkv", (q, k, v), strict=True))
    return ops.linear(ops.attend(q, k, v, heads, causal), f"{name}.out_proj")


def _clip_layer(ops: Ops, x: Tensor, name: str, heads: int, causal: bool = False) -> Tensor:
    h = ops.norm(x, f"{name}.layer_norm1")
    x = ops.add(x, _attention(ops, f"{name}.self_attn", h, h, h, heads, causal))
    h = ops.linear(ops.norm(x, f"{name}.layer_norm2"), f"{name}.mlp.fc1")
    return ops.add(x, ops.linear(ops.activate(h, "quick_gelu"), f"{name}.mlp.fc2"))


def owl_image(ops: Ops, most: int | None = None) -> dict[str, Tensor]:
    """Any number N of 32x32 patches to a box and a text-aligned embedding for each.

    `patches` is (1, 1 + N, 3072) with a first row of zeros, `first` (1, 1 + N, 1) marks that row,
    and `places` (1, 1 + N, 577) mixes the checkpoint's position codes for each row. With `most`,
    only so many of the likeliest objects pass through the last layers: `cell` gives each one's
    row of the input `cells` (1, 1 + N, 1). That takes an adapter's weights.
    """
    tower, first, cells = "owlvit.vision_model", ops.input("first", 3), ops.input("cells", 3)
    x = ops.linear(ops.input("patches", 3), f"{tower}.embeddings.patch_embedding", exact=True)
    token = ops.multiply(first, ops.weight(f"{tower}.embeddings.class_embedding"))
    codes = ops.weight(f"{tower}.embeddings.position_embedding.weight")
    x = ops.add(ops.add(x, token), ops.matmul(ops.input("places", 3), codes))
    x = ops.norm(x, f"{tower}.pre_layernorm")
    for layer in range(PATCH_LAYER):
        x = _clip_layer(ops, x, f"{tower}.encoder.layers.{layer}", heads=12)
    outputs = {"patch": ops.tokens(x, 1)}
    if most:
        h = ops.linear(ops.norm(x, "chooser.norm"), "chooser.hidden", exact=True)
        outputs["worth"] = ops.linear(ops.activate(h, "gelu"), "chooser.worth", exact=True)
        ahead = ops.multiply(first, ops.weight("chooser.lead"))  # The first row stays the first.
        chosen = ops.best(ops.add(outputs["worth"], ahead), 1 + most)
        x, cells = ops.take(x, chosen), ops.take(cells, chosen)
    for layer in range(PATCH_LAYER, 12):
        x = _clip_layer(ops, x, f"{tower}.encoder.layers.{layer}", heads=12)
    x = ops.norm(x, f"{tower}.post_layernorm")
    x = ops.norm(ops.multiply(ops.tokens(x, 1), ops.tokens(x, 0, 1)), "layer_norm")
    box = ops.activate(ops.linear(x, "box_head.dense0"), "gelu")
    box = ops.activate(ops.linear(box, "box_head.dense1"), "gelu")
    return outputs | {
        "cell": ops.tokens(cells, 1),
        "box": ops.linear(box, "box_head.dense2", exact=True),
        "embedding": ops.linear(x, "class_head.dense0", exact=True),
        "shift": ops.linear(x, "class_head.logit_shift", exact=True),
        "scale": ops.linear(x, "class_head.logit_scale", exact=True),
    }


def owl_text(ops: Ops) -> dict[str, Tensor]:
    """(B, N) token `ids` and their `places` (0 to N - 1) to (B, N, 512) `tokens`.

    A text's embedding is that of its end token, which sees nothing after itself.
    """
    tower = "owlvit.text_model"
    x = ops.add(
        ops.lookup(f"{tower}.embeddings.token_embedding", ops.input("ids", 2, integer=True)),
        ops.lookup(f"{tower}.embeddings.position_embedding", ops.input("places", 2, integer=True)),
    )
    for layer in range(12):
        x = _clip_layer(ops, x, f"{tower}.encoder.layers.{layer}", heads=8, causal=True)
    x = ops.norm(x, f"{tower}.final_layer_norm")
    return {"tokens": ops.linear(x, "owlvit.text_projection", exact=True)}


def _detr_attention(ops: Ops, x: Tensor, name: str, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return ops.norm(ops.add(x, _attention(ops, name, q, k, v, heads=8)), f"{name}_layer_norm")


def _detr_feed_forward(ops: Ops, x: Tensor, name: str) -> Tensor:
    h = ops.linear(ops.activate(ops.linear(x, f"{name}.fc1"), "relu"), f"{name}.fc2")
    return ops.norm(ops.add(x, h), f"{name}.final_layer_norm")


def detr(ops: Ops) -> dict[str, Tensor]:
    """(1, 3, H, W) `pixels`, their sine `places` and (1, 100, 256) `zeros` to 100 detections."""
    places = ops.input("places", 3)
    memory = ops.flatten(resnet.stages(ops, ops.input("pixels", 4), resnet.IN_DETR)[-1])
    memory = ops.linear(memory, "model.input_projection")
    for layer in range(6):
        name, placed = f"model.encoder.layers.{layer}", ops.add(memory, places)
        memory = _detr_attention(ops, memory, f"{name}.self_attn", placed, placed, memory)
        memory = _detr_feed_forward(ops, memory, name)
    keys, queries = ops.add(memory, places), ops.weight("model.query_position_embeddings.weight")
    x = ops.input("zeros", 3)
    for layer in range(6):
        name, placed = f"model.decoder.layers.{layer}", ops.add(x, queries)
        x = _detr_attention(ops, x, f"{name}.self_attn", placed, placed, x)
        x = _detr_attention(ops, x, f"{name}.encoder_attn", ops.add(x, queries), keys, memory)
        x = _detr_feed_forward(ops, x, name)
    box = x = ops.norm(x, "model.decoder.layernorm")
    for layer in range(2):
        box = ops.activate(ops.linear(box, f"bbox_predictor.layers.{layer}", exact=True), "relu")
    return {
        "box": ops.linear(box, "bbox_predictor.layers.2", exact=True),
        "logits": ops.linear(x, "class_labels_classifier", exact=True),
    }


def dinov2(ops: Ops, layers: int, heads: int) -> dict[str, Tensor]:
    """14x14 patches to a feature vector for each. The inputs are `owl_image`'s, and `others`,
    which marks every row but the first."""
    first = ops.input("first", 3)
    x = ops.linear(ops.input("patches", 3), "embeddings.patch_embeddings.projection", exact=True)
    x = ops.add(
        ops.multiply(x, ops.input("others", 3)),
        ops.multiply(first, ops.weight("embeddings.cls_token")),
    )
    x = ops.add(x, ops.matmul(ops.input("places", 3), ops.weight("embeddings.position_embeddings")))
    for name in (f"encoder.layer.{layer}" for layer in range(layers)):
        h = _self_attention(ops, ops.norm(x, f"{name}.norm1", 1e-6), name, "attention", heads)
        x = ops.add(x, ops.multiply(h, ops.weight(f"{name}.layer_scale1.lambda1")))
        h = ops.linear(ops.norm(x, f"{name}.norm2", 1e-6), f"{name}.mlp.fc1")
        h = ops.linear(ops.activate(h, "gelu"), f"{name}.mlp.fc2")
        x = ops.add(x, ops.multiply(h, ops.weight(f"{name}.layer_scale2.lambda1")))
    x = ops.norm(x, "layernorm", 1e-6)
    return {"whole": ops.tokens(x, 0, 1), "features": ops.tokens(x, 1)}


def _self_attention(ops: Ops, x: Tensor, layer: str, inner: str, heads: int) -> Tensor:
    q, k, v = (ops.linear(x, f"{layer}.attention.{inner}.{p}") for p in ("query", "key", "value"))
    return ops.linear(ops.attend(q, k, v, heads), f"{layer}.attention.output.dense")


def minilm(ops: Ops) -> dict[str, Tensor]:
    """(1, N) token `ids`, their `places` and `types` (zeros) to (1, N, 384) `tokens`."""
    tables = {"word": "ids", "position": "places", "token_type": "types"}
    word, place, kind = (
        ops.lookup(f"embeddings.{table}_embeddings", ops.input(name, 2, integer=True))
        for table, name in tables.items()
    )
    x = ops.norm(ops.add(ops.add(word, place), kind), "embeddings.LayerNorm", 1e-12)
    for name in (f"encoder.layer.{layer}" for layer in range(6)):
        h = _self_attention(ops, x, name, "self", heads=12)
        x = ops.norm(ops.add(x, h), f"{name}.attention.output.LayerNorm", 1e-12)
        h = ops.activate(ops.linear(x, f"{name}.intermediate.dense"), "gelu")
        h = ops.linear(h, f"{name}.output.dense")
        x = ops.norm(ops.add(x, h), f"{name}.output.LayerNorm", 1e-12)
    return {"tokens": x}
