"""Outputs that never destroy work: what cannot be made again is first put in a backup.

A note says what we last wrote to a place, and what it `covers`: the photos, clips, classes or
phrases that it is about. An output is replaced without a backup only if it is still as we wrote
it and the new one covers all that it did. A file's note is in the cache, and a folder's inside it.
"""

import hashlib
import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import NamedTuple

from veriground.core.errors import InputError, reported
from veriground.core.files import cache_folder, checksum, write_atomically

log = logging.getLogger(__name__)

FOLDER_NOTE = ".veriground.json"
YOLO_MARK = "# Written by veriground label"
"""Begins an export's data.yaml. It is all that the first release's exports are known by."""
_VERSION = 1
_WORK = ".part-"
_NOBODYS_WORK = {".DS_Store", "train.cache", "val.cache"}
"""What the Finder and Ultralytics leave in a folder that they have merely read."""
_announced: ContextVar[list[str]] = ContextVar("announced")


class _Note(NamedTuple):
    checksums: dict[str, str]
    """By the name of each file or folder that was written."""
    covers: list[str]

    @classmethod
    def read(cls, path: Path) -> "_Note":
        """An empty one if it is missing or damaged, so that nothing counts as ours."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            if (stored := json.loads(path.read_bytes()))["version"] == _VERSION:
                return cls(dict(stored["checksums"]), list(map(str, stored["covers"])))
        return cls({}, [])

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps({"version": _VERSION, **self._asdict()}))

    def objection(self, present: dict[str, str], covers: Iterable[str]) -> str | None:
        """Why files with the `present` checksums need a backup, if they do."""
        if not present.items() <= self.checksums.items():
            return "was edited, or not written by this command"
        return None if set(self.covers) <= set(covers) else "holds results for other inputs"


def _note_of(file: Path) -> Path:
    name = hashlib.sha256(os.fsencode(file.parent.resolve() / file.name)).hexdigest()[:32]
    return cache_folder() / "outputs" / f"{name}.json"


def _checksums(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Of those that exist. A link counts by where it leads, and a folder by all that it holds."""
    found = {}
    for name in sorted(names):
        if (path := folder / name).is_symlink():
            found[name] = f"link to {path.readlink()}"
        elif path.is_dir():
            inner = _checksums(path, {each.name for each in path.iterdir()} - _NOBODYS_WORK)
            found[name] = hashlib.sha256(ascii(inner).encode()).hexdigest()
        elif path.is_file():
            found[name] = checksum(path)
    return found


def is_output(path: Path) -> bool:
    """Whether it is a folder that we exported, or a file that is still as we wrote it."""
    with suppress(OSError):
        if not path.is_dir():
            noted = _Note.read(_note_of(path)).checksums.get(path.name)
            return noted is not None and noted == checksum(path)
        if (path / FOLDER_NOTE).is_file():
            return True
        data = path / "data.yaml"
        return data.is_file() and data.read_bytes().startswith(YOLO_MARK.encode())
    return False


def _backup_name(path: Path) -> Path:
    """The first that is free of NAME.backup-1.SUFFIX, NAME.backup-2.SUFFIX and so on."""
    stem, suffix = (path.name, "") if path.is_dir() else (path.stem, path.suffix)
    names = (path.with_name(f"{stem}.backup-{number}{suffix}") for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def copy_aside(file: Path) -> Path:
    backup = _backup_name(file)
    with reported(f"{file}: cannot be backed up as {backup.name}", OSError):
        try:
            shutil.copyfile(file, backup)
        except BaseException:
            backup.unlink(missing_ok=True)
            raise
    return backup


def announce(path: Path, why: str, backup: Path) -> None:
    log.warning("%s", message := f"{path} {why}; what it held is now in {backup}")
    _announced.get([]).append(message)


@contextmanager
def announcements() -> Iterator[list[str]]:
    """Collects the messages about the backups that are made within, for those who see no log."""
    token = _announced.set([])
    try:
        yield _announced.get()
    finally:
        _announced.reset(token)


@contextmanager
def preserving(file: Path, covers: Iterable[object] = ()) -> Iterator[None]:
    """Goes around code that replaces the file atomically. A backup stays only if it differs."""
    subjects, why = sorted(map(str, covers)), None
    old = checksum(file) if file.is_file() and file.stat().st_size else None
    if old:
        why = _Note.read(_note_of(file)).objection({file.name: old}, subjects)
    before = file.stat().st_ino if old else None
    backup = copy_aside(file) if why else None
    try:
        yield
    finally:
        new = checksum(file) if file.is_file() else None
        if backup and new == old:
            backup.unlink()
        elif backup:
            announce(file, str(why), backup)
    if new and (new != old or file.stat().st_ino != before):
        with suppress(InputError):  # Without its note, the file merely gets a backup next time.
            _Note({file.name: new}, subjects).write(_note_of(file))


@contextmanager
def replacing_within(folder: Path, covers: Iterable[object]) -> Iterator[Path]:
    """Yields an empty folder. On success, what it holds takes the place of what we last wrote to
    `folder`, and of anything there with the same names. The caller holds the lock."""
    folder.mkdir(parents=True, exist_ok=True)
    for left_by_a_kill in folder.glob(f"{_WORK}*"):
        shutil.rmtree(left_by_a_kill, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=_WORK) as work:
        new, old = Path(work) / "new", Path(work) / "old"
        new.mkdir()
        yield new
        made = _Note(_checksums(new, (p.name for p in new.iterdir())), sorted(map(str, covers)))
        note = _Note.read(folder / FOLDER_NOTE)
        names = {path.name for path in folder.iterdir()} & {*note.checksums, *made.checksums}
        present = _checksums(folder, names)
        lost = not present.items() <= made.checksums.items()
        if why := note.objection(present, made.covers) if lost else None:
            old = _backup_name(folder.resolve())
        old.mkdir()
        if why:
            note.write(old / FOLDER_NOTE)
            announce(folder, why, old)
        # From here on the folder is known as ours, wherever a kill comes.
        note.write(folder / FOLDER_NOTE)
        for name in present:
            shutil.move(folder / name, old / name)
        for name in made.checksums:
            (new / name).rename(folder / name)
        made.write(folder / FOLDER_NOTE)
