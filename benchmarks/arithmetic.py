"""How much matrix arithmetic an answer takes, and how fast this machine can do it at best."""

import json
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper

from veriground.runtime import torch_ops
from veriground.runtime.cores import usable_cores

_SIDE = 1536
_MATRIX_KERNELS = ("MatMul", "Gemm", "Conv", "MultiHeadAttention")


def _best_rate(multiply: Callable[[], object]) -> float:
    seconds = []
    for _ in range(30):
        start = time.perf_counter()
        multiply()
        seconds.append(time.perf_counter() - start)
    return 2 * _SIDE**3 / min(seconds)


def peaks() -> dict[str, float]:
    """Operations a second on large square matrices, in 32-bit floats and in bytes."""
    matrix = np.random.default_rng(0).integers(0, 100, (_SIDE, _SIDE))
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["c"])],
        "peak",
        [helper.make_tensor_value_info("a", TensorProto.UINT8, matrix.shape)],
        [helper.make_tensor_value_info("c", TensorProto.INT32, matrix.shape)],
        [numpy_helper.from_array(matrix.astype(np.int8), "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options, floats = onnxruntime.SessionOptions(), torch.tensor(matrix, dtype=torch.float32)
    options.intra_op_num_threads = usable_cores()
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {"a": matrix.astype(np.uint8)}
    return {
        "float": _best_rate(lambda: floats @ floats),
        "8-bit": _best_rate(lambda: session.run(None, inputs)),
    }


@contextmanager
def counting() -> Iterator[Counter[str]]:
    """The operations of the reference path, under the number type that the export gives each."""
    counts: Counter[str] = Counter()

    class Counted(torch_ops._Run):
        def linear(self, x: Any, name: str, exact: bool = False) -> Any:
            y = super().linear(x, name, exact)
            counts["float" if exact else "8-bit"] += 2 * y.numel() * x.shape[-1]
            return y

        def conv(self, x: Any, name: str, norm: str, *shape: Any, **more: Any) -> Any:
            y, kernel = super().conv(x, name, norm, *shape, **more), self._network.conv(name, norm)
            counts["float" if x.shape[1] == 3 else "8-bit"] += 2 * y.numel() * kernel[0][0].numel()
            return y

        def matmul(self, a: Any, b: Any) -> Any:
            counts["float"] += 2 * a.numel() * b.shape[-1]
            return super().matmul(a, b)

        def attend(self, q: Any, k: Any, *rest: Any, **more: Any) -> Any:
            counts["float"] += 4 * q.numel() * k.shape[1]
            return super().attend(q, k, *rest, **more)

    with patch.object(torch_ops, "_Run", Counted):
        yield counts


def matrix_share(warm_up: Callable[[], object], work: Callable[[], object]) -> float:
    """The share of the cores' time in `work` that ONNX Runtime's profiler sees in matrix kernels.

    `warm_up` must be what loads the networks.
    """
    sessions, plain = [], onnxruntime.InferenceSession
    with tempfile.TemporaryDirectory() as folder:

        def profiled(graph: Any, options: Any, **more: Any) -> Any:
            options.enable_profiling = True
            options.profile_file_prefix = f"{folder}/{len(sessions)}"
            sessions.append(plain(graph, options, **more))
            return sessions[-1]

        with patch.object(onnxruntime, "InferenceSession", profiled):
            warm_up()
        start = time.time_ns()
        work()
        elapsed, inside = time.time_ns() - start, 0
        for session in sessions:
            cores = session.get_session_options().intra_op_num_threads / usable_cores()
            since = (start - session.get_profiling_start_time_ns()) / 1000
            for event in json.loads(Path(session.end_profiling()).read_text()):
                kernel = event.get("args", {}).get("op_name", "")
                if event["ts"] >= since and any(each in kernel for each in _MATRIX_KERNELS):
                    inside += event["dur"] * 1000 * cores
    return inside / elapsed
