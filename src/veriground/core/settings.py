"""Changes to the whole process that hold only while veriground is working."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack


class SharedSetting:
    """The first thread in enters the context, and the last one out leaves it. If each did both,
    overlapping threads would restore one another's settings and leave the change behind."""

    def __init__(self, context: Callable[[], AbstractContextManager[object]]) -> None:
        self._context, self._stack = context, ExitStack()
        self._lock, self._inside = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._stack.enter_context(self._context())
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._stack.close()
