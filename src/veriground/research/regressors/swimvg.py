"""SwimVG (Shi et al., 2025), under the weight names of its published checkpoints."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from veriground.core.errors import InputError
from veriground.research.regressors import base
from veriground.research.regressors.base import Maps
from veriground.research.regressors.swimvg_text import ADAPTER_SHARE, BertTower, ClipTower
from veriground.runtime import manifest

_PATCH, _NATIVE = 14, 37
_FAINTNESS = 10


@dataclass(frozen=True)
class Config:
    """The defaults are the paper's."""

    size: int = 224
    text_length: int = 40
    width: int = 1024
    heads: int = 16
    depth: int = 24
    prompted: tuple[int, ...] = tuple(range(12))
    """The blocks before which a prompt joins. The regression token joins with the first."""
    adapted: tuple[int, ...] = tuple(range(18, 24))
    """The blocks with a cross-modal adapter."""
    bottleneck: int = 56
    dropout: float = 0.1
    text_width: int = 512
    text_heads: int = 8
    frozen: bool = False
    """Whether a frozen BERT-like encoder, without adapters, takes CLIP's place."""
    shortcuts: bool = False
    """Two changes that are not the paper's, for learning in minutes: the box head also reads where
    the regression token looked, and no gradient passes the first prompted block's frozen layers."""
    dinov2: str = "facebook/dinov2-with-registers-large"
    text: str = "openai/clip-vit-base-patch16"

    def __post_init__(self) -> None:
        if min(self.size, self.heads) < 1 or self.size % _PATCH or self.width % self.heads:
            raise InputError("size must be a multiple of 14, and width one of heads")
        if not 0 <= self.prompted[0] <= min(self.adapted) <= max(self.adapted) < self.depth:
            where = "from the first prompted one to the last block"
            raise InputError(f"the adapted blocks must lie {where}")


SMALL = Config(
    size=140,
    width=384,
    heads=6,
    depth=12,
    prompted=(10, 11),
    adapted=(10, 11),
    bottleneck=128,
    dropout=0,
    text_width=384,
    frozen=True,
    shortcuts=True,
    dinov2="facebook/dinov2-small",
    text=manifest.MINILM.repository,
)


class _CrossAdapter(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        inner = config.bottleneck
        self.D_fc1, self.D_fc2 = nn.Linear(config.width, inner), nn.Linear(inner, config.width)
        self.visual = nn.Linear(inner, inner)
        self.cross = base.group(
            image_proj=nn.Linear(inner, inner),
            text_proj=nn.Linear(config.text_width, inner),
            back_proj=nn.Linear(inner, inner),
            multihead_attn=nn.MultiheadAttention(inner, 8, config.dropout, batch_first=True),
        )
        for layer in (each for each in self.modules() if isinstance(each, nn.Linear)):
            nn.init.kaiming_normal_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, z: Tensor, words: Tensor, blank: Any, attention: Maps) -> Any:
        h, keys = self.D_fc1(z).relu(), self.cross.text_proj(words)
        queries = self.cross.image_proj(self.visual(h))
        mixed, weights = self.cross.multihead_attn(
            queries, keys, keys, blank, need_weights=attention is not None
        )
        if attention is not None:
            attention.append(weights[:, 0])
        return self.D_fc2(h + self.cross.back_proj(mixed))


class _Block(nn.Module):
    def __init__(self, config: Config, index: int) -> None:
        super().__init__()
        width, self.heads = config.width, config.heads
        self.norm1, self.norm2 = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.attn = base.group(qkv=nn.Linear(width, 3 * width), proj=nn.Linear(width, width))
        self.mlp = base.group(fc1=nn.Linear(width, 4 * width), fc2=nn.Linear(4 * width, width))
        self.ls1, self.ls2 = (nn.ParameterDict({"gamma": torch.ones(width)}) for _ in range(2))
        self.requires_grad_(False)
        prompted = index in config.prompted
        self.adapter_proj = nn.Linear(config.text_width, width) if prompted else None
        self.adapter = _CrossAdapter(config) if index in config.adapted else None
        self._passes_gradients = not (config.shortcuts and index == config.prompted[0])

    def forward(self, x: Tensor, rows: int | None = None, *text: Any, gaze: Maps = None) -> Any:
        """Only the first `rows` tokens are worked out."""
        with torch.set_grad_enabled(torch.is_grad_enabled() and self._passes_gradients):
            attended = self._attended(x, rows, gaze)
            z = self.norm2(x[:, :rows] + attended)
            h = self.mlp.fc2(functional.gelu(self.mlp.fc1(z)))
        if self.adapter:
            h = h + ADAPTER_SHARE * self.adapter(z, *text)
        return x[:, :rows] + attended + self.ls2["gamma"] * h

    def _attended(self, x: Tensor, rows: int | None, gaze: Maps) -> Any:
        h, qkv, width = self.norm1(x), self.attn.qkv, x.shape[-1]
        q = functional.linear(h[:, :rows], qkv.weight[:width], qkv.bias[:width])
        k, v = functional.linear(h, qkv.weight[width:], qkv.bias[width:]).chunk(2, -1)
        q, k, v = (each.unflatten(2, (self.heads, -1)).transpose(1, 2) for each in (q, k, v))
        if gaze is not None:
            gaze.append(((q[:, :, :1] * k).sum(-1) / q.shape[-1] ** 0.5).softmax(-1).mean(1))
        mixed = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
        return self.ls1["gamma"] * self.attn.proj(mixed)


