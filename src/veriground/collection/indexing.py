"""Brings an index up to date with its folder."""

import base64
import logging
import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from veriground.adapters.models import workers_of
from veriground.collection.repair import drop_damaged, salvage
from veriground.collection.sketches import sketch
from veriground.collection.store import Part, Store, Stored, is_index, opened, packed
from veriground.collection.tracking import Checksums, checksums_in, follow
from veriground.collection.word_scores import word_scores
from veriground.core.errors import InputError, VerigroundError, require
from veriground.core.files import ASSETS, PathLike, alone
from veriground.grounding.grounder import Grounder, encode_frame, encoder_of, options_of
from veriground.jobs.journal import resume
from veriground.jobs.stamps import contents, digest, scene_stamp
from veriground.media.folders import CLIPS, PHOTOS, Listed, list_folder
from veriground.media.images import Frame, read_frame
from veriground.media.video import Clip, sampled
from veriground.runtime.cores import single_blas_thread
from veriground.vision.encoder import FINGERPRINT, Encoder
from veriground.vision.writing import with_writing

log = logging.getLogger(__name__)

_PART = 60.0
"""Seconds of a clip that are encoded and stored together."""
_FIRST_WEIGHTS = "a218ae8c6c2ed7ea"
"""The stamp of the first release's weights, which scored any index that names none."""
_RESCORED_TOGETHER = 200
STEP = 1.0
_TILED, _READ = " tiled", " read"
"""They end the stamp of a part that has tiles, or writing."""
Job = tuple[Listed, int, bool]
"""A file, the number of a part of it, and whether that is its last."""


class IndexReport(NamedTuple):
    """What `build_index` did."""

    counts: Counter[str]
    """Of the files that are `new`, `changed`, `unchanged`, `moved`, `removed` and `unreadable`.
    One that is encoded again, for whatever cause, is `changed`."""
    faults: list[str]
    """What was wrong with any file."""

    def __str__(self) -> str:
        kinds = ["new", "changed", "unchanged", "removed", "unreadable"]
        kinds += ["moved"] * bool(self.counts["moved"])
        return ", ".join(f"{self.counts[kind]} {kind}" for kind in kinds)


def _encode(grounder: Grounder, text: bool, root: Path, step: float, job: Job) -> dict[str, Any]:
    file, number, last = Listed(*job[0]), job[1], job[2]
    frames, fault = [], None

    def keep(time: float | None, frame: Frame) -> None:
        scene = replace(encode_frame(grounder, frame), image=None)
        if text:
            scene = with_writing(replace(scene, picture=lambda: frame.pixels))
        with single_blas_thread:
            blobs = [base64.b64encode(each).decode() for each in (packed(scene), sketch(scene))]
            frames.append((time, word_scores(scene), *blobs))

    try:
        if file.is_clip:
            clip, end = Clip(root / file.name), None if last else (number + 1) * _PART
            for frame, new in sampled(clip.frames(number * _PART, end), step):
                if new:
                    keep(frame.time, frame.to_frame())
            fault = clip.fault
        else:
            keep(None, read_frame(root / file.name))
    except InputError as error:
        fault = str(error)
    except VerigroundError as error:
        if not (file.is_clip and isinstance(error.__cause__, ImportError) and not frames):
            raise
        fault = f"{root / file.name}: {error}"  # The extra for clips is not installed.
    return {"error": fault} if fault and not frames else {"frames": frames, "fault": fault}


def _jobs(root: Path, file: Listed) -> Iterator[Job]:
    try:
        length = Clip(root / file.name).duration if file.is_clip else None
    except VerigroundError:  # It is named when its one part fails.
        length = None
    count = max(math.ceil(min(length or 0, 1e7) / _PART), 1)
    return ((file, number, number == count - 1) for number in range(count))


def _adopt(store: Store, folder: Path) -> None:
    """The photos may have moved, but an index is not emptied for a folder that is another one."""
    old = store.root if store.fact("root") else folder
    if old.is_dir() and not old.samefile(folder):
        raise InputError(f"{store.folder}: is the index of {old}; choose another --out")
    store.set_fact("root", os.fsencode(folder.absolute()))


def _stamps(fast: bool, thorough: bool, text: bool) -> list[str]:
    """Of the Scenes that are made with these options, then of those that hold more."""
    looks = product(sorted({fast, False}, reverse=True), sorted({thorough, True}))
    stamps = [scene_stamp(Encoder(fast=f, thorough=t)) + _TILED * t for f, t in looks]
    stamps += [FINGERPRINT] * (fast and not thorough)  # The first release's full Scenes.
    return [stamp + _READ * read for stamp in stamps for read in sorted({text, True})]


