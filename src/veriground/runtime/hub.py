"""Published checkpoints, fetched once from the Hugging Face hub."""

import json
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from veriground.core.boxes import Array
from veriground.core.errors import VerigroundError, cause
from veriground.core.files import cache_folder, checksum
from veriground.runtime.ops import Checkpoint

log = logging.getLogger(__name__)

T = TypeVar("T")
WEIGHTS = "model.safetensors"


class Source(NamedTuple):
    """A published checkpoint. One that the user names has only a `repository`."""

    repository: str
    """A name on the hub, or a folder."""
    revision: str = "main"
    megabytes: int | None = None
    licence: str | None = None
    sha256: Mapping[str, str] = {}
    """By file name. A listed file is accepted from any revision if it matches, and only then."""


_expected: dict[str, Source] = {}


def expect(source: Source) -> None:
    """Counts a checkpoint in the total that the next download states. It fetches nothing."""
    _expected[source.repository] = source


def _state_total() -> None:
    missing = []
    while _expected:
        _, source = _expected.popitem()
        if not _cached(source, WEIGHTS):
            missing.append(source.megabytes or 0)
    if len(missing) > 1:
        total = f"{sum(missing):,}"
        log.info("The first run downloads up to %d networks, %s MB in all", len(missing), total)


def _signature(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {path.absolute()}"


def _verified(sha256: str | None) -> Path | None:
    """The file that was found to have this hash, if it has not changed since."""
    with suppress(OSError, ValueError):
        note = (cache_folder() / "verified" / str(sha256)).read_text("utf-8")
        _, _, path = note.split(" ", 2)
        if _signature(Path(path)) == note:
            return Path(path)
    return None


def _matches(path: Path, sha256: str | None) -> bool:
    """A match is noted in our cache, so that a file is hashed only once."""
    if sha256 is None:
        return True
    if checksum(path) != sha256:
        return False
    with suppress(OSError, ValueError):
        (folder := cache_folder() / "verified").mkdir(parents=True, exist_ok=True)
        (folder / sha256).write_text(_signature(path), "utf-8")
    return True


def _cached(source: Source, filename: str) -> list[Path]:
    """The copies in the hub's cache: the pinned revision's, then the main branch's."""
    from huggingface_hub import try_to_load_from_cache

    revisions = dict.fromkeys([source.revision, "main"])
    found = (try_to_load_from_cache(source.repository, filename, revision=r) for r in revisions)
    return [Path(path) for path in found if isinstance(path, str)]


def _download(source: Source, filename: str, force: bool) -> Path:
    from huggingface_hub import hf_hub_download

    _state_total()
    if filename == WEIGHTS:
        size = f"{source.megabytes:,} MB, " if source.megabytes else ""
        log.info("Downloading %s (%sonce)", source.repository, size)
    name = source.repository, filename
    if source.revision != "main":
        with suppress(Exception):  # Some mirrors serve only the main branch.
            return Path(hf_hub_download(*name, revision=source.revision, force_download=force))
    return Path(hf_hub_download(*name, revision="main", force_download=force))


def _fetch(source: Source, filename: str, again: bool) -> Path:
    """The file's place in the hub's cache. The network is used only if it is not there yet."""
    if (local := Path(source.repository) / filename).is_file():
        return local
    sha256 = source.sha256.get(filename)
    if not again and (known := _verified(sha256)):
        return known
    try:
        for path in [] if again else _cached(source, filename):
            if _matches(path, sha256):
                return path
            again = True
        if _matches(path := _download(source, filename, again), sha256):
            return path
    except Exception as error:  # The hub client raises whatever its HTTP library does.
        need = "to replace a damaged copy" if again else "which the first run needs"
        raise VerigroundError(
            f"{source.repository}: cannot download {filename} from huggingface.co, {need}: "
            f"{cause(error)}"
        ) from error
    raise VerigroundError(
        f"{path}: is not the {filename} of {source.repository} at revision {source.revision}: "
        "its SHA-256 differs. Try again, or set HF_ENDPOINT to a hub that serves that revision"
    )


def read(source: Source, filenames: tuple[str, ...], reader: Callable[..., T]) -> T:
    """What `reader` makes of the files' paths. If it fails, they are fetched once more."""
    for again in (False, True):
        paths = [str(_fetch(source, name, again)) for name in filenames]
        try:
            return reader(*paths)
        except Exception as error:  # The tokenizers library raises nothing narrower.
            reason = cause(error)
    raise VerigroundError(f"{', '.join(paths)}: damaged: {reason}")


def open_checkpoint(source: Source) -> Checkpoint:
    """Reads each weight from the file when it is asked for."""
    from safetensors import safe_open

    def contents(path: str) -> tuple[str, set[str]]:
        return path, set(safe_open(path, "numpy").keys())

    path, names = read(source, (WEIGHTS,), contents)

    def weight(name: str) -> Array:
        if name not in names:
            raise KeyError(name)
        # Opened anew each time, or all that has been read would stay mapped in memory.
        value: Array = safe_open(path, "numpy").get_tensor(name)
        return value

    return weight


class Table:
    """A float32 matrix in a checkpoint, whose rows are read from the file as they are needed."""

    def __init__(self, source: Source, name: str) -> None:
        def locate(path: str) -> tuple[Path, int, int]:
            with Path(path).open("rb") as file:
                header = json.loads(file.read(int.from_bytes(file.read(8), "little")))[name]
                return Path(path), file.tell() + header["data_offsets"][0], header["shape"][1] * 4

        self._path, self._start, self._row_bytes = read(source, (WEIGHTS,), locate)

    def rows(self, indices: Array) -> Array:
        """(*indices.shape, columns). Not memory-mapped, as all pages read would stay resident."""
        unique, inverse = np.unique(indices, return_inverse=True)
        rows = []
        with self._path.open("rb") as file:
            for index in unique.tolist():
                file.seek(self._start + index * self._row_bytes)
                rows.append(np.frombuffer(file.read(self._row_bytes), "<f4"))
        return np.stack(rows)[inverse.reshape(indices.shape)]
