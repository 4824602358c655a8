"""The folder of an audit run."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError, reported
from veriground.core.files import replacing, write_atomically
from veriground.datasets.annotations import read_json

FORMAT_VERSION = 1
Row = dict[str, Any]


class Run:
    """NAME.json holds one object, with the format's version; NAME.jsonl holds rows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def read(self, name: str) -> Row | None:
        path = self.folder / f"{name}.json"
        if not path.is_file():
            return None
        stored = read_json(path)
        if not isinstance(stored, dict) or "version" not in stored:
            raise InputError(f"{path}: is not part of an audit run")
        if stored["version"] != FORMAT_VERSION:
            raise InputError(f"{path}: format {stored['version']} needs a newer veriground")
        return stored

    def write(self, name: str, facts: Row) -> Row:
        stored = {"version": FORMAT_VERSION} | facts
        write_atomically(self.folder / f"{name}.json", json.dumps(stored, indent=1) + "\n")
        return stored

    def rows(self, name: str) -> list[Row]:
        path = self.folder / f"{name}.jsonl"
        with reported(f"{path}: damaged: a line is not valid JSON", ValueError):
            return [json.loads(line) for line in path.read_bytes().splitlines()]

    def write_rows(self, name: str, rows: Iterable[Row]) -> None:
        with replacing(self.folder / f"{name}.jsonl") as temporary, temporary.open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
