"""An index: one SQLite file of Scenes, word scores and sketches, in a folder of its own."""

import logging
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from veriground.core.boxes import Array
from veriground.core.errors import InputError, reported
from veriground.media.folders import Listed
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

FORMAT_VERSION = 2
"""Format 1 has no sketches or checksums. It is read as it is, and upgraded by `index`."""
FILE = "index.sqlite"
UNSEEN = -6.0
"""The logit of a word for which an entry has no row."""
REPAIR = "run veriground index again to repair it"
_HUNDREDTHS = 100
_SCHEMA = """
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
-- A photo is one part, and a clip one for each minute. Names are the file system's bytes.
CREATE TABLE parts (
    id INTEGER PRIMARY KEY, name BLOB, number INTEGER, size INTEGER, modified INTEGER,
    encoder TEXT, fault BLOB, UNIQUE (name, number)
);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    part INTEGER REFERENCES parts ON DELETE CASCADE, time REAL
);
CREATE INDEX entries_of_part ON entries (part);
CREATE TABLE scenes (entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, scene BLOB);
CREATE TABLE words (id INTEGER PRIMARY KEY, word TEXT UNIQUE, covered INTEGER DEFAULT 0);
CREATE TABLE scores (word INTEGER, entry INTEGER, score INTEGER, PRIMARY KEY (word, entry))
    WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""
_TO_FORMAT_2 = """
BEGIN;
CREATE TABLE sketches (entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, sketch BLOB);
ALTER TABLE parts ADD COLUMN checksum TEXT;
-- While a file is away, its name is here and `name` is NULL. Its entries are not searched.
ALTER TABLE parts ADD COLUMN away BLOB;
CREATE INDEX parts_away ON parts (away);
PRAGMA user_version = 2;
COMMIT;
"""
_MIGRATIONS = (_SCHEMA, _TO_FORMAT_2)
"""Number n takes a file from format n to the next."""


class DamagedEntry(InputError):
    """Its Scene cannot be read."""


class Known(NamedTuple):
    """A file that has entries."""

    file: Listed
    checksum: str | None
    is_away: bool


class Entry(NamedTuple):
    id: int
    name: str
    time: float | None
    """None for a photo."""


class Part(NamedTuple):
    file: Listed
    number: int
    stamp: str
    """Of its Scenes; for a clip, also the step unless that is one second."""
    fault: str | None
    checksum: str | None = None


class Stored(NamedTuple):
    """What is kept of a photo, or of a clip's frame."""

    time: float | None
    scene: bytes
    scores: Mapping[str, float]
    sketch: bytes


def packed(scene: Scene) -> bytes:
    return zlib.compress(scene.to_bytes(), 1)


def _encoded(names: Iterable[str]) -> Iterator[tuple[bytes]]:
    return ((os.fsencode(name),) for name in names)


def is_index(folder: Path) -> bool:
    return (folder / FILE).is_file()


