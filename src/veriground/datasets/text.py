"""Text files as people save them: any common encoding, any line ending."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from veriground.core.errors import InputError, reported
from veriground.core.limits import MAX_ROW_CHARACTERS

log = logging.getLogger(__name__)

EDGES = " \t\r\n\u00a0\ufeff\u200b\x1a"
"""White space and invisible marks that are stripped from the ends of a line or a cell."""
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = "cp1252 cp1250 cp1251 koi8-r cp1253 cp1255 cp1256 cp932 gb18030 big5 cp949".split()
_HEAD_START = {"cp1252": 0.04}
"""Added to chardet's confidence, which is noise for a word or two: it finds "café" a little more
like Cyrillic. A sentence in another code page leads by about 0.1 or more."""
_MOST_BYTES = 1 << 26
"""How much of a file tells its encoding."""
_stated: list[str] = []


@contextmanager
def stated_encoding(name: str | None) -> Iterator[None]:
    """Within the block, and in every thread, a text file that is not Unicode has this encoding.

    It is what `--encoding` does, for the files whose encoding is not recognised.
    """
    with reported(f"{name} is not a text encoding", LookupError, ValueError):
        "a".encode(name or "ascii")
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
    ranked = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=_MOST_BYTES,
        include_encodings=(*_UNICODE, *_CODE_PAGES),
        compat_names=False,
    )
    best = max(ranked, key=lambda r: r["confidence"] + _HEAD_START.get(r["encoding"] or "", 0))
    if (name := best["encoding"]) == "ascii":
        return "utf-8"
    if name and name.startswith("utf"):
        return name
    if stated:
        return stated
    if name is None:
        raise InputError(f"{path}: not a text file; save it as text, or give --encoding")
    log.warning("%s: not UTF-8, so read as %s; if that is wrong, give --encoding", path, name)
    return name


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    with reported(path, OSError):
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        status, stated = path.stat(), next(iter(_stated), None)
        encoding = _encoding(path, stated, (status.st_size, status.st_mtime_ns))
        with (
            reported(f"{path}: is not in {encoding}", UnicodeError),
            path.open(encoding=encoding, errors="strict" if stated else "replace") as file,
        ):
            yield file


def read_text(path: Path) -> str:
    with _opened(path) as file:
        return file.read()


def read_lines(path: Path) -> Iterator[str]:
    """Lines with their endings, one at a time."""
    with _opened(path) as file:
        lines = iter(lambda: file.readline(MAX_ROW_CHARACTERS + 1), "")
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_ROW_CHARACTERS:
                limit = f"{MAX_ROW_CHARACTERS:,} characters"
                raise InputError(f"{path}: line {number} is over the limit of {limit}")
            yield line
