"""Tables of named fields: JSONL or CSV read as a stream, and CSV written."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, TextIO

from veriground.core.errors import InputError, cause
from veriground.core.limits import MAX_ROW_CHARACTERS
from veriground.datasets.text import EDGES, read_lines

_DELIMITERS = ",;\t|"
_LINES_TO_HEADER = 20


@dataclass(frozen=True)
class Row:
    line: int
    fields: dict[str, Any] = field(default_factory=dict)
    """Names are in lower case."""
    error: str | None = None
    """Why the line could not be read."""
    extra: tuple[str, ...] = ()
    """The cells beyond the header's, which are such an error."""

    def first(self, names: Sequence[str]) -> Any:
        """The value under any of a column's names."""
        return next((self.fields[name] for name in names if name in self.fields), None)


def _name(text: str) -> str:
    return text.strip(EDGES).lower().replace(" ", "_")


def read_rows(path: Path, columns: Sequence[str | tuple[str, ...]]) -> Iterator[Row]:
    """The content tells the format. A CSV file must have a header with these columns, of which
    each may have several names."""
    wanted = [(each,) if isinstance(each, str) else each for each in columns]
    lines = ("\n" if line.startswith("```") else line for line in read_lines(path))
    start = list(islice(lines, _LINES_TO_HEADER))
    written = [line.strip(EDGES) for line in start if line.strip(EDGES)]
    if not written and len(start) < _LINES_TO_HEADER:
        raise InputError(f"{path}: the file is empty")
    if written and written[0][:2].rstrip() in ("[", "[{"):
        raise InputError(f"{path}: is a JSON list; write one object on each line (JSONL) instead")
    for skipped, line in enumerate(start):
        for delimiter in _DELIMITERS:
            names = [_name(name).strip("'") for name in _cells(line, delimiter)]
            if all(set(each) & set(names) for each in wanted):
                body = chain(start[skipped + 1 :], lines)
                return _csv_rows(path, body, delimiter, names, skipped + 1)
    if written[:1] == ["{"]:
        fault = "line 1 holds part of an object; JSONL has a whole one on each line"
        raise InputError(f"{path}: {fault}")
    if not written or any(line.startswith("{") for line in written):
        return _json_rows(chain(start, lines))
    listed = " and ".join(each[0] for each in wanted)
    raise InputError(f"{path}: expected JSONL, or CSV whose header names the columns {listed}")


def _cells(line: str, delimiter: str) -> list[str]:
    if line.lstrip(EDGES).startswith("{"):
        return []
    return next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])


def _json_rows(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not (text := line.strip(EDGES)) or text.startswith(("#", "//")):
            continue
        try:
            value = json.loads(text)
        except (ValueError, RecursionError) as error:
            yield Row(number, error=f"not valid JSON: {getattr(error, 'msg', cause(error))}")
            continue
        if isinstance(value, dict):
            yield Row(number, {_name(name): each for name, each in value.items()})
        else:
            yield Row(number, error="not a JSON object")


def _swallows_rows(cells: list[str], written: list[str], delimiter: str) -> bool:
    """Whether a row takes in lines that look like rows, through a quote that is never closed or
    is closed in the middle of a cell."""
    if not any(delimiter in cell.partition("\n")[2] for cell in cells):
        return False
    trimmed = (line.rstrip(EDGES) + "\n" for line in written)
    try:
        list(csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False


def _csv_rows(
    path: Path, lines: Iterator[str], delimiter: str, names: list[str], before: int
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    while names and not names[-1]:
        names.pop()
    lines, again = tee(lines)
    reader, done = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    try:
        for cells in reader:
            written = list(islice(again, reader.line_num - done))
            line, done = before + done + 1, reader.line_num
            cells = [cell.strip(EDGES) for cell in cells]
            if not any(cells) or [_name(cell) for cell in cells[: len(names)]] == names:
                continue
            fields, error = dict(zip(names, cells, strict=False)), None
            if any(cells[len(names) :]):
                advice = f'put quotes around a value with "{delimiter}"'
                error = f"more cells than the header has; {advice}"
            elif _swallows_rows(cells, written, delimiter):
                fault = "a quote is opened and swallows the rows below"
                raise InputError(f"{path}: line {line}: {fault}")
            yield Row(line, fields, error, tuple(filter(None, cells[len(names) :])))
    except csv.Error as error:
        raise InputError(f"{path}: line {before + done + 1}: {cause(error)}") from error


def _inert(value: object) -> object:
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def write_csv(file: TextIO, rows: Iterable[Sequence[object]]) -> None:
    """A spreadsheet shows each text as it is, and never runs it as a formula."""
    csv.writer(file, lineterminator="\n").writerows(list(map(_inert, row)) for row in rows)
