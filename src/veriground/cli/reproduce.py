"""Train and test a paper's recipe, and write its tables and figures beside the paper's own.

The folder of data holds coco, flickr30k and colour/ebay. Run the same command again to continue
after a stop.
"""

import json
import logging
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.core.errors import InputError, require
from veriground.core.files import write_atomically
from veriground.core.outputs import preserving
from veriground.evaluation.plots import plot_roc
from veriground.research.reproduction.write_up import write_up

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paper", choices=["modular"], help="Fang et al., CVPR 2019")
    options.add_training(parser, "where the weights and the report go")
    options.add_split(parser, "test")
    options.add_count(parser, "--test-photos", "test on only this many photos")
    cases = "the cases for Figure 6 (default: made from the split's captions)"
    options.add_path(parser, "--counterfactuals", cases, "CASES")


def run(arguments: Namespace) -> int:
    out, most = arguments.out, arguments.test_photos
    if most is not None and most < 10:
        raise InputError("--test-photos must be at least 10")
    require("torch", "train")
    from veriground.research.reproduction.modular import reproduce

    data, split, pairs = arguments.data, arguments.split, arguments.counterfactuals
    settings = options.settings(arguments)
    figures, curves = reproduce(data, out, split, pairs, most, settings, arguments.device)
    write_atomically(out / "modular.json", json.dumps(figures, indent=1) + "\n")
    plot_roc(curves, "True against false phrases about people", out / "figure-6.png")
    with preserving(out / "modular.md"):
        write_atomically(out / "modular.md", text := write_up(figures))
    print(text)
    log.info("The report is %s", out / "modular.md")
    return 0
