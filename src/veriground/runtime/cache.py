"""Files that are built once and kept in the user's cache, each with a checksum in its name."""

import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from veriground.core.errors import InputError, cause
from veriground.core.files import cache_folder, write_atomically

log = logging.getLogger(__name__)

_PATIENCE = 600
"""Seconds to wait for another process that is building, before building too."""


def kept(name: str, suffix: str, build: Callable[[], bytes]) -> Path | bytes:
    """The cached file, built if it is missing or damaged; its bytes if the cache is read-only."""
    folder = cache_folder() / "networks"
    if path := _whole(folder, name, suffix):
        return path
    with _alone(folder):
        if path := _whole(folder, name, suffix):
            return path
        data = build()
        path = folder / f"{name}.{zlib.crc32(data):08x}{suffix}"
        try:
            write_atomically(path, data)
        except InputError as error:
            log.warning(
                "%s: cannot be written: %s; set VERIGROUND_CACHE to a writable folder to start "
                "faster",
                *(folder, cause(error.__cause__ or error)),
            )
            return data
    return path


def _whole(folder: Path, name: str, suffix: str) -> Path | None:
    with suppress(OSError):
        for path in folder.glob(f"{name}.*{suffix}"):
            with suppress(OSError), path.open("rb") as file:
                checksum = 0
                while block := file.read(1 << 18):
                    checksum = zlib.crc32(block, checksum)
                if path.name == f"{name}.{checksum:08x}{suffix}":
                    return path
    return None


@contextmanager
def _alone(folder: Path) -> Iterator[None]:
    """Locks the folder so that only one process builds. Going on without the lock is safe."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / ".lock", timeout=_PATIENCE))
            for left_by_a_kill in folder.glob(".*.part.*"):
                left_by_a_kill.unlink()
        yield
