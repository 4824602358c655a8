"""Works out what has become of an index's files, which are known by their content."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from veriground.collection.store import Known, Store
from veriground.core.files import checksum
from veriground.media.folders import Listed, Listing

Checksums = Callable[[str], str | None]


class Changes(NamedTuple):
    """Names of files."""

    gone: set[str]
    moved: set[str]
    """Renamed, or back after being away. They keep their entries."""


def checksums_in(folder: Path) -> Checksums:
    """Gives a file's checksum by its name, or None. A clip's parts ask for it in a row."""

    @lru_cache(1)
    def of(name: str) -> str | None:
        with suppress(OSError):
            return checksum(folder / name) if (folder / name).is_file() else None
        return None

    return of


def _key(file: Listed, checksum: str | None) -> object:
    """Equal for two sightings of one file. The first release noted only name, size and time."""
    return (checksum, file.is_clip) if checksum else file


def follow(store: Store, listing: Listing, checksum_of: Checksums) -> Changes:
    """Afterwards the searchable entries are those of listed files, and of unreadable folders."""
    listed, closed = {f.name: f for f in listing.files}, tuple(f"{n}/" for n in listing.faults)
    staying: dict[str, Known] = {}
    loose: dict[object, set[str]] = defaultdict(set)
    leaving, sizes = set(), set()
    for known in store.files():
        name = known.file.name
        if not known.is_away and (listed.get(name) == known.file or name.startswith(closed)):
            staying[name] = known
        else:
            loose[_key(known.file, known.checksum)].add(name)
            sizes.add(known.file.size)
            leaving |= set() if known.is_away else {name}
    moves = {}
    arriving = [file for file in listing.files if file.name not in staying and file.size in sizes]
    for file in tqdm(arriving, "Recognising files", disable=None, leave=False):
        if names := loose[_key(file, None)] or loose[_key(file, checksum_of(file.name))]:
            names.remove(old := file.name if file.name in names else min(names))
            moves[old] = file
    store.rearrange(leaving, moves, [name for name in listed if name not in staying])
    unread = [name for name, known in staying.items() if not known.checksum]
    bar = tqdm(unread, "Noting checksums", disable=None, leave=False)
    store.set_checksums({name: checksum_of(name) for name in bar})
    touched = {old for old, file in moves.items() if old == file.name and old in leaving}
    moved = {file.name for file in moves.values()} - touched
    return Changes(leaving - listed.keys() - moves.keys(), moved)
