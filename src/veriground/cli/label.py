"""Label a folder or an index with phrases, as a data set to train on.

Photos without the thing are kept as negatives. Unsure ones are listed for review. Run the same
command again to continue after a stop, or to take in the review's verdicts.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.collection.classes import classes_of
from veriground.collection.labelling import Labelling, review_beside
from veriground.datasets.exports import FORMATS

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="of photos, or an index")
    text = 'a class: "a dog" or "pet=a dog"; repeat a name to give it several phrases'
    add("phrases", nargs="+", metavar="phrase", help=text)
    add("--format", choices=FORMATS, required=True, help="how the labels are written")
    add("--out", type=Path, required=True, metavar="PATH", help="a file, or for yolo a folder")
    add("--copy-images", action="store_true", help="also write upright copies of the photos")
    add("--review", type=Path, metavar="FILE.jsonl", help="unsure photos (default: beside --out)")
    options.add_strict(parser)
    options.add_unsure(parser, "0.5 up to the threshold")
    options.add_ray(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    classes, out = classes_of(arguments.phrases), arguments.out.absolute()
    review = arguments.review or review_beside(out)
    options.check_output(None if arguments.format == "yolo" else out, arguments.folder)
    options.check_output(review, out, suffixes=(".jsonl",))
    grounder = options.strict_grounder(arguments, [p for each in classes.values() for p in each])
    labelling = Labelling(arguments.folder, classes, grounder, arguments.allow_unchecked)
    kind, copies = arguments.format, arguments.copy_images
    counts, faults = labelling.run(kind, out, review, copies, arguments.ray)
    tally = ", ".join(f"{counts[name]} {name}" for name in ("labelled", "negative", "unsure"))
    log.info("%s: %s, %d unreadable", arguments.out, tally, len(faults))
    if counts["unsure"]:
        log.info("To settle the unsure ones: veriground serve --review %s", review)
    return options.status(faults)
