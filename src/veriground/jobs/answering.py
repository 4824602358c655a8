"""Answers many questions in order, encoding each picture once, in flat memory."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError
from veriground.datasets.cases import Question
from veriground.grounding.grounder import Grounder
from veriground.language.parser import check_phrase
from veriground.vision.scene import Scene

Answer = dict[str, Any]


class _Scenes:
    """Holds one Scene. One that a later row needs again waits on disk."""

    def __init__(self, grounder: Grounder, uses: Counter[Path | None], folder: Path) -> None:
        self._grounder, self._uses, self._folder = grounder, uses, folder
        self._waiting: dict[Path, Path] = {}
        self._current: tuple[Path, Scene] | None = None

    def take(self, path: Path) -> Scene:
        if self._current is None or self._current[0] != path:
            self._put_aside()
            stored = self._waiting.get(path)
            scene = Scene.from_bytes(stored.read_bytes()) if stored else self._grounder.encode(path)
            self._current = path, scene
        self._uses[path] -= 1
        if not self._uses[path] and path in self._waiting:
            self._waiting.pop(path).unlink()
        return self._current[1]

    def _put_aside(self) -> None:
        if self._current and self._uses[self._current[0]] and self._current[0] not in self._waiting:
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.write(self._current[1].to_bytes())
            self._waiting[self._current[0]] = Path(file.name)


def answers(grounder: Grounder, questions: Callable[[], Iterable[Question]]) -> Iterator[Answer]:
    """`questions` is called twice: first to see which pictures come up again.

    A question that cannot be answered gives a row with `image`, `phrase` and `error`.
    """
    uses = Counter(question.path for question in questions())
    with tempfile.TemporaryDirectory(prefix="veriground-") as folder:
        scenes = _Scenes(grounder, uses, Path(folder))
        for question in questions():
            try:
                if question.path is None or question.phrase is None:
                    raise InputError(question.error)
                check_phrase(question.phrase)
                result = grounder.find(scenes.take(question.path), question.phrase)
                yield result.to_dict() | {"image": question.image}
            except InputError as error:
                yield {"image": question.image, "phrase": question.phrase, "error": str(error)}
