"""What the server keeps between requests, up to a bound."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from starlette.exceptions import HTTPException

T = TypeVar("T")


class Kept(Generic[T]):
    """The one that was used longest ago goes first."""

    def __init__(self, most: int) -> None:
        self._most, self._items, self._lock = most, OrderedDict[Hashable, T](), threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T] | None = None) -> T:
        with self._lock:
            if key in self._items:
                self._items.move_to_end(key)
                return self._items[key]
        if make is None:
            raise HTTPException(404, "this is no longer kept; send it again")
        made = make()
        with self._lock:
            self._items[key] = made
            while len(self._items) > self._most:
                self._items.popitem(last=False)
        return made
