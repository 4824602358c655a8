"""What the two networks have in common."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from veriground.core.errors import InputError
from veriground.datasets.annotations import read_json
from veriground.runtime import hub

Maps = list[Tensor] | None
"""A list that collects attention weights, if they are wanted."""


class Pieces(NamedTuple):
    ids: list[int]
    spans: list[tuple[int, int]]
    """Where each lies in the phrase; (0, 0) for a start or end token."""


class Regressor(nn.Module):
    """`see` never reads the phrase nor `read` the picture, so what is frozen can be cached."""

    kind: ClassVar[str]
    poolings: ClassVar[tuple[str, ...]]
    """The ways in which `embed` makes one vector of a phrase; the audit paper's comes first."""
    config: Any

    def pieces(self, phrase: str) -> Pieces:
        raise NotImplementedError

    def see(self, pixels: Tensor, padding: Tensor) -> Tensor:
        """(B, 3, S, S) and (B, S, S) to (B, tokens, width)."""
        raise NotImplementedError

    def read(self, ids: Tensor) -> Tensor:
        """(B, L) ids, padded with 0, to (B, rows, width). Rows of padding come last."""
        raise NotImplementedError

    def locate(
        self, seen: Tensor, words: Tensor, ids: Tensor, attention: Maps = None, gaze: Maps = None
    ) -> Tensor:
        """(B, 4) centres and sizes. Each layer's (B, L) weights on the pieces join `attention`,
        and the regression token's last (B, cells) weights on the picture join `gaze`."""
        raise NotImplementedError

    def embed(self, ids: Tensor, pooling: str) -> Tensor:
        raise NotImplementedError

    def start_from_pretrained(self) -> None:
        """Fills the backbones with their published weights."""
        raise NotImplementedError

    def ids(self, phrases: Sequence[str]) -> Tensor:
        rows = [torch.tensor(self.pieces(phrase).ids) for phrase in phrases]
        device = next(self.parameters()).device
        return nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)


def group(**modules: nn.Module) -> Any:
    """Modules under one name, as the published checkpoints nest them."""
    return nn.ModuleDict(modules)


class BoxHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise([width] * 3 + [4]))

    def forward(self, x: Tensor) -> Tensor:
        return self.layers[2](self.layers[1](self.layers[0](x).relu()).relu()).sigmoid()


def cut(tokenizer: Any, phrase: str, most: int, start: int, end: int) -> Pieces:
    """As in both papers' code, the pieces that do not fit are dropped."""
    found = tokenizer.encode(phrase.encode(errors="replace").decode(), add_special_tokens=False)
    ids, spans = found.ids[: most - 2], found.offsets[: most - 2]
    return Pieces([start, *ids, end], [(0, 0), *spans, (0, 0)])


@cache
def _word_pieces(source: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = hub.read(hub.Source(source), ("tokenizer.json",), Tokenizer.from_file)
    tokenizer.no_padding()
    return tokenizer


def bert_pieces(source: str, phrase: str, most: int) -> Pieces:
    return cut(_word_pieces(source), phrase, most, 101, 102)


def empty_bert(source: str) -> Any:
    from transformers import BertConfig, BertModel

    settings = hub.read(hub.Source(source), ("config.json",), lambda path: read_json(Path(path)))
    return BertModel(BertConfig(**settings))


def fill(module: nn.Module, source: str, names: Any) -> None:
    """`names` turns each of the module's keys into those that may hold it in the checkpoint.

    A tuple of names is joined, as packed attention weights are. A key with no names is left alone.
    """
    checkpoint = hub.open_checkpoint(hub.Source(source))

    def read(option: str | tuple[str, ...]) -> Tensor | None:
        with suppress(KeyError):
            parts = option if isinstance(option, tuple) else (option,)
            return torch.cat([torch.tensor(checkpoint(part)).flatten() for part in parts])
        return None

    for key, value in module.state_dict().items():
        if options := names(key):
            found = next((each for each in map(read, options) if each is not None), None)
            if found is None or found.numel() != value.numel():
                raise InputError(f"{source}: has no weight {options[0]} of {tuple(value.shape)}")
            value.copy_(found.reshape(value.shape))


def bert_names(key: str) -> list[str]:
    old = key.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta")
    return [key, f"bert.{key}", f"bert.{old}"]


def mean_of(tokens: Tensor, ids: Tensor) -> Tensor:
    real = (ids != 0)[..., None]
    return (tokens * real).sum(1) / real.sum(1)
