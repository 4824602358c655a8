"""List the words that a model can check."""

import textwrap
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.grounding.grounder import Grounder, engine_of


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object of lists")
    options.add_weights(parser)


def _paragraph(name: str, words: list[str]) -> str:
    listed = ", ".join(word.replace(" ", "\0") for word in words)  # No name is broken.
    lines = textwrap.wrap(listed, 96, break_on_hyphens=False)
    return "\n  ".join([f"{name} ({len(words)})", *lines]).replace("\0", " ")


def run(arguments: Namespace) -> int:
    groups = engine_of(Grounder.load(arguments.weights, device="cpu")).vocabulary()
    options.show(arguments, groups, *map(_paragraph, groups, groups.values()))
    return 0
