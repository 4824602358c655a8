"""Answers that were made elsewhere, read from a table."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from PIL import Image

from veriground.adapters.protocol import Prediction, as_prediction
from veriground.core.errors import InputError, reported
from veriground.datasets.cases import read_boxes
from veriground.datasets.rows import Row, read_rows

SUFFIXES = (".jsonl", ".csv", ".tsv")


def _prediction(row: Row) -> Prediction:
    fields, score = row.fields, row.first(("confidence", "score"))
    if row.error or not all(isinstance(fields.get(name), str) for name in ("image", "phrase")):
        raise InputError(row.error or 'needs "image" and "phrase"')
    if fault := fields.get("unreadable") or fields.get("error"):
        return Prediction(unreadable=str(fault))
    if "box" not in fields:
        raise InputError('needs "box", which is null for a refusal')
    box, closest = (next(iter(read_boxes(fields.get(n), n)), None) for n in ("box", "closest"))
    confidence, attention = None if score == "" else score, fields.get("attention")
    found = as_prediction(Prediction(box, confidence, None, closest, attention))
    if found.unreadable:
        fault = f"the confidence must be a number from 0 to 1, not {score!r}"
        raise InputError(found.unreadable if attention else fault)
    return found


class Predictions:
    """The file may come from another computer, so a photo is known by the end of its path."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._rows: dict[tuple[str, str], dict[tuple[str, ...], Prediction]] = defaultdict(dict)
        for row in read_rows(path, ("image", "phrase", "box")):
            with reported(f"{path}: line {row.line}", InputError):
                found = _prediction(row)
            image = PureWindowsPath(row.fields["image"])
            self._rows[image.name, row.fields["phrase"].strip()][image.parts[::-1]] = found

    def _find(self, image: PureWindowsPath, phrase: str) -> Prediction:
        def shared(parts: tuple[str, ...]) -> list[bool]:
            return [a == b for a, b in zip(parts, image.parts[::-1], strict=False)]

        if rows := self._rows.get((image.name, phrase.strip())):
            return rows[max(rows, key=shared)]
        return Prediction(unreadable=f"{self._path} has no row for this photo and phrase")

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        return [self._find(PureWindowsPath(image.info.get("path") or ""), each) for each in phrases]
