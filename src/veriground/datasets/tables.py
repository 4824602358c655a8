"""Writes CSV that a spreadsheet shows as text, and never runs as a formula."""

import csv
from collections.abc import Iterable, Sequence
from typing import TextIO


def _cell(value: object) -> object:
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def write_csv(file: TextIO, rows: Iterable[Sequence[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(list(map(_cell, row)) for row in rows)
