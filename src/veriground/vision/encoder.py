"""Runs the frozen networks on a frame and packs what they saw into a Scene."""

import io
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from safetensors.numpy import load_file

from veriground.core.boxes import Array, as_boxes, sizes, to_pixels
from veriground.core.files import ASSETS
from veriground.core.maths import sigmoid, unit
from veriground.media.images import Frame
from veriground.runtime import architectures, manifest
from veriground.runtime.networks import LazyNetwork, published
from veriground.vision import detector, owl
from veriground.vision.detector import detection_maps, detector_inputs, read_detections
from veriground.vision.embeddings import embedding_maps
from veriground.vision.owl import Tokens
from veriground.vision.scene import FAST, PATCH_STEP, Scene
from veriground.vision.siglip import CROP_GRID, GRID, RegionEmbedder
from veriground.vision.tiles import Tile, close_up_window, windows, with_close_up, with_tiles

TABLES = ASSETS / "encoder.safetensors"
PATCH_WIDTH = 40
FINGERPRINT = "owlvit-b32+detr-r50/1/932a90df8868"
"""Names what a Scene's numbers mean. New tables need a new one. New adapters do not, as they copy
the same published networks."""

_REVISION = 2
"""Raise this when full Scenes change for a reason that no network's stamp shows."""
_TILED = "-thorough"
_MOST_REGIONS = 112
_THUMBNAIL_PIXELS = 160 * 120
_OVERVIEW_PIXELS = 640 * 480
_THUMBNAIL_BYTES = 14_000


class _Detail(NamedTuple):
    detector_cells: int
    region_cells: int
    looks_closer: bool
    thumbnail_pixels: int


