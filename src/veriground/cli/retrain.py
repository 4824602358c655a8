"""Train all the modules afresh from a folder of published data sets.

The folder holds flickr30k, coco and colour/ebay, and may hold refcoco and refcocog.
Run the same command again to continue after a stop.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.core.errors import require


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FOLDER", help="where the weights go"
    )
    parser.add_argument(
        "--photos", type=int, metavar="N", help="use only this many training photos, for a trial"
    )
    parser.add_argument("--seed", type=int, default=0, help="(default: 0)")
    options.add_device(parser)


def run(arguments: Namespace) -> int:
    require("torch", "train")
    from veriground.training.pipeline import Recipe, retrain

    retrain(
        arguments.data, arguments.out, Recipe(arguments.seed, arguments.photos), arguments.device
    )
    return 0
