"""Find what each phrase describes in a photo, or say which word is false.

Exits 0 if any phrase is found, 1 if none is, and 2 on an error.
"""

import logging
import os
import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from veriground.adapters.models import outcomes
from veriground.adapters.results import Outcome
from veriground.cli import options
from veriground.cli.examples import add_like, add_phrases, with_likes
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture, stack
from veriground.core.errors import InputError
from veriground.core.outputs import preserving
from veriground.core.result import Result, draw
from veriground.grounding.grounder import Grounder, find_all
from veriground.jobs.answering import row_of, signature_of
from veriground.language.parser import check_phrase
from veriground.media.images import read_frame

log = logging.getLogger(__name__)


_LONGEST_NAME = 100
"""In bytes, for each of the two parts of a crop's name. File systems allow 255 in all."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("image", help="a photo")
    add_phrases(parser, "phrases", 'such as "a man in a red shirt"', nargs="+")
    add_like(parser, "also find things like the one in this photo; may be repeated")
    options.add_json(parser, "print each answer")
    options.add_masks(parser)
    options.add_path(parser, "--draw", "save the photo with the answers", "OUT.png")
    options.add_path(parser, "--crops", "save each match; with --masks, cut out", "FOLDER")
    options.add_path(parser, "--explain", "save each word's heat map and score", "OUT.png")
    options.add_model(parser)
    options.add_encoding(parser)


def _shortened(text: str) -> str:
    return os.fsencode(text)[:_LONGEST_NAME].decode(errors="ignore")


def _save_crops(results: list[Result], photo: Image.Image, source: Path, folder: Path) -> None:
    """As PHOTO-PHRASE-N.png, so that the crops of many photos can share a folder."""
    saved = Counter[str]()
    for result in results:
        words = _shortened("-".join(re.findall(r"\w+", result.phrase.lower())))
        for crop in result.crops(photo):
            saved[words] += 1
            path = folder / f"{_shortened(source.stem)}-{words}-{saved[words]}.png"
            with preserving(path, [source.resolve()]):
                save_picture(crop, path)
    log.info("Saved %d crop%s in %s", saved.total(), "s" * (saved.total() != 1), folder)


def run(arguments: Namespace) -> int:
    phrases = [*(arguments.phrases or ()), *(like.phrase for like in arguments.like)]
    if not phrases:
        raise InputError("give a phrase, or an example with --like")
    for phrase in phrases:
        check_phrase(phrase)
    image, crops = Path(arguments.image), arguments.crops
    inputs = image, *(Path(like.photo) for like in arguments.like)
    options.check_output(arguments.draw, *inputs, suffixes=PICTURE_SUFFIXES)
    options.check_output(arguments.explain, *inputs, arguments.draw, suffixes=PICTURE_SUFFIXES)
    if crops and crops.exists() and not crops.is_dir():
        raise InputError(f"{crops}: is a file; --crops takes a folder")
    model = options.model(arguments)
    model = with_likes(model, arguments.like) if arguments.like else model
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
    if results and (arguments.draw or crops):
        photo = read_frame(image, reduce=False).pixels
        if arguments.draw:
            with preserving(arguments.draw):
                save_picture(draw(results, photo), arguments.draw)
        if crops:
            _save_crops(results, photo, image, crops)
    if arguments.explain and isinstance(model, Grounder):
        sheet = stack([model.explain(scene, each) for each in phrases])
        with preserving(arguments.explain):
            save_picture(sheet, arguments.explain)
    if len(results) < len(found):
        return 2
    return 0 if any(result.verdict == "found" for result in results) else 1