class Store:
    """Each change is one transaction, so a kill loses only the photo in hand."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder, self._db = folder, db

    def fact(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return row and row[0]

    def set_fact(self, name: str, value: str | bytes) -> None:
        with self._db:
            self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    @property
    def root(self) -> Path:
        """The folder that was indexed."""
        return Path(os.fsdecode(self.fact("root") or b""))

    def parts(self) -> Iterator[Part]:
        """Of the files that are not away, and without their checksums."""
        query = "SELECT name, size, modified, number, encoder, fault FROM parts WHERE name NOT NULL"
        for name, size, modified, number, encoder, fault in self._db.execute(query):
            file = Listed(os.fsdecode(name), size, modified)
            yield Part(file, number, encoder, fault and os.fsdecode(fault))

    def files(self) -> list[Known]:
        query = (
            "SELECT coalesce(name, away), size, modified, max(checksum), name IS NULL FROM parts"
        )
        rows = self._db.execute(f"{query} GROUP BY 1")
        return [Known(Listed(os.fsdecode(r[0]), r[1], r[2]), r[3], bool(r[4])) for r in rows]

    def set_checksums(self, checksums: Mapping[str, str | None]) -> None:
        with self._db as db:
            rows = ((value, os.fsencode(name)) for name, value in checksums.items())
            db.executemany("UPDATE parts SET checksum = ? WHERE name = ?", rows)

    def rearrange(
        self, leaving: Iterable[str], moves: Mapping[str, Listed], arriving: Iterable[str]
    ) -> None:
        """The files in `leaving` go away, and those in `moves` come back as the files given.
        Any that is still away under a name in `arriving` was overwritten, and is deleted."""
        back = "UPDATE parts SET name = ?, size = ?, modified = ?, away = NULL WHERE away = ?"
        first = "SELECT min(entries.id) FROM entries JOIN parts ON parts.id = part WHERE away = ?"
        with self._db as db:
            # A taught word is scored only on the entries that are there at the time.
            returning = (db.execute(first, name).fetchone()[0] for name in _encoded(moves))
            if earliest := min(filter(None, returning), default=None):
                db.execute("UPDATE words SET covered = min(covered, ?)", (earliest - 1,))
            away = "UPDATE parts SET away = name, name = NULL WHERE name = ?"
            db.executemany(away, _encoded(leaving))
            for old, (name, size, modified) in moves.items():
                db.execute(back, (os.fsencode(name), size, modified, os.fsencode(old)))
            db.executemany("DELETE FROM parts WHERE away = ?", _encoded(arriving))

    def add(self, part: Part, frames: Iterable[Stored]) -> None:
        """Replaces any earlier version of the part."""
        name, size, modified = part.file
        fault = part.fault and os.fsencode(part.fault)
        with self._db as db:
            values = os.fsencode(name), part.number, size, modified, part.stamp, fault
            db.execute("DELETE FROM parts WHERE name = ? AND number = ?", values[:2])
            insert = "INSERT INTO parts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)"
            row = db.execute(insert, (*values, part.checksum)).lastrowid
            for time, scene, scores, sketch in frames:
                entry = db.execute("INSERT INTO entries VALUES (NULL, ?, ?)", (row, time)).lastrowid
                db.execute("INSERT INTO scenes VALUES (?, ?)", (entry, scene))
                self._score((word, entry, score) for word, score in scores.items())
                if sketch:
                    db.execute("INSERT INTO sketches VALUES (?, ?)", (entry, sketch))

    def _score(self, rows: Iterable[tuple[str, Any, float]]) -> None:
        rows = [(word, entry, round(score * _HUNDREDTHS)) for word, entry, score in rows]
        self._db.executemany("INSERT OR IGNORE INTO words (word) VALUES (?)", (r[:1] for r in rows))
        query = "REPLACE INTO scores SELECT id, ?2, ?3 FROM words WHERE word = ?1"
        self._db.executemany(query, rows)

    def rescore(self, scores: Mapping[int, Mapping[str, float]]) -> None:
        """Replaces the word scores of a run of entries. Those of taught words stay."""
        shipped = "word IN (SELECT id FROM words WHERE covered = 0)"
        with self._db as db:
            ends = min(scores), max(scores)
            db.execute(f"DELETE FROM scores WHERE {shipped} AND entry BETWEEN ? AND ?", ends)
            self._score((word, n, score) for n in scores for word, score in scores[n].items())

    def remove_parts_of(self, entries: Iterable[int]) -> set[str]:
        """Gives the names of their files, but not of those that are away."""
        query = "SELECT part, name FROM entries JOIN parts ON parts.id = part WHERE entries.id = ?"
        with self._db as db:
            parts = dict(row for entry in entries for row in db.execute(query, (entry,)))
            db.executemany("DELETE FROM parts WHERE id = ?", ([part] for part in parts))
        return {os.fsdecode(name) for name in parts.values() if name}

    def forget_away(self) -> None:
        """Deletes the entries of the files that are away, leaving no trace in the file."""
        self._db.execute("PRAGMA secure_delete = ON")
        with self._db as db:
            db.execute("DELETE FROM parts WHERE name IS NULL")

    def prune(self) -> None:
        """Frees the scores of entries that were removed or replaced."""
        with self._db as db:
            db.execute("DELETE FROM scores WHERE entry NOT IN (SELECT id FROM entries)")

    def ids(self, after: int = 0, away: bool = False) -> Array:
        """In order. With `away`, also the entries of the files that are away."""
        query = "SELECT entries.id FROM entries JOIN parts ON parts.id = part WHERE entries.id > ?"
        rows = self._db.execute(f"{query} AND (? OR name NOT NULL) ORDER BY 1", (after, away))
        return np.fromiter((row[0] for row in rows), np.int64)

    def _is_old(self) -> bool:
        return bool(self._db.execute("PRAGMA user_version").fetchone()[0] == 1)

    def sketched(self) -> Array:
        """The entries that have a sketch, in order. Any word can be judged on their Scenes."""
        rows = () if self._is_old() else self._db.execute("SELECT entry FROM sketches ORDER BY 1")
        return np.fromiter((row[0] for row in rows), np.int64)

    def sketches(self, first: int, last: int) -> dict[int, bytes]:
        """One that cannot be read is empty."""
        query = "SELECT entry, sketch FROM sketches WHERE entry BETWEEN ? AND ? ORDER BY entry"
        try:
            return {} if self._is_old() else dict(self._db.execute(query, (first, last)))
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            if first == last:
                return {first: b""}
            middle = (first + last) // 2
            return self.sketches(first, middle) | self.sketches(middle + 1, last)

    def entries(self, only: int | None = None) -> Iterator[Entry]:
        query = "SELECT entries.id, name, time FROM entries JOIN parts ON parts.id = part "
        query += "WHERE name NOT NULL "
        ending = ("ORDER BY name, time", ()) if only is None else ("AND entries.id = ?", (only,))
        for number, name, time in self._db.execute(query + ending[0], ending[1]):
            yield Entry(number, os.fsdecode(name), time)

    def scene(self, entry: int) -> Scene:
        try:
            row = self._db.execute("SELECT scene FROM scenes WHERE entry = ?", (entry,)).fetchone()
            return Scene.from_bytes(zlib.decompress(row[0]))
        except sqlite3.OperationalError:  # Locked, say, which is no damage.
            raise
        except (zlib.error, TypeError, InputError, sqlite3.DatabaseError) as error:
            name = next((each.name for each in self.entries(entry)), entry)
            raise DamagedEntry(
                f"{self.folder}: the entry of {name} is damaged; {REPAIR}"
            ) from error

    def whole_scene(self, entry: int) -> Scene | None:
        """None, with a warning, if it is damaged."""
        try:
            return self.scene(entry)
        except DamagedEntry as error:
            log.warning("Skipped: %s", error)
            return None

    def column(self, word: str, ids: Array) -> Array:
        """The word's logit for each of the entries, which must be in order."""
        query = "SELECT entry, score FROM scores WHERE word = (SELECT id FROM words WHERE word = ?)"
        rows: Array = np.fromiter(self._db.execute(query, (word,)), np.dtype((np.int64, 2)))
        rows, column = rows[np.isin(rows[:, 0], ids)], np.full(len(ids), UNSEEN, np.float32)
        column[np.searchsorted(ids, rows[:, 0])] = rows[:, 1] / _HUNDREDTHS
        return column

    def covered(self, word: str) -> int:
        """The last entry that has been scored for a word that was added later."""
        row = self._db.execute("SELECT covered FROM words WHERE word = ?", (word,)).fetchone()
        return int(row[0]) if row else 0

    def cover(self, word: str, scores: Mapping[int, float]) -> None:
        with self._db as db:
            self._score((word, entry, score) for entry, score in scores.items())
            db.execute("UPDATE words SET covered = ? WHERE word = ?", (max(scores), word))


@contextmanager
def opened(folder: Path, create: bool = False) -> Iterator[Store]:
    """With `create`, a missing index is made, and one of an earlier format is upgraded."""
    if not is_index(folder):
        if not create:
            raise InputError(f"{folder}: is not an index; make one with: veriground index")
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InputError(f"{folder}: exists and is not an index; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
    path = folder / FILE
    with reported(path, sqlite3.Error), closing(sqlite3.connect(path, timeout=60)) as db:
        db.execute("PRAGMA foreign_keys = ON")
        if not (version := db.execute("PRAGMA user_version").fetchone()[0]) and not create:
            raise InputError(f"{folder}: the index is empty; run veriground index again")
        if not 0 <= version <= FORMAT_VERSION:
            raise InputError(f"{folder}: format {version} needs a newer veriground")
        for script in _MIGRATIONS[version:] if create else ():
            db.executescript(script)
        yield Store(folder, db)
