"""Rank the likely wrong classes, bad boxes and missing objects in COCO or YOLO labels.

Writes the flags for the review page, and a contact sheet of the first hundred. Run the same
command again to continue after a stop. Exits 2 if a photo or a label could not be read.
"""

import logging
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from pathlib import Path

import veriground
from veriground.cli import options
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture
from veriground.core.outputs import preserving

log = logging.getLogger(__name__)


def _meaning(text: str) -> tuple[str, str]:
    name, _, phrase = (part.strip() for part in text.rpartition("="))
    if not (name and phrase):
        raise ArgumentTypeError(f"must be NAME=PHRASE, not {text!r}")
    return name, phrase


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "labels", "COCO's .json, or YOLO's data.yaml, classes.txt or folder")
    options.add_images(parser)
    options.add_path(parser, "--out", "the flags (default: NAME-flags.jsonl, here)", "FLAGS.jsonl")
    options.add_path(parser, "--sheet", "the contact sheet (default: beside --out)", "OUT.png")
    parser.add_argument(
        "--class",
        dest="phrases",
        type=_meaning,
        action="append",
        default=[],
        metavar="NAME=PHRASE",
        help="what a class means, if its name does not say; may be repeated",
    )
    options.add_json(parser, "also print each flag")
    options.add_modules(parser)
    options.add_ray(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    labels = arguments.labels
    out = arguments.out or Path(f"{labels.resolve().stem}-flags.jsonl")
    options.check_output(out, labels, suffixes=(".jsonl",))
    sheet = arguments.sheet or out.with_suffix(".png")
    options.check_output(sheet, labels, suffixes=PICTURE_SUFFIXES)
    check = veriground.check_labels(
        options.grounder(arguments),
        labels,
        arguments.images,
        out=out,
        phrases=dict(arguments.phrases),
        ray=arguments.ray,
    )
    with preserving(sheet, [labels.resolve()]):
        save_picture(check.sheet(), sheet)
    for flag in check.flags if arguments.json else ():
        options.show(arguments, flag.to_dict())
    if check.unrecognised:
        log.warning(
            "Not recognised by name, so only compared by looks with the other classes: %s. "
            'To check them in full, say what they mean: --class "NAME=PHRASE"',
            ", ".join(check.unrecognised),
        )
    kinds = Counter(flag.kind for flag in check.flags)
    tally = f"{kinds['class']} wrong class, {kinds['box']} bad box, {kinds['missing']} missing"
    log.info("%d labels on %d photos. Flags: %s", check.labels, check.photos, tally)
    log.info("The first are in %s. To settle them: veriground serve --review %s", sheet, out)
    return options.status(check.faults)
