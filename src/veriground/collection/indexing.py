"""Brings an index up to date with its folder."""

import base64
import logging
import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from veriground.adapters.choice import Choice
from veriground.collection.store import Part, Store, opened, packed
from veriground.collection.word_scores import word_scores
from veriground.core.errors import InputError
from veriground.core.files import alone
from veriground.grounding.grounder import encoder_of
from veriground.jobs.spreading import spread
from veriground.media.folders import CLIPS, PHOTOS, Listed, Listing, list_folder
from veriground.media.images import Frame, read_frame
from veriground.media.video import Clip, sampled
from veriground.runtime.cores import single_blas_thread
from veriground.vision.encoder import FAST

log = logging.getLogger(__name__)

_PART = 60.0
"""Seconds of a clip that are encoded and stored together."""
Job = tuple[Listed, int, bool]
"""A file, the number of a part of it, and whether that is its last."""


def _encode(choice: Choice, root: Path, step: float, job: Job) -> dict[str, Any]:
    file, number, last = Listed(*job[0]), job[1], job[2]
    encoder, frames, fault = encoder_of(choice.grounder), [], None

    def keep(time: float | None, frame: Frame) -> None:
        with single_blas_thread:
            scene = replace(encoder.encode(frame), image=None)
            frames.append((time, base64.b64encode(packed(scene)).decode(), word_scores(scene)))

    try:
        if file.is_clip:
            clip, end = Clip(root / file.name), None if last else (number + 1) * _PART
            for shot, new in sampled(clip.shots(number * _PART, end), step):
                if new:
                    keep(shot.time, shot.frame())
            fault = clip.fault
        else:
            keep(None, read_frame(root / file.name))
    except InputError as error:
        fault = str(error)
    return {"frames": frames, "fault": fault}


def _jobs(root: Path, file: Listed) -> Iterator[Job]:
    try:
        length = Clip(root / file.name).duration if file.is_clip else None
    except InputError:  # It is named when its one part fails.
        length = None
    count = max(math.ceil(min(length or 0, 1e7) / _PART), 1)
    return ((file, number, number == count - 1) for number in range(count))


def _adopt(store: Store, folder: Path) -> None:
    """The photos may have moved, but an index is not emptied for a folder that is another one."""
    old = store.root if store.fact("root") else folder
    if old.is_dir() and not old.samefile(folder):
        raise InputError(f"{store.folder}: is the index of {old}; choose another --out")
    store.set_fact("root", os.fsencode(folder.absolute()))


def _outdated(store: Store, listing: Listing, encoder: str) -> tuple[set[str], set[str]]:
    """The files that have changed, and those that are gone."""
    files, changed, gone = {each.name: each for each in listing.files}, set(), set()
    closed = tuple(f"{name}/" for name in listing.faults)
    for part in store.parts():
        name = part.file.name
        if name not in files:
            gone |= set() if name.startswith(closed) else {name}
        elif part.file != files[name] or encoder not in (part.encoder, part.encoder + FAST):
            changed.add(name)
    return changed, gone


def update(
    folder: Path, out: Path, choice: Choice, step: float, ray: str | None
) -> tuple[Counter[str], list[str]]:
    """Counts the files that are `new`, `changed`, `unchanged`, `removed` and `unreadable`, and
    gives what was wrong with any."""
    listing, encoder = (
        list_folder(folder, PHOTOS | CLIPS, [out]),
        encoder_of(choice.grounder).fingerprint,
    )
    with alone(out), opened(out, create=True) as store:
        _adopt(store, folder)
        changed, gone = _outdated(store, listing, encoder)
        store.remove(changed | gone)
        done, faults = defaultdict(set), listing.faults.copy()
        for part in store.parts():
            done[part.file.name].add(part.number)
            faults |= {part.file.name: part.fault} if part.fault else {}
        jobs = [
            j for f in listing.files for j in _jobs(folder, f) if j[1] not in done.get(f.name, ())
        ]
        log.info("%d files%s", len(listing.files), listing.remarks)
        outcomes = dict.fromkeys((each.name for each in listing.files), "unchanged")
        work = partial(_encode, choice, folder.absolute() if ray else folder, step)
        encoded = tqdm(
            spread(work, jobs, choice.workers, ray), total=len(jobs), disable=None, leave=False
        )
        for (file, number, _), made in zip(jobs, encoded, strict=True):
            faults |= {file.name: made["fault"]} if made["fault"] else {}
            if made["frames"] or not made["fault"]:
                frames = [(time, base64.b64decode(scene), s) for time, scene, s in made["frames"]]
                store.add(Part(file, number, encoder, made["fault"]), frames)
                outcomes[file.name] = "changed" if file.name in changed else "new"
            elif number == 0:
                outcomes[file.name] = "unreadable"
    return Counter(outcomes.values()) + Counter(removed=len(gone)), list(faults.values())
