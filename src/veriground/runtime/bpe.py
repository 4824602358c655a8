"""A lean reader of Gemma's byte-pair encoding, which SigLIP 2 uses.

The tokenizers library takes 400 MB and seconds to load its 580,000 merges. As sorted arrays they
take 10 MB, and load at once.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from veriground.core.boxes import Array

_SPACE = "▁"
_ID_BITS = 32


def compile_tables(path: str) -> dict[str, Array]:
    """The arrays that `encode` needs, from a tokenizer.json."""
    model = json.loads(Path(path).read_bytes())["model"]
    ids, merges = model["vocab"], model["merges"]
    pairs = np.fromiter((ids[a] << _ID_BITS | ids[b] for a, b in merges), np.int64)
    ranks = np.argsort(pairs, kind="stable").astype(np.int32)
    characters = sorted(piece for piece in ids if len(piece) == 1)
    return {
        "pairs": pairs[ranks],
        "ranks": ranks,
        "merged": np.fromiter((ids[a + b] for a, b in merges), np.int32),
        "characters": np.array([ord(each) for each in characters], np.int32),
        "character_ids": np.array([ids[each] for each in characters], np.int32),
        # A byte that is a character of the vocabulary may have no piece of its own.
        "byte_ids": np.array(
            [ids.get(f"<0x{n:02X}>") or ids[chr(n)] for n in range(256)], np.int32
        ),
    }


def _find(keys: Array, wanted: Array) -> tuple[Array, Array]:
    """Where each wanted value is among the sorted keys, and whether it is there at all."""
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return at, keys[at] == wanted


def encode(tables: Mapping[str, Array], text: str) -> list[int]:
    """Token ids, with no special tokens: a typed "<eos>" is plain text. Time is quadratic."""
    text, ids = text.encode(errors="replace").decode().replace(" ", _SPACE), []
    places, known = _find(tables["characters"], np.array([*map(ord, text)], np.int32))
    for character, place, is_known in zip(text, places, known, strict=True):
        if is_known:
            ids.append(int(tables["character_ids"][place]))
        else:
            ids += tables["byte_ids"][list(character.encode())].tolist()
    while len(ids) > 1:
        row = np.array(ids, np.int64)
        places, known = _find(tables["pairs"], row[:-1] << _ID_BITS | row[1:])
        if not known.any():
            break
        ranks = np.where(known, tables["ranks"][places], len(tables["ranks"]))
        first = int(ranks.argmin())
        ids[first : first + 2] = [int(tables["merged"][ranks[first]])]
    return ids
