"""Words to vectors."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from cachetools import LRUCache

from veriground.core.boxes import Array
from veriground.core.maths import unit
from veriground.runtime import hub, manifest
from veriground.runtime.cache import kept
from veriground.runtime.networks import LazyNetwork

CLIP_START, CLIP_END = 49406, 49407
_MOST_PIECES = 14
_PADDING = 4
"""Each text is padded to a multiple of this, so that its vector does not depend on its batch."""
_PROMPTS = ("{}", "a {}", "a photo of a {}")
_CACHED_TEXTS = 16_384


def _kept_tokenizer(name: str, build: Callable[[], Any]) -> Any:
    """One file for each version of the library: an older one cannot read a newer one's, and
    several environments may share the cache."""
    from tokenizers import Tokenizer, __version__

    stored = kept(
        f"{name}-tokenizer-{__version__.replace('.', '_')}",
        ".json",
        lambda: build().to_str().encode(),
    )
    return Tokenizer.from_buffer(stored if isinstance(stored, bytes) else stored.read_bytes())


def _clip_tokenizer(vocabulary: str, merges: str) -> Any:
    from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

    tokenizer = Tokenizer(models.BPE.from_file(vocabulary, merges, end_of_word_suffix="</w>"))
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()])
    pieces = Regex(r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(pieces, behavior="removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    return tokenizer


@cache
def clip_tokenizer() -> Any:
    files = ("vocab.json", "merges.txt")
    return _kept_tokenizer("owl", lambda: hub.read(manifest.OWL, files, _clip_tokenizer))


def _pieces(tokenizer: Any, text: str) -> list[int]:
    return list(tokenizer.encode(text.encode(errors="replace").decode()).ids)


def clip_ids(text: str) -> list[int]:
    return [CLIP_START, *_pieces(clip_tokenizer(), text)[:_MOST_PIECES], CLIP_END]


class TextEncoder:
    """OWL-ViT's text tower, whose vectors lie in the space of a Scene's regions.

    It reads 14 word pieces at most, so its vector for a phrase only ever ranks boxes; verdicts
    come from the words one by one.
    """

    network = "owl-text"

    def __init__(self, device: str = "cpu", threads: int | None = None) -> None:
        self._network = LazyNetwork(self.network, device, threads)
        self._cache: LRUCache[str, Array] = LRUCache(_CACHED_TEXTS)
        self._lock = threading.Lock()

    def embed_all(self, texts: Iterable[str]) -> list[Array]:
        """A unit vector for each text. One call with many texts is faster than many calls."""
        texts = list(texts)
        with self._lock:
            found = {text: self._cache[text] for text in texts if text in self._cache}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            found |= self._embed(new)
            with self._lock:
                self._cache.update(found)
        return [found[text] for text in texts]

    def embed(self, text: str) -> Array:
        return self.embed_all([text])[0]

    def word(self, word: str) -> Array:
        """For a noun or an adjective: the mean over a few prompts."""
        return unit(np.mean(self.embed_all(prompt.format(word) for prompt in _PROMPTS), axis=0))

    def _embed(self, texts: list[str]) -> dict[str, Array]:
        batches = defaultdict(list)
        vectors: dict[str, Array] = {}
        for text in texts:
            ids = clip_ids(text)
            padded = ids + [CLIP_END] * (-len(ids) % _PADDING)
            batches[len(padded)].append((text, len(ids) - 1, padded))
        for length, batch in batches.items():
            tokens = self._network(
                ids=np.array([padded for _, _, padded in batch], np.int64),
                places=np.tile(np.arange(length, dtype=np.int64), (len(batch), 1)),
            )["tokens"]
            vectors |= {text: unit(tokens[row, end]) for row, (text, end, _) in enumerate(batch)}
        return vectors


@cache
def _minilm_tokenizer() -> Any:
    from tokenizers import Tokenizer

    files = ("tokenizer.json",)
    tokenizer = _kept_tokenizer(
        "minilm", lambda: hub.read(manifest.MINILM, files, Tokenizer.from_file)
    )
    tokenizer.no_padding()
    return tokenizer


class PlainTextEncoder(TextEncoder):
    """MiniLM, which has seen text alone. It takes the place of the modular paper's GloVe."""

    network = "minilm"

    def word(self, word: str) -> Array:
        return self.embed(word)

    def _embed(self, texts: list[str]) -> dict[str, Array]:
        vectors = {}
        for text in texts:
            ids = np.array([_pieces(_minilm_tokenizer(), text)], np.int64)
            places = np.arange(ids.size, dtype=np.int64)[None]
            tokens = self._network(ids=ids, places=places, types=ids * 0)["tokens"]
            vectors[text] = unit(tokens[0].mean(axis=0))
        return vectors
