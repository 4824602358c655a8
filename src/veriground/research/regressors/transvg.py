"""TransVG (Deng et al., 2021), under the weight names of its published checkpoints."""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from veriground.core.errors import InputError
from veriground.research.regressors import base
from veriground.research.regressors.base import Maps
from veriground.runtime import manifest, resnet

_DETR_WIDTH = 256


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's, with ResNet-50."""

    size: int = 640
    text_length: int = 20
    blocks: tuple[int, ...] = (3, 4, 6, 3)
    image_layers: int = 6
    width: int = 256
    heads: int = 8
    feed_forward: int = 2048
    layers: int = 6
    dropout: float = 0.1
    frozen: bool = False
    """Whether the whole of both backbones stays as published."""
    detr: str = manifest.DETR.repository
    bert: str = "google-bert/bert-base-uncased"

    def __post_init__(self) -> None:
        if min(self.size, self.heads, self.layers) < 1 or self.size % 32 or self.width % self.heads:
            raise InputError("size must be a multiple of 32, and width one of heads")


SMALL = Config(size=256, width=128, heads=4, feed_forward=256, layers=3, dropout=0, frozen=True)


class _FrozenNorm(nn.Module):
    weight: Tensor
    bias: Tensor
    running_mean: Tensor
    running_var: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        for name, start in {"weight": 1, "bias": 0, "running_mean": 0, "running_var": 1}.items():
            self.register_buffer(name, torch.full((channels,), float(start)))

    def forward(self, x: Tensor) -> Tensor:
        return functional.batch_norm(x, self.running_mean, self.running_var, self.weight, self.bias)


def _conv(inputs: int, outputs: int, side: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False)


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, inner: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _conv(inputs, inner, 1), _FrozenNorm(inner)
        self.conv2, self.bn2 = _conv(inner, inner, 3, stride), _FrozenNorm(inner)
        self.conv3, self.bn3 = _conv(inner, inner * 4, 1), _FrozenNorm(inner * 4)
        changes = [_conv(inputs, inner * 4, 1, stride), _FrozenNorm(inner * 4)]
        self.downsample = nn.Sequential(*changes * (inputs != inner * 4))

    def forward(self, x: Tensor) -> Tensor:
        h = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())).relu()
        return torch.relu(self.bn3(self.conv3(h)) + self.downsample(x))


def _resnet(blocks: tuple[int, ...]) -> nn.Sequential:
    net, inputs = nn.Sequential(), 64
    stem = _conv(3, 64, 7, 2), _FrozenNorm(64), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
    for name, layer in zip(("conv1", "bn1", "relu", "maxpool"), stem, strict=True):
        net.add_module(name, layer.requires_grad_(False))
    for stage, count in enumerate(blocks):
        inner = 64 << stage
        rest = (_Bottleneck(inner * 4, inner, 1) for _ in range(count - 1))
        layers = nn.Sequential(_Bottleneck(inputs, inner, 2 if stage else 1), *rest)
        net.add_module(f"layer{stage + 1}", layers.requires_grad_(stage > 0))
        inputs = inner * 4
    return net


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.self_attn = nn.MultiheadAttention(width, heads, dropout, batch_first=True)
        self.linear1, self.linear2 = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.drop = nn.Dropout(dropout)
        for matrix in (each for each in self.parameters() if each.ndim > 1):
            nn.init.xavier_uniform_(matrix)

    def forward(self, x: Tensor, places: Tensor, padding: Tensor, rows: int | None = None) -> Any:
        """Only the first `rows` tokens are worked out."""
        keys = x + places
        mixed, _ = self.self_attn(keys[:, :rows], keys, x, padding, need_weights=False)
        x = self.norm1(x[:, :rows] + self.drop(mixed))
        return self.norm2(x + self.drop(self.linear2(self.drop(self.linear1(x).relu()))))

    def first_row(self, x: Tensor, places: Tensor, padding: Tensor) -> Any:
        """(B, tokens) the first token's attention, as the mean over heads."""
        keys = x + places
        return self.self_attn(keys[:, :1], keys, x, padding)[1][:, 0]


def _encoder(count: int, *shape: Any) -> Any:
    layers = nn.ModuleList(_Layer(*shape) for _ in range(count))
    return base.group(encoder=base.group(layers=layers))


def sine_places(padding: Tensor) -> Tensor:
    """(B, rows, columns) to (B, cells, 256). Only cells of the picture are counted."""
    periods = 10000 ** (torch.arange(64, device=padding.device) / 64)
    halves = []
    for axis in (1, 2):
        count = (~padding).cumsum(axis)
        angles = count / (count.amax(axis, keepdim=True) + 1e-6) * 2 * math.pi
        angles = angles[..., None] / periods
        halves.append(torch.stack([angles.sin(), angles.cos()], -1).flatten(3))
    return torch.cat(halves, -1).flatten(1, 2)