class _Parts:
    """The index as a journal. An outdated part stays searchable until its successor is stored."""

    def __init__(self, store: Store, stamps: list[str], step: float, checksums: Checksums) -> None:
        self._store, self._step, self.added = store, step, set[str]()
        self._checksums, self.stamps = checksums, stamps
        self._stored = {(part.file, part.number): part.stamp for part in store.parts()}

    def _accepted(self, file: Listed) -> list[str]:
        stepped = file.is_clip and self._step != 1
        return [stamp + f" every {self._step:g} s" * stepped for stamp in self.stamps]

    def __contains__(self, job: Job) -> bool:
        return self._stored.get(job[:2]) in self._accepted(job[0])

    def would_lose(self, mark: str, jobs: Iterable[Job]) -> bool:
        """Whether a part that is to be replaced has this in its stamp, and its successor not."""
        replaced = (self._stored.get(job[:2], "") for job in jobs if job not in self)
        return mark not in self.stamps[0] and any(mark in stamp for stamp in replaced)

    def __setitem__(self, job: Job, made: dict[str, Any]) -> None:
        frames = [
            Stored(time, base64.b64decode(scene), scores, base64.b64decode(sketched))
            for time, scores, scene, sketched in made["frames"]
        ]
        stamp, checksum = self._accepted(job[0])[0], self._checksums(job[0].name)
        self._store.add(Part(*job[:2], stamp, made["fault"], checksum), frames)
        self.added.add(job[0].name)


def _rescore(store: Store, ids: list[int], weights: str) -> None:
    """Works out the entries' word scores again, noting how far it has come."""
    starts = range(0, len(ids), _RESCORED_TOGETHER)
    for start in tqdm(starts, "Scoring words", disable=None, leave=False):
        some = ids[start : start + _RESCORED_TOGETHER]
        with single_blas_thread:
            store.rescore({entry: word_scores(store.scene(entry)) for entry in some})
        store.set_fact("weights", f"{weights} {some[-1]}")
    store.set_fact("weights", weights)


def _repaired(out: Path) -> AbstractContextManager[Store]:
    if is_index(out):
        salvage(out)
    return opened(out, create=True)


def _keeping_detail(
    parts: _Parts, jobs: Iterable[Job], grounder: Grounder, text: bool
) -> tuple[Grounder, bool]:
    """Entries that are encoded again keep their tiles and their writing, even if not asked to."""
    if parts.would_lose(_TILED, jobs):
        log.info("Going on with --thorough, as the entries to be replaced were made with it")
        grounder = grounder.with_thorough()
    if parts.would_lose(_READ, jobs):
        log.info("Going on with --text, as the entries to be replaced were made with it")
        require("rapidocr", "text")
        text = True
    options = options_of(grounder)
    parts.stamps = _stamps(options.fast, options.thorough, text)
    return grounder, text


def build_index(
    grounder: Grounder,
    folder: PathLike,
    out: PathLike,
    *,
    text: bool = False,
    step: float = STEP,
    prune: bool = False,
    ray: str | None = None,
) -> IndexReport:
    """Encodes a folder's photos and clips into the folder `out`, for `Index` and `label`.

    Call it again to take in what has changed, or to continue after a stop.

    Args:
        grounder: Its `fast` and `thorough` decide how closely each picture is looked at.
        text: Also read each picture's writing. This needs the `text` extra.
        step: Seconds between a clip's samples.
        prune: Delete the entries of removed files, which are otherwise kept for their return.
        ray: A Ray cluster to encode on: HOST:PORT, auto or local.
    """
    if not 0.01 <= step <= 3600:
        raise InputError("the step must lie from 0.01 to 3600 seconds")
    if not isinstance(encoder_of(grounder), Encoder):
        raise InputError("a heat-map model cannot make an index")
    if text:
        require("rapidocr", "text")
    folder, out, options = Path(folder), Path(out), options_of(grounder)
    listing = list_folder(folder, PHOTOS | CLIPS, [out])
    weights = digest(contents(ASSETS / "weights"))
    with alone(out), _repaired(out) as store:
        _adopt(store, folder)
        known, checksums = {part.file.name for part in store.parts()}, checksums_in(folder)
        gone, moved = follow(store, listing, checksums)
        known |= moved
        if prune:
            store.forget_away()
        if damaged := drop_damaged(store):
            log.warning("Repairing damaged entries: %d, such as %s", len(damaged), min(damaged))
        if (store.fact("weights") or _FIRST_WEIGHTS).split()[0] != weights:
            store.set_fact("weights", f"{weights} 0")
        # The fact ends in the last entry that has been rescored, until all of them have been.
        reached = (store.fact("weights") or "").split()[1:]
        stale = set(store.ids(int(reached[0]), away=True).tolist() if reached else ())
        log.info("%d files%s", len(listing.files), listing.remarks)
        parts = _Parts(store, _stamps(options.fast, options.thorough, text), step, checksums)
        jobs = {job: job for file in listing.files for job in _jobs(folder, file)}
        grounder, text = _keeping_detail(parts, jobs, grounder, text)
        work = partial(_encode, grounder, text, folder.absolute() if ray else folder, step)
        errors = dict(resume(parts, jobs, work, workers_of(grounder), ray))
        _rescore(store, sorted(stale.intersection(store.ids(away=True).tolist())), weights)
        if prune or known & parts.added:
            store.prune()
        faults = listing.faults | {p.file.name: p.fault for p in store.parts() if p.fault}
    faults |= {file.name: error for (file, _, _), error in errors.items()}
    outcomes = dict.fromkeys((each.name for each in listing.files), "unchanged")
    outcomes |= dict.fromkeys(moved, "moved")
    outcomes |= {file.name: "unreadable" for file, number, _ in errors if number == 0}
    outcomes |= {name: "changed" if name in known else "new" for name in parts.added}
    counts = Counter(outcomes.values()) + Counter(removed=len(gone))
    return IndexReport(counts, list(faults.values()))
