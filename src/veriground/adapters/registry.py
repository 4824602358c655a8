"""From the name of a model to the model."""

import inspect
import re
import sys
from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace
from typing import Any

from veriground.adapters import predictions
from veriground.adapters.endpoint import Endpoint, Server
from veriground.adapters.own import Forced, NounDetector, Ours
from veriground.adapters.protocol import GroundingModel
from veriground.adapters.zero_shot import ZeroShot
from veriground.core.errors import InputError, users_code
from veriground.grounding.grounder import Grounder
from veriground.runtime.networks import choose_device
from veriground.runtime.pretrained import torch_device, transformers

DEFAULT = "veriground"
OURS = {DEFAULT: Ours, "veriground-forced": Forced, "noun-detector": NounDetector}
_ENTRY_POINTS = "veriground.models"
_REGRESSORS = ("transvg", "swimvg")


def path_in(name: str) -> Path:
    """The file or folder that a name refers to, if it refers to any."""
    kind, _, rest = name.partition(":")
    return Path(rest if kind in _REGRESSORS else name).expanduser()


def _regressor(kind: str, path: Path, device: str) -> GroundingModel:
    if not path.exists() or not path.name:
        raise InputError(f"{kind} needs a checkpoint, or a folder from baseline, as {kind}:PATH")
    transformers()
    from veriground.research.regressors import files
    from veriground.research.regressors.adapter import RegressorModel

    network = files.load_folder(path) if path.is_dir() else files.load_published(kind, path)
    return RegressorModel(network, torch_device(choose_device(device)))


def _imported(name: str) -> Any:
    """As with `python -m`, a module in the current folder is found."""
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return resolve_name(name)


def _users(name: str, load: Callable[[], Any]) -> Any:
    """A model, a class or function that makes one, or a function of image and phrases."""
    with users_code(name, InputError):
        found = load()
        if inspect.isfunction(found) and len(inspect.signature(found).parameters) == 2:
            return SimpleNamespace(ground=found)
        if inspect.isclass(found) or (callable(found) and not hasattr(found, "ground")):
            found = found()
    if isinstance(found, Grounder):
        return Ours(found)
    if not callable(getattr(found, "ground", None)):
        raise InputError(f"{name}: has no method ground(image, phrases)")
    return found


def build_model(
    name: str, device: str, threshold: float | None, server: Server, ours: Grounder | None = None
) -> GroundingModel:
    (kind, _, rest), path = name.partition(":"), path_in(name)
    model: GroundingModel
    if name in OURS:
        return OURS[name](ours or Grounder.load(device=device, threshold=threshold))
    if kind == "openai" and rest:
        model = Endpoint(rest, server)
    elif kind in _REGRESSORS:
        model = _regressor(kind, path, device)
    elif (path / "regressor.json").is_file():
        model = _regressor("", path, device)
    elif path.suffix.lower() in predictions.SUFFIXES:
        model = predictions.Predictions(path)
    elif path.is_dir() or re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        return ZeroShot(name, choose_device(device), threshold)
    elif re.fullmatch(r"[\w.]+:[\w.]+", name):
        model = _users(name, lambda: _imported(name))
    elif listed := entry_points(group=_ENTRY_POINTS, name=name):
        model = _users(name, next(iter(listed)).load)
    else:
        raise InputError(
            f"{name}: no such model; give {', '.join(OURS)}, a hub name, a folder, transvg:PATH, "
            "swimvg:PATH, openai:NAME, package.module:object or a file of predictions"
        )
    if threshold is not None:
        raise InputError(f"{name}: has no threshold of its own; a guard has one")
    return model


def open_model(
    name: str, *, device: str = "auto", threshold: float | None = None, **server: Any
) -> GroundingModel:
    """Any model that `--model` takes.

    For openai:NAME, give `endpoint` and `dialect`, and perhaps `prompt`, `max_tokens`, `timeout`,
    `retries` and `concurrency`.
    """
    return build_model(name, device, threshold, Server(**server))
