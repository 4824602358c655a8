"""Text files as people save them: any common encoding, any line ending."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from veriground.core.errors import InputError, reported
from veriground.core.limits import MAX_ROW_CHARACTERS

log = logging.getLogger(__name__)

EDGES = " \t\r\n\u00a0\ufeff\u200b\x1a"
"""White space and invisible marks that are stripped from the ends of a line or a cell."""
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
"""With a second code page in the list, chardet misreads short texts such as "café"."""
_MOST_BYTES = 1 << 26
"""How much of a file tells its encoding."""
_stated: list[str] = []


@contextmanager
def stated_encoding(name: str | None) -> Iterator[None]:
    """Within, and in every thread, a file that is not Unicode has this encoding."""
    before, _stated[:] = _stated[:], [name] if name else []
    try:
        yield
    finally:
        _stated[:] = before


@lru_cache(maxsize=64)
def _encoding(path: Path, stated: str | None, version: tuple[int, int]) -> str:
    """Cached by the file's size and time, so that reading it again gives no second warning."""
    import chardet

    with path.open("rb") as file:
        data = file.read(min(version[0], _MOST_BYTES)).removesuffix(b"\x1a")  # DOS's end mark.
    found = chardet.detect(
        data, max_bytes=_MOST_BYTES, include_encodings=_ENCODINGS, compat_names=False
    )
    if (name := found["encoding"]) == "ascii":
        return "utf-8"
    if name and name.startswith("utf"):
        return name
    if stated:
        return stated
    if name is None:
        raise InputError(f"{path}: not a text file; save it as text, or give --encoding")
    log.warning("%s: not UTF-8, so read as %s; if that is wrong, give --encoding", path, name)
    return name


def read_lines(path: Path) -> Iterator[str]:
    """Lines with their endings, one at a time."""
    with reported(path, OSError):
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        status, stated = path.stat(), next(iter(_stated), None)
        encoding = _encoding(path, stated, (status.st_size, status.st_mtime_ns))
        with (
            reported(f"{path}: is not in {encoding}", UnicodeError),
            path.open(encoding=encoding, errors="strict" if stated else "replace") as file,
        ):
            lines = iter(lambda: file.readline(MAX_ROW_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                if len(line) > MAX_ROW_CHARACTERS:
                    limit = f"{MAX_ROW_CHARACTERS:,} characters"
                    raise InputError(f"{path}: line {number} is over the limit of {limit}")
                yield line
