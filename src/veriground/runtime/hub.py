"""Published checkpoints, fetched once from the Hugging Face hub."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from veriground.core.boxes import Array
from veriground.core.errors import VerigroundError, cause
from veriground.runtime.ops import Checkpoint

log = logging.getLogger(__name__)

T = TypeVar("T")


class Source(NamedTuple):
    repository: str
    """A name on the hub, or a folder."""
    megabytes: int | None = None


OWL = Source("google/owlvit-base-patch32", 613)
DETR = Source("facebook/detr-resnet-50", 167)
MINILM = Source("sentence-transformers/all-MiniLM-L6-v2", 91)


def _fetch(source: Source, filename: str, again: bool) -> Path:
    """The file's place in the hub's cache. The network is used only if it is not there yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if (local := Path(source.repository) / filename).is_file():
        return local
    try:
        cached = None if again else try_to_load_from_cache(source.repository, filename)
        if isinstance(cached, str):
            return Path(cached)
        if filename.endswith(".safetensors"):
            size = f"{source.megabytes} MB, " if source.megabytes else ""
            log.info("Downloading %s (%sonce)", source.repository, size)
        return Path(hf_hub_download(source.repository, filename, force_download=again))
    except Exception as error:  # The hub client raises whatever its HTTP library does.
        need = "to replace a damaged copy" if again else "which the first run needs"
        raise VerigroundError(
            f"{source.repository}: cannot download {filename} from huggingface.co, {need}: "
            f"{cause(error)}"
        ) from error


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
    from safetensors import safe_open

    def contents(path: str) -> tuple[str, set[str]]:
        return path, set(safe_open(path, "numpy").keys())

    path, names = read(source, ("model.safetensors",), contents)

    def weight(name: str) -> Array:
        if name not in names:
            raise KeyError(name)
        # Opened anew each time, or all that has been read would stay mapped in memory.
        value: Array = safe_open(path, "numpy").get_tensor(name)
        return value

    return weight
