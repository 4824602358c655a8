"""Resumable work: a journal knows which jobs are done, and `resume` runs the others.

A step whose output is its own checkpoint needs no journal: it is a `stage`.
"""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar

from safetensors import SafetensorError
from tqdm import tqdm

from veriground.core.errors import InputError
from veriground.core.files import append_line, cache_folder, write_atomically
from veriground.jobs.spreading import Work, spread
from veriground.jobs.stamps import digest

_VERSION = 1
T = TypeVar("T")


class Journal(Protocol):
    """It holds a key only if that job's result was recorded under the present stamp."""

    def __contains__(self, key: Any, /) -> bool: ...

    def __setitem__(self, key: Any, result: Any, /) -> None: ...


def resume(
    journal: Journal, jobs: Mapping[Any, Any], work: Work, workers: int, ray: str | None = None
) -> Iterator[tuple[Any, str]]:
    """Records `work(job)` under each key that the journal lacks, in order, as it is iterated.

    A result with an `error` is not recorded, so the next run tries it again. Its key and its
    error are yielded.
    """
    keys = [key for key in jobs if key not in journal]
    results = spread(work, (jobs[key] for key in keys), workers, ray)
    bar = tqdm(results, total=len(keys), disable=None, leave=False)
    for key, result in zip(keys, bar, strict=True):
        if "error" in result:
            yield key, result["error"]
        else:
            journal[key] = result


def stage(load: Callable[[], T | None], make: Callable[[], T]) -> T:
    """What `load` finds of an earlier run. If that is None, `make` saves it and gives it."""
    return make() if (found := load()) is None else found


def identity(path: Path) -> tuple[str, int, int]:
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


class FileJournal:
    """A JSONL file that only grows. Memory holds just the offset of each key's last line."""

    def __init__(self, path: Path, optional: bool = False) -> None:
        """If an `optional` file cannot be written, the results are kept in memory."""
        self._path, self._optional, self._lock = path, optional, threading.Lock()
        self._offsets: dict[str, int] = {}
        self._unsaved: dict[str, Any] = {}
        with suppress(OSError), path.open("rb") as file:
            offset = 0
            for line in file:
                with suppress(ValueError, LookupError, TypeError):  # Cut short, or outdated.
                    self._offsets[self.parse(json.loads(line))[0]] = offset
                offset += len(line)

    @classmethod
    def cached(cls, *stamp: object) -> "FileJournal":
        """A journal in the user's cache, whose file is named after the stamp."""
        return cls(cache_folder() / "jobs" / f"{digest((_VERSION, stamp), 32)}.jsonl", True)

    def parse(self, row: Any) -> tuple[str, Any]:
        """A line's key and result. It raises LookupError for a line that does not count."""
        return row[0], row[1]

    def format(self, key: str, result: Any) -> Any:
        return [key, result]

    def __contains__(self, key: str) -> bool:
        return key in self._offsets or key in self._unsaved

    def __getitem__(self, key: str) -> Any:
        if key in self._unsaved:
            return self._unsaved[key]
        with self._path.open("rb") as file:
            file.seek(self._offsets[key])
            return self.parse(json.loads(file.readline()))[1]

    def get(self, key: str) -> Any:
        return self[key] if key in self else None  # noqa: SIM401

    def __setitem__(self, key: str, result: Any) -> None:
        with self._lock:
            try:
                self._offsets[key] = append_line(self._path, json.dumps(self.format(key, result)))
            except OSError:
                if not self._optional:
                    raise
                self._unsaved[key] = result


class PhotoJournal:
    """A cached file for each photo, named after its content and the stamp. A result's `data` are
    the file's bytes, and `loaded` holds what `load` made of them."""

    def __init__(self, folder: str, suffix: str, stamp: str, load: Callable[[bytes], Any]) -> None:
        self._folder, self._suffix, self._stamp, self._load = folder, suffix, stamp, load
        self.loaded: dict[Path, Any] = {}

    def _file(self, photo: Path) -> Path:
        name = hashlib.sha256(self._stamp.encode() + photo.read_bytes()).hexdigest()
        return cache_folder() / self._folder / name[:2] / (name[2:32] + self._suffix)

    def __contains__(self, photo: Path) -> bool:
        with suppress(OSError, InputError, SafetensorError):  # Not there yet, or damaged.
            self.loaded[photo] = self._load(self._file(photo).read_bytes())
        return photo in self.loaded

    def __setitem__(self, photo: Path, result: dict[str, Any]) -> None:
        write_atomically(self._file(photo), result["data"])
        self.loaded[photo] = self._load(result["data"])
