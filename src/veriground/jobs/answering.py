"""Answers many questions in order, encoding each picture once, in flat memory."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from veriground.adapters.models import (
    Model,
    description_of,
    draws_boxes,
    loaded,
    outcomes,
    workers_of,
)
from veriground.adapters.results import Outcome
from veriground.core.errors import InputError
from veriground.datasets.annotations import Corners
from veriground.datasets.cases import Question
from veriground.grounding.grounder import Grounder, device_of, prepare
from veriground.jobs.ordering import Answer, Questions, by_photo, scratch_database
from veriground.jobs.spreading import spread
from veriground.jobs.stamps import stamp_of
from veriground.language.parser import check_phrase
from veriground.runtime.cores import side_by_side, workers_for
from veriground.vision.scene import Scene

_LONGEST_RUN = 32


def _checked(question: Question) -> Question:
    """Without a path if it cannot be asked."""
    try:
        if question.path is None or question.phrase is None:
            raise InputError(question.error)
        check_phrase(question.phrase)
    except InputError as error:
        return replace(question, path=None, error=str(error))
    return question


def _runs(questions: Iterable[Question]) -> Iterator[list[Question]]:
    """Neighbours that ask about the same picture."""
    for _, group in groupby(map(_checked, questions), lambda question: question.path):
        while run := list(islice(group, _LONGEST_RUN)):
            yield run


def _outcome(grounder: Grounder, seen: Scene | str | None, question: Question) -> Outcome:
    """`seen` is the picture's Scene, or why there is none."""
    if not isinstance(seen, Scene):
        return InputError(seen or question.error)
    try:
        if question.box:
            return grounder.verify(seen, str(question.phrase), question.box)
        return grounder.find(seen, str(question.phrase))
    except InputError as error:
        return error


def signature_of(model: Model) -> Answer:
    """The keys by which another model's rows say whose they are. Our own have none."""
    if isinstance(model, Grounder):
        return {}
    signature = {"model": description_of(model)["name"], "model_stamp": stamp_of(model)}
    return signature | ({} if draws_boxes(model) else {"draws_boxes": False})


def row_of(outcome: Outcome, image: str | None, phrase: str | None, signature: Answer) -> Answer:
    if isinstance(outcome, InputError):
        return {"image": image, "phrase": phrase, "error": str(outcome)}
    return outcome.to_dict() | {"image": image} | signature


def given_box(box: Corners | None) -> Answer:
    """The key by which a row says that it verifies a box."""
    return {"given_box": [int(n) if n == int(n) else n for n in box]} if box else {}


def _row(outcome: Outcome, question: Question, signature: Answer) -> Answer:
    return row_of(outcome, question.image, question.phrase, signature | given_box(question.box))


def _answer_run(model: Model, signature: Answer, job: dict[str, Any]) -> list[Answer]:
    """The job has `questions` about one picture, its `path`, and that as the user has it."""
    run, path = [Question(**each) for each in job["questions"]], job["path"]
    phrases = [str(each.phrase) for each in run]
    loaded(model)
    try:
        if path is None:
            found: Sequence[Outcome] = [InputError(each.error) for each in run]
        elif isinstance(model, Grounder):
            scene = model.encode(path)
            prepare(model, phrases)
            found = [_outcome(model, scene, each) for each in run]
        else:
            found = outcomes(model, path, phrases)
    except InputError as error:
        found = [InputError(str(error).replace(path, job["shown"]))] * len(run)
    return [_row(outcome, each, signature) for outcome, each in zip(found, run, strict=True)]


def answers(model: Model, questions: Questions, ray: str | None = None) -> Iterator[Answer]:
    """A question that cannot be answered gives a row with `image`, `phrase` and `error`.

    Only a Grounder can be asked a question that has a box.
    """
    if isinstance(model, Grounder) and ray is None:
        return by_photo(partial(_from_scenes, model), questions)

    def job(run: list[Question]) -> dict[str, Any]:
        shown = run[0].path
        path = shown and str(shown.absolute() if ray else shown)
        sent = [vars(each) | {"path": None} for each in run]
        return {"questions": sent, "path": path, "shown": str(shown)}

    runs = map(job, _runs(questions()))
    work = partial(_answer_run, model, signature_of(model))
    return chain.from_iterable(spread(work, runs, workers_of(model), ray))


def _from_scenes(grounder: Grounder, questions: Questions) -> Iterator[Answer]:
    """`questions` is called twice: first to see which pictures come up again. Their Scenes wait
    on disk."""
    spans: dict[Path | None, tuple[int, int]] = {}
    for number, run in enumerate(_runs(questions())):
        spans[run[0].path] = spans.get(run[0].path, (number,))[0], number

    def look(job: tuple[int, list[Question]]) -> tuple[list[Question], Scene | str | None]:
        number, run = job
        if (path := run[0].path) is None:
            return run, None
        try:
            scene = grounder.encode(path) if spans.get(path, (number,))[0] == number else None
        except InputError as error:
            return run, str(error)
        prepare(grounder, [str(question.phrase) for question in run])
        return run, scene

    looked = side_by_side(look, enumerate(_runs(questions())), workers_for(device_of(grounder)))
    held: dict[Path | None, Scene | str | None] = {}
    with scratch_database() as waiting, closing(looked):
        waiting.execute("CREATE TABLE scenes (run INTEGER PRIMARY KEY, scene BLOB)")
        for number, (run, seen) in enumerate(looked):
            path = run[0].path
            first, last = spans.get(path, (number, number))
            if number > first and isinstance(seen := held[path], Scene):
                [(data,)] = waiting.execute("SELECT scene FROM scenes WHERE run = ?", (first,))
                seen = replace(seen, maps=Scene.from_bytes(data).maps)
            elif number == first < last:
                held[path] = seen
                if isinstance(seen, Scene):  # Memory keeps only its way back to the picture.
                    waiting.execute("INSERT INTO scenes VALUES (?, ?)", (first, seen.to_bytes()))
                    held[path] = replace(seen, maps={}, preview=b"")
            if number == last:
                held.pop(path, None)
                waiting.execute("DELETE FROM scenes WHERE run = ?", (first,))
            for each in run:
                yield _row(_outcome(grounder, seen, each), each, {})
