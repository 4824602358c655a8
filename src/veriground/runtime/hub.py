"""Published checkpoints, fetched once from the Hugging Face hub."""

import hashlib
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from veriground.core.boxes import Array
from veriground.core.errors import VerigroundError, cause
from veriground.runtime.cache import cache_folder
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


def _matches(path: Path, sha256: str | None) -> bool:
    """A file is hashed once: a marker in our cache remembers its size and time."""
    if sha256 is None:
        return True
    status = path.stat()
    marker = cache_folder() / "verified" / f"{sha256}-{status.st_size}-{status.st_mtime_ns}"
    with suppress(OSError):
        return bool(marker.stat())
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    if digest.hexdigest() != sha256:
        return False
    with suppress(OSError):
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    return True


def _download(source: Source, filename: str, force: bool) -> Path:
    from huggingface_hub import hf_hub_download

    if filename == WEIGHTS:
        size = f"{source.megabytes} MB, " if source.megabytes else ""
        log.info("Downloading %s (%sonce)", source.repository, size)
    name = source.repository, filename
    if source.revision != "main":
        with suppress(Exception):  # Some mirrors serve only the main branch.
            return Path(hf_hub_download(*name, revision=source.revision, force_download=force))
    return Path(hf_hub_download(*name, revision="main", force_download=force))


def _fetch(source: Source, filename: str, again: bool) -> Path:
    """The file's place in the hub's cache. The network is used only if it is not there yet."""
    from huggingface_hub import try_to_load_from_cache

    if (local := Path(source.repository) / filename).is_file():
        return local
    sha256 = source.sha256.get(filename)
    try:
        for revision in () if again else dict.fromkeys([source.revision, "main"]):
            cached = try_to_load_from_cache(source.repository, filename, revision=revision)
            if isinstance(cached, str):
                if _matches(Path(cached), sha256):
                    return Path(cached)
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
