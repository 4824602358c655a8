"""Train all the modules afresh from a folder of published data sets.

The folder holds flickr30k, coco and colour/ebay, and may hold refcoco and refcocog.
Run the same command again to continue after a stop.
"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from veriground.cli import options
from veriground.core.errors import require
from veriground.training.recipes import RECIPES


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FOLDER", help="where the weights go"
    )
    parser.add_argument(
        "--photos", type=int, metavar="N", help="use only this many training photos"
    )
    parser.add_argument("--recipe", choices=RECIPES, default="default", help="(default: default)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change one setting of the recipe, such as size=320; may be repeated",
    )
    options.add_seed(parser)
    options.add_device(parser)


def run(arguments: Namespace) -> int:
    recipe = replace(RECIPES[arguments.recipe], seed=arguments.seed, photos=arguments.photos)
    recipe = recipe.changed(arguments.set)
    require("torch", "train")
    from veriground.training.pipeline import retrain

    retrain(arguments.data, arguments.out, recipe, arguments.device)
    return 0
