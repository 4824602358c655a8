"""List the words that a model can check."""

import json
import textwrap
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.grounding.grounder import Grounder, engine_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object of lists")
    options.add_weights(parser)


def run(arguments: Namespace) -> int:
    groups = engine_of(Grounder.load(arguments.weights, device="cpu")).vocabulary()
    if arguments.json:
        print(json.dumps(groups))
        return 0
    for name, found in groups.items():
        lines = textwrap.wrap(
            ", ".join(word.replace(" ", "\0") for word in found), 96, break_on_hyphens=False
        )
        print(f"{name} ({len(found)})", *(line.replace("\0", " ") for line in lines), sep="\n  ")
    return 0
