"""Scenes for the recipes that learn heat maps: one plain backbone's features, on a square grid."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.datasets.annotations import read_json
from veriground.media.images import Frame
from veriground.runtime import architectures, hub, manifest, resnet
from veriground.runtime.networks import Blueprint, LazyNetwork, measure_ranges
from veriground.runtime.ops import Checkpoint, Ranges
from veriground.vision.detector import detection_maps, detector_inputs, read_detections
from veriground.vision.encoder import scene_of
from veriground.vision.inputs import IMAGENET, patch_inputs, planes
from veriground.vision.scene import Scene

_PATCH, _NATIVE = 14, 37
"""DINOv2's."""


@dataclass(frozen=True)
class Backbone:
    """A dilated ResNet or a DINOv2, at one size."""

    source: str
    size: int
    shape: Sequence[Any]
    """A ResNet's blocks and convolutions, or DINOv2's layers and heads."""
    is_resnet: bool
    ranges: Ranges = field(default_factory=dict, repr=False)
    tuned: Mapping[str, Array] = field(default_factory=dict, repr=False)
    """Weights that training has changed."""

    @classmethod
    def open(cls, source: str, size: int) -> "Backbone":
        checkpoint = hub.open_checkpoint(hub.Source(source))
        if shape := resnet.shape_of(resnet.renamed(checkpoint)):
            return cls(source, max(round(size / 8), 4) * 8, shape[:2], True)
        config = hub.read(hub.Source(source), ("config.json",), lambda path: read_json(Path(path)))
        if config.get("model_type") != "dinov2" or config.get("use_swiglu_ffn"):
            raise InputError(f"{source}: the backbone must be a ResNet, or DINOv2 up to large")
        layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
        return cls(source, max(round(size / _PATCH), 4) * _PATCH, (layers, heads), False)

    def measured(self, photos: list[Image.Image]) -> "Backbone":
        """Ready for export: 8-bit convolutions need to know how large their outputs get."""
        if not self.is_resnet:
            return self
        return replace(self, ranges=measure_ranges(self.blueprint(), map(self.inputs, photos)))

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(replace(self, tuned={}))

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode())
        for name in sorted(self.tuned):
            digest.update(self.tuned[name].astype(np.float16).tobytes())
        return f"backbone-{digest.hexdigest()[:12]}"

    def checkpoint(self) -> Checkpoint:
        published = hub.open_checkpoint(hub.Source(self.source))
        published = resnet.renamed(published) if self.is_resnet else published
        return lambda name: self.tuned[name] if name in self.tuned else published(name)

    def blueprint(self, low: bool = False) -> Blueprint:
        if self.is_resnet:
            network = resnet.low_features if low else resnet.deep_features
            architecture = partial(network, shape=resnet.Shape(*self.shape))
        else:
            architecture = partial(architectures.dinov2, layers=self.shape[0], heads=self.shape[1])
        name = "low-" * low + self.fingerprint
        return Blueprint(name, architecture, self.checkpoint, self.ranges)

    def inputs(self, image: Image.Image) -> dict[str, Array]:
        square = image.resize((self.size, self.size), Image.Resampling.BICUBIC)
        if self.is_resnet:
            return {"pixels": planes(square)}
        inputs = patch_inputs(square, _PATCH, _NATIVE, IMAGENET)
        return inputs | {"others": 1 - inputs["first"]}


def on_grid(tokens: Any) -> Any:
    """(1, cells, C) to (side, side, C), scaled to a mean square of one."""
    side = round(tokens.shape[1] ** 0.5)
    return (tokens / ((tokens**2).mean() + 1e-9) ** 0.5).reshape(side, side, -1)


def low_level(outputs: Mapping[str, Any], xp: Any = np) -> Any:
    """A ResNet's first two outputs side by side, at 1/8. They keep their scale: it is colour."""
    joined = xp.concatenate([outputs["stem"], outputs["first"]], axis=-1)
    side = round(joined.shape[1] ** 0.5) // 2
    return joined.reshape(side, 2, side, 2, -1).mean((1, 3))


def _packed(name: str, values: Array) -> dict[str, Array]:
    step = np.abs(values).max(axis=-1, keepdims=True) / 127 + 1e-9
    return {name: np.round(values / step).astype(np.int8), f"{name}_steps": step.astype(np.float32)}


def unpacked(scene: Scene, name: str, cells: Array | slice = slice(None)) -> Array:
    """(cells, C) of the map `features` or `low`, row by row."""
    values, steps = scene.maps[name], scene.maps[f"{name}_steps"]
    return values.reshape(steps.size, -1)[cells] * steps.reshape(-1, 1)[cells]


class BackboneEncoder:
    """`sparse` keeps only what training reads of a ResNet's maps, in a quarter of the memory: every
    other row and column of `features`, and no `low`."""

    def __init__(
        self, backbone: Backbone, detector: bool, device: str = "cpu", sparse: bool = False
    ) -> None:
        self.backbone, self._sparse = backbone, sparse and backbone.is_resnet
        self._deep = LazyNetwork(backbone.blueprint(), device)
        self._low = LazyNetwork(backbone.blueprint(low=True), device)
        self._detector = LazyNetwork("detr", device) if detector else None
        self.fingerprint, self.device = backbone.fingerprint + "+detr" * detector, device
        # The fingerprint covers the backbone.
        self.stamp = manifest.stamp(*["detr"] * detector) + "-sparse" * self._sparse

    def low(self, image: Image.Image) -> Array:
        """(side, side, C) for a ResNet."""
        return np.asarray(low_level(self._low(**self.backbone.inputs(image))))

    def encode(self, frame: Frame) -> Scene:
        image = frame.pixels
        features = on_grid(self._deep(**self.backbone.inputs(image))["features"])
        maps = _packed("features", features[::2, ::2] if self._sparse else features)
        if self.backbone.is_resnet and not self._sparse:
            maps |= _packed("low", self.low(image))
        if self._detector:
            found = read_detections(self._detector(**detector_inputs(image)))
            maps |= detection_maps(*found, frame.width, frame.height)
        return scene_of(frame, self.fingerprint, maps)
