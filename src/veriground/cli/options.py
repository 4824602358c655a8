"""The options that several commands share."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from pathlib import Path

from veriground.core.errors import InputError
from veriground.grounding.fusion import FUSIONS
from veriground.grounding.grounder import Grounder
from veriground.runtime.networks import DEVICES


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--device", choices=DEVICES, default="auto", help="where the networks run (default: auto)"
    )


def add_fast(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--fast", action="store_true", help="about three times as fast; misses more small things"
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="for all that is random (default: 0)")


def add_split(parser: ArgumentParser, default: str = "val") -> None:
    parser.add_argument(
        "--split", default=default, help=f"which split of a data set (default: {default})"
    )


def add_images(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--images", type=Path, metavar="FOLDER", help="where the photos are, if not beside the file"
    )


def add_results(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--results",
        type=Path,
        metavar="FILE",
        help="use these answers, from batch, instead of asking",
    )


def add_weights(parser: ArgumentParser) -> None:
    parser.add_argument("--weights", type=Path, metavar="FOLDER", help="your own trained modules")


def add_grounder(parser: ArgumentParser) -> None:
    add_weights(parser)
    add_device(parser)
    add_fast(parser)
    parser.add_argument(
        "--threshold",
        type=float,
        metavar="P",
        help="the least score that counts as found; raise it for fewer false finds "
        "(default: 0.5, or what calibrate stored with the weights)",
    )
    parser.add_argument(
        "--unsure",
        type=float,
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="scores in this band give the verdict unsure",
    )
    parser.add_argument(
        "--fusion",
        choices=FUSIONS,
        default=FUSIONS[0],
        help="how the words' scores are joined (default: conjunction); "
        "paper is entity x (attribute + colour)",
    )


def add_training(parser: ArgumentParser, out: str) -> None:
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help=out)
    parser.add_argument("--photos", type=int, metavar="N", help="train on only this many photos")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change one setting of the recipe, such as size=320; may be repeated",
    )
    add_seed(parser)
    add_device(parser)


def settings(arguments: Namespace) -> list[str]:
    """Every change to a recipe, as NAME=VALUE."""
    photos = [] if arguments.photos is None else [f"photos={arguments.photos}"]
    return [f"seed={arguments.seed}", *photos, *arguments.set]


def grounder(arguments: Namespace) -> Grounder:
    return Grounder.load(
        arguments.weights,
        device=arguments.device,
        threshold=arguments.threshold,
        unsure=(arguments.unsure[0], arguments.unsure[1]) if arguments.unsure else None,
        fusion=arguments.fusion,
        fast=arguments.fast,
    )


def check_output(path: Path | None, *inputs: Path | None, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would destroy a file."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path}: cannot be written: it is a folder")
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}")
    for other in filter(None, inputs):
        both_exist = path.exists() and other.exists()
        if path.samefile(other) if both_exist else path.resolve() == other.resolve():
            raise InputError(f"{path}: would overwrite {other}; choose another name")
