"""ONNX Runtime sessions over graphs that are built once and kept in the user's cache."""

from collections.abc import Callable

from veriground.core.boxes import Array
from veriground.runtime.cache import kept
from veriground.runtime.cores import network_threads, usable_cores


class OnnxNetwork:
    def __init__(self, name: str, build: Callable[[], bytes], threads: int | None) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = threads or network_threads()
        options.enable_mem_pattern = False  # Shapes vary with every picture.
        # The networks take turns, so an idle one must not spin on the cores.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Left on, this moves the rounding ahead of the pooling, where it is several times slower.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        if options.intra_op_num_threads < usable_cores():
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        graph = kept(name, ".onnx", build)
        self._session = onnxruntime.InferenceSession(
            graph if isinstance(graph, bytes) else str(graph),
            options,
            providers=["CPUExecutionProvider"],
        )
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))
