"""Short hashes of all that decides a result. Work kept under another stamp is done again."""

import hashlib
import uuid
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from veriground.adapters import endpoint
from veriground.adapters.models import LazyModel, Model, description_of
from veriground.adapters.registry import OURS, path_in
from veriground.core.files import ASSETS
from veriground.grounding.engine import Engine
from veriground.grounding.examples import examples_of
from veriground.grounding.grounder import Grounder, encoder_of, engine_of, options_of
from veriground.grounding.model import OPEN_PARTS
from veriground.runtime import hub, manifest
from veriground.vision import segmenter
from veriground.vision.encoder import Encoding
from veriground.vision.writing import can_read

FIRST_NETWORKS = {
    *("cc64b14a00701c08", "9765bc897f220c64", "0304303c119cb6eb"),  # Encoder, fast encoder, text.
    *("a6db154c731f3d05", "99ec2049eb081639", "32b7373874a91b81"),  # Heat maps, with DETR, MiniLM.
    *("830f5e2eeaada8c8", "ae1e99fcefd534ed"),  # The checkpoints of DETR and DINOv2-small.
}
"""The stamps of the first release's networks. That release left its networks out of its keys, so
these are left out still, and what it stored stays valid."""
_HASHED_WHOLE = 50_000_000


def digest(value: object, length: int = 16) -> str:
    text = value if isinstance(value, str) else ascii(value)
    return hashlib.sha256(text.encode()).hexdigest()[:length]


def contents(path: Path, skipped: tuple[str, ...] = ()) -> list[object]:
    """Changes when the file does, or a file in the folder. Large ones go by size and time.

    Files whose names begin with one of `skipped` do not count.
    """
    found: list[object] = []
    with suppress(OSError, ValueError):
        for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
            if file.name.startswith(skipped):
                continue
            status = file.stat()
            small = status.st_size <= _HASHED_WHOLE
            mark = hashlib.sha256(file.read_bytes()).hexdigest() if small else status.st_mtime_ns
            found.append((file.name, status.st_size, mark))
    return found


def _suffix(stamp: str) -> str:
    return "" if stamp in FIRST_NETWORKS else f" {stamp}"


def scene_stamp(encoder: Encoding) -> str:
    """Of the Scenes that the encoder makes."""
    return encoder.fingerprint + _suffix(encoder.stamp)


def backbone_stamp(settings: object, source: str) -> str:
    """Of features made with the weights that a hub name or a folder holds now."""
    path = hub.read(hub.Source(source), (hub.WEIGHTS,), Path)
    return repr(settings) + _suffix(hashlib.sha256(path.read_bytes()).hexdigest()[:16])


def ingredients(grounder: Grounder) -> list[object]:
    """The weights and networks that it uses, wherever their files lie."""
    folders = filter(None, [ASSETS / "weights", options_of(grounder).weights])
    engine = engine_of(grounder)
    networks = [encoder_of(grounder).stamp, manifest.stamp(engine.searcher.text.network)]
    is_open = isinstance(engine, Engine) and not options_of(grounder).fast
    networks += [manifest.stamp("siglip-text")] * is_open
    networks += [segmenter.stamp()] * options_of(grounder).masks
    networks += ["writing"] * (is_open and can_read())
    unused = () if is_open else tuple(f"{part.name}." for part in OPEN_PARTS)
    weights = [contents(folder, unused) for folder in folders]
    weights += [[name, each.stamp] for name, each in examples_of(engine).items()]
    return [*weights, *(each for each in networks if each not in FIRST_NETWORKS)]


def stamp_of(model: Model) -> str:
    """Of its answers. Nothing is known of a plain object, so its stamp never recurs."""
    if isinstance(model, Grounder):
        parts = ingredients(model)
    elif isinstance(model, LazyModel):
        parts = [] if model.name in OURS else [contents(path_in(model.name))]
        parts += ingredients(model.grounder) if model.grounder else []
        parts += [segmenter.stamp()] * model.options.masks
        parts += [endpoint.REVISION] * model.name.startswith("openai:")
    else:
        parts = [uuid.uuid4()]
    return digest((version("veriground"), description_of(model), parts))
