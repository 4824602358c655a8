"""What the trained parts have in common: their files and their layers."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from veriground.core.boxes import Array
from veriground.core.errors import InputError, cause
from veriground.core.files import write_atomically
from veriground.vision.encoder import FINGERPRINT

FORMAT_VERSION = 1

Weights = Mapping[str, Any]
"""NumPy arrays when answering, torch tensors when training: one forward pass serves both."""
S = TypeVar("S", bound="Stored")


class Stored:
    """A trained part: NAME.safetensors holds its numbers and NAME.json all else."""

    name: ClassVar[str]

    def __init__(self, weights: Mapping[str, Array], settings: Mapping[str, Any]) -> None:
        # Rounded as they are stored, so that training calibrates what users will load.
        self.weights = {k: v.astype(np.float16).astype(np.float32) for k, v in weights.items()}
        self.settings = settings

    @staticmethod
    def encoder() -> str:
        """Names the Scenes that it was trained on."""
        return FINGERPRINT

    def save(self, folder: Path) -> None:
        halves = {
            key: np.ascontiguousarray(value, np.float16) for key, value in self.weights.items()
        }
        header = {"version": FORMAT_VERSION, "encoder": self.encoder(), **self.settings}
        if halves:
            write_atomically(folder / f"{self.name}.safetensors", save(halves))
        text = json.dumps(header | {"arrays": sorted(halves)}, separators=(",", ":"))
        write_atomically(folder / f"{self.name}.json", text + "\n")

    @classmethod
    def load(cls: type[S], folder: Path) -> S:
        path = folder / f"{cls.name}.json"
        try:
            settings = json.loads(path.read_bytes())
            version, encoder, names = (
                settings.pop(key) for key in ("version", "encoder", "arrays")
            )
            if version != FORMAT_VERSION:
                raise InputError(f"{path}: format {version} needs a newer veriground")
            if encoder != cls.encoder():
                raise InputError(f"{path}: trained on the encoder {encoder}, not {cls.encoder()}")
            path = path.with_suffix(".safetensors") if names else path
            arrays = load(path.read_bytes()) if names else {}
            return cls({name: arrays[name] for name in names}, settings)
        except InputError:
            raise
        except OSError as error:
            raise InputError(f"{path}: {cause(error)}") from error
        except (ValueError, LookupError, TypeError, AttributeError, SafetensorError) as error:
            raise InputError(f"{path}: damaged, or not veriground's {cls.name} file") from error


def dense(weights: Weights, name: str, x: Any) -> Any:
    y = x @ weights[f"{name}.weight"]
    y += weights[f"{name}.bias"]
    return y


def relu(x: Any) -> Any:
    return x.clip(0, np.inf)  # NumPy is three times as fast when given both ends.


def perceptron(weights: Weights, name: str, x: Any) -> Any:
    """The layers NAME.0, NAME.1 and so on, with ReLU between them."""
    x, layer = dense(weights, f"{name}.0", x), 1
    while f"{name}.{layer}.weight" in weights:
        x, layer = dense(weights, f"{name}.{layer}", relu(x)), layer + 1
    return x