_FULL = _Detail(detector.CELLS, owl.CELLS, True, _THUMBNAIL_PIXELS)
_PUBLISHED = _Detail(234, 432, True, _THUMBNAIL_PIXELS)
_REDUCED = _Detail(detector.FAST_CELLS, owl.FAST_CELLS, False, _THUMBNAIL_PIXELS // 3)


@cache
def _tables() -> dict[str, Array]:
    return {name: table.astype(np.float32) for name, table in load_file(TABLES).items()}


@dataclass(frozen=True)
class Observation:
    """The networks' full output, about twenty times the size of a Scene. Boxes are fractions."""

    detections: Array
    classes: Array
    tokens: Tokens
    patches: Array


class Encoding(Protocol):
    fingerprint: str
    stamp: str
    """A cache key: unlike the fingerprint, it changes whenever a Scene's numbers may."""
    device: str

    def encode(self, frame: Frame) -> Scene: ...


class Encoder:
    """`fast` shows the detectors a smaller picture, with no closer look and no SigLIP 2.
    `thorough` also encodes tiles of every picture."""

    def __init__(
        self,
        device: str = "cpu",
        threads: int | None = None,
        fast: bool = False,
        embeddings: bool = True,
        thorough: bool = False,
    ) -> None:
        self.fingerprint, self.device = FINGERPRINT + FAST * fast, device
        self._detail, self.fast, self.thorough = _REDUCED if fast else _FULL, fast, thorough
        self._embedder = RegionEmbedder(device, threads) if embeddings and not fast else None
        settings: tuple[object, ...] = self.fingerprint, tuple(self._detail)
        settings += (self._embedder.stamp, _REVISION) if self._embedder else ()
        detr = "detr" if fast else "detr-whole"
        self.stamp = manifest.stamp(detr, "owl-image", settings=settings) + _TILED * thorough
        self._detector = LazyNetwork(detr, device, threads)
        self._owl = LazyNetwork("owl-image", device, threads)

    def with_thorough(self, thorough: bool) -> "Encoder":
        """A copy that shares the networks."""
        other = copy(self)
        other.thorough, other.stamp = thorough, self.stamp.removesuffix(_TILED) + _TILED * thorough
        return other

    def encode(self, frame: Frame) -> Scene:
        scene = self._look(frame, self._detail, GRID)
        if not self.thorough:
            return scene
        return self.tiled(scene, frame.pixels, windows(frame.width, frame.height, thorough=True))

    def tiled(self, scene: Scene, picture: Image.Image, shown: Array) -> Scene:
        """The Scene with a further tile for each of (T, 4) windows. `picture` is at any scale."""
        return with_tiles(scene, [self._tile(scene, picture, window) for window in shown])

    def close_up(self, scene: Scene, picture: Image.Image, box: Array) -> Scene:
        """The Scene with a close-up of one (4,) box, unless that fills much of the picture."""
        window = close_up_window(box, scene.width, scene.height)
        return (
            scene
            if window is None
            else with_close_up(scene, self._tile(scene, picture, window, box))
        )

    def _tile(
        self, scene: Scene, picture: Image.Image, window: Array, also: ArrayLike = ()
    ) -> Tile:
        """A look at one window. SigLIP 2 also embeds the whole picture's boxes in `also`."""
        scale = [picture.width / scene.width, picture.height / scene.height] * 2
        pixels = picture.crop(to_pixels(window * scale, *picture.size))
        width, height = sizes(window[None])[0].astype(int).tolist()
        frame = Frame(pixels, width, height, scene.image, scene.monochrome)
        cells = min(self._detail.detector_cells, detector.CROP_CELLS)
        detail = self._detail._replace(detector_cells=cells, looks_closer=False)
        boxes = as_boxes(also)
        return Tile(window, self._look(frame, detail, CROP_GRID, boxes - np.tile(window[:2], 2)))

    def _look(self, frame: Frame, detail: _Detail, grid: int, also: ArrayLike = ()) -> Scene:
        image = _overview(frame.pixels)
        with self._embedder.reading(image, grid) if self._embedder else nullcontext() as embed:
            maps = pack(frame, self._observe(frame, image, detail))
        if embed:
            maps |= embedding_maps(embed, maps, (frame.width, frame.height), also)
        return scene_of(
            replace(frame, pixels=image), self.fingerprint, maps, detail.thumbnail_pixels
        )

    def _observe(self, frame: Frame, overview: Image.Image, detail: _Detail) -> Observation:
        inputs = detector_inputs(overview, detail.detector_cells)
        detections, classes = read_detections(self._detector(**inputs))
        tokens, patches = owl.look(self._owl, overview, detail.region_cells)
        if detail.looks_closer:
            closer = owl.look_closer(self._owl, frame.pixels, detections, classes[:, 0])
            tokens = tokens.join(closer) if closer else tokens
        return Observation(detections, classes, tokens, patches)


class PublishedEncoder(Encoder):
    """The two detectors as published, unslimmed and in PyTorch. The scorers learn best from it."""

    def __init__(self, device: str = "cpu") -> None:
        super().__init__(device, embeddings=False)
        self._detail, self.stamp = _PUBLISHED, f"{self.stamp}-published"
        device = "reference" if device == "cpu" else device
        self._detector = LazyNetwork(published("detr", architectures.detr), device)
        self._owl = LazyNetwork(published("owl-image", architectures.owl_image), device)


def _overview(image: Image.Image) -> Image.Image:
    """One quick reduction of a large picture, in place of a slow one for each network."""
    factor = int((image.width * image.height / _OVERVIEW_PIXELS) ** 0.5)
    return image.reduce(factor) if factor > 1 else image


def pack(frame: Frame, seen: Observation) -> dict[str, Array]:
    tables, scale = _tables(), np.array([frame.width, frame.height] * 2, np.float32)
    kept, objectness = _worth_keeping(seen.tokens, tables["probes"])
    tokens = seen.tokens.take(kept)
    step = np.abs(tokens.embeddings).max(axis=1) / 127
    patches = (unit(seen.patches) - tables["mean"]) @ tables["projection"]
    return {
        **detection_maps(seen.detections, seen.classes, frame.width, frame.height),
        "region_boxes": tokens.boxes * scale,
        "region_embeddings": np.round(tokens.embeddings / step[:, None]).astype(np.int8),
        "region_terms": np.stack([step, tokens.shift, tokens.scale, objectness], axis=1),
        "patches": np.round(patches / PATCH_STEP).clip(-127, 127).astype(np.int8),
    }


def scene_of(
    frame: Frame, encoder: str, maps: dict[str, Array], pixels: int = _THUMBNAIL_PIXELS
) -> Scene:
    facts = frame.name, frame.width, frame.height, frame.monochrome
    maps = maps | {"thumbnail": _thumbnail(frame.pixels, pixels)}
    return Scene(*facts, encoder, maps, _preview(frame.pixels))


def _preview(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.reduce(max(round(max(image.size) / 560), 1)).save(file, "JPEG", quality=80)
    return file.getvalue()


def _worth_keeping(tokens: Tokens, probes: Array) -> tuple[Array, Array]:
    """The likeliest objects, favouring the best answer to each probe so that a crowd of one
    thing cannot push out everything else. Also returns each one's highest logit."""
    logits = (tokens.embeddings @ probes.T + tokens.shift[:, None]) * tokens.scale[:, None]
    worth = (sigmoid(logits) * np.exp((logits - logits.max(axis=0)) / 2)).max(axis=1)
    kept = np.argsort(-worth, kind="stable")[:_MOST_REGIONS]
    return kept, logits[kept].max(axis=1)


def thumbnail_of(image: Image.Image) -> Image.Image:
    """The picture as a Scene stores it."""
    return Image.open(io.BytesIO(_thumbnail(image).tobytes()))


def _thumbnail(image: Image.Image, pixels: int = _THUMBNAIL_PIXELS) -> Array:
    aspect = min(max(image.width / image.height, 1 / 4), 4)
    width = round((pixels * aspect) ** 0.5)
    small = image.resize((width, pixels // width), Image.Resampling.BILINEAR)
    for quality in (90, 75, 50, 25):
        file = io.BytesIO()
        small.save(file, "JPEG", quality=quality, subsampling=0)
        if file.tell() <= _THUMBNAIL_BYTES:
            break
    return np.frombuffer(file.getvalue(), np.uint8)
