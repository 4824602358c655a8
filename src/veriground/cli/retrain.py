"""Train all the modules afresh from a folder of published data sets.

The folder holds flickr30k, coco and colour/ebay, and may hold refcoco and refcocog.
Run the same command again to continue after a stop.
"""

import logging
from argparse import ArgumentParser, Namespace
from typing import Any

from veriground.cli import options
from veriground.core.errors import require
from veriground.research.heat.recipes import HEAT_RECIPES, HeatRecipe
from veriground.training.recipes import RECIPES
from veriground.training.settings import changed

log = logging.getLogger(__name__)

_RECIPES = RECIPES | HEAT_RECIPES


def configure(parser: ArgumentParser) -> None:
    options.add_training(parser, "where the weights go")
    text = "shipped rebuilds the shipped weights; see docs/training.md for the others"
    parser.add_argument("--recipe", choices=_RECIPES, default="default", help=text)


def run(arguments: Namespace) -> int:
    # Every recipe takes the heat-map settings: --set backbone=NAME makes any into a heat-map one.
    [recipe] = changed(options.settings(arguments), HeatRecipe(**vars(_RECIPES[arguments.recipe])))
    require("torch", "train")
    from veriground.research.heat.pipeline import HeatRun
    from veriground.training.open.pipeline import OpenRun, ShippedRun
    from veriground.training.pipeline import RegionRun

    on_regions = {"open": OpenRun, "shipped": ShippedRun}.get(arguments.recipe, RegionRun)
    trainer: Any = HeatRun if recipe.backbone else on_regions
    trainer(arguments.data, arguments.out, recipe, arguments.device).train()
    log.info("The weights are in %s", arguments.out)
    return 0
