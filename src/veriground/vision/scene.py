"""Everything that is kept of a picture."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from types import MappingProxyType

import numpy as np
from PIL import Image
from safetensors import SafetensorError
from safetensors.numpy import load, save

from veriground.core.boxes import Array, Box, to_pixels
from veriground.core.errors import InputError

FORMAT_VERSION = 1
PATCH_STEP = 1 / 24
"""Patch features are whitened, then stored as bytes in steps of this size."""
FAST = "+fast"
"""Ends the fingerprint of a fast Scene, which the same modules can read."""
_FACTS = ("image", "width", "height", "monochrome", "fingerprint")


def _jpeg(data: Array) -> Image.Image:
    return Image.open(io.BytesIO(data.tobytes())).convert("RGB")


@dataclass(frozen=True, eq=False)
class Scene:
    """An encoded picture, on which any number of phrases can be tried. It never changes."""

    image: str | None
    """The path as given, if the picture came from a file."""
    width: int
    height: int
    monochrome: bool
    fingerprint: str
    """Names the encoder; weights only fit Scenes of the encoder that they were trained on."""
    maps: Mapping[str, Array] = field(repr=False)
    """Named feature maps; docs/architecture.md lists them."""
    preview: bytes = field(default=b"", repr=False)
    """A JPEG for Results to show themselves on. It is not stored."""
    picture: Callable[[], Image.Image | None] | None = field(default=None, repr=False)
    """Reads the upright RGB picture, at any scale, while it is at hand. It is not stored."""

    def __post_init__(self) -> None:
        for values in self.maps.values():
            values.flags.writeable = False
        object.__setattr__(self, "maps", MappingProxyType(dict(self.maps)))

    def __reduce__(self) -> tuple[object, ...]:
        return Scene.from_bytes, (self.to_bytes(),)

    def thumbnail(self) -> Image.Image:
        """The small RGB copy from which colours are read."""
        return _jpeg(self.maps["thumbnail"])

    def crop(self, box: Box | None = None) -> Image.Image | None:
        """The pixels in a box (x1, y1, x2, y2), or all of them; a large photo's are reduced.

        None if the picture is not at hand: the Scene was stored, or its file has changed.
        """
        if (image := self.picture() if self.picture else None) is None or box is None:
            return image
        scale = [image.width / self.width, image.height / self.height] * 2
        return image.crop(to_pixels(np.multiply(box, scale), *image.size))

    def to_bytes(self) -> bytes:
        """A safetensors file of under 250 kB."""
        facts = {name: getattr(self, name) for name in _FACTS}
        header = json.dumps({"version": FORMAT_VERSION, **facts}).encode()
        return save({**self.maps, "header": np.frombuffer(header, np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Scene":
        try:
            maps = load(data)
            facts = json.loads(maps.pop("header").tobytes())
            if (version := facts.pop("version")) == FORMAT_VERSION:
                # The first release kept the whole picture in the Scenes of `entity=`.
                picture = partial(_jpeg, maps["pixels"]) if "pixels" in maps else None
                return cls(**facts, maps=maps, picture=picture)
        except (SafetensorError, KeyError, ValueError, TypeError, AttributeError) as error:
            raise InputError("these bytes are not a stored Scene") from error
        raise InputError(f"this Scene has format {version}, which needs a newer veriground")


def is_fast(scene: Scene) -> bool:
    """Whether it was made with `fast=True`, from a smaller picture."""
    return scene.fingerprint.endswith(FAST)
