"""`map` over photos, in order: on this computer's threads, or on a Ray cluster."""

import json
import logging
import os
import socket
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Any

from veriground.core.errors import VerigroundError, cause, require
from veriground.runtime import cores

_PER_BLOCK = 256
"""The most items that go to a worker together, and so the most that its death makes it repeat."""
_BLOCKS_PER_WORKER = 8


def spread(
    work: Callable[[Any], Any], items: Iterable[Any], workers: int, ray: str | None
) -> Generator[Any, None, None]:
    """For Ray, items and results must be JSON values, and `work` is copied once to each worker."""
    if ray is None:
        return cores.side_by_side(work, items, workers)
    return _on_ray(work, [json.dumps(item) for item in items], ray)


class _Worker:
    def __init__(self, work: Callable[[Any], Any]) -> None:
        self._work = work

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        with cores.one_core():
            return {"outcome": [json.dumps(self._one(item)) for item in batch["item"]]}

    def _one(self, item: str) -> dict[str, Any]:
        try:
            return {"result": self._work(json.loads(item))}
        except VerigroundError as error:
            return {"fault": str(error)}


def _on_ray(
    work: Callable[[Any], Any], items: list[str], address: str
) -> Generator[Any, None, None]:
    ray, arrow = require("ray", "ray"), require("pyarrow", "ray")
    data = require("ray.data", "ray")
    if not items:
        return
    ours = not ray.is_initialized()
    try:
        if ours:
            _connect(ray, address)
        context = data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        resources = ray.cluster_resources()
        gpus = int(resources.get("GPU", 0))
        count = max(min(gpus or int(resources.get("CPU", 1)), len(items)), 1)
        step, waiting = min(len(items) // (count * _BLOCKS_PER_WORKER) + 1, _PER_BLOCK), iter(items)
        blocks = [
            arrow.table({"item": some}) for some in iter(lambda: list(islice(waiting, step)), [])
        ]
        done = data.from_arrow(blocks).map_batches(
            _Worker,
            fn_constructor_args=(work,),
            batch_size=None,
            compute=data.ActorPoolStrategy(min_size=1, initial_size=count, max_size=count),
            num_cpus=1,
            num_gpus=min(gpus, 1),
        )
        for batch in done.iter_batches(batch_size=None, prefetch_batches=0):
            for outcome in map(json.loads, batch["outcome"]):
                if "fault" in outcome:
                    raise VerigroundError(outcome["fault"])
                yield outcome["result"]
    except ray.exceptions.RayError as error:
        raise VerigroundError(f"Ray: {str(error).strip().splitlines()[-1]}") from error
    finally:
        if ours:
            ray.shutdown()


def _connect(ray: Any, address: str) -> None:
    """Ray itself would try a dead address for many minutes."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    host, _, port = address.rpartition(":")
    try:
        if address.startswith("ray://"):
            raise ValueError("Ray Data needs the head node's HOST:PORT, not a client address")
        if address not in ("auto", "local"):
            if not (host and port.isdigit()):
                raise ValueError("give HOST:PORT, auto or local")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        local = {"include_dashboard": False} if address == "local" else {}
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **local)
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        raise VerigroundError(f"{address}: cannot reach a Ray cluster: {cause(error)}") from error
