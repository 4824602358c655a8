"""Every frozen network, listed once: where it is published, and how it is built."""

import hashlib
import zlib
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from safetensors.numpy import save

from veriground.core.files import ASSETS
from veriground.runtime import architectures, sam, siglip
from veriground.runtime.hub import WEIGHTS, Source
from veriground.runtime.ops import Architecture, Checkpoint

TUNING = ASSETS / "networks"
"""Holds NAME.adapter.safetensors and NAME.ranges.safetensors for the networks that have them."""
LATE_TOKENS = 128
"""How many of a picture's patches pass through OWL-ViT's last layers."""
EXPORT_VERSION = 5
"""Raise this when a graph or a pinned checkpoint changes, so that cached exports are rebuilt."""

OWL = Source(
    "google/owlvit-base-patch32",
    revision="cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    megabytes=613,
    licence="Apache-2.0",
    sha256={
        WEIGHTS: "4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b",
        "vocab.json": "e089ad92ba36837a0d31433e555c8f45fe601ab5c221d4f607ded32d9f7a4349",
        "merges.txt": "9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a",
    },
)
DETR = Source(
    "facebook/detr-resnet-50",
    revision="1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    megabytes=167,
    licence="Apache-2.0",
    sha256={WEIGHTS: "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81"},
)
MINILM = Source(
    "sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    megabytes=91,
    licence="Apache-2.0",
    sha256={
        WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
)
SIGLIP = Source(
    "google/siglip2-base-patch16-384",
    revision="f775b65a79762255128c981547af89addcfe0f88",
    megabytes=1536,
    licence="Apache-2.0",
    sha256={
        WEIGHTS: "ed72c0ace85020ae610fc817c2538b9cae5a477b012a50859c60af5b3ad30857",
        "tokenizer.json": "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
    },
)
SIGLIP_LOGIT_SCALE, SIGLIP_LOGIT_BIAS = 112.846, -16.7722
SIGLIP_GRID = 24
"""The checkpoint was trained on square pictures with so many patches along a side."""
SAM = Source(
    "facebook/sam2.1-hiera-tiny",
    revision="de431c4043854a71d8101e17995dfe596bf101a5",
    megabytes=156,
    licence="Apache-2.0",
    sha256={WEIGHTS: "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7"},
)


class Entry(NamedTuple):
    source: Source
    architecture: Architecture
    derive: Callable[[Checkpoint], Checkpoint] = lambda checkpoint: checkpoint
    """Adds weights that are computed from the published ones."""


NETWORKS = {
    "owl-image": Entry(OWL, partial(architectures.owl_image, most=LATE_TOKENS)),
    "owl-text": Entry(OWL, architectures.owl_text),
    "detr": Entry(DETR, architectures.detr),
    "detr-whole": Entry(DETR, architectures.detr),  # It has no adapter to slim it.
    "minilm": Entry(MINILM, architectures.minilm),
    "siglip-image": Entry(SIGLIP, siglip.tower),
    "siglip-pool": Entry(SIGLIP, siglip.pooled, siglip.folded),
    "siglip-text": Entry(SIGLIP, siglip.text),
    "sam-image": Entry(SAM, sam.image, sam.rearranged),
    "sam-mask": Entry(SAM, sam.decoder, sam.rearranged),
}


def tuning(network: str) -> tuple[bytes, bytes]:
    """The network's adapter and its 8-bit ranges, as safetensors. Either may hold no tensors."""
    paths = (TUNING / f"{network}.{part}.safetensors" for part in ("adapter", "ranges"))
    adapter, ranges = (path.read_bytes() if path.exists() else save({}) for path in paths)
    return adapter, ranges


@cache
def tuned_name(network: str) -> str:
    """NAME-CHECKSUM, where the checksum covers the adapter and the ranges."""
    adapter, ranges = tuning(network)
    return f"{network}-{zlib.crc32(ranges, zlib.crc32(adapter)):08x}"


def stamp(*networks: str, settings: object = "") -> str:
    """A cache key that changes whenever these networks' outputs may. It downloads nothing.

    `settings` is whatever else shapes the caller's output; its `repr` must be stable.
    """
    parts = [(tuned_name(name), sorted(NETWORKS[name].source.sha256.items())) for name in networks]
    return hashlib.sha256(repr((parts, EXPORT_VERSION, settings)).encode()).hexdigest()[:16]
