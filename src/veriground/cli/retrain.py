"""Train all the modules afresh from a folder of published data sets.

The folder holds flickr30k, coco and colour/ebay, and may hold refcoco and refcocog.
Run the same command again to continue after a stop.
"""

from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.core.errors import require
from veriground.training.recipes import RECIPES


def configure(parser: ArgumentParser) -> None:
    options.add_training(parser, "where the weights go")
    parser.add_argument(
        "--recipe",
        choices=RECIPES,
        default="default",
        help="all but the default learn from captions and tags alone",
    )


def run(arguments: Namespace) -> int:
    recipe = RECIPES[arguments.recipe].changed(options.settings(arguments))
    require("torch", "train")
    from veriground.training.pipeline import retrain

    retrain(arguments.data, arguments.out, recipe, arguments.device)
    return 0
