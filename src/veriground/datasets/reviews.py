"""Review files: for a photo and a word, whether the word is true of something in it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.datasets.cases import TRUTH, locate
from veriground.datasets.rows import read_rows

FORMAT_VERSION = 1


def read_review(path: Path) -> dict[Path, dict[str, bool]]:
    """By each photo's resolved path. A later row overrules an earlier one."""
    answers: dict[Path, dict[str, bool]] = defaultdict(dict)
    for row in read_rows(path, ("image", "word", "present")):
        image, word = row.fields.get("image"), row.fields.get("word")
        stated, version = str(row.fields.get("present")).lower(), row.fields.get("version")
        if row.error:
            fault = row.error
        elif str(version or FORMAT_VERSION).removesuffix(".0") != str(FORMAT_VERSION):
            fault = f"format {version} needs a newer veriground"
        elif not (image and word and isinstance(image, str) and isinstance(word, str)):
            fault = 'needs "image" and "word"'
        elif stated not in TRUTH:
            fault = f'"present" must be true or false, not {stated!r}'
        else:
            answers[locate(image, path.parent).resolve()][word.strip().casefold()] = TRUTH[stated]
            continue
        raise InputError(f"{path}: line {row.line}: {fault}")
    return dict(answers)


def write_review(path: Path, answers: Iterable[tuple[str, str, bool]]) -> None:
    rows = (
        {"version": FORMAT_VERSION, "image": image, "word": word, "present": present}
        for image, word, present in answers
    )
    write_atomically(path, "".join(json.dumps(row) + "\n" for row in rows))
