"""Finds the photos and clips in a folder and all below it."""

import os
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from veriground.core.errors import InputError, cause
from veriground.core.outputs import is_output
from veriground.media.raw import RAW_SUFFIXES, raw_is_readable

PHOTOS = frozenset(
    ".jpg .jpeg .jfif .png .webp .heic .heif .avif .gif .bmp .tif .tiff .ppm".split()
    + list(RAW_SUFFIXES if raw_is_readable() else ())
)
CLIPS = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .mpg .mpeg .ts .mts .m2ts .wmv .flv .ogv .3gp".split()
)
_SYSTEM_FOLDERS = frozenset(
    "@eadir|@tmp|@sharebin|#recycle|#snapshot|@recycle|@recently-snapshot|@__thumb|$recycle.bin|"
    "recycler|system volume information|lost+found|__macosx|network trash folder".split("|")
)
"""Thumbnails, bins and snapshots: Synology's, QNAP's, and those of Windows, Linux and macOS."""
_OURS = "written by veriground"


def is_system_folder(name: str) -> bool:
    return name.lower() in _SYSTEM_FOLDERS


class Listed(NamedTuple):
    name: str
    """Its path from the folder, with forward slashes."""
    size: int
    modified: int

    @property
    def is_clip(self) -> bool:
        return Path(self.name).suffix.lower() in CLIPS


def _other_kind(suffix: str) -> str:
    if suffix in RAW_SUFFIXES - PHOTOS:
        return f'camera RAW ({suffix}), which pip install ".[raw]" reads'
    return "of other kinds"


@dataclass
class Listing:
    files: list[Listed] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    faults: dict[str, str] = field(default_factory=dict)
    """What could not be looked at, by name, and why."""

    @property
    def remarks(self) -> str:
        return "".join(f"; skipped {count} {why}" for why, count in self.skipped.items())


def list_folder(folder: Path, suffixes: Collection[str], avoid: Collection[Path] = ()) -> Listing:
    """In the order of their names. Links are followed, but no folder is entered twice.

    Our own exports and drawings are skipped, unless the folder holds nothing else.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    found = _walk(folder, suffixes, avoid, skip_outputs=True)
    if not found.files and found.skipped[_OURS]:
        found = _walk(folder, suffixes, avoid, skip_outputs=False)
    if not found.files:
        kinds = {"photos": PHOTOS, "clips": CLIPS}
        what = " or ".join(name for name, each in kinds.items() if each <= {*suffixes})
        fault = next(iter(found.faults.values()), f"{folder}: holds no {what}{found.remarks}")
        raise InputError(fault)
    found.files.sort()
    return found


def _walk(
    folder: Path, suffixes: Collection[str], avoid: Collection[Path], skip_outputs: bool
) -> Listing:
    found, seen = Listing(), {path.resolve() for path in avoid}
    waiting, linked = [folder], list[Path]()
    while waiting or linked:
        here = (waiting or linked).pop()  # A folder is known by its real name before a link's.
        if (real := here.resolve()) in seen:
            continue
        seen.add(real)
        if skip_outputs and here != folder and is_output(here):
            found.skipped[_OURS] += 1
            continue
        try:
            entries = sorted(os.scandir(here), key=lambda entry: entry.name)
        except OSError as error:
            found.faults[here.relative_to(folder).as_posix()] = f"{here}: {cause(error)}"
            continue
        for entry in entries:
            path = here / entry.name
            name = path.relative_to(folder).as_posix()
            if entry.name.startswith("."):
                found.skipped["hidden"] += 1
            elif is_system_folder(entry.name):
                found.skipped["folders of thumbnails or deleted files"] += 1
            elif os.path.isdir(entry):  # noqa: PTH112  # It is False for a loop, where others raise.
                (linked if entry.is_symlink() else waiting).append(path)
            elif path.suffix.lower() not in suffixes:
                found.skipped[_other_kind(path.suffix.lower())] += 1
            elif not path.exists():
                found.skipped["broken links"] += 1
            elif skip_outputs and is_output(path):
                found.skipped[_OURS] += 1
            else:
                status = entry.stat()
                found.files.append(Listed(name, status.st_size, status.st_mtime_ns))
    return found
