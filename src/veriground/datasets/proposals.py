"""The labels under review: the model's for `label`, or a data set's own for `check-labels`.

The file lies beside the review file, and with the two a data set can be exported without a model.
Its first line is the `Setup`, and each further one a `Proposal`. Reviewers never write to it.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from veriground.core.boxes import Box
from veriground.core.errors import InputError, reported
from veriground.core.files import replacing
from veriground.core.masks import Mask
from veriground.core.result import Match
from veriground.datasets.labelled import Classes, Export, Finding, Origin
from veriground.datasets.reviews import relative

FORMAT_VERSION = 1
_DAMAGE = (OSError, ValueError, LookupError, TypeError)


@dataclass(frozen=True)
class Setup:
    root: Path
    """The folder of the photos."""
    classes: Classes
    threshold: float | None
    """None if the labels are a data set's own, which are taken as they are."""
    unsure: tuple[float, float] | None
    masks: bool
    export: Export
    """As it was last asked for."""
    ids: list[int] | None = None
    """The classes' ids in the COCO file that they came from."""


@dataclass(frozen=True)
class Proposal:
    name: str
    """The photo's path within the root."""
    size: tuple[int, int]
    """Its width and height, upright."""
    findings: dict[str, Finding]
    """By phrase. An absent one still has its closest box, which a reviewer may accept."""
    outlines: dict[Box, Mask] = field(default_factory=dict)
    """The masks of the model's boxes and of the reviewers'."""
    origin: Origin = field(default_factory=Origin)


def proposals_beside(review: Path) -> Path:
    return review.with_name(f"{review.stem}.proposals.jsonl")


def write_proposals(path: Path, setup: Setup, proposals: Iterable[Proposal]) -> None:
    first = {"version": FORMAT_VERSION, **asdict(setup), "root": relative(setup.root, path)}
    first["export"] = asdict(setup.export) | {"out": relative(setup.export.out, path)}
    with replacing(path) as temporary, temporary.open("w", encoding="ascii") as file:
        file.write(json.dumps(first) + "\n")
        for each in proposals:
            findings = {
                phrase: [found.verdict, found.score, [(m.box, m.score) for m in found.matches]]
                for phrase, found in each.findings.items()
            }
            outlines = [(box, mask.counts) for box, mask in each.outlines.items()]
            row = {"image": each.name, "size": each.size, "findings": findings}
            file.write(json.dumps(row | {"outlines": outlines, "origin": each.origin}) + "\n")


def _proposal(row: dict[str, Any]) -> Proposal:
    width, height = row["size"]
    findings = {
        phrase: Finding(verdict, score, [Match(tuple(box), own) for box, own in matches])
        for phrase, (verdict, score, matches) in row["findings"].items()
    }
    outlines = {tuple(box): Mask(height, width, counts) for box, counts in row["outlines"]}
    return Proposal(row["image"], (width, height), findings, outlines, Origin(*row["origin"]))


class Proposals:
    """Memory holds only where each photo's line starts."""

    def __init__(self, path: Path) -> None:
        self._path, self._where = path, f"{path}: is damaged; run the command that made it again"
        self.offsets: dict[str, int] = {}
        with reported(self._where, *_DAMAGE), path.open("rb") as file:
            first = json.loads(file.readline())
            if (version := first.pop("version")) != FORMAT_VERSION:
                raise InputError(f"{path}: format {version} needs a newer veriground")
            root, out = (self._beside(each) for each in (first["root"], first["export"]["out"]))
            export = Export(**first["export"] | {"out": out})
            self.setup = Setup(**first | {"root": root, "export": export})
            offset = file.tell()
            for line in file:
                self.offsets[json.loads(line)["image"]], offset = offset, offset + len(line)

    def _beside(self, name: str) -> Path:
        return (self._path.resolve().parent / name).resolve()

    def __getitem__(self, name: str) -> Proposal:
        with reported(self._where, *_DAMAGE), self._path.open("rb") as file:
            file.seek(self.offsets[name])
            return _proposal(json.loads(file.readline()))

    def __iter__(self) -> Iterator[Proposal]:
        return map(self.__getitem__, self.offsets)
