"""Lets a workflow treat a Grounder, a Guard and anybody else's model alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from PIL import Image

from veriground.adapters.dialects import DIALECTS
from veriground.adapters.endpoint import Endpoint, Server
from veriground.adapters.guard import Guard, results
from veriground.adapters.own import Forced, Ours
from veriground.adapters.protocol import GroundingModel, open_picture
from veriground.adapters.registry import DEFAULT, OURS, build_model
from veriground.adapters.results import Outcome
from veriground.core.errors import InputError
from veriground.core.result import Result
from veriground.grounding.grounder import Grounder, Options, device_of, find_all, options_of
from veriground.grounding.outlining import add_masks
from veriground.media.images import ImageLike
from veriground.runtime.cores import workers_for
from veriground.runtime.networks import choose_device
from veriground.vision.scene import Scene

Model = Grounder | GroundingModel


@dataclass(frozen=True)
class LazyModel:
    """A model by the name that `open_model` takes. It loads on first use, once in each process."""

    name: str
    guard: bool = False
    options: Options = field(default_factory=Options)
    server: Server = field(default_factory=Server)

    def __post_init__(self) -> None:
        if self.server != Server() and not self.name.startswith("openai:"):
            raise InputError("--endpoint, --dialect and the like go with --model openai:NAME")
        if self.guard and not draws_boxes(self):
            raise InputError(f"--dialect {self.server.dialect} gives no box for --guard to check")

    def __reduce__(self) -> tuple[object, ...]:
        return LazyModel, (self.name, self.guard, self.options.portable(), self.server)

    @cached_property
    def grounder(self) -> Grounder | None:
        """Only our own models and a guard have one."""
        given = self.options
        if self.guard or self.name in OURS:
            return Grounder.load(**vars(given))
        if given.weights or given.unsure or given.fast or given.entity:
            flags = "--weights, --unsure, --fast and --entity"
            raise InputError(f"{flags} are for our model or --guard")
        return None

    @cached_property
    def model(self) -> GroundingModel:
        threshold, ours = None if self.guard else self.options.threshold, self.grounder
        model = build_model(self.name, self.options.device, threshold, self.server, ours)
        return Guard(model, ours) if self.guard else model

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> Sequence[Any]:
        return self.model.ground(image, phrases)


def resolved(model: Model | str) -> Model:
    """A model that is known by name has a stamp, and so a run with it can be continued."""
    if isinstance(model, Endpoint):
        return LazyModel(f"openai:{model.name}", server=model.server)
    if isinstance(model, str):
        return Grounder.load() if model == DEFAULT else LazyModel(model)
    return model


def draws_boxes(model: Model) -> bool:
    """If not, it only says yes or no, and its box is the whole picture."""
    dialect = isinstance(model, LazyModel) and DIALECTS.get(model.server.dialect or "")
    return not dialect or dialect.draws_boxes


def loaded(model: Model) -> GroundingModel:
    """Call it before reading photos, so that a failure to load is not blamed on one of them."""
    if isinstance(model, Grounder):
        return Ours(model)
    return model.model if isinstance(model, LazyModel) else model


def outcomes(model: Model, image: Scene | ImageLike, phrases: Sequence[str]) -> Sequence[Outcome]:
    """For each phrase a Result, or the error of an unreadable reply."""
    if isinstance(model, Grounder):
        return find_all(model, image, phrases)
    if isinstance(image, Scene):
        raise InputError("only a Grounder can answer from a Scene; give the picture")
    found = results(loaded(model), picture := open_picture(image), phrases)
    if isinstance(model, LazyModel) and model.options.masks and not model.guard:
        outlined = partial(add_masks, choose_device(model.options.device), picture)
        return [outlined(each) if isinstance(each, Result) else each for each in found]
    return found


def workers_of(model: Model) -> int:
    """How many photos it can take at once. Other people's models may not be thread-safe."""
    if isinstance(model, Grounder):
        return 1 if options_of(model).entity else workers_for(device_of(model))
    if isinstance(model, LazyModel) and model.name.startswith("openai:"):
        return model.server.concurrency
    ours = isinstance(model, LazyModel) and model.name in OURS and model.grounder
    return workers_of(ours) if ours else 1


def description_of(model: Model) -> dict[str, Any]:
    """Its `name`, `options`, `prompt` and `embedding`, for the record of a run. No secrets."""
    if isinstance(model, Grounder):
        model = LazyModel(DEFAULT, options=options_of(model))
    elif not isinstance(model, LazyModel):
        model = LazyModel(type(model).__name__)
    server, prompt = model.server, None
    options = {
        key: str(value)
        for key, value in vars(model.options).items()
        if key != "device" and value != getattr(Options, key)
    }
    if model.name.startswith("openai:"):
        options |= {"endpoint": server.address(), "dialect": str(server.dialect)}
        options |= {"max_tokens": str(server.max_tokens)} if server.max_tokens else {}
        dialect = DIALECTS.get(server.dialect or "")
        prompt = server.prompt or (dialect and dialect.prompt)
    return {
        "name": model.name + ", guarded" * model.guard,
        "options": options,
        "prompt": prompt,
        "embedding": Forced.embedding_name if model.name in OURS else f"{model.name}'s own",
    } | ({} if draws_boxes(model) else {"draws_boxes": False})
