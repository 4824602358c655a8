"""Label a folder or an index with phrases, as a data set to train on.

Photos without the thing are kept as negatives. Unsure ones are listed for review. Run the same
command again to continue after a stop, or to take in the review's verdicts.
"""

import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.cli.examples import add_like, add_phrases, with_likes
from veriground.collection.labelling import label
from veriground.datasets.labelled import FORMATS

log = logging.getLogger(__name__)

_HELD_OUT = 0.2


def share(text: str) -> float:
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise ArgumentTypeError(f"must be a share, such as 0.2 or 20%, not {text!r}") from None


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="of photos, or an index")
    text = 'a class: "a dog" or "pet=a dog"; repeat a name to give it several phrases'
    add_phrases(parser, "phrases", text, nargs="+")
    add_like(parser, "a class given by an example; may be repeated", "[NAME=]PHOTO")
    options.add_path(parser, "--classes", "one class a line, a table, YAML or JSON", "FILE")
    add("--format", choices=FORMATS, required=True, help="how the labels are written")
    add("--out", type=Path, required=True, metavar="PATH", help="a file, or for yolo a folder")
    text = f"hold out this share of the photos as val (alone: {_HELD_OUT})"
    add("--split", type=share, nargs="?", const=_HELD_OUT, metavar="SHARE", help=text)
    options.add_masks(parser)
    options.add_flag(parser, "--copy-images", "also write upright copies of the photos")
    options.add_flag(parser, "--hide-unsure", "paint unsure objects grey, and keep their photos")
    options.add_path(parser, "--sheet", "save a contact sheet of the labels", "PICTURE")
    options.add_path(parser, "--review", "unsure photos (default: beside --out)", "FILE.jsonl")
    options.add_json(parser, "the counts")
    options.add_strict(parser)
    options.add_unsure(parser, "0.6 up to the threshold")
    options.add_ray(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    options.check_output(None if arguments.format == "yolo" else arguments.out, arguments.classes)
    classes = [*filter(None, [arguments.classes]), *(arguments.phrases or ())]
    classes += [f"{like.name}={like.phrase}" for like in arguments.like]
    grounder = with_likes(options.grounder(arguments), arguments.like)
    names = "format split copy_images hide_unsure review sheet allow_unchecked ray".split()
    choices = {name: getattr(arguments, name) for name in names}
    report = label(grounder, arguments.folder, classes, arguments.out, **choices)
    log.info("%s: %s", arguments.out, report)
    if report.withheld and arguments.format == "yolo":
        log.info("To export the withheld photos too, with the unsure objects grey: --hide-unsure")
    purpose = "settle the unsure ones" if report.unsure else "look through the labels"
    log.info("To %s: veriground serve --review %s", purpose, report.review)
    if arguments.json:
        options.show(arguments, report.to_dict())
    return options.status(report.faults)
