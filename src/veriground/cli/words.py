"""List the words that a model was trained or taught on.

By default any word is checked. These are all that --fast can check.
"""

import logging
import textwrap
from argparse import ArgumentParser, Namespace

from veriground import Grounder, list_words
from veriground.cli import options
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import engine_of

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object of lists")
    options.add_weights(parser)


def _paragraph(name: str, words: list[str]) -> str:
    listed = ", ".join(word.replace(" ", "\0") for word in words)  # No name is broken.
    lines = textwrap.wrap(listed, 96, break_on_hyphens=False)
    return "\n  ".join([f"{name} ({len(words)})", *lines]).replace("\0", " ")


def run(arguments: Namespace) -> int:
    grounder = Grounder.load(arguments.weights, device="cpu")
    groups = list_words(grounder)
    options.show(arguments, groups, *map(_paragraph, groups, groups.values()))
    if isinstance(engine_of(grounder), Engine):  # A heat-map model knows no other words.
        log.info("By default any word is checked. This list is what --fast checks.")
    return 0
