"""SwimVG's text towers. Each gives a prompt for every prompted block, then the word features."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from veriground.research.regressors import base
from veriground.runtime.text import CLIP_END, CLIP_START, clip_tokenizer

ADAPTER_SHARE = 0.2
_CLIP_PLACES = 77


class _TextBlock(nn.Module):
    def __init__(self, width: int, heads: int, bottleneck: int | None) -> None:
        super().__init__()
        self.attn = nn.MultiheadAttention(width, heads, batch_first=True)
        self.ln_1, self.ln_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.mlp = base.group(c_fc=nn.Linear(width, 4 * width), c_proj=nn.Linear(4 * width, width))
        self.requires_grad_(False)
        self.adapter: Any = bottleneck and base.group(
            D_fc1=nn.Linear(width, bottleneck), D_fc2=nn.Linear(bottleneck, width)
        )

    def forward(self, x: Tensor, future: Tensor) -> Any:
        h = self.ln_1(x)
        x = x + self.attn(h, h, h, attn_mask=future, need_weights=False)[0]
        h = self.mlp.c_fc(self.ln_2(x))
        h = self.mlp.c_proj(h * torch.sigmoid(1.702 * h))
        if self.adapter:
            h = h + ADAPTER_SHARE * self.adapter.D_fc2(self.adapter.D_fc1(x).relu())
        return x + h


def _clip_names(key: str) -> list[Any]:
    if "adapter" in key or key == "text_projection":
        return []
    for old, new in {
        "transformer.resblocks": "text_model.encoder.layers",
        "token_embedding": "text_model.embeddings.token_embedding",
        "positional_embedding": "text_model.embeddings.position_embedding.weight",
        "ln_final": "text_model.final_layer_norm",
        "ln_": "layer_norm",
        ".attn.": ".self_attn.",
        "c_fc": "fc1",
        "c_proj": "fc2",
    }.items():
        key = key.replace(old, new)
    names = [key, f"owlvit.{key}"]  # OWL-ViT's text tower has CLIP's shape.
    if "in_proj_" in key:
        return [tuple(n.replace("in_proj_", f"{part}_proj.") for part in "qkv") for n in names]
    return names


class ClipTower(nn.Module):
    """CLIP's text half, with adapters in its odd blocks. It reads padding like any other piece."""

    masks_padding = False

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config, width = config, config.text_width
        self.token_embedding = nn.Embedding(CLIP_END + 1, width)
        self.positional_embedding = nn.Parameter(torch.randn(_CLIP_PLACES, width) / 100)
        self.ln_final = nn.LayerNorm(width)
        self.text_projection = nn.Parameter(torch.eye(width))
        self.logit_scale = nn.Parameter(torch.ones(()))
        self.requires_grad_(False)
        blocks = nn.ModuleList(
            _TextBlock(width, config.text_heads, config.bottleneck if index % 2 else None)
            for index in range(len(config.prompted))
        )
        self.transformer = base.group(resblocks=blocks)

    def start_from_pretrained(self) -> None:
        base.fill(self, self.config.text, _clip_names)
        projection = nn.Linear(self.config.text_width, self.config.text_width, bias=False)
        names = ["text_projection.weight", "owlvit.text_projection.weight"]
        base.fill(projection, self.config.text, lambda key: names)
        self.text_projection.data.copy_(projection.weight.T)

    def pieces(self, phrase: str) -> base.Pieces:
        return base.cut(clip_tokenizer(), phrase, self.config.text_length, CLIP_START, CLIP_END)

    def forward(self, ids: Tensor, token: Tensor) -> Tensor:
        length = self.config.text_length
        x = self.token_embedding(functional.pad(ids, (0, length - ids.shape[1])))
        x = torch.cat([x + self.positional_embedding[:length], token.expand(len(x), 1, -1)], 1)
        future = torch.ones(length + 1, length + 1, dtype=torch.bool, device=x.device).triu(1)
        prompts = []
        for block in self.transformer.resblocks:
            x = block(x, future)
            prompts.append(x[:, -1:])
        return torch.cat([*prompts, self.ln_final(x[:, :length])], 1)

    def pool(self, words: Tensor, ids: Tensor) -> Tensor:
        return words[torch.arange(len(ids)), ids.argmax(1)] @ self.text_projection


class BertTower(nn.Module):
    """Stands in for CLIP, wholly frozen. Every prompt is the mean of its tokens."""

    masks_padding = True

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config, self.bert = config, base.empty_bert(config.text).requires_grad_(False)

    def start_from_pretrained(self) -> None:
        base.fill(self.bert, self.config.text, base.bert_names)

    def pieces(self, phrase: str) -> base.Pieces:
        return base.bert_pieces(self.config.text, phrase, self.config.text_length)

    def forward(self, ids: Tensor, token: Tensor) -> Tensor:
        words = self.bert(ids, attention_mask=ids != 0).last_hidden_state
        prompts = self.pool(words, ids)[:, None].expand(-1, len(self.config.prompted), -1)
        return torch.cat([prompts, words], 1)

    def pool(self, words: Tensor, ids: Tensor) -> Tensor:
        return base.mean_of(words, ids)
