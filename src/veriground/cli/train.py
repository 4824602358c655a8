"""Teach new entities or attributes from photos with tags or captions. No boxes are needed.

Run the same command again to continue after a stop. Use the result with --weights.
"""

from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.core.errors import require
from veriground.datasets.tags import read_tagged

_ROLES = ("entity", "attribute")


def configure(parser: ArgumentParser) -> None:
    sources = "a folder with a folder for each label, a table of image and tags or caption"
    options.add_path(parser, "photos", f"{sources}, or COCO JSON")
    options.add_path(parser, "--out", "where the new model goes", "FOLDER", required=True)
    options.add_images(parser)
    for role in _ROLES:
        text = f"learn this label as an {role}, whatever it looks like"
        options.add_list(parser, f"--{role}", text, "LABEL")
    options.add_json(parser, "print each new word")
    options.add_weights(parser)
    options.add_seed(parser)
    options.add_device(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    photos = read_tagged(arguments.photos, arguments.images)
    require("torch", "train")
    from veriground.training.teaching.workflow import teach

    roles = {label: role for role in _ROLES for label in getattr(arguments, role)}
    out, weights = arguments.out, arguments.weights
    for report in teach(photos, out, weights, roles, arguments.seed, arguments.device):
        options.show(arguments, report._asdict(), report)
    return 0
