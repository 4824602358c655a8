"""The frozen networks, ready to call on the chosen device."""

import ctypes.util
import hashlib
import importlib.util
import json
import logging
import os
import platform
import threading
from typing import Any, Protocol

from veriground.core.boxes import Array
from veriground.core.errors import InputError, require
from veriground.core.files import ASSETS
from veriground.runtime import architectures, hub
from veriground.runtime.sessions import OnnxNetwork

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda", "mps")
RANGES = ASSETS / "detr-ranges.json"
_NETWORKS = {
    "owl-image": (hub.OWL, architectures.owl_image),
    "owl-text": (hub.OWL, architectures.owl_text),
    "detr": (hub.DETR, architectures.detr),
}
_EXPORT_VERSION = 1
"""Raise this when a graph changes, so that cached ones are built again."""


class Network(Protocol):
    def __call__(self, **inputs: Array) -> dict[str, Array]: ...


def choose_device(device: str) -> str:
    """`cpu`, `cuda` or `mps`. PyTorch is imported only where a GPU is asked for or likely."""
    if device not in DEVICES:
        raise InputError(f"unknown device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cpu" or (device == "auto" and not _gpu_is_likely()):
        return "cpu"
    torch = require("torch", "gpu")
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if device == "auto":
        return next((name for name, there in available.items() if there), "cpu")
    if not available[device]:
        raise InputError(f"PyTorch finds no {device} device on this machine; use the device cpu")
    return device


def _gpu_is_likely() -> bool:
    if importlib.util.find_spec("torch") is None:
        return False
    system = platform.system()
    if system == "Darwin":
        return platform.machine() == "arm64"
    if system == "Windows":
        return ctypes.util.find_library("nvcuda") is not None
    return any(map(os.path.exists, ("/proc/driver/nvidia", "/dev/dxg")))


def load_network(name: str, device: str, threads: int | None = None) -> Network:
    """The 8-bit export on a CPU; the published weights in PyTorch on a GPU."""
    if device != "cpu":
        return reference_network(name, device)

    def build() -> bytes:
        from veriground.runtime.onnx_ops import export

        source, architecture = _NETWORKS[name]
        checkpoint = hub.open_checkpoint(source)
        log.info("Preparing %s for this computer (once)", name)
        return export(architecture, checkpoint, json.loads(RANGES.read_text()))

    stamp = hashlib.sha256(RANGES.read_bytes() + bytes([_EXPORT_VERSION])).hexdigest()[:12]
    return OnnxNetwork(f"{name}-{stamp}", build, threads)


class LazyNetwork:
    """Loads on the first call, so that bad input is refused before any download."""

    def __init__(self, name: str, device: str, threads: int | None = None) -> None:
        self._arguments = name, device, threads
        self._network: Network | None = None
        self._lock = threading.Lock()

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        with self._lock:
            self._network = self._network or load_network(*self._arguments)
        return self._network(**inputs)


def reference_network(name: str, device: str = "cpu", **options: Any) -> Network:
    from veriground.runtime.torch_ops import TorchNetwork

    source, architecture = _NETWORKS[name]
    return TorchNetwork(architecture, hub.open_checkpoint(source), device, **options)
