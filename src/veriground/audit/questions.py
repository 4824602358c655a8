"""Asks the model every caption, keeping each photo's answers as they come."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tqdm import tqdm

from veriground.adapters.choice import Choice
from veriground.adapters.protocol import ask, open_picture
from veriground.audit.captions import SETS
from veriground.audit.store import Row, Run
from veriground.core.errors import InputError
from veriground.jobs.spreading import spread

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


def _answer(choice: Choice, job: tuple[str, list[str]]) -> Row:
    (path, phrases), model = job, choice.model
    try:
        image = open_picture(path)
        answers = [each.to_dict() for each in ask(model, image, phrases)]
    except InputError as error:
        return {"image": path, "error": str(error)}
    return {"image": path, "size": image.size, "answers": dict(zip(phrases, answers, strict=True))}


def answer_all(run: Run, samples: list[Row], choice: Choice, ray: str | None) -> None:
    stamp, known = choice.stamp, read_answers(run, samples, choice.stamp)
    jobs = [job for job in questions(samples).items() if job[0] not in known]
    jobs = [job for job in jobs if Path(job[0]).is_file()]
    if known:
        log.info("%d photos are answered already", len(known))
    faults = 0
    rows = spread(partial(_answer, choice), jobs, choice.workers, ray)
    for row in tqdm(rows, "Asking", len(jobs), unit="photo", disable=None, leave=False):
        if "error" not in row:
            run.log("answers", {"model": stamp, **row})
        elif (faults := faults + 1) <= _FAULTS_SHOWN:
            log.warning("Skipped %s", row["error"])


def read_answers(run: Run, samples: list[Row], stamp: str) -> dict[str, Row]:
    """By photo, for those that this very model has answered in full."""
    asked = questions(samples)
    rows = (row for row in run.logged("answers") if row["model"] == stamp and row["image"] in asked)
    return {row["image"]: row for row in rows if row["answers"].keys() >= {*asked[row["image"]]}}
