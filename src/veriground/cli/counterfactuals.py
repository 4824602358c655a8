"""Write every false variant of each caption about people, as cases that evaluate reads.

One attribute or colour is changed to one that no caption of the photo mentions.
"""

import logging
from argparse import ArgumentParser, Namespace

from veriground import write_counterfactuals
from veriground.cli import options

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    sources = "a Flickr30k Entities, COCO or RefCOCO folder, COCO JSON, or a table"
    options.add_path(parser, "captions", f"{sources} of image and caption")
    options.add_path(parser, "--out", "where the cases go", "CASES.jsonl", required=True)
    options.add_split(parser)
    options.add_images(parser)
    options.add_path(parser, "--review", "corrections: rows of image, word and present", "FILE")
    mined = "also write the words taken as present, as a review file"
    options.add_path(parser, "--mined", mined, "FILE")
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    given, out = options.picked(arguments, "split images review mined"), arguments.out
    counts = write_counterfactuals(arguments.captions, out, **given)
    true, false, photos = counts["true"], counts["false"], counts["photos"]
    log.info("%d true and %d false cases from %d photos in %s", true, false, photos, out)
    return 0
