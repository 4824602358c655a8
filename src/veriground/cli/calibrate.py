"""Fit the threshold to your own cases, for a chosen rate of false finds.

Pass the threshold as --threshold, or store it with the weights in a folder with --out.
"""

import logging
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from veriground.cli import options
from veriground.core.errors import InputError
from veriground.datasets.reviews import read_judged
from veriground.evaluation.results import answer_cases, read_results
from veriground.evaluation.threshold import fit_threshold
from veriground.grounding.calibration import Calibration
from veriground.grounding.engine import load_model

log = logging.getLogger(__name__)

_LEAST_FALSE_FINDS = 5
"""A rate is trusted once the cases would show this many at that rate."""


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
    rate, out, weights = arguments.false_finds, arguments.out, arguments.weights
    if not 0 <= rate < 1:
        raise InputError(f"the rate of false finds must be from 0 to below 1, not {rate}")
    model, cases = load_model(weights), read_judged(arguments.cases)
    in_place = bool(out and weights and out.resolve() == weights.resolve())
    if out and out.exists() and not in_place and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out}: exists; choose a new folder, or give it as --weights too")
    if all(case.present for case in cases):
        raise InputError(f'{arguments.cases}: has no false phrase; give some "present": false')
    if arguments.results:
        rows = read_results(arguments.results, cases)
    else:
        rows = answer_cases(options.grounder(arguments), cases, None)
    fitted = fit_threshold(cases, rows, rate)
    lines = [f"  finds {fitted.false_finds:.1%} of {fitted.false} false phrases"]
    if fitted.true_finds is not None:
        lines.append(f"  finds {fitted.true_finds:.1%} of {fitted.true} true phrases")
    options.show(arguments, fitted._asdict(), f"threshold {fitted.threshold}", *lines)
    if rate * fitted.false < _LEAST_FALSE_FINDS:
        log.warning("So few false phrases give only a rough threshold for this rate")
    if out:
        calibration = Calibration({}, {**model.calibration.settings, "threshold": fitted.threshold})
        (calibration if in_place else replace(model, calibration=calibration)).save(out)
        log.info("Stored; use it with --weights %s", out)
    return 2 if any("error" in row for row in rows) else 0
