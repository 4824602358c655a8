"""What the cache holds, and clearing it. Only files named as we name them are ever touched."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from veriground.core.files import cache_folder
from veriground.runtime import manifest

_HEX = "[0-9a-f]"
_BY_PHOTO = f"{_HEX * 2}/{_HEX * 30}"
_UNFINISHED = f".{_HEX * 12}.part*"


class Section(NamedTuple):
    """A folder of the cache. $VERIGROUND_CACHE may name a place that holds other things too."""

    pattern: str
    holds: str


SECTIONS = {
    "networks": Section(f"*.{_HEX * 8}.*", "8-bit copies of the networks"),
    "jobs": Section(f"{_HEX * 32}.jsonl", "answers from which label, video and align continue"),
    "scenes": Section(f"{_BY_PHOTO}.scene", "photos encoded for train and retrain"),
    "features": Section(f"{_BY_PHOTO}.safetensors", "photos encoded for baseline"),
    "spacy": Section("en_core_web_*", "the audit's parser"),
    "outputs": Section(f"{_HEX * 32}.json", "checksums by which we know the files that we wrote"),
    "verified": Section(_HEX * 64, "which downloads have been checked"),
}


def _members(section: str) -> list[Path]:
    folder = cache_folder() / section
    patterns = SECTIONS[section].pattern, _UNFINISHED, f"{_HEX * 2}/{_UNFINISHED}"
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})


def _size(path: Path) -> int:
    """Links count for nothing, so that the hub's snapshots do not count twice."""
    with suppress(OSError):  # Another run may be replacing it.
        if not path.is_symlink():
            return sum(map(_size, path.iterdir())) if path.is_dir() else path.stat().st_size
    return 0


def size_of(section: str) -> int:
    """In bytes."""
    return sum(map(_size, _members(section)))


def clear(section: str) -> None:
    for path in _members(section):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def downloads() -> Iterator[tuple[Path, int]]:
    """The folder and size of each of our networks in the Hugging Face cache."""
    from huggingface_hub import constants

    for name in sorted({entry.source.repository for entry in manifest.NETWORKS.values()}):
        folder = Path(constants.HF_HUB_CACHE) / "--".join(["models", *name.split("/")])
        if folder.is_dir():
            yield folder, _size(folder.resolve())
