"""Where our files lie, and writing one so that it is either whole or untouched."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from veriground.core.errors import InputError, cause

PathLike = str | os.PathLike[str]
ASSETS = Path(__file__).parent.parent / "assets"


def cache_folder() -> Path:
    if chosen := os.environ.get("VERIGROUND_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "veriground"


def checksum(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            digest.update(block)
    return digest.hexdigest()


def as_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def check_output(path: Path | None, *inputs: Path | None, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would destroy a file."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path}: cannot be written: it is a folder")
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    for other in filter(None, inputs):
        both_exist = path.exists() and other.exists()
        if path.samefile(other) if both_exist else path.resolve() == other.resolve():
            raise InputError(f"{path}: would overwrite {other}; choose another name")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` on success."""
    target = Path(path)
    if target.is_dir() or not target.name:
        raise InputError(f"{target}: cannot be written: it is a folder")
    temporary = target.with_name(f".{uuid.uuid4().hex[:12]}.part{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {cause(error)}") from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_atomically(path: PathLike, data: bytes | str) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data.encode() if isinstance(data, str) else data)


def append_line(path: Path, line: str) -> int:
    """Starts a new line even if a kill cut the last one short. Returns where it starts."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        file.write(b"\n" * (file.read(1) not in (b"", b"\n")) + line.encode() + b"\n")
        file.flush()
        return file.tell() - len(line.encode()) - 1


@contextmanager
def alone(path: Path) -> Iterator[None]:
    """Refuses to go on while another run is writing this file or folder."""
    from filelock import FileLock, Timeout

    target = path.resolve()
    lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=0)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"{path}: another run is writing it") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {cause(error)}") from error
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