class _Dinov2(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.width
        self.cls_token = nn.Parameter(torch.zeros(1, 1, width))
        self.pos_embed = nn.Parameter(torch.randn(1, 1 + _NATIVE**2, width) / 50)
        self.mask_token = nn.Parameter(torch.zeros(1, width))
        self.patch_embed = base.group(proj=nn.Conv2d(3, width, _PATCH, _PATCH))
        self.norm = nn.LayerNorm(width, 1e-6)
        self.requires_grad_(False)
        self.blocks: Any = nn.ModuleList(_Block(config, index) for index in range(config.depth))

    def tokens(self, pixels: Tensor) -> Tensor:
        x = self.patch_embed.proj(pixels)
        grid = self.pos_embed[:, 1:].unflatten(1, (_NATIVE, _NATIVE)).permute(0, 3, 1, 2)
        # A factor, not a size: the two sample the grid at slightly different places.
        factor = (x.shape[-1] + 0.1) / _NATIVE
        x = x + functional.interpolate(grid, scale_factor=factor, mode="bicubic")
        first = (self.cls_token + self.pos_embed[:, :1]).expand(len(x), 1, -1)
        return torch.cat([first, x.flatten(2).transpose(1, 2)], 1)


def _dinov2_names(key: str) -> list[Any]:
    if "adapter" in key:
        return []
    for old, new in {
        "blocks": "encoder.layer",
        "cls_token": "embeddings.cls_token",
        "mask_token": "embeddings.mask_token",
        "pos_embed": "embeddings.position_embeddings",
        "patch_embed.proj": "embeddings.patch_embeddings.projection",
        "attn.proj": "attention.output.dense",
        ".ls": ".layer_scale",
        "gamma": "lambda1",
    }.items():
        key = key.replace(old, new)
    if "attn.qkv" in key:
        parts = ("query", "key", "value")
        return [tuple(key.replace("attn.qkv", f"attention.attention.{part}") for part in parts)]
    return [f"layer{key}" if key.startswith("norm") else key]


class SwimVG(base.Regressor):
    kind = "swimvg"
    poolings = ("sentence",)

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.backbone = BertTower(config) if config.frozen else ClipTower(config)
        self.dinov2 = _Dinov2(config)
        self.reg_token = nn.Embedding(1, config.width)
        self.txt_token = nn.Embedding(1, config.text_width).requires_grad_(not config.frozen)
        self.bbox_embed = base.BoxHead(config.width)
        cells = (config.size // _PATCH) ** 2
        self.gaze_proj = nn.Linear(cells, config.width) if config.shortcuts else None

    def start_from_pretrained(self) -> None:
        base.fill(self.dinov2, self.config.dinov2, _dinov2_names)
        self.backbone.start_from_pretrained()
        if self.config.frozen:
            self._start_quietly()

    @torch.no_grad()
    def _start_quietly(self) -> None:
        """At their usual random size, the new parts would drown DINOv2-small's faint tokens."""
        self.reg_token.weight /= _FAINTNESS
        for block in self.dinov2.blocks:
            if block.adapter:
                block.adapter.D_fc2.weight.zero_()

    def pieces(self, phrase: str) -> base.Pieces:
        return self.backbone.pieces(phrase)

    def see(self, pixels: Tensor, padding: Tensor) -> Tensor:
        x = self.dinov2.tokens(pixels)
        for block in self.dinov2.blocks[: self.config.prompted[0]]:
            x = block(x)
        return x

    def read(self, ids: Tensor) -> Any:
        return self.backbone(ids, self.txt_token.weight)

    def locate(
        self, seen: Tensor, words: Tensor, ids: Tensor, attention: Maps = None, gaze: Maps = None
    ) -> Any:
        count = len(self.config.prompted)
        prompts, words = iter(words[:, :count].split(1, 1)), words[:, count:]
        blank = ids == 0 if self.backbone.masks_padding else None
        x = torch.cat([self.reg_token.weight.expand(len(seen), 1, -1), seen], 1)
        blocks, looked = self.dinov2.blocks[self.config.prompted[0] :], list[Tensor]()
        for block in blocks:
            if block.adapter_proj:
                x = torch.cat([x, block.adapter_proj(next(prompts))], 1)
            rows, watched = (1, looked) if block is blocks[-1] else (None, None)
            x = block(x, rows, words, blank, attention, gaze=watched)
        # The regression and class tokens come before the cells, and the prompts after.
        cells, summary = looked[0][:, 2:-count], self.dinov2.norm(x[:, 0])
        if gaze is not None:
            gaze.append(cells)
        if self.gaze_proj:
            relative = cells / (cells.amax(1, keepdim=True) + 1e-6)
            summary = summary / _FAINTNESS + self.gaze_proj(relative * _FAINTNESS)
        return self.bbox_embed(summary)

    def embed(self, ids: Tensor, pooling: str) -> Tensor:
        return self.backbone.pool(self.read(ids)[:, len(self.config.prompted) :], ids)
