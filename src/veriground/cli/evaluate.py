"""Measure accuracy, AUC, rejection and blame on cases with known answers.

Each figure comes with a 95 percent interval, from resampling the images.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.core.outputs import preserving
from veriground.datasets.cases import read_cases
from veriground.evaluation import report
from veriground.evaluation.plots import PLOT_SUFFIXES, plot_roc
from veriground.evaluation.results import answer_cases, read_results

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    cases = "a JSONL or CSV file, or a Flickr30k Entities or RefCOCO folder"
    options.add_path(parser, "cases", cases)
    options.add_split(parser)
    source = parser.add_mutually_exclusive_group()
    options.add_results(source)
    options.add_path(source, "--out", "keep the answers here, and continue after a stop", "FILE")
    roc = "where the ROC plot goes (default: CASES-roc.png, here)"
    options.add_path(parser, "--roc", roc, "OUT.png")
    options.add_json(parser, "print the figures")
    options.add_model(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    source: Path = arguments.cases
    plot = arguments.roc or Path(f"{source.resolve().stem}-roc.png")
    options.check_output(plot, source, suffixes=PLOT_SUFFIXES)
    options.check_output(arguments.out, source)
    cases = read_cases(source, arguments.split)
    if arguments.results:
        rows = read_results(arguments.results, cases)
    else:
        rows = answer_cases(options.model(arguments), cases, arguments.out)
    groups = report.groups(cases, rows)
    figures = report.summary(groups)
    options.show(arguments, figures, report.table(figures))
    scored = {name: group for name, group in groups.items() if not group.unscored.any()}
    curves = {name: (group.score, group.present) for name, group in scored.items()}
    with preserving(plot):
        is_drawn = plot_roc(curves, source.name, plot)
    if is_drawn:
        log.info("ROC curves: %s", plot)
    elif arguments.roc:
        log.info("No ROC curve was drawn: that needs scores for true and false phrases")
    if errors := figures["all"]["errors"]:
        log.warning("%d of %d cases had no answer, and count as wrong", errors, len(cases))
    return 2 if errors else 0
