"""Writes a data set's own labels, and the flags on them, as a review that the editor opens."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from veriground.core.boxes import Box
from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.core.masks import Mask
from veriground.core.outputs import preserving
from veriground.core.result import Match
from veriground.datasets.decisions import CERTAIN, FORMAT_VERSION, plain_box, read_mask
from veriground.datasets.labelled import Export, Finding, Origin
from veriground.datasets.proposals import Proposal, Setup, proposals_beside, write_proposals
from veriground.datasets.reviews import Answers, decision_line, relative


class Existing(NamedTuple):
    """A photo of somebody's data set."""

    name: str
    """Its path within the folder of images."""
    size: tuple[int, int]
    objects: Sequence[Mapping[str, Any]]
    """Each with `class`, `box`, and perhaps `mask` or `polygons`."""
    id: int | str | None = None
    part: str = ""
    crowds: Sequence[dict[str, Any]] = ()


def _proposal(photo: Existing) -> Proposal:
    findings, outlines = dict[str, Finding](), dict[Box, Mask]()
    for row in photo.objects:
        found = findings.setdefault(row["class"], Finding("found", CERTAIN, []))
        found.matches.append(Match(box := plain_box(row["box"]), CERTAIN))
        with suppress(InputError):  # A damaged outline leaves the box to be reviewed.
            outlines |= {box: mask} if (mask := read_mask(row, *photo.size)) else {}
    origin = Origin(photo.id, photo.part, photo.crowds)
    return Proposal(photo.name, photo.size, findings, outlines, origin)


def _flag_line(flag: Mapping[str, Any], root: Path, out: Path) -> str:
    row = {"version": FORMAT_VERSION, **flag, "image": relative(root / flag["image"], out)}
    return json.dumps(row | ({"box": plain_box(flag["box"])} if flag.get("box") else {}))


def write_flagged(
    out: Path,
    root: Path,
    classes: Mapping[str, int] | Sequence[str],
    photos: Iterable[Existing],
    flags: Iterable[Mapping[str, Any]],
    export: Export,
) -> None:
    """`out` gets the flags, in their order, and keeps the decisions that it already holds.

    `classes` are names, or names with their COCO ids. A flag has `image`, a name within `root`,
    `kind` and `score`. `export` is where and how the corrected data set is to be written.
    """
    proposals, earlier = list(map(_proposal, photos)), Answers()
    with suppress(InputError):
        earlier = Answers.read(out)
    names, masks = {name: [name] for name in classes}, any(each.outlines for each in proposals)
    ids = list(classes.values()) if isinstance(classes, Mapping) else None
    setup = Setup(root, names, None, None, masks, export, ids)
    lines = [_flag_line(flag, root, out) for flag in flags]
    lines += [decision_line(out, each) for made in earlier.decisions.values() for each in made]
    paths = {(root / each.name).resolve() for each in proposals}
    # Decisions are carried over, so a file that has grown by them needs no backup.
    is_carried = earlier.decisions and not earlier.items and earlier.flags.keys() <= paths
    write_proposals(proposals_beside(out), setup, proposals)
    with nullcontext() if is_carried else preserving(out, paths):
        write_atomically(out, "".join(f"{line}\n" for line in lines))
