"""Published checkpoints, fetched once from the Hugging Face hub."""

import logging
from pathlib import Path
from typing import NamedTuple

from veriground.core.boxes import Array
from veriground.core.errors import VerigroundError, cause
from veriground.runtime.ops import Checkpoint

log = logging.getLogger(__name__)


class Source(NamedTuple):
    repository: str
    """A name on the hub, or a folder."""
    megabytes: int | None = None


OWL = Source("google/owlvit-base-patch32", 613)
DETR = Source("facebook/detr-resnet-50", 167)
MINILM = Source("sentence-transformers/all-MiniLM-L6-v2", 91)


def fetch(source: Source, filename: str) -> Path:
    """The file's place in the hub's cache. The network is used only if it is not there yet."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if (local := Path(source.repository) / filename).is_file():
        return local
    try:
        if isinstance(cached := try_to_load_from_cache(source.repository, filename), str):
            return Path(cached)
        if filename.endswith(".safetensors"):
            size = f"{source.megabytes} MB, " if source.megabytes else ""
            log.info("Downloading %s (%sonce)", source.repository, size)
        return Path(hf_hub_download(source.repository, filename))
    except Exception as error:  # The hub client raises whatever its HTTP library does.
        raise VerigroundError(
            f"{source.repository}: cannot download {filename} from huggingface.co, which the "
            f"first run needs: {cause(error)}"
        ) from error


def open_checkpoint(source: Source) -> Checkpoint:
    from safetensors import SafetensorError, safe_open

    path = fetch(source, "model.safetensors")
    try:
        file = safe_open(path, "numpy")
    except (SafetensorError, OSError) as error:
        raise VerigroundError(
            f"{path.resolve()}: the download is damaged; delete it to fetch it again"
        ) from error
    names = set(file.keys())

    def read(name: str) -> Array:
        if name not in names:
            raise KeyError(name)
        value: Array = file.get_tensor(name)
        return value

    return read
