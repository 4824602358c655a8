"""Teach new entities or attributes from photos with tags or captions. No boxes are needed.

Run the same command again to continue after a stop. Use the result with --weights.
"""

import json
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.core.errors import require
from veriground.datasets.tags import read_tagged


def configure(parser: ArgumentParser) -> None:
    options.add_path(
        parser,
        "photos",
        "a folder with a folder for each label, a table of image and tags or caption, or COCO JSON",
    )
    options.add_path(parser, "--out", "where the new model goes", "FOLDER", required=True)
    options.add_images(parser)
    for role in ("entity", "attribute"):
        parser.add_argument(
            f"--{role}",
            action="append",
            default=[],
            metavar="LABEL",
            help=f"learn this label as an {role}, whatever it looks like; may be repeated",
        )
    options.add_json(parser, "print each new word")
    options.add_weights(parser)
    options.add_seed(parser)
    options.add_device(parser)


def run(arguments: Namespace) -> int:
    photos = read_tagged(arguments.photos, arguments.images)
    require("torch", "train")
    from veriground.training.teaching.workflow import teach

    roles = dict.fromkeys(arguments.entity, "entity") | dict.fromkeys(
        arguments.attribute, "attribute"
    )
    for report in teach(
        photos, arguments.out, arguments.weights, roles, arguments.seed, arguments.device
    ):
        print(json.dumps(report._asdict()) if arguments.json else report)
    return 0
