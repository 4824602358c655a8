"""The frozen networks, ready to call on the chosen device."""

import ctypes.util
import hashlib
import importlib.util
import json
import logging
import os
import platform
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np
from safetensors.numpy import load

from veriground.core.boxes import Array
from veriground.core.errors import InputError, require
from veriground.core.files import ASSETS
from veriground.runtime import architectures, hub
from veriground.runtime.gathering import Gathering
from veriground.runtime.ops import Architecture, Checkpoint, Ranges
from veriground.runtime.sessions import OnnxNetwork

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda", "mps", "reference")
"""`reference` is the CPU again, with the published weights in PyTorch."""
RANGES = ASSETS / "detr-ranges.json"
OWL_RANGES = ASSETS / "owl-ranges.safetensors"
"""They change only the rounding, and so are no part of a Scene's fingerprint."""
_NETWORKS = {
    "owl-image": (hub.OWL, architectures.owl_image),
    "owl-text": (hub.OWL, architectures.owl_text),
    "detr": (hub.DETR, architectures.detr),
    "minilm": (hub.MINILM, architectures.minilm),
}
_EXPORT_VERSION = 3
"""Raise this when a graph changes, so that cached ones are built again."""


class Network(Protocol):
    def __call__(self, **inputs: Array) -> dict[str, Array]: ...


class Blueprint(NamedTuple):
    name: str
    """WHAT-DIGEST, where the digest changes with anything that the export depends on."""
    architecture: Architecture
    checkpoint: Callable[[], Checkpoint]
    ranges: Ranges


def choose_device(device: str) -> str:
    """Settles `auto`. PyTorch is imported only where a GPU is asked for or likely."""
    if device not in DEVICES:
        raise InputError(f"unknown device {device!r}; choose from {', '.join(DEVICES)}")
    if device == "cpu" or (device == "auto" and not _gpu_is_likely()):
        return "cpu"
    torch = require("torch", "gpu")
    if device == "reference":
        return device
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


def _blueprint(network: str | Blueprint) -> Blueprint:
    if isinstance(network, Blueprint):
        return network
    source, architecture = _NETWORKS[network]
    stored = (OWL_RANGES if source is hub.OWL else RANGES).read_bytes()
    ranges = load(stored) if source is hub.OWL else json.loads(stored)
    name = f"{network}-{hashlib.sha256(stored).hexdigest()[:12]}"
    return Blueprint(name, architecture, partial(hub.open_checkpoint, source), ranges)


def load_network(network: str | Blueprint, device: str, threads: int | None = None) -> Network:
    """The 8-bit export on a CPU; the published weights in PyTorch on a GPU."""
    if device == "reference":
        return reference_network(network)
    if device != "cpu":
        return Gathering(reference_network(network, device, half=device == "cuda"))
    name, architecture, checkpoint, ranges = _blueprint(network)

    def build() -> bytes:
        from veriground.runtime.onnx_ops import export

        weights = checkpoint()
        log.info("Preparing %s for this computer (once)", name.rpartition("-")[0])
        return export(architecture, weights, ranges)

    return OnnxNetwork(f"{name}-{_EXPORT_VERSION}", build, threads)


class LazyNetwork:
    """Loads on the first call, so that bad input is refused before any download."""

    def __init__(self, network: str | Blueprint, device: str, threads: int | None = None) -> None:
        self._arguments = network, device, threads
        self._network: Network | None = None
        self._lock = threading.Lock()

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        with self._lock:
            self._network = self._network or load_network(*self._arguments)
        return self._network(**inputs)


def reference_network(network: str | Blueprint, device: str = "cpu", **options: Any) -> Network:
    from veriground.runtime.torch_ops import TorchNetwork

    blueprint = _blueprint(network)
    return TorchNetwork(blueprint.architecture, blueprint.checkpoint(), device, **options)


def measure_ranges(network: str | Blueprint, inputs: Iterable[dict[str, Array]]) -> Ranges:
    """Where the activations lie, leaving out the most extreme hundred-thousandth."""
    seen = defaultdict(list)

    def watch(name: str, values: object) -> None:
        seen[name].append(np.quantile(np.asarray(values).ravel()[::7], [1e-5, 1 - 1e-5]))

    reference = reference_network(network, watch=watch)
    for each in inputs:
        reference(**each)
    means = {name: np.mean(ranges, axis=0).tolist() for name, ranges in seen.items()}
    return {
        name: [round(min(0, low), 4), round(max(high, 1e-3), 4)]
        for name, (low, high) in means.items()
    }
