"""Answer every row of a JSONL or CSV file with the columns image and phrase.

Rows are written in order as they come. Run the same command again to continue after a stop.
Exits 2 if any row could not be answered; such a row holds its error.
"""

import logging
from argparse import ArgumentParser, Namespace
from functools import partial

from veriground.cli import options
from veriground.datasets.cases import read_questions
from veriground.jobs.batch import run_batch

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "cases", "image paths are absolute, or relative to this file")
    options.add_path(parser, "--out", "where the answers go", "RESULTS.jsonl", required=True)
    options.add_flag(parser, "--overwrite", "start afresh, whatever the output holds")
    options.add_ray(parser)
    options.add_model(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    out, questions = arguments.out, partial(read_questions, arguments.cases)
    options.check_output(out, arguments.cases)
    counts = run_batch(options.model(arguments), questions, out, arguments.overwrite, arguments.ray)
    tally = ", ".join(f"{counts[name]} {name}" for name in ("found", "absent", "unsure"))
    log.info("%d rows in %s: %s, %d with an error", counts.total(), out, tally, counts["error"])
    return 2 if counts["error"] else 0
