"""From settled photos to a data set: which go in, under what names, in which part, and how many."""

import hashlib
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from veriground.collection.copies import copy_hiding, copy_upright, flat_names, link_or_copy
from veriground.collection.settling import Settled
from veriground.core.outputs import announcements
from veriground.datasets import exports
from veriground.datasets.exports import PARTS, DataSet
from veriground.datasets.labelled import Export, Labelled
from veriground.datasets.proposals import Setup

log = logging.getLogger(__name__)

_FOR_BROWSERS = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".gif", ".bmp")


@dataclass
class ClassCounts:
    """Of one class."""

    objects: int = 0
    """The sure ones that were exported."""
    photos: int = 0
    """That hold those objects."""
    unsure: int = 0
    """Photos on which the class is unsure, exported or not."""


@dataclass
class LabelReport:
    """What a data set holds. Each readable photo is labelled, negative, unsure or excluded."""

    out: Path
    review: Path
    """Where the questions on the unsure photos are, and where decisions go."""
    classes: dict[str, ClassCounts]
    labelled: int = 0
    negative: int = 0
    unsure: int = 0
    """Photos with a class that is unsure."""
    excluded: int = 0
    """By a reviewer."""
    withheld: int = 0
    """Those of the unsure photos that were not exported."""
    parts: dict[str, int] = field(default_factory=dict)
    """The photos in train and in val, if it was split."""
    faults: list[str] = field(default_factory=list)
    """What could not be read, and why."""
    notes: list[str] = field(default_factory=list)
    """What else a user should know of the export. Each is also logged."""

    def to_dict(self) -> dict[str, Any]:
        """As JSON values."""
        return asdict(self) | {"out": str(self.out), "review": str(self.review)}

    def __str__(self) -> str:
        read = self.labelled + self.negative + self.unsure + self.excluded
        exported = read - self.withheld - self.excluded
        parts = ", ".join(f"{count} {part}" for part, count in self.parts.items())
        wide = max(map(len, ["class", *self.classes]))
        rows = [["class", *vars(ClassCounts())]]
        rows += [[name, *vars(each).values()] for name, each in self.classes.items()]
        return "\n".join(
            [
                f"{self.labelled} labelled, {self.negative} negative, {self.unsure} unsure, "
                + f"{self.excluded} excluded, " * bool(self.excluded)
                + f"{len(self.faults)} unreadable",
                f"Exported {exported} of {read} photos"
                + f" ({parts})" * bool(parts)
                + f"; {self.withheld} ({self.withheld / max(read, 1):.0%}) withheld as unsure",
                *(f"  {name:<{wide}}" + "".join(f"{n:>9}" for n in row) for name, *row in rows),
            ]
        )


def _count(report: LabelReport, photo: Labelled, is_taken: bool) -> None:
    vars(report)[photo.outcome] += 1
    report.withheld += not is_taken
    for name, finding in photo.findings.items():
        counts = report.classes[name]
        counts.unsure += finding.verdict == "unsure"
        if is_taken and finding.verdict == "found":
            counts.objects += len(finding.matches)
            counts.photos += 1


def _held_out(count: int, share: float) -> int:
    """At least one, and never all."""
    return min(max(round(share * count), 1), max(count - 1, 0))


def split_names(labelled: Sequence[str], negative: Sequence[str], share: float) -> dict[str, str]:
    """Each name to train or val, which both get their share of the labelled photos.

    Names are ranked by a hash, so new photos move few of the old.
    """
    first = _held_out(len(labelled), share)
    second = _held_out(len(labelled) + len(negative), share) - first
    parts: dict[str, str] = {}
    for names, held_out in ((labelled, first), (negative, second)):
        ranked = sorted(names, key=lambda name: hashlib.sha256(os.fsencode(name)).digest())
        parts |= {name: PARTS[rank < held_out] for rank, name in enumerate(ranked)}
    return parts


def _put(export: Export, photo: Labelled, target: Path) -> None:
    if export.hide_unsure and photo.unsure:
        copy_hiding(photo.path, target, photo.boxes("unsure"), photo.boxes())
    elif export.copy_images:
        copy_upright(photo.path, target)
    else:
        link_or_copy(export.out, photo.path, target)


def _advice(export: Export, data: DataSet, report: LabelReport) -> Iterator[str]:
    if export.format == "yolo" and not data.parts:
        yield "train and val are the same photos; --split holds some out"
    if export.split and not all(report.parts.values()):
        yield "There are too few photos to fill both train and val"
    if export.format == "label-studio":
        if any(Path(each.name).suffix.lower() not in _FOR_BROWSERS for each in data.photos()):
            yield "A browser cannot show some of these photos, such as HEIC; add --copy-images"
        yield (
            f"For Label Studio: LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT is {data.folder.parent}, "
            f"the local storage {data.folder}, and the labelling interface is in "
            f"{export.beside('interface', '.xml')}"
        )


def write_data_set(
    settled: Callable[[], Iterable[Settled]], setup: Setup, review: Path
) -> LabelReport:
    """As `setup.export` says. The caller holds the lock on the output."""
    export = setup.export
    report = LabelReport(export.out, review, {name: ClassCounts() for name in setup.classes})
    names, parts, unoutlined = [], dict[str, str](), 0
    labelled, negative = list[str](), list[str]()
    for each in settled():
        names.append((photo := each.photo).name)
        if each.is_replaced:
            report.notes.append(
                f"{photo.path}: has changed size, so the decision on it is not used"
            )
        if each.is_excluded:
            report.excluded += 1
            continue
        _count(report, photo, is_taken := export.takes(photo))
        if is_taken:
            parts[photo.name] = photo.origin.part
            (labelled if photo.boxes() else negative).append(photo.name)
            unoutlined += sum(match.rle is None for _, match in photo.instances())
    if export.split:
        parts, report.parts = split_names(labelled, negative, export.split), dict.fromkeys(PARTS, 0)
    report.parts |= Counter(filter(None, parts.values()))
    is_flat = export.copy_images or export.format == "yolo"
    flat = flat_names(names, export.copy_images) if is_flat else {}

    def photos() -> Iterator[Labelled]:
        for photo in (each.photo for each in settled() if each.photo.name in parts):
            yield replace(photo, name=flat.get(photo.name, photo.name), part=parts[photo.name])

    folder = export.images if export.copy_images else setup.root
    data = DataSet(photos, list(setup.classes), folder, setup.masks, tuple(report.parts))
    if setup.threshold is None:
        data = replace(data, ids=setup.ids or (), credit="Corrected in veriground")
    with announcements() as backups:
        put = partial(_put, export) if is_flat else None
        exports.write(export, data, put, [setup.root, *names])
    if setup.masks and unoutlined and export.format != "csv":
        report.notes.append(f"Objects without a mask, outlined by their boxes: {unoutlined}")
    report.notes += _advice(export, data, report)
    for note in report.notes:
        log.warning("%s", note)
    report.notes += backups
    return report
