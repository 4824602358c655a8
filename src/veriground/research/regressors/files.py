"""Folders that we write, and the published checkpoints and split files. No code in them is run."""

import argparse
import json
import pickle
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from veriground.core.errors import InputError, cause, reported
from veriground.core.files import write_atomically
from veriground.datasets.annotations import Corners, read_json
from veriground.research.regressors import swimvg, transvg
from veriground.research.regressors.base import Regressor

FORMAT_VERSION = 1
DESCRIPTION = "regressor.json"
_WEIGHTS = "regressor.safetensors"
_DAMAGE = LookupError, TypeError, AttributeError, RuntimeError, OSError, SafetensorError
_KINDS: dict[str, Any] = {"transvg": transvg.TransVG, "swimvg": swimvg.SwimVG}
FULL: dict[str, Any] = {"transvg": transvg.Config(), "swimvg": swimvg.Config()}
SMALL: dict[str, Any] = {"transvg": transvg.SMALL, "swimvg": swimvg.SMALL}


def build(kind: str, config: Any) -> Regressor:
    """With published backbones, and all else untrained."""
    network: Regressor = _KINDS[kind](config)
    network.start_from_pretrained()
    return network


def trained_part(network: Regressor) -> dict[str, torch.Tensor]:
    named = network.named_parameters()
    return {key: value.detach().cpu().contiguous() for key, value in named if value.requires_grad}


def save_folder(network: Regressor, folder: Path, notes: dict[str, Any]) -> None:
    """Frozen weights are left out: they come from the hub again."""
    write_atomically(folder / _WEIGHTS, save(trained_part(network)))
    header = {"version": FORMAT_VERSION, "kind": network.kind, "config": asdict(network.config)}
    write_atomically(folder / DESCRIPTION, json.dumps(header | notes, indent=1) + "\n")


def load_folder(folder: Path) -> Regressor:
    path = folder / DESCRIPTION
    stored = read_json(path)
    with reported(f"{path}: damaged", *_DAMAGE):
        if stored["version"] != FORMAT_VERSION:
            raise InputError(f"{path}: format {stored['version']} needs a newer veriground")
        settings = {k: tuple(v) if isinstance(v, list) else v for k, v in stored["config"].items()}
        network = build(stored["kind"], replace(FULL[stored["kind"]], **settings))
    with reported(f"{folder / _WEIGHTS}: damaged", *_DAMAGE):
        weights = load_file(folder / _WEIGHTS)
        network.load_state_dict({key: weights[key] for key in trained_part(network)}, strict=False)
    return network.eval()


def restricted_load(path: Path) -> Any:
    """Tensors and plain data, with the Namespace and NumPy values that training scripts store."""
    scalar, array = np.float64().__reduce__()[0], np.zeros(1).__reduce__()[0]
    allowed: list[Any] = [argparse.Namespace, np.dtype, np.ndarray, scalar, array]
    allowed += [(each, f"numpy.core.multiarray.{each.__name__}") for each in allowed[3:]]
    allowed += [type(np.dtype(name)) for name in ("f4", "f8", "i4", "i8")]
    try:
        with torch.serialization.safe_globals(allowed):
            return torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError as error:
        raise InputError(f"{path}: not read: holds more than tensors and plain data") from error
    except OSError as error:
        raise InputError(f"{path}: {cause(error)}") from error
    except (RuntimeError, EOFError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not a PyTorch file, or a damaged one") from error


def _transvg_config(weights: dict[str, Any]) -> transvg.Config:
    """The published checkpoints differ in the ResNet's depth and the phrase's length."""
    deep = "visumodel.backbone.0.body.layer3.22.conv1.weight" in weights
    places = len(weights.get("vl_pos_embed.weight", range(421)))
    return transvg.Config(blocks=(3, 4, 23 if deep else 6, 3), text_length=max(places - 401, 3))


def load_published(kind: str, path: Path, config: Any = None) -> Regressor:
    """Strictly: every weight must be there, in its shape, and no other."""
    stored = restricted_load(path)
    if isinstance(stored, dict):
        stored = stored.get("model") or stored.get("state_dict") or stored
    if not isinstance(stored, dict) or not all(map(torch.is_tensor, stored.values())):
        raise InputError(f"{path}: is not a checkpoint of {kind}")
    weights = {str(key).removeprefix("module."): value for key, value in stored.items()}
    config = config or (_transvg_config(weights) if kind == "transvg" else FULL[kind])
    with torch.device("meta"):
        wanted = _KINDS[kind](config).state_dict()
    faults = [f"lacks {key}" for key in wanted if key not in weights]
    faults += [
        f"has {key} of shape {tuple(value.shape)}"
        for key, value in weights.items()
        if key not in wanted or wanted[key].shape != value.shape
    ]
    if faults:
        raise InputError(f"{path}: is not a checkpoint of {kind}: it {faults[0]}")
    network: Regressor = _KINDS[kind](config)
    network.load_state_dict(weights)
    return network.eval()


def read_split(path: Path, images: Path) -> list[tuple[Path, str, Corners]]:
    """NAME_SPLIT.pth: a photo, a phrase and its box for each sentence."""
    sized = not path.name.startswith(("referit", "flickr"))
    examples: list[tuple[Path, str, Corners]] = []
    with reported(f"{path}: is not a split file", TypeError, ValueError, LookupError):
        for record in restricted_load(path):
            name, box, phrase = record if len(record) == 3 else (record[0], *record[2:4])
            x1, y1, x2, y2 = map(int, box)
            corners = (x1, y1, x1 + x2, y1 + y2) if sized else (x1, y1, x2, y2)
            examples.append((images / name, str(phrase), corners))
    return examples
