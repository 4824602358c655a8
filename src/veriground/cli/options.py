"""The options that several commands share."""

import json
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from veriground.adapters.dialects import DIALECTS
from veriground.adapters.encoders import POOLINGS
from veriground.adapters.endpoint import KEY_VARIABLE, MAX_TOKENS, Server
from veriground.adapters.models import LazyModel, Model
from veriground.adapters.registry import DEFAULT
from veriground.core.files import check_output as check_output
from veriground.grounding.fusion import FUSIONS
from veriground.grounding.grounder import Grounder, Options
from veriground.jobs.strictness import STRICT, check_words, strict
from veriground.runtime.networks import DEVICES
from veriground.video.sampling import STEP, TimeRange


def whole(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError(f"must be a whole number, not {text!r}")
    return int(text)


def count(text: str) -> int:
    if not whole(text):
        raise ArgumentTypeError("must be at least 1")
    return int(text)


def seconds(text: str) -> float:
    parts = text.split(":")
    if len(parts) > 3 or not all(re.fullmatch(r"\d+\.?\d*|\.\d+", part) for part in parts):
        raise ArgumentTypeError(f"must be seconds, or a time such as 1:30, not {text!r}")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(parts)))


def encoding(text: str) -> str:
    try:
        "a".encode(text)
    except (LookupError, ValueError):
        raise ArgumentTypeError(f"must be an encoding, such as cp1250, not {text!r}") from None
    return text


def add_path(
    parser: _ActionsContainer, name: str, text: str, metavar: str | None = None, **more: Any
) -> None:
    parser.add_argument(name, type=Path, metavar=metavar, help=text, **more)


def add_flag(parser: _ActionsContainer, flag: str, text: str) -> None:
    parser.add_argument(flag, action="store_true", help=text)


def add_count(parser: _ActionsContainer, flag: str, text: str, default: int | None = None) -> None:
    text += f" (default: {default})" if default else ""
    parser.add_argument(flag, type=count, default=default, metavar="N", help=text)


def add_list(parser: ArgumentParser, flag: str, text: str, metavar: str) -> None:
    text += "; may be repeated"
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=text)


def _option(flag: str, text: str, **settings: Any) -> Callable[[_ActionsContainer], object]:
    """A function that adds this option to a parser or a group."""
    return lambda parser: parser.add_argument(flag, help=text, **settings)


_path = partial(_option, type=Path, metavar="FOLDER")
add_ray = _option("--ray", "run on a Ray cluster: HOST:PORT, auto or local", metavar="ADDRESS")
add_bins = _option(
    "--bins", "of similarity (default: 5)", type=int, choices=range(2, 21), metavar="K"
)
add_device = _option(
    "--device", "where the networks run (default: auto)", choices=DEVICES, default="auto"
)
add_encoding = _option(
    "--encoding",
    "of text files that are not Unicode, such as cp1250 or shift_jis (default: detected)",
    type=encoding,
    metavar="NAME",
)
add_fast = _option(
    "--fast", "quicker; misses small things, and checks only the listed words", action="store_true"
)
add_thorough = _option(
    "--thorough", "also look at tiles; slower, and finds more small things", action="store_true"
)
add_masks = _option("--masks", "give each match its outline", action="store_true")
add_seed = _option("--seed", "for all that is random (default: 0)", type=whole, default=0)
add_step = _option(
    "--step", "between a clip's samples (default: 1)", type=seconds, default=STEP, metavar="SECONDS"
)
add_images = _path("--images", "where the photos are, if not beside the file")
add_results = _path("--results", "use these answers, from batch, instead of asking", metavar="FILE")
add_weights = _path("--weights", "your own trained modules")


def add_json(parser: ArgumentParser, what: str) -> None:
    add_flag(parser, "--json", f"{what} as JSON")


def show(arguments: Namespace, value: object, *lines: object) -> None:
    """Prints the value under --json, and otherwise the lines."""
    print(json.dumps(value) if arguments.json else "\n".join(map(str, lines)))


def add_encoder(parser: _ActionsContainer, text: str, required: bool = False) -> None:
    text = f"a text encoder: {text}"
    parser.add_argument("--encoder", required=required, metavar="NAME", help=text)
    pooling = "how its tokens make one vector (default: its usual way)"
    parser.add_argument("--pooling", choices=POOLINGS, help=pooling)


def add_split(parser: ArgumentParser, default: str = "val") -> None:
    text = f"which split of a data set (default: {default})"
    parser.add_argument("--split", default=default, help=text)


def add_modules(parser: ArgumentParser) -> None:
    add_weights(parser)
    add_device(parser)
    add_fast(parser)
    add_thorough(parser)


