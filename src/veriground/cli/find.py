"""Find what each phrase describes in a photo, or say which word is false.

Exits 0 if any phrase is found, 1 if none is, and 2 on an error.
"""

import json
import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture, stack
from veriground.core.errors import InputError
from veriground.core.result import Result, draw
from veriground.jobs.answering import row_of
from veriground.language.parser import check_phrase
from veriground.media.images import read_frame

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("image", help="a photo")
    parser.add_argument(
        "phrases", nargs="+", metavar="phrase", help='such as "a man in a red shirt"'
    )
    options.add_json(parser, "print each answer")
    parser.add_argument(
        "--draw", type=Path, metavar="OUT.png", help="save the photo with the answers"
    )
    parser.add_argument(
        "--explain", type=Path, metavar="OUT.png", help="save each word's heat map and score"
    )
    options.add_model(parser)


def run(arguments: Namespace) -> int:
    for phrase in arguments.phrases:
        check_phrase(phrase)
    image = Path(arguments.image)
    options.check_output(arguments.draw, image, suffixes=PICTURE_SUFFIXES)
    options.check_output(arguments.explain, image, arguments.draw, suffixes=PICTURE_SUFFIXES)
    choice, phrases = options.choice(arguments), arguments.phrases
    if arguments.explain and not choice.is_ours:
        raise InputError("--explain draws our own model's heat maps; leave out --model and --guard")
    source = choice.grounder.encode(arguments.image) if choice.is_ours else arguments.image
    outcomes = choice.results(source, phrases)
    for phrase, outcome in zip(phrases, outcomes, strict=True):
        if arguments.json:
            print(json.dumps(row_of(choice, outcome, arguments.image, phrase)))
        elif isinstance(outcome, Result):
            print(outcome)
        if isinstance(outcome, InputError):
            log.error("veriground: %r: %s", phrase, outcome)
    results = [each for each in outcomes if isinstance(each, Result)]
    if arguments.draw and results:
        save_picture(draw(results, read_frame(image, reduce=False).pixels), arguments.draw)
    if arguments.explain:
        sheets = [choice.grounder.explain(source, phrase) for phrase in phrases]
        save_picture(stack(sheets), arguments.explain)
    if len(results) < len(outcomes):
        return 2
    return 0 if any(result.verdict == "found" for result in results) else 1
