"""The answers to a list of cases: asked for now, or read from a file."""

from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from veriground.adapters.models import Model
from veriground.core.errors import InputError, reported
from veriground.datasets.cases import Case, Question, read_boxes
from veriground.datasets.rows import Row, read_rows
from veriground.jobs.answering import answers
from veriground.jobs.batch import with_progress, write_answers
from veriground.jobs.ordering import Answer


def answer_cases(model: Model, cases: Sequence[Case], out: Path | None) -> list[Answer]:
    questions = [case.question for case in cases]
    if out is None:
        return list(with_progress(answers(model, lambda: questions), len(cases)))
    write_answers(model, lambda: questions, out, overwrite=False)
    return read_results(out, cases)


def read_results(path: Path, cases: Sequence[Case]) -> list[Answer]:
    """One row for each case, in the same order."""
    rows = list(read_rows(path, ("image", "phrase")))
    if len(rows) != len(cases):
        raise InputError(f"{path}: has {len(rows)} rows, but there are {len(cases)} cases")
    for row, case in zip(rows, cases, strict=True):
        with reported(f"{path}: line {row.line}", InputError):
            _check(row, case.question)
    return [row.fields for row in rows]


def _check(row: Row, question: Question) -> None:
    if row.error:
        raise InputError(row.error)
    fields = row.fields
    names = {PureWindowsPath(str(image)).name for image in (fields.get("image"), question.image)}
    if len(names) > 1 or fields.get("phrase") != question.phrase:
        raise InputError(f"does not answer the case {question.image}, {question.phrase!r}")
    score, failed = fields.get("score"), fields.get("failed") or []
    if score is not None and not (isinstance(score, int | float) and 0 <= score <= 1):
        raise InputError(f'"score" must be a number from 0 to 1, not {score!r}')
    if not isinstance(failed, list) or not all(isinstance(word, str) for word in failed):
        raise InputError('"failed" must be a list of words')
    for name in ("box", "closest"):
        fields[name] = next(iter(read_boxes(fields.get(name), name)), None)
