"""Scenes of the training photos, kept on disk so that no photo is encoded twice."""

import hashlib
import logging
import random
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.jobs.journal import resume
from veriground.jobs.stamps import scene_stamp
from veriground.media.images import read_frame
from veriground.runtime.cache import cache_folder
from veriground.runtime.cores import single_blas_thread, workers_for
from veriground.vision.encoder import Encoding
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)


class _SceneCache:
    """A journal with a file for each photo, named after its content and the encoder's stamp."""

    def __init__(self, encoder: Encoding) -> None:
        self._stamp = scene_stamp(encoder).encode()
        self.scenes: dict[Path, Scene] = {}

    def _file(self, photo: Path) -> Path:
        digest = hashlib.sha256(self._stamp + photo.read_bytes()).hexdigest()
        return cache_folder() / "scenes" / digest[:2] / f"{digest[2:32]}.scene"

    def __contains__(self, photo: Path) -> bool:
        with suppress(OSError, InputError):  # Not there yet, or damaged.
            self.scenes[photo] = Scene.from_bytes(self._file(photo).read_bytes())
        return photo in self.scenes

    def __setitem__(self, photo: Path, result: dict[str, Any]) -> None:
        write_atomically(self._file(photo), result["scene"])
        self.scenes[photo] = Scene.from_bytes(result["scene"])


def encode_all(photos: Iterable[Path], encoder: Encoding) -> dict[Path, Scene]:
    """An unreadable photo is named and left out. A run that is killed loses a few photos' work."""
    paths, cache = sorted(set(photos)), _SceneCache(encoder)
    random.Random(0).shuffle(paths)

    def encode(path: Path) -> dict[str, Any]:
        try:
            frame = read_frame(path)
        except InputError as error:
            return {"error": str(error)}
        with single_blas_thread:
            return {"scene": encoder.encode(frame).to_bytes()}

    for _, error in resume(
        cache, {path: path for path in paths}, encode, workers_for(encoder.device)
    ):
        log.warning("Skipped %s", error)
    return {path: cache.scenes[path] for path in paths if path in cache.scenes}
