"""Find what each phrase describes in a photo, or say which word is false.

Exits 0 if any phrase is found, 1 if none is, and 2 on an error.
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from veriground.adapters.models import outcomes
from veriground.adapters.results import Outcome
from veriground.cli import options
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture, stack
from veriground.core.errors import InputError
from veriground.core.outputs import preserving
from veriground.core.result import Result, draw
from veriground.grounding.grounder import Grounder, find_all
from veriground.jobs.answering import row_of, signature_of
from veriground.language.parser import check_phrase
from veriground.media.images import read_frame

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("image", help="a photo")
    add("phrases", nargs="+", metavar="phrase", help='such as "a man in a red shirt"')
    options.add_json(parser, "print each answer")
    options.add_path(parser, "--draw", "save the photo with the answers", "OUT.png")
    options.add_path(parser, "--explain", "save each word's heat map and score", "OUT.png")
    options.add_model(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    for phrase in arguments.phrases:
        check_phrase(phrase)
    image = Path(arguments.image)
    options.check_output(arguments.draw, image, suffixes=PICTURE_SUFFIXES)
    options.check_output(arguments.explain, image, arguments.draw, suffixes=PICTURE_SUFFIXES)
    model, phrases = options.model(arguments), arguments.phrases
    if isinstance(model, Grounder):
        scene = model.encode(arguments.image)
        found: Sequence[Outcome] = find_all(model, scene, phrases)
    elif arguments.explain:
        raise InputError("--explain draws our own model's heat maps; leave out --model and --guard")
    else:
        found = outcomes(model, arguments.image, phrases)
    signature = signature_of(model) if arguments.json else {}
    for phrase, outcome in zip(phrases, found, strict=True):
        if arguments.json or isinstance(outcome, Result):
            options.show(arguments, row_of(outcome, arguments.image, phrase, signature), outcome)
        if isinstance(outcome, InputError):
            log.error("veriground: %r: %s", phrase, outcome)
    results = [each for each in found if isinstance(each, Result)]
    if arguments.draw and results:
        with preserving(arguments.draw):
            save_picture(draw(results, read_frame(image, reduce=False).pixels), arguments.draw)
    if arguments.explain and isinstance(model, Grounder):
        sheet = stack([model.explain(scene, each) for each in phrases])
        with preserving(arguments.explain):
            save_picture(sheet, arguments.explain)
    if len(results) < len(found):
        return 2
    return 0 if any(result.verdict == "found" for result in results) else 1
