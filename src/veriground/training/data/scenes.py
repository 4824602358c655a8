"""Scenes of the training photos, kept on disk so that no photo is encoded twice."""

import logging
import random
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError
from veriground.jobs.journal import PhotoJournal, resume
from veriground.jobs.stamps import scene_stamp
from veriground.media.images import read_frame
from veriground.runtime.cores import single_blas_thread, workers_for
from veriground.vision.encoder import Encoding
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)


def encode_all(photos: Iterable[Path], encoder: Encoding) -> dict[Path, Scene]:
    """An unreadable photo is named and left out. A run that is killed loses a few photos' work."""
    journal = PhotoJournal("scenes", ".scene", scene_stamp(encoder), Scene.from_bytes)
    paths, workers = sorted(set(photos)), workers_for(encoder.device)
    random.Random(0).shuffle(paths)

    def encode(path: Path) -> dict[str, Any]:
        try:
            frame = read_frame(path)
        except InputError as error:
            return {"error": str(error)}
        with single_blas_thread:
            return {"data": encoder.encode(frame).to_bytes()}

    for _, error in resume(journal, {path: path for path in paths}, encode, workers):
        log.warning("Skipped %s", error)
    # A Scene is cached by its photo's content, and names the place where that then lay.
    loaded = journal.loaded
    return {path: replace(loaded[path], image=str(path)) for path in paths if path in loaded}
