"""Encode a folder's photos and clips once, for search and label.

Run it again to take in new, changed and removed files, or to continue after a stop.
"""

import logging
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.collection.indexing import build_index

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "folder", "of photos and clips, with all below it")
    options.add_path(parser, "--out", "the index's folder", "INDEX", required=True)
    options.add_flag(parser, "--prune", "delete the entries that are kept for removed files")
    options.add_flag(parser, "--text", "also read the writing in each picture, to search for it")
    options.add_step(parser)
    options.add_device(parser)
    options.add_fast(parser)
    options.add_thorough(parser)
    options.add_ray(parser)


def run(arguments: Namespace) -> int:
    choices = {name: getattr(arguments, name) for name in ("text", "step", "prune", "ray")}
    report = build_index(options.grounder(arguments), arguments.folder, arguments.out, **choices)
    log.info("%s: %s", arguments.out, report)
    if report.counts["removed"] and not arguments.prune:
        log.info("The entries of removed files are kept for their return; --prune deletes them")
    return options.status(report.faults)
