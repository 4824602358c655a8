"""Answer every row of a JSONL or CSV file with the columns image and phrase.

A row with a box, [x1, y1, x2, y2] in pixels, asks whether the phrase is true of that box.
Rows are written in order as they come. Run the same command again to continue after a stop.
Exits 2 if any row could not be answered; such a row holds its error.
"""

import logging
from argparse import ArgumentParser, Namespace

from veriground import run_batch
from veriground.cli import options

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "cases", "image paths are absolute, or relative to this file")
    options.add_path(parser, "--out", "where the answers go", "RESULTS.jsonl", required=True)
    options.add_flag(parser, "--overwrite", "start afresh, whatever the output holds")
    options.add_images(parser)
    options.add_masks(parser)
    options.add_ray(parser)
    options.add_model(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    model, out = options.model(arguments), arguments.out
    given = options.picked(arguments, "images overwrite ray")
    counts = run_batch(model, arguments.cases, out, **given)
    tally = ", ".join(f"{counts[name]} {name}" for name in ("found", "absent", "unsure"))
    log.info("%d rows in %s: %s, %d with an error", counts.total(), out, tally, counts["error"])
    return 2 if counts["error"] else 0
