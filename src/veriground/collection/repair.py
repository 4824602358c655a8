"""Finds the damage in an index, so that only the files that it touches are encoded again."""

import logging
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from tqdm import tqdm

from veriground.collection.sketches import is_whole
from veriground.collection.store import FILE, DamagedEntry, Store
from veriground.core.errors import reported
from veriground.core.files import replacing

log = logging.getLogger(__name__)

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"


def _is_sound(db: sqlite3.Connection) -> bool:
    try:
        return bool(db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.OperationalError:  # Locked, say, which is no damage.
        raise
    except sqlite3.DatabaseError:
        return False


def _copy_readable(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    def copy(table: str, where: str = "") -> None:
        rows = old.execute(f"SELECT * FROM {table} {where}")
        new.executemany(
            f"INSERT INTO {table} VALUES ({','.join('?' * len(rows.description))})", rows
        )

    schema = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'"
    for (statement,) in old.execute(schema):
        new.execute(statement)
    new.execute(f"PRAGMA user_version = {old.execute('PRAGMA user_version').fetchone()[0]}")
    with new:
        for table in ("facts", "parts", "entries"):
            copy(table)
        has_sketches = ("sketches",) in new.execute(_TABLES).fetchall()
        for (entry,) in old.execute("SELECT id FROM entries"):
            with suppress(sqlite3.DatabaseError):  # The entry is then left without its Scene.
                if has_sketches:
                    copy("sketches", f"WHERE entry = {entry}")
                copy("scenes", f"WHERE entry = {entry}")
        # The word scores are left out, and worked out again from the Scenes.
        new.execute("REPLACE INTO facts VALUES ('weights', 'none')")


def salvage(folder: Path) -> None:
    """If SQLite finds the file malformed, replaces it with a copy of what can still be read."""
    path = folder / FILE
    with reported(path, sqlite3.Error), closing(sqlite3.connect(path, timeout=60)) as old:
        if _is_sound(old):
            return
        log.warning("%s is damaged; saving what can be read", path)
        hopeless = reported(f"{path}: is beyond repair; index to another --out", sqlite3.Error)
        with hopeless, replacing(path) as temporary:
            with closing(sqlite3.connect(temporary)) as new:
                _copy_readable(old, new)
            old.close()


def drop_damaged(store: Store) -> set[str]:
    """Deletes each part that has a damaged entry, and gives the names of their files."""
    damaged, sketched = [], set(store.sketched().tolist())
    for entry in tqdm(store.ids(away=True).tolist(), "Checking", disable=None, leave=False):
        try:
            store.scene(entry)
        except DamagedEntry:
            damaged.append(entry)
            continue
        if entry in sketched and not is_whole(store.sketches(entry, entry)[entry]):
            damaged.append(entry)
    return store.remove_parts_of(damaged)
