"""Words to vectors."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.runtime import hub
from veriground.runtime.networks import LazyNetwork

_START, _END = 49406, 49407
_MOST_PIECES = 14
_PROMPTS = ("{}", "a {}", "a photo of a {}")


@cache
def _tokenizer() -> Any:
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    files = (str(hub.fetch(hub.OWL, name)) for name in ("vocab.json", "merges.txt"))
    tokenizer = Tokenizer(models.BPE.from_file(*files, end_of_word_suffix="</w>"))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    pieces = Regex(r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(pieces, behavior="removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    return tokenizer


class TextEncoder:
    """OWL-ViT's text tower, whose vectors lie in the space of a Scene's regions.

    It reads 14 word pieces at most, so its vector for a phrase only ever ranks boxes; verdicts
    come from the words one by one.
    """

    network = "owl-text"

    def __init__(self, device: str = "cpu", threads: int | None = None) -> None:
        self._network = LazyNetwork(self.network, device, threads)
        self.embed = lru_cache(maxsize=16_384)(self._embed)

    def _embed(self, text: str) -> Array:
        """(512,) of length one."""
        pieces = _tokenizer().encode(text.encode(errors="replace").decode()).ids[:_MOST_PIECES]
        ids = np.array([[_START, *pieces, _END]], np.int64)
        places = np.arange(ids.size, dtype=np.int64)[None]
        return unit(self._network(ids=ids, places=places)["embedding"][0, 0])

    def word(self, word: str) -> Array:
        """(512,) for a noun or an adjective, averaged over a few prompts."""
        return unit(np.mean([self.embed(prompt.format(word)) for prompt in _PROMPTS], axis=0))


@cache
def _minilm_tokenizer() -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(hub.fetch(hub.MINILM, "tokenizer.json")))
    tokenizer.no_padding()
    return tokenizer


class PlainTextEncoder(TextEncoder):
    """MiniLM, which has seen text alone. It takes the place of the modular paper's GloVe."""

    network = "minilm"

    def _embed(self, text: str) -> Array:
        """(384,) of length one."""
        ids = np.array(
            [_minilm_tokenizer().encode(text.encode(errors="replace").decode()).ids], np.int64
        )
        places = np.arange(ids.size, dtype=np.int64)[None]
        return unit(self._network(ids=ids, places=places, types=ids * 0)["tokens"][0].mean(axis=0))

    def word(self, word: str) -> Array:
        return self.embed(word)
