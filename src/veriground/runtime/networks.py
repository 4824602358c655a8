"""The frozen networks, ready to call on the chosen device."""

import ctypes.util
import importlib.util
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
from veriground.runtime import hub, manifest
from veriground.runtime.adapters import adapted
from veriground.runtime.batching import DynamicBatcher
from veriground.runtime.ops import Architecture, Checkpoint, Ranges
from veriground.runtime.sessions import OnnxNetwork

log = logging.getLogger(__name__)

DEVICES = ("auto", "cpu", "cuda", "mps", "reference")
"""`reference` runs on the CPU in PyTorch, in 32-bit floats."""


class Network(Protocol):
    def __call__(self, **inputs: Array) -> dict[str, Array]: ...


class Blueprint(NamedTuple):
    """All that is needed to run or export a network."""

    name: str
    """WHAT-DIGEST, where the digest changes with anything that the export depends on."""
    architecture: Architecture
    checkpoint: Callable[[], Checkpoint]
    ranges: Ranges


def choose_device(device: str) -> str:
    """Resolves `auto` to a device. PyTorch is imported only where a GPU is asked for or likely."""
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


def blueprint_of(network: str | Blueprint) -> Blueprint:
    if isinstance(network, Blueprint):
        return network
    source, architecture, derive = manifest.NETWORKS[network]
    adapter, ranges = manifest.tuning(network)

    def checkpoint() -> Checkpoint:
        changes = {
            name: value.astype(np.float32) if value.dtype == np.float16 else value
            for name, value in load(adapter).items()
        }
        return adapted(derive(hub.open_checkpoint(source)), changes)

    return Blueprint(manifest.tuned_name(network), architecture, checkpoint, load(ranges))


def published(network: str, architecture: Architecture) -> Blueprint:
    """One of the manifest's networks without its adapter. It has no ranges, so needs PyTorch."""
    checkpoint = partial(hub.open_checkpoint, manifest.NETWORKS[network].source)
    return Blueprint(f"{network}-published", architecture, checkpoint, {})


def load_network(network: str | Blueprint, device: str, threads: int | None = None) -> Network:
    """The 8-bit export on a CPU; PyTorch on a GPU."""
    if device == "reference":
        return reference_network(network)
    if device != "cpu":
        return DynamicBatcher(reference_network(network, device, half=device == "cuda"))
    name, architecture, checkpoint, ranges = blueprint_of(network)

    def build() -> bytes:
        from veriground.runtime.onnx_ops import export

        weights = checkpoint()
        log.info("Preparing %s for this computer (once)", name.rpartition("-")[0])
        return export(architecture, weights, ranges)

    return OnnxNetwork(f"{name}-{manifest.EXPORT_VERSION}", build, threads)


class LazyNetwork:
    """Loads on the first call, so that bad input is refused before any download."""

    def __init__(self, network: str | Blueprint, device: str, threads: int | None = None) -> None:
        if isinstance(network, str):
            hub.expect(manifest.NETWORKS[network].source)
        self._arguments = network, device, threads
        self._network: Network | None = None
        self._lock = threading.Lock()

    def load(self) -> Network:
        with self._lock:
            self._network = self._network or load_network(*self._arguments)
        return self._network

    def __call__(self, **inputs: Array) -> dict[str, Array]:
        return self.load()(**inputs)


def reference_network(network: str | Blueprint, device: str = "cpu", **options: Any) -> Network:
    from veriground.runtime.torch_ops import TorchNetwork

    blueprint = blueprint_of(network)
    return TorchNetwork(blueprint.architecture, blueprint.checkpoint(), device, **options)


def measure_ranges(network: str | Blueprint, inputs: Iterable[dict[str, Array]]) -> Ranges:
    """[low, high] of each convolution's output, without the most extreme 1e-5 of its values."""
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
