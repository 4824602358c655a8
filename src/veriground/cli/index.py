"""Encode a folder's photos and clips once, for search and label.

Run it again to take in new, changed and removed files, or to continue after a stop.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.collection.indexing import update
from veriground.video.looking import Stretch

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="of photos and clips, with all below it")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="INDEX", help="the index's folder"
    )
    options.add_step(parser)
    options.add_device(parser)
    options.add_fast(parser)
    options.add_ray(parser)


def run(arguments: Namespace) -> int:
    choice, step = options.choice(arguments), Stretch(step=arguments.step).step
    counts, faults = update(arguments.folder, arguments.out, choice, step, arguments.ray)
    kinds = ("new", "changed", "unchanged", "removed", "unreadable")
    log.info("%s: %s", arguments.out, ", ".join(f"{counts[kind]} {kind}" for kind in kinds))
    return options.status(faults)
