"""Dynamic batching: calls that several threads make at once run on the GPU as one batch."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

import numpy as np

from veriground.core.boxes import Array

Arrays = dict[str, Array]


class DynamicBatcher:
    """Adds no delay: a batch is the calls of one shape that queued while the device was busy."""

    def __init__(self, network: Callable[..., Arrays]) -> None:
        self._network = network
        self._queues: dict[object, list[tuple[Arrays, Future[Arrays]]]] = {}
        self._queueing, self._device = threading.Lock(), threading.Lock()

    def __call__(self, **inputs: Array) -> Arrays:
        shapes = tuple((name, value.shape) for name, value in inputs.items())
        answer = Future[Arrays]()
        with self._queueing:
            self._queues.setdefault(shapes, []).append((inputs, answer))
        with self._device:
            if not answer.done():
                with self._queueing:
                    calls = self._queues.pop(shapes)
                self._run(calls)
        return answer.result()

    def _run(self, calls: list[tuple[Arrays, Future[Arrays]]]) -> None:
        try:
            batch = {name: np.concatenate([c[name] for c, _ in calls]) for name in calls[0][0]}
            outputs = self._network(**batch)
        except BaseException as error:
            for _, answer in calls:
                answer.set_exception(error)
            return
        parts = {name: np.split(value, len(calls)) for name, value in outputs.items()}
        for index, (_, answer) in enumerate(calls):
            answer.set_result({name: values[index] for name, values in parts.items()})
