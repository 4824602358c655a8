"""Scenes of the training photos, kept on disk so that no photo is encoded twice."""

import hashlib
import logging
import random
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.media.images import read_frame
from veriground.runtime.cache import cache_folder
from veriground.runtime.cores import side_by_side, single_blas_thread, workers_for
from veriground.vision.encoder import Encoding
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)


def place_of(photo: Path, encoder: Encoding) -> Path:
    """Named after the photo's content, so that moving or changing a photo does no harm."""
    digest = hashlib.sha256(encoder.fingerprint.encode() + photo.read_bytes()).hexdigest()
    return cache_folder() / "scenes" / digest[:2] / f"{digest[2:32]}.scene"


def encode_all(photos: Iterable[Path], encoder: Encoding) -> dict[Path, Scene]:
    """An unreadable photo is named and left out. A run that is killed loses a few photos' work."""
    paths, scenes = sorted(set(photos)), {}
    random.Random(0).shuffle(paths)
    for path in paths:
        with suppress(OSError, InputError):  # Not there yet, or damaged.
            scenes[path] = Scene.from_bytes(place_of(path, encoder).read_bytes())

    def encode(path: Path) -> bytes | None:
        try:
            frame = read_frame(path)
        except InputError as error:
            log.warning("Skipped %s", error)
            return None
        with single_blas_thread:
            stored = encoder.encode(frame).to_bytes()
        write_atomically(place_of(path, encoder), stored)
        return stored

    new = [path for path in paths if path not in scenes]
    made = side_by_side(encode, new, workers_for(encoder.device))
    bar = tqdm(made, "Encoding", len(new), unit="photo", disable=None if new else True)
    for path, stored in zip(new, bar, strict=True):
        if stored:
            scenes[path] = Scene.from_bytes(stored)
    return {path: scenes[path] for path in paths if path in scenes}
