"""`map` over photos, in order: on this computer's threads, or on a Ray cluster."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from veriground.core.errors import VerigroundError, require
from veriground.jobs.cluster import connected
from veriground.runtime import cores

_PER_BLOCK = 256
"""The most items that go to a worker together, and so the most that its death makes it repeat."""
_BLOCKS_PER_WORKER = 8
Work = Callable[[Any], Any]


def spread(work: Work, items: Iterable[Any], workers: int, ray: str | None) -> Iterator[Any]:
    """For Ray, items and results must be JSON values, and `work` is copied once to each worker."""
    if ray is None:
        return cores.side_by_side(work, items, workers)
    return _on_ray(work, [json.dumps(item) for item in items], ray)


class _Worker:
    def __init__(self, work: Work) -> None:
        self._work = work

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        with cores.one_core():
            return {"outcome": [json.dumps(self._one(item)) for item in batch["item"]]}

    def _one(self, item: str) -> dict[str, Any]:
        try:
            return {"result": self._work(json.loads(item))}
        except VerigroundError as error:
            return {"fault": str(error)}


def _on_ray(work: Work, items: list[str], address: str) -> Iterator[Any]:
    if not items:
        return
    with connected(address) as ray:
        data, arrow = require("ray.data", "ray"), require("pyarrow", "ray")
        context = data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        resources = ray.cluster_resources()
        gpus = int(resources.get("GPU", 0))
        count = max(min(gpus or int(resources.get("CPU", 1)), len(items)), 1)
        step = min(len(items) // (count * _BLOCKS_PER_WORKER) + 1, _PER_BLOCK)
        blocks = [arrow.table({"item": items[at : at + step]}) for at in range(0, len(items), step)]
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
