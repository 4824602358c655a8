"""Finds the likely wrong classes, bad boxes and missing objects in a COCO or YOLO data set."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from veriground.adapters.models import workers_of
from veriground.checks.class_scores import class_phrases, withheld_classes
from veriground.checks.flag_sheet import flag_sheet
from veriground.checks.label_evidence import examine, job_of, mapped, mapped_box
from veriground.checks.label_ranking import Classes, Examined, LabelFlag, ranked
from veriground.core.errors import InputError
from veriground.core.files import PathLike, alone
from veriground.datasets.coco_labels import read_coco_labels
from veriground.datasets.flagged import Existing, write_flagged
from veriground.datasets.labelled import Export
from veriground.datasets.object_labels import LabelledPhoto, LabelSet
from veriground.datasets.yolo_labels import YAML, read_yolo_labels
from veriground.grounding.grounder import Grounder
from veriground.jobs.journal import FileJournal, identity, resume
from veriground.jobs.stamps import digest, stamp_of

log = logging.getLogger(__name__)

_EVIDENCE_VERSION = 2
"""Goes up when `examine` gives other evidence for the same photo and networks."""


@dataclass(frozen=True)
class LabelCheck:
    """What `check_labels` found."""

    flags: tuple[LabelFlag, ...]
    """The likeliest faults first."""
    root: Path
    """The folder that each flag's `image` is within."""
    photos: int
    labels: int
    """How many of each were checked."""
    unrecognised: tuple[str, ...]
    """The classes whose names do not fit their boxes. These were only compared by looks."""
    faults: tuple[str, ...]
    """A message for each photo, file or annotation that could not be read."""

    def sheet(self) -> Image.Image:
        """A contact sheet of the first hundred flags."""
        return flag_sheet(self.flags, self.root)


def read_labels(source: Path, images: Path | None) -> LabelSet:
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    if source.is_dir() or source.suffix.lower() in (*YAML, ".txt", ".names"):
        return read_yolo_labels(source, images)
    if source.suffix.lower() != ".json":
        known = "COCO's .json, or YOLO's data.yaml, classes.txt or folder of labels"
        raise InputError(f"{source}: expected {known}")
    return read_coco_labels(source, images)


def examined(
    grounder: Grounder, data: LabelSet, phrases: Mapping[str, str], ray: str | None = None
) -> tuple[Examined, list[str]]:
    """Looks at each photo that has changed, or whose labels have, and says which it could not."""
    stamp = _EVIDENCE_VERSION, stamp_of(grounder), list(phrases.items())
    journal, keys, jobs = FileJournal.cached("check-labels", data.root, stamp), [], {}
    for photo in data.photos:
        version, job = None, job_of(photo)
        with suppress(OSError, ValueError):  # The job will say what is wrong with it.
            version = identity(photo.path)
        keys.append(key := digest((version, job), 32))
        jobs[key] = job
    work = partial(examine, grounder, dict(phrases))
    faults = [fault for _, fault in resume(journal, jobs, work, workers_of(grounder), ray)]

    def each() -> Iterator[tuple[str, LabelledPhoto, dict[str, Any]]]:
        for key, photo in zip(keys, data.photos, strict=True):
            if key in journal:
                yield photo.path.relative_to(data.root).as_posix(), photo, journal[key]

    return each, faults


def _existing(name: str, photo: LabelledPhoto, evidence: dict[str, Any]) -> Existing:
    """In pixels of the upright photo."""
    matrix, objects = evidence["matrix"], []
    for label in photo.labels:
        row: dict[str, Any] = {"class": label.name, "box": mapped_box(label.box, matrix)}
        row["polygons"] = [mapped(ring, matrix).tolist() for ring in label.polygons]
        objects.append(row | {"mask": label.mask if np.allclose(matrix, np.eye(2, 3)) else None})
    crowds = [annotation for _, annotation in photo.crowds]
    return Existing(name, tuple(evidence["size"]), objects, photo.id, photo.part, crowds)


def check_labels(
    grounder: Grounder,
    labels: PathLike,
    images: PathLike | None = None,
    *,
    out: PathLike | None = None,
    phrases: Mapping[str, str] | None = None,
    ray: str | None = None,
) -> LabelCheck:
    """Ranks a data set's likely faults. A second call looks only at the photos that changed.

    Args:
        labels: A COCO instances file; or YOLO's data.yaml, classes.txt or folder of labels.
        images: The folder of photos, if `labels` does not lead to it.
        out: A .jsonl file for the flags, which `veriground serve --review` opens.
        phrases: What a class means, by its name, where the name does not say.
        ray: The address of a Ray cluster to run on: HOST:PORT, auto or local.
    """
    target = None if out is None else Path(out)
    if target and (target.suffix.lower() != ".jsonl" or target.is_dir()):
        raise InputError(f"{target}: the flags need a file whose name ends in .jsonl")
    data = read_labels(Path(labels), None if images is None else Path(images))
    names = [name for name in data.classes if name not in data.headings]
    named = class_phrases(grounder, names, phrases or {})
    if withheld := withheld_classes(grounder, names, phrases or {}):
        log.warning(
            "Not checked: %s. Such things are never judged of a person", ", ".join(withheld)
        )
    with alone(target) if target else nullcontext():
        photos, faults = examined(grounder, data, named, ray)
        checked = [len(photo.labels) for _, photo, _ in photos()]
        if not checked:
            raise InputError([*faults, *data.faults][0])
        classes = Classes(photos, named, withheld)
        flags = ranked(photos, classes)
        if target:
            suffix = ".json" * (data.format == "coco")
            export = Export(
                target.absolute().with_name(f"{target.stem}-corrected{suffix}"), data.format
            )
            numbered = data.classes if data.format == "coco" else list(data.classes)
            existing, rows = (_existing(*each) for each in photos()), map(LabelFlag.to_dict, flags)
            write_flagged(target, data.root, numbered, existing, rows, export)
    unrecognised = tuple(
        n for n in names if classes.counts[n] and n not in {*classes.recognised, *withheld}
    )
    return LabelCheck(
        tuple(flags), data.root, len(checked), sum(checked), unrecognised, (*data.faults, *faults)
    )
