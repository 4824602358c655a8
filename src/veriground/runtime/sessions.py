"""ONNX Runtime sessions over graphs that are built once and kept in the user's cache."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.core.files import write_atomically

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    if chosen := os.environ.get("VERIGROUND_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "veriground"


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class OnnxNetwork:
    def __init__(self, name: str, build: Callable[[], bytes], threads: int | None) -> None:
        self._session = _open(name, build, threads or usable_cores())
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


def _open(name: str, build: Callable[[], bytes], threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # Shapes vary with every picture.
    # The networks take turns, so an idle one must not spin on the cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")

    def session(model: str | bytes) -> Any:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    path = cache_folder() / f"{name}.onnx"
    try:
        return session(str(path))
    except Exception:  # Missing or damaged; ONNX Runtime's errors share no other base.
        graph = build()
    try:
        write_atomically(path, graph)
    except InputError as error:
        log.warning("%s; set VERIGROUND_CACHE to a writable folder to start faster", error)
        return session(graph)
    del graph
    return session(str(path))
