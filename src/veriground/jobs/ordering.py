"""Asks a photo's scattered questions together, and gives the answers back in the table's order."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from veriground.core.errors import reported
from veriground.datasets.cases import Question

Answer = dict[str, Any]
Questions = Callable[[], Iterable[Question]]

_TOGETHER = 16
"""So many of a photo's questions are asked at once. A stop loses the answers that were ahead."""


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """A database without a name is a temporary file that not even a kill leaves behind."""
    database = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    with reported("the temporary folder", sqlite3.Error), closing(database):
        yield database


def _numbered(questions: Iterable[Question]) -> Iterator[tuple[int, int, str]]:
    """Each one's row, the row with which it is to be asked, and itself as JSON."""
    groups: dict[Path | None, tuple[int, int]] = {}
    for row, question in enumerate(questions):
        first, size = groups.get(question.path, (row, 0))
        first, size = (first, size) if size < _TOGETHER else (row, 0)
        groups[question.path] = first, size + 1
        yield row, first, json.dumps(vars(question), default=str)


def _question(text: str) -> Question:
    fields = json.loads(text)
    path, box = fields["path"], fields["box"]
    return Question(**fields | {"path": path and Path(path), "box": box and tuple(box)})


def by_photo(
    answer: Callable[[Questions], Iterable[Answer]], questions: Questions
) -> Iterator[Answer]:
    """`answer(questions)`, but sooner: much of a question's work serves the photo's next one."""
    with scratch_database() as waiting:
        waiting.execute("CREATE TABLE asked (row, first, text, PRIMARY KEY (first, row))")
        waiting.execute("CREATE TABLE answered (row INTEGER PRIMARY KEY, text)")
        waiting.executemany("INSERT INTO asked VALUES (?, ?, ?)", _numbered(questions()))

        def column(name: str) -> Iterator[Any]:
            found = waiting.execute(f"SELECT {name} FROM asked ORDER BY first, row")
            return (value for (value,) in found)

        due, answers = 0, answer(lambda: map(_question, column("text")))
        for found, row in zip(answers, column("row"), strict=True):
            waiting.execute("INSERT INTO answered VALUES (?, ?)", (row, json.dumps(found)))
            while ready := [*waiting.execute("SELECT text FROM answered WHERE row = ?", (due,))]:
                waiting.execute("DELETE FROM answered WHERE row = ?", (due,))
                due += 1
                yield json.loads(ready[0][0])
