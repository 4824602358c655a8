"""An index: one SQLite file of Scenes, word scores and sketches, in a folder of its own."""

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

FORMAT_VERSION = 2
"""Format 1 has no sketches. It is read as it is, and upgraded when it is indexed again."""
FILE = "index.sqlite"
UNSEEN = -6.0
"""The logit of a word for which an entry has no row."""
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
_ADD_SKETCHES = """
BEGIN;
CREATE TABLE sketches (entry INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE, sketch BLOB);
PRAGMA user_version = 2;
COMMIT;
"""
_MIGRATIONS = (_SCHEMA, _ADD_SKETCHES)
"""Number n takes a file from format n to the next."""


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


class Stored(NamedTuple):
    """What is kept of a photo, or of a clip's frame."""

    time: float | None
    scene: bytes
    scores: Mapping[str, float]
    sketch: bytes


def packed(scene: Scene) -> bytes:
    return zlib.compress(scene.to_bytes(), 1)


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
        rows = self._db.execute("SELECT name, size, modified, number, encoder, fault FROM parts")
        for name, size, modified, number, encoder, fault in rows:
            file = Listed(os.fsdecode(name), size, modified)
            yield Part(file, number, encoder, fault and os.fsdecode(fault))

    def add(self, part: Part, frames: Iterable[Stored]) -> None:
        """Replaces any earlier version of the part."""
        name, size, modified = part.file
        fault = part.fault and os.fsencode(part.fault)
        with self._db as db:
            values = os.fsencode(name), part.number, size, modified, part.stamp, fault
            db.execute("DELETE FROM parts WHERE name = ? AND number = ?", values[:2])
            row = db.execute("INSERT INTO parts VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid
            for time, scene, scores, sketch in frames:
                entry = db.execute("INSERT INTO entries VALUES (NULL, ?, ?)", (row, time)).lastrowid
                db.execute("INSERT INTO scenes VALUES (?, ?)", (entry, scene))
                self._score((word, entry, score) for word, score in scores.items())
                self._sketch(entry, sketch)

    def _sketch(self, entry: int | None, sketch: bytes) -> None:
        if sketch:
            self._db.execute("REPLACE INTO sketches VALUES (?, ?)", (entry, sketch))

    def _score(self, rows: Iterable[tuple[str, Any, float]]) -> None:
        rows = [(word, entry, round(score * _HUNDREDTHS)) for word, entry, score in rows]
        self._db.executemany("INSERT OR IGNORE INTO words (word) VALUES (?)", (r[:1] for r in rows))
        query = "REPLACE INTO scores SELECT id, ?2, ?3 FROM words WHERE word = ?1"
        self._db.executemany(query, rows)

    def rescore(
        self, scores: Mapping[int, Mapping[str, float]], sketches: Mapping[int, bytes]
    ) -> None:
        """Replaces the word scores and sketches of a run of entries. Those of taught words stay."""
        shipped = "word IN (SELECT id FROM words WHERE covered = 0)"
        with self._db as db:
            ends = min(scores), max(scores)
            db.execute(f"DELETE FROM scores WHERE {shipped} AND entry BETWEEN ? AND ?", ends)
            self._score((word, n, score) for n in scores for word, score in scores[n].items())
            for entry, sketch in sketches.items():
                self._sketch(entry, sketch)

    def remove(self, names: Iterable[str]) -> None:
        with self._db as db:
            db.executemany("DELETE FROM parts WHERE name = ?", ([os.fsencode(n)] for n in names))

    def prune(self) -> None:
        """Frees the scores of entries that were removed or replaced."""
        with self._db as db:
            db.execute("DELETE FROM scores WHERE entry NOT IN (SELECT id FROM entries)")

    def ids(self, after: int = 0) -> Array:
        rows = self._db.execute("SELECT id FROM entries WHERE id > ? ORDER BY id", (after,))
        return np.fromiter((row[0] for row in rows), np.int64)

    def sketched(self) -> Array:
        """The entries that have a sketch, in order. Any word can be judged on their Scenes."""
        is_old = self._db.execute("PRAGMA user_version").fetchone()[0] == 1
        rows = () if is_old else self._db.execute("SELECT entry FROM sketches ORDER BY entry")
        return np.fromiter((row[0] for row in rows), np.int64)

    def sketches(self, first: int, last: int) -> dict[int, bytes]:
        query = "SELECT entry, sketch FROM sketches WHERE entry BETWEEN ? AND ? ORDER BY entry"
        return dict(self._db.execute(query, (first, last)))

    def entries(self, only: int | None = None) -> Iterator[Entry]:
        query = "SELECT entries.id, name, time FROM entries JOIN parts ON parts.id = part "
        ending = ("ORDER BY name, time", ()) if only is None else ("WHERE entries.id = ?", (only,))
        for number, name, time in self._db.execute(query + ending[0], ending[1]):
            yield Entry(number, os.fsdecode(name), time)

    def scene(self, entry: int) -> Scene:
        row = self._db.execute("SELECT scene FROM scenes WHERE entry = ?", (entry,)).fetchone()
        try:
            return Scene.from_bytes(zlib.decompress(row[0]))
        except (zlib.error, TypeError) as error:
            raise InputError(f"{self.folder}: entry {entry} is damaged; index afresh") from error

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
