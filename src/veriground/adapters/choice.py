"""The model that a command was told to use. It loads when first asked, once in each process."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from veriground.adapters.dialects import DIALECTS
from veriground.adapters.endpoint import Server
from veriground.adapters.guard import Guard, guarded
from veriground.adapters.own import Forced
from veriground.adapters.protocol import GroundingModel, open_picture
from veriground.adapters.registry import DEFAULT, OURS, build_model, path_in
from veriground.adapters.results import Outcome, results
from veriground.core.errors import InputError
from veriground.core.files import ASSETS
from veriground.grounding.grounder import Grounder, prepare
from veriground.media.images import ImageLike
from veriground.runtime.cores import workers_for
from veriground.runtime.networks import choose_device
from veriground.vision.scene import Scene

_loading = threading.RLock()
_HASHED_WHOLE = 50_000_000


def _contents(path: Path) -> list[object]:
    """Changes when the file does, or a file in the folder. Large ones go by size and time."""
    found: list[object] = []
    with suppress(OSError, ValueError):
        for file in filter(Path.is_file, sorted(path.iterdir()) if path.is_dir() else [path]):
            status = file.stat()
            small = status.st_size <= _HASHED_WHOLE
            mark = hashlib.sha256(file.read_bytes()).hexdigest() if small else status.st_mtime_ns
            found.append((file.name, status.st_size, mark))
    return found


@dataclass(frozen=True)
class Choice:
    which: str = DEFAULT
    guard: bool = False
    weights: Path | None = None
    device: str = "auto"
    threshold: float | None = None
    unsure: tuple[float, float] | None = None
    fusion: str = "conjunction"
    fast: bool = False
    entity: str | None = None
    server: Server = field(default_factory=Server)

    def __post_init__(self) -> None:
        if self.server != Server() and not self.which.startswith("openai:"):
            raise InputError("--endpoint, --dialect and the like go with --model openai:NAME")

    def __getstate__(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def _once(self, key: str, make: Callable[[], Any]) -> Any:
        with _loading:
            if key not in vars(self):
                vars(self)[key] = make()
        return vars(self)[key]

    @classmethod
    def of(cls, grounder: Grounder) -> "Choice":
        """For work in this process with a Grounder that is loaded already."""
        choice = cls()
        choice._once("_grounder", lambda: grounder)
        return choice

    @property
    def is_ours(self) -> bool:
        return self.which == DEFAULT and not self.guard

    @property
    def name(self) -> str:
        return self.which + ", guarded" * self.guard

    @property
    def grounder(self) -> Grounder:
        names = ("device", "threshold", "unsure", "fusion", "fast", "entity")
        options = {name: getattr(self, name) for name in names}
        loaded: Grounder = self._once("_grounder", lambda: Grounder.load(self.weights, **options))
        return loaded

    def _build(self) -> GroundingModel:
        uses_ours = self.guard or self.which in OURS
        if not uses_ours and (self.weights or self.unsure or self.fast or self.entity):
            raise InputError(
                "--weights, --unsure, --fast and --entity are for our model or --guard"
            )
        threshold = None if self.guard else self.threshold
        model = build_model(self.which, self.device, threshold, self.server, lambda: self.grounder)
        return Guard(model, self.grounder) if self.guard else model

    @property
    def model(self) -> GroundingModel:
        loaded: GroundingModel = self._once("_model", self._build)
        return loaded

    def load(self) -> None:
        """So that a model that cannot be had is not taken for a fault of one photo."""
        self._once("_model", self._build)

    @property
    def workers(self) -> int:
        """Photos at once. Nothing is known of whether other models may be called side by side."""
        if self.which.startswith("openai:"):
            return self.server.concurrency
        side_by_side = self.which in OURS and not self.entity
        return workers_for(choose_device(self.device)) if side_by_side else 1

    def results(self, image: Scene | ImageLike, phrases: Sequence[str]) -> list[Outcome]:
        """Only our own model takes a Scene."""
        if self.is_ours or isinstance(image, Scene):
            scene = image if isinstance(image, Scene) else self.grounder.encode(image)
            prepare(self.grounder, list(phrases))
            return [self.grounder.find(scene, phrase) for phrase in phrases]
        model, picture = self.model, open_picture(image)
        if isinstance(model, Guard):
            return guarded(model, picture, phrases)
        return results(model, picture, phrases)

    @property
    def embedding_name(self) -> str:
        return Forced.embedding_name if self.which in OURS else f"{self.which}'s own"

    @cached_property
    def description(self) -> dict[str, Any]:
        """For the record of a run. It holds all that decides the answers, and no key."""
        options = {
            key: str(value)
            for key, value in self.__getstate__().items()
            if key not in ("which", "guard", "server", "device") and value != getattr(Choice, key)
        }
        prompt = None
        if self.which.startswith("openai:"):
            options |= {"endpoint": self.server.address(), "dialect": str(self.server.dialect)}
            dialect = DIALECTS.get(self.server.dialect or "")
            prompt = self.server.prompt or (dialect and dialect.prompt)
        return {
            "name": self.name,
            "options": options,
            "prompt": prompt,
            "embedding": self.embedding_name,
        }

    @cached_property
    def stamp(self) -> str:
        """Answers that were kept under another stamp are not this model's."""
        files = [] if self.which in OURS else [path_in(self.which)]
        if self.guard or self.which in OURS:
            files += [ASSETS / "weights", *filter(None, [self.weights])]
        facts = version("veriground"), self.description, list(map(_contents, files))
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
