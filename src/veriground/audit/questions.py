"""Asks the model every caption, keeping each photo's answers as they come."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from veriground.adapters.models import Model, loaded, workers_of
from veriground.adapters.protocol import ask, open_picture
from veriground.audit.captions import SETS
from veriground.audit.store import Row, Run
from veriground.core.errors import InputError
from veriground.jobs.journal import FileJournal, resume

log = logging.getLogger(__name__)

_FAULTS_SHOWN = 5


def read_samples(run: Run) -> list[Row]:
    """Each with `sets`: for every set, why it was `discarded` or else its `captions`."""
    sets = {name: {row["sample"]: row for row in run.rows(name)} for name in SETS}
    return [
        sample | {"sets": {name: rows[sample["sample"]] for name, rows in sets.items()}}
        for sample in run.rows("samples")
    ]


def captions_of(sample: Row) -> Iterator[Row]:
    """The original, the false ones and the two controls, each with its `set`."""
    yield {"set": "original", "phrase": sample["phrase"]}
    for name, row in sample["sets"].items():
        yield from ({"set": name, **each} for each in row.get("captions", ()))
    yield {"set": "empty", "phrase": ""}
    if sample["shuffled"]:
        yield {"set": "shuffled", "phrase": sample["shuffled"]}


def questions(samples: list[Row]) -> dict[str, list[str]]:
    phrases: dict[str, dict[str, None]] = defaultdict(dict)
    for sample in samples:
        phrases[sample["image"]] |= dict.fromkeys(each["phrase"] for each in captions_of(sample))
    return {image: list(found) for image, found in phrases.items()}


def _answer(model: Model, job: tuple[str, list[str]]) -> Row:
    (path, phrases), model = job, loaded(model)
    try:
        image = open_picture(path)
        answers = [each.to_dict() for each in ask(model, image, phrases)]
    except InputError as error:
        return {"image": path, "error": str(error)}
    return {"image": path, "size": image.size, "answers": dict(zip(phrases, answers, strict=True))}


class Answers(FileJournal):
    """By photo, the rows in which the model with this stamp has answered every caption."""

    def __init__(self, run: Run, samples: list[Row], stamp: str) -> None:
        self._asked, self._stamp = questions(samples), stamp
        super().__init__(run.folder / "answers.jsonl")

    def parse(self, row: Row) -> tuple[str, Row]:
        if row["model"] != self._stamp or {*self._asked[row["image"]]} - row["answers"].keys():
            raise LookupError
        return row["image"], row

    def format(self, key: str, result: Row) -> Row:
        return {"model": self._stamp, **result}

    def rows(self) -> dict[str, Row]:
        return {image: self[image] for image in self._asked if image in self}

    def complete(self, model: Model, ray: str | None) -> None:
        """Asks about every photo that exists and is not answered yet."""
        if known := sum(image in self for image in self._asked):
            log.info("%d photos are answered already", known)
        jobs = {job[0]: job for job in self._asked.items() if Path(job[0]).is_file()}
        errors = resume(self, jobs, partial(_answer, model), workers_of(model), ray)
        for count, (_, error) in enumerate(errors):
            if count < _FAULTS_SHOWN:
                log.warning("Skipped %s", error)
