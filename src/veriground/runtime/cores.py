"""Shares the cores out: all of them to one photo, or a few photos side by side."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from veriground.core.settings import SharedSetting

T = TypeVar("T")
R = TypeVar("R")

GPUS = ("cuda", "mps")
_MOST_WORKERS = 4
"""On a CPU. Each holds a photo and its activations, about 150 MB."""
_GPU_WORKERS = 8
"""Also the largest batch that a GPU is given."""
_CGROUP = Path("/sys/fs/cgroup")
_workers = ContextVar("workers", default=1)
_at_once = ContextVar("at_once", default=1)
"""How many networks run at once on one photo."""
_libraries = cache(ThreadpoolController)

single_blas_thread = SharedSetting(lambda: _libraries().limit(limits=1, user_api="blas"))
"""Our NumPy matrices are small, and BLAS's idle threads would spin on the networks' cores."""


def usable_cores() -> int:
    """How many cores the process may run on, or fewer under a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # No such control, or no limit ("max").
            quota, period = (int(n) for name in names for n in (_CGROUP / name).read_text().split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1


def network_threads() -> int:
    """Threads for a network loaded now: the cores, less one for each other worker, and shared with
    any network that runs `beside` it."""
    return math.ceil(max(usable_cores() - _workers.get() + 1, 1) / _at_once.get())


@contextmanager
def beside(work: Callable[[], R], load: Callable[[], object]) -> Iterator[Future[R]]:
    """Does `work` on another thread while the block runs, if there is a core to spare.

    Two networks on half the cores each finish sooner than they do in turn on all. So networks
    that `load` or the block loads get half the threads. `load` comes first and in the caller's
    thread, where Ctrl-C can stop a download.
    """
    alone, token = network_threads() == 1, _at_once.set(2)
    try:
        load()
        with ThreadPoolExecutor(1) as pool:
            done = pool.submit(work)
            wait([done] if alone else [])
            yield done
    finally:
        _at_once.reset(token)


@contextmanager
def one_core() -> Iterator[None]:
    """Gives one thread to each network loaded inside it, for running one process per core."""
    token = _workers.set(usable_cores())
    try:
        yield
    finally:
        _workers.reset(token)


def workers_for(device: str) -> int:
    if device in GPUS:
        return _GPU_WORKERS
    return min(usable_cores(), _MOST_WORKERS) if device == "cpu" else 1


def side_by_side(
    work: Callable[[T], R], items: Iterable[T], workers: int
) -> Generator[R, None, None]:
    """`map` on several threads, never more than two items a worker ahead of its reader.

    One photo's decoding so overlaps another's inference.
    """
    items, context = iter(items), copy_context()
    context.run(_workers.set, workers)
    # The first item may start a long download, which Ctrl-C stops only in the caller's thread.
    for item in islice(items, 1):
        yield context.run(work, item)
    own, pending = set[int](), deque[Future[R]]()
    pool = ThreadPoolExecutor(workers, initializer=lambda: own.add(threading.get_ident()))
    try:
        for item in items:
            pending.append(pool.submit(context.copy().run, work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # An abandoned generator may be collected on a worker, which cannot wait for itself.
        pool.shutdown(wait=threading.get_ident() not in own, cancel_futures=True)
