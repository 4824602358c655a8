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
    options.add_flag(parser, "--prune", "delete the entries that are kept for removed files")
    options.add_step(parser)
    options.add_device(parser)
    options.add_fast(parser)
    options.add_thorough(parser)
    options.add_ray(parser)


def run(arguments: Namespace) -> int:
    grounder, step = options.grounder(arguments), TimeRange(step=arguments.step).step
    folder, out = arguments.folder, arguments.out
    counts, faults = update(folder, out, grounder, step, arguments.ray, arguments.prune)
    kinds = ["new", "changed", "unchanged", "removed", "unreadable"] + ["moved"] * bool(
        counts["moved"]
    )
    log.info("%s: %s", out, ", ".join(f"{counts[kind]} {kind}" for kind in kinds))
    if counts["removed"] and not arguments.prune:
        log.info("The entries of removed files are kept for their return; --prune deletes them")
    return options.status(faults)
