"""Text files as people save them: any common encoding, any line ending."""

import codecs
from collections.abc import Iterator
from pathlib import Path

from veriground.core.errors import InputError, reported
from veriground.core.limits import MAX_ROW_CHARACTERS

EDGES = " \t\r\n\u00a0\ufeff\u200b\x1a"
"""White space and invisible marks that are stripped from the ends of a line or a cell."""
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def _encoding(path: Path) -> str:
    """Windows-1252 only if the file is not UTF-8, and has none of UTF-8's longer characters."""
    with path.open("rb") as file:
        start = file.read(4096)
        if marked := next((name for mark, name in _MARKS if start.startswith(mark)), None):
            return marked
        if start[1:8:2] == bytes(4) or start[:8:2] == bytes(4):
            return "utf-16-le" if start[0] else "utf-16-be"
        if b"\0" in start or start.startswith(b"PK\3\4"):
            raise InputError(f"{path}: not a text file; save it as CSV or JSONL")
        file.seek(0)
        decoder, broken = codecs.getincrementaldecoder("utf-8")("replace"), False
        while block := file.read(1 << 20):
            text = decoder.decode(block)
            broken = broken or "\ufffd" in text
            if not text.replace("\ufffd", "").isascii():
                return "utf-8"
    return "cp1252" if broken else "utf-8"


def read_lines(path: Path) -> Iterator[str]:
    """Lines with their endings, one at a time."""
    with reported(path, OSError):
        if not path.is_file():
            raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        with path.open(encoding=_encoding(path), errors="replace") as file:
            lines = iter(lambda: file.readline(MAX_ROW_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                if len(line) > MAX_ROW_CHARACTERS:
                    limit = f"{MAX_ROW_CHARACTERS:,} characters"
                    raise InputError(f"{path}: line {number} is over the limit of {limit}")
                yield line
