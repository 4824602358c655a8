"""Writing a file so that it is either whole or untouched."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from veriground.core.errors import InputError, cause

PathLike = str | os.PathLike[str]
ASSETS = Path(__file__).parent.parent / "assets"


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
