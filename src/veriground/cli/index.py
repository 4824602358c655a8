"""Encode a folder's photos and clips once, for search and label.

Run it again to take in new, changed and removed files, or to continue after a stop.
"""

import logging
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.collection.indexing import update
from veriground.video.sampling import TimeRange

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "folder", "of photos and clips, with all below it")
    options.add_path(parser, "--out", "the index's folder", "INDEX", required=True)
    options.add_step(parser)
    options.add_device(parser)
    options.add_fast(parser)
    options.add_ray(parser)


def run(arguments: Namespace) -> int:
    grounder, step = options.grounder(arguments), TimeRange(step=arguments.step).step
    counts, faults = update(arguments.folder, arguments.out, grounder, step, arguments.ray)
    kinds = ("new", "changed", "unchanged", "removed", "unreadable")
    log.info("%s: %s", arguments.out, ", ".join(f"{counts[kind]} {kind}" for kind in kinds))
    return options.status(faults)
