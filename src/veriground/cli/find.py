"""Find what each phrase describes in a photo, or say which word is false.

Exits 0 if any phrase is found, 1 if none is, and 2 on an error.
"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture, stack
from veriground.core.result import draw
from veriground.grounding.grounder import prepare
from veriground.language.parser import check_phrase
from veriground.media.images import read_frame


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("image", help="a photo")
    parser.add_argument(
        "phrases", nargs="+", metavar="phrase", help='such as "a man in a red shirt"'
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object for each phrase")
    parser.add_argument(
        "--draw", type=Path, metavar="OUT.png", help="save the photo with the answers"
    )
    parser.add_argument(
        "--explain", type=Path, metavar="OUT.png", help="save each word's heat map and score"
    )
    options.add_grounder(parser)


def run(arguments: Namespace) -> int:
    for phrase in arguments.phrases:
        check_phrase(phrase)
    image = Path(arguments.image)
    options.check_output(arguments.draw, image, suffixes=PICTURE_SUFFIXES)
    options.check_output(arguments.explain, image, arguments.draw, suffixes=PICTURE_SUFFIXES)
    grounder = options.grounder(arguments)
    scene = grounder.encode(arguments.image)
    prepare(grounder, arguments.phrases)
    results = [grounder.find(scene, phrase) for phrase in arguments.phrases]
    for result in results:
        print(json.dumps(result.to_dict()) if arguments.json else result)
    if arguments.draw:
        save_picture(draw(results, read_frame(image, reduce=False).pixels), arguments.draw)
    if arguments.explain:
        sheets = [grounder.explain(scene, phrase) for phrase in arguments.phrases]
        save_picture(stack(sheets), arguments.explain)
    return 0 if any(result.verdict == "found" for result in results) else 1
