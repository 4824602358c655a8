"""Measure accuracy, AUC, rejection and blame on cases with known answers.

Each figure comes with a 95 percent interval, from resampling the images.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground import evaluate
from veriground.cli import options
from veriground.evaluation.report import table

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    cases = "a JSONL or CSV file, or a Flickr30k Entities or RefCOCO folder"
    options.add_path(parser, "cases", cases)
    options.add_split(parser)
    options.add_images(parser)
    source = parser.add_mutually_exclusive_group()
    options.add_results(source)
    options.add_path(source, "--out", "keep the answers here, and continue after a stop", "FILE")
    roc = "where the ROC plot goes (default: CASES-roc.png, here)"
    options.add_path(parser, "--roc", roc, "OUT.png")
    options.add_json(parser, "print the figures")
    options.add_model(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    roc = arguments.roc or Path(f"{arguments.cases.resolve().stem}-roc.png")
    model = options.lazy_model(arguments) if arguments.results else options.model(arguments)
    given = options.picked(arguments, "split images out results")
    figures = evaluate(model, arguments.cases, roc=roc, **given)
    options.show(arguments, figures, table(figures))
    if errors := figures["all"]["errors"]:
        log.warning("%d of %d cases had no answer, and count as wrong", errors, figures["all"]["n"])
    return 2 if errors else 0
