"""ResNets of any depth, under torchvision's weight names, with or without dilation."""

import re
from contextlib import suppress
from itertools import count, takewhile
from typing import NamedTuple

from veriground.runtime.ops import Checkpoint, Ops, Tensor


class Shape(NamedTuple):
    blocks: tuple[int, ...]
    """How many each stage has."""
    convolutions: int
    """In a block: two in ResNet-18 and -34, three from ResNet-50 on."""
    prefix: str = ""


IN_DETR = Shape((3, 4, 6, 3), 3, "model.backbone.conv_encoder.model.")


def stages(ops: Ops, x: Tensor, shape: Shape, dilated: bool = False) -> list[Tensor]:
    """The stem's output, then each stage's.

    With `dilated`, dilations of 2 and 4 replace the last two strides, which leaves the output at
    1/8 of the picture's size. At every fourth cell it is that of the plain network.
    """
    net, dilation = shape.prefix, 1
    outputs = [x := ops.pool(ops.conv(x, f"{net}conv1", f"{net}bn1", 2, relu=True))]
    wide = shape.convolutions - 1  # The first 3x3 convolution, which takes the stride.
    for stage, blocks in enumerate(shape.blocks, 1):
        for block in range(blocks):
            name, h = f"{net}layer{stage}.{block}", x
            step = 2 if stage > 1 and block == 0 else 1
            stride, spread = (1, step) if dilated and stage > 2 else (step, 1)
            for index in range(1, shape.convolutions + 1):
                names, relu = (f"{name}.conv{index}", f"{name}.bn{index}"), index <= wide
                gap = dilation if index in (wide, 2) else 1
                h = ops.conv(h, *names, stride if index == wide else 1, relu, gap)
                dilation *= spread if index == wide else 1
            if block == 0 and (stage > 1 or shape.convolutions == 3):
                x = ops.conv(x, f"{name}.downsample.0", f"{name}.downsample.1", stride, relu=False)
            x = ops.merge(x, h, name)
        outputs.append(x)
    return outputs


def deep_features(ops: Ops, shape: Shape) -> dict[str, Tensor]:
    return {"features": ops.flatten(stages(ops, ops.input("pixels", 4), shape, dilated=True)[-1])}


def low_features(ops: Ops, shape: Shape) -> dict[str, Tensor]:
    """The stem's and the first stage's outputs, both at 1/4 of the picture's size."""
    stem, first = stages(ops, ops.input("pixels", 4), shape._replace(blocks=shape.blocks[:1]))
    return {"stem": ops.flatten(stem), "first": ops.flatten(first)}


def _as_in_transformers(name: str) -> str:
    *place, layer, parameter = re.sub(r"downsample\.(\d)", r"downsample\1", name).split(".")
    role = "convolution" if layer.startswith("conv") or layer == "downsample0" else "normalization"
    if not place:
        return f"embedder.embedder.{role}.{parameter}"
    part = "shortcut" if layer.startswith("downsample") else f"layer.{int(layer[-1]) - 1}"
    return f"encoder.stages.{int(place[0][-1]) - 1}.layers.{place[1]}.{part}.{role}.{parameter}"


def renamed(checkpoint: Checkpoint) -> Checkpoint:
    """Finds a ResNet's weights in a checkpoint of timm, of transformers or of DETR."""

    def read(name: str) -> Tensor:
        other = _as_in_transformers(name)
        for each in (name, IN_DETR.prefix + name, f"resnet.{other}"):
            with suppress(KeyError):
                return checkpoint(each)
        return checkpoint(other)

    return read


def shape_of(checkpoint: Checkpoint) -> Shape | None:
    """None if the (renamed) checkpoint holds no ResNet."""

    def has(name: str) -> bool:
        with suppress(KeyError):
            return checkpoint(f"{name}.weight") is not None
        return False

    blocks = tuple(
        len(list(takewhile(has, map(f"layer{stage}.{{}}.conv1".format, count()))))
        for stage in range(1, 5)
    )
    return Shape(blocks, 2 + has("layer1.0.conv3")) if all(blocks) else None
