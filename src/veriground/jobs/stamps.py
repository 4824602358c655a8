"""Short hashes of all that decides a result. Work kept under another stamp is done again."""

import hashlib
import uuid
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from veriground.adapters.models import LazyModel, Model, description_of
from veriground.adapters.registry import OURS, path_in
from veriground.core.files import ASSETS
from veriground.grounding.grounder import Grounder, encoder_of, options_of
from veriground.runtime import manifest
from veriground.vision.encoder import Encoding

FIRST_NETWORKS = {"cc64b14a00701c08", "9765bc897f220c64", "0304303c119cb6eb"}
"""The stamps of the first release's encoder, fast encoder and text network. That release left its
networks out of its keys, so these are left out still, and what it stored stays valid."""
_HASHED_WHOLE = 50_000_000


def digest(value: object, length: int = 16) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length]


def contents(path: Path) -> list[object]:
    """Changes when the file does, or a file in the folder. Large ones go by size and time."""
    found: list[object] = []
    with suppress(OSError, ValueError):
        for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
            status = file.stat()
            small = status.st_size <= _HASHED_WHOLE
            mark = hashlib.sha256(file.read_bytes()).hexdigest() if small else status.st_mtime_ns
            found.append((file.name, status.st_size, mark))
    return found


def scene_stamp(encoder: Encoding) -> str:
    """Of the Scenes that the encoder makes."""
    return encoder.fingerprint + f" {encoder.stamp}" * (encoder.stamp not in FIRST_NETWORKS)


def ingredients(grounder: Grounder) -> list[object]:
    """Its weights and networks, wherever their files lie."""
    folders = filter(None, [ASSETS / "weights", options_of(grounder).weights])
    networks: tuple[str, ...] = encoder_of(grounder).stamp, manifest.stamp("owl-text")
    networks += () if options_of(grounder).fast else (manifest.stamp("siglip-text"),)
    return [*map(contents, folders), *(each for each in networks if each not in FIRST_NETWORKS)]


def stamp_of(model: Model) -> str:
    """Of its answers. Nothing is known of a plain object, so its stamp never recurs."""
    if isinstance(model, Grounder):
        parts = ingredients(model)
    elif isinstance(model, LazyModel):
        parts = [] if model.name in OURS else [contents(path_in(model.name))]
        parts += ingredients(model.grounder) if model.grounder else []
    else:
        parts = [uuid.uuid4()]
    return digest((version("veriground"), description_of(model), parts))
