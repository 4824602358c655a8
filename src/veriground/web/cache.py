"""What the server keeps in memory between requests."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from cachetools import LRUCache
from fastapi import HTTPException

T = TypeVar("T")


class Cache(Generic[T]):
    """A thread-safe LRU cache. A missing key is a 404, unless `make` can supply its value.

    It holds `size` values, or with `weigh`, values whose weights sum to `size`.
    """

    def __init__(self, size: int, weigh: Callable[[T], int] | None = None) -> None:
        self._items: LRUCache[Hashable, T] = LRUCache(size, weigh)
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T] | None = None) -> T:
        with self._lock:
            value: T | None = self._items.get(key)
        if value is None:
            if make is None:
                raise HTTPException(404, "this is no longer kept; send it again")
            value = make()
            with self._lock:
                self._items[key] = value
        return value
