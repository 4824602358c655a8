"""Scenes of the training photos, kept on disk so that no photo is encoded twice."""

import hashlib
import logging
import random
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.media.images import read_frame
from veriground.runtime.sessions import cache_folder
from veriground.vision.encoder import Encoding
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)


def place_of(photo: Path, encoder: Encoding) -> Path:
    """Named after the photo's content, so that moving or changing a photo does no harm."""
    digest = hashlib.sha256(encoder.fingerprint.encode() + photo.read_bytes()).hexdigest()
    return cache_folder() / "scenes" / digest[:2] / f"{digest[2:32]}.scene"


def encode_all(photos: Iterable[Path], encoder: Encoding) -> dict[Path, Scene]:
    """An unreadable photo is named and left out. A run that is killed loses one photo's work."""
    paths, scenes = sorted(set(photos)), {}
    random.Random(0).shuffle(paths)
    for path in tqdm(paths, "Encoding", unit="photo", disable=None):
        try:
            scenes[path] = Scene.from_bytes(place_of(path, encoder).read_bytes())
            continue
        except (OSError, InputError):
            pass  # Not there yet, or damaged.
        try:
            frame = read_frame(path)
        except InputError as error:
            log.warning("Skipped %s", error)
            continue
        stored = encoder.encode(frame).to_bytes()
        write_atomically(place_of(path, encoder), stored)
        scenes[path] = Scene.from_bytes(stored)
    return scenes
