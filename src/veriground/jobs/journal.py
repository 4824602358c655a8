"""Finished pieces of a job, kept in the user's cache so that the same job can go on from them."""

import hashlib
import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from veriground.core.files import append_line
from veriground.runtime.cache import cache_folder

_VERSION = 1


def identity(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


class Journal:
    """Only each key's place in the file stays in memory, unless the cache cannot be written."""

    def __init__(self, *job: object) -> None:
        digest = hashlib.sha256(ascii((_VERSION, job)).encode()).hexdigest()[:32]
        self._path, self._lock = cache_folder() / "jobs" / f"{digest}.jsonl", threading.Lock()
        self._places: dict[str, int] = {}
        self._unsaved: dict[str, Any] = {}
        with suppress(OSError), self._path.open("rb") as file:
            place = 0
            for line in file:
                with suppress(ValueError, LookupError, TypeError):  # A kill cut it short.
                    self._places[json.loads(line)[0]] = place
                place += len(line)

    def __contains__(self, key: str) -> bool:
        return key in self._places or key in self._unsaved

    def __getitem__(self, key: str) -> Any:
        if key in self._unsaved:
            return self._unsaved[key]
        with self._path.open("rb") as file:
            file.seek(self._places[key])
            return json.loads(file.readline())[1]

    def __setitem__(self, key: str, value: Any) -> None:
        with self._lock:
            try:
                self._places[key] = append_line(self._path, json.dumps([key, value]))
            except OSError:
                self._unsaved[key] = value
