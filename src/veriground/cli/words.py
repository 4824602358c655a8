"""List the words that a model was trained or taught on.

By default any word is checked. These are all that --fast can check.
"""

import json
import logging
import textwrap
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import Grounder, engine_of

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object of lists")
    options.add_weights(parser)


def run(arguments: Namespace) -> int:
    engine = engine_of(Grounder.load(arguments.weights, device="cpu"))
    groups = engine.vocabulary()
    if arguments.json:
        print(json.dumps(groups))
        return 0
    for name, found in groups.items():
        lines = textwrap.wrap(
            ", ".join(word.replace(" ", "\0") for word in found), 96, break_on_hyphens=False
        )
        print(f"{name} ({len(found)})", *(line.replace("\0", " ") for line in lines), sep="\n  ")
    if isinstance(engine, Engine):  # A heat-map model knows no other words.
        log.info("By default any word is checked. This list is what --fast checks.")
    return 0
