"""Fit the threshold to your own cases, for a chosen rate of false finds.

Pass the threshold as --threshold, or store it with the weights in a folder with --out.
"""

import logging
from argparse import ArgumentParser, Namespace

from veriground import calibrate
from veriground.cli import options

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "cases", "a table of image, phrase and present, or a review")
    rate = "the share of false phrases that may be found (default: 0.05)"
    parser.add_argument("--false-finds", type=float, default=0.05, metavar="RATE", help=rate)
    out = "a new folder, or that of --weights, to store it in"
    options.add_path(parser, "--out", out, "FOLDER")
    options.add_results(parser)
    options.add_json(parser, "print the figures")
    options.add_modules(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    given = options.picked(arguments, "false_finds out results")
    fitted = calibrate(options.grounder(arguments), arguments.cases, **given)
    lines = [f"  finds {fitted.false_finds:.1%} of {fitted.false} false phrases"]
    if fitted.true_finds is not None:
        lines.append(f"  finds {fitted.true_finds:.1%} of {fitted.true} true phrases")
    options.show(arguments, fitted._asdict(), f"threshold {fitted.threshold}", *lines)
    if arguments.out:
        log.info("Stored; use it with --weights %s", arguments.out)
    return 2 if fitted.errors else 0