def add_threshold(parser: ArgumentParser, default: float) -> None:
    text = "the least score that counts as found; raise it for fewer false finds "
    text += f"(default: {default}, or what calibrate stored with the weights)"
    parser.add_argument("--threshold", type=float, metavar="P", help=text)


def add_strict(parser: ArgumentParser) -> None:
    add_modules(parser)
    add_threshold(parser, STRICT)
    add_flag(parser, "--allow-unchecked", "go on even if a word cannot be checked")


def add_stretch(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--start", type=seconds, default=0.0, metavar="TIME", help="such as 90 or 1:30")
    add("--end", type=seconds, metavar="TIME", help="the default is the clip's")
    add_step(parser)


def stretch(arguments: Namespace) -> TimeRange:
    return TimeRange(arguments.start, arguments.end, arguments.step)


def add_unsure(parser: ArgumentParser, default: str = "none") -> None:
    text = f"scores in this band give the verdict unsure (default: {default})"
    parser.add_argument("--unsure", type=float, nargs=2, metavar=("LOW", "HIGH"), help=text)


def add_grounder(parser: ArgumentParser) -> None:
    add_modules(parser)
    add_threshold(parser, 0.5)
    add_unsure(parser)
    text = "how the words' scores are joined (default: conjunction); "
    text += "paper is entity x (attribute + colour)"
    parser.add_argument("--fusion", choices=FUSIONS, default=FUSIONS[0], help=text)


def add_model(parser: ArgumentParser) -> None:
    add_grounder(parser)
    add = parser.add_argument_group("other models").add_argument
    add("--model", metavar="NAME", help="ground with another model; see docs/models.md")
    add("--guard", action="store_true", help="check each word on the model's box")
    add("--entity", metavar="NAME", help="judge nouns with this zero-shot detector")
    add("--endpoint", metavar="URL", help=f"the server of openai:NAME; its key is ${KEY_VARIABLE}")
    add("--dialect", choices=DIALECTS, help="how that model writes boxes, or yes-no")
    add("--prompt", metavar="TEXT", help="what it is asked, with {phrase} (default: by dialect)")
    tokens = f"of a reply, with its thoughts (default: {MAX_TOKENS})"
    add("--max-tokens", type=count, metavar="N", help=tokens)
    add("--timeout", type=float, metavar="SECONDS", help="for each request (default: 300)")
    add("--retries", type=whole, metavar="N", help="for each request (default: 4)")
    add("--concurrency", type=count, metavar="N", help="requests at once (default: 4)")


def add_training(parser: ArgumentParser, out: str) -> None:
    add_path(parser, "data", "the folder of data sets")
    add_path(parser, "--out", out, "FOLDER", required=True)
    add_count(parser, "--photos", "train on only this many photos")
    add_list(parser, "--set", "change one setting of the recipe, such as size=320", "NAME=VALUE")
    add_seed(parser)
    add_encoding(parser)
    add_device(parser)


def settings(arguments: Namespace) -> list[str]:
    """Every change to a recipe, as NAME=VALUE."""
    photos = [] if arguments.photos is None else [f"photos={arguments.photos}"]
    return [f"seed={arguments.seed}", *photos, *arguments.set]


def _given(kind: Any, arguments: Namespace) -> dict[str, Any]:
    """The fields of a dataclass, from whichever of the options the command has."""
    values = ((each.name, getattr(arguments, each.name, None)) for each in fields(kind))
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values if v is not None}


def picked(arguments: Namespace, names: str) -> dict[str, Any]:
    """The named options that were given or have a default, as an entry point's keywords."""
    return {k: value for k in names.split() if (value := getattr(arguments, k)) is not None}


def grounder(arguments: Namespace) -> Grounder:
    return Grounder.load(**_given(Options, arguments))


def strict_grounder(arguments: Namespace, phrases: Sequence[str]) -> Grounder:
    loaded = strict(grounder(arguments))
    check_words(loaded, phrases, arguments.allow_unchecked)
    return loaded


def lazy_model(arguments: Namespace) -> LazyModel:
    options, server = Options(**_given(Options, arguments)), Server(**_given(Server, arguments))
    return LazyModel(arguments.model or DEFAULT, arguments.guard, options, server)


def model(arguments: Namespace) -> Model:
    """A Grounder, unless --model or --guard asks for something else."""
    lazy = lazy_model(arguments)
    return grounder(arguments) if lazy.name == DEFAULT and not lazy.guard else lazy


def status(faults: Sequence[str]) -> int:
    """Names what could not be read, once all else is done."""
    for fault in faults:
        print("veriground:", fault, file=sys.stderr)
    return 2 if faults else 0