def _detr_names(key: str) -> list[Any]:
    if key.startswith("backbone."):
        return [resnet.IN_DETR.prefix + key.removeprefix("backbone.0.body.")]
    key = key.replace("input_proj.", "model.input_projection.").replace("transformer.", "model.")
    key = key.replace("linear", "fc").replace("norm1", "self_attn_layer_norm")
    key = key.replace("norm2", "final_layer_norm")
    if "in_proj_" in key:
        return [tuple(key.replace("in_proj_", f"{part}_proj.") for part in "qkv")]
    return [key]


class TransVG(base.Regressor):
    kind = "transvg"
    poolings = ("pooler", "mean")

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.visumodel = base.group(
            backbone=nn.ModuleList([base.group(body=_resnet(config.blocks))]),
            input_proj=nn.Conv2d(128 << len(config.blocks), _DETR_WIDTH, 1),
            transformer=_encoder(config.image_layers, _DETR_WIDTH, 8, 2048, config.dropout),
        )
        bert = base.empty_bert(config.bert)
        self.textmodel = base.group(bert=bert)
        self.visu_proj = nn.Linear(_DETR_WIDTH, width)
        self.text_proj = nn.Linear(bert.config.hidden_size, width)
        self.reg_token = nn.Embedding(1, width)
        self.vl_pos_embed = nn.Embedding(1 + config.text_length + (config.size // 32) ** 2, width)
        shape = width, config.heads, config.feed_forward, config.dropout
        self.vl_transformer = _encoder(config.layers, *shape)
        self.bbox_embed = base.BoxHead(width)
        bert.pooler.requires_grad_(False)  # No box depends on it.
        for backbone in (self.visumodel, self.textmodel) if config.frozen else ():
            backbone.requires_grad_(False)

    def start_from_pretrained(self) -> None:
        base.fill(self.visumodel, self.config.detr, _detr_names)
        base.fill(self.textmodel.bert, self.config.bert, base.bert_names)

    def pieces(self, phrase: str) -> base.Pieces:
        return base.bert_pieces(self.config.bert, phrase, self.config.text_length)

    def see(self, pixels: Tensor, padding: Tensor) -> Tensor:
        """The last column is 1 for cells of padding."""
        pixels = pixels.contiguous(memory_format=torch.channels_last)
        x = self.visumodel.input_proj(self.visumodel.backbone[0].body(pixels))
        cells = functional.interpolate(padding[None].float(), x.shape[-2:])[0].bool()
        cells &= ~cells.flatten(1).all(1)[:, None, None]  # A sliver may fall between the samples.
        x, places = x.flatten(2).transpose(1, 2), sine_places(cells)
        for layer in self.visumodel.transformer.encoder.layers:
            x = layer(x, places, cells.flatten(1))
        return torch.cat([x, cells.flatten(1)[..., None]], -1)

    def read(self, ids: Tensor) -> Any:
        return self.textmodel.bert(ids, attention_mask=ids != 0).last_hidden_state

    def locate(
        self, seen: Tensor, words: Tensor, ids: Tensor, attention: Maps = None, gaze: Maps = None
    ) -> Any:
        # Padded pieces are masked, so leaving them out with their places changes nothing.
        count, length = ids.shape
        table = self.vl_pos_embed.weight
        places = torch.cat([table[: 1 + length], table[1 + self.config.text_length :]])
        first = self.reg_token.weight.expand(count, 1, -1)
        x = torch.cat([first, self.text_proj(words), self.visu_proj(seen[..., :-1])], 1)
        padding = torch.cat([ids[:, :1] < 0, ids == 0, seen[..., -1] > 0], 1)
        layers = self.vl_transformer.encoder.layers
        for layer in layers:
            if attention is not None:
                attention.append(layer.first_row(x, places, padding)[:, 1 : 1 + length])
            if gaze is not None and layer is layers[-1]:
                gaze.append(layer.first_row(x, places, padding)[:, 1 + length :])
            x = layer(x, places, padding, 1 if layer is layers[-1] else None)
        return self.bbox_embed(x[:, 0])

    def embed(self, ids: Tensor, pooling: str) -> Any:
        tokens, pooler = self.read(ids), self.textmodel.bert.pooler
        return pooler(tokens) if pooling == "pooler" else base.mean_of(tokens, ids)
