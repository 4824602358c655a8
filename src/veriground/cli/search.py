"""List the pictures of an index in which a phrase is true, or that are like a photo, best first.

Exits 0 if any is verified, 1 if none is, and 2 on an error.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground.cli import options
from veriground.cli.examples import add_like, add_phrases
from veriground.collection.index import TOP, Index
from veriground.collection.searching import Hit, Hits
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture
from veriground.core.errors import InputError
from veriground.core.outputs import preserving
from veriground.video.rendering import clock

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "index", "the --out of veriground index")
    add_phrases(parser, "phrase", 'such as "a dog with a ball"; or give --like')
    add_like(parser, "search for pictures like this one, or with --box for a thing in it")
    options.add_flag(parser, "--nearest", "fill the list with the closest unverified pictures")
    options.add_json(parser, "print each answer")
    amount = parser.add_mutually_exclusive_group()
    options.add_count(amount, "--top", "how many", TOP)
    options.add_flag(amount, "--all", "check every picture in full, and list all that fit")
    options.add_path(parser, "--sheet", "save a contact sheet", "OUT.png")
    options.add_strict(parser)


def _line(hit: Hit) -> str:
    place = f"{hit.result.image}" + ("" if hit.time is None else f" at {clock(hit.time)}")
    if hit.verified:
        return f"{hit.score:.2f}  {place}  {list(hit.result.box or ())}"
    return f"near  {place}  unverified: {hit.result.reason}"


def _outcome(hits: Hits, threshold: float, nearest: bool) -> str:
    """For a search without a verified hit."""
    if not hits.searched:
        return "Nothing could be verified" if hits else "Nothing was searched"
    partly = hits.unjudged or hits.ignored
    outcome = "Nothing was found where it could be checked" if partly else "Nothing was found"
    outcome = outcome if partly or nearest else "It is in none of the pictures"
    advice = "" if nearest else "; --nearest lists the closest"
    return f"{outcome}, at a threshold of {threshold:g}{advice}"


def run(arguments: Namespace) -> int:
    phrase, likes, nearest = arguments.phrase, arguments.like, arguments.nearest
    if len(likes) + (phrase is not None) != 1:
        raise InputError("give either a phrase or one --like")
    photos = [Path(like.photo) for like in likes]
    options.check_output(arguments.sheet, *photos, suffixes=PICTURE_SUFFIXES)
    index = Index(options.grounder(arguments), arguments.index)
    top = None if arguments.all else arguments.top
    if likes:
        hits = index.search_like(likes[0].photo, likes[0].box, top, nearest=nearest)
    else:
        hits = index.search(phrase, top, nearest=nearest, allow_unchecked=arguments.allow_unchecked)
    for hit in hits:
        marked = {"verified": hit.verified} if nearest else {}
        options.show(arguments, hit.to_dict() | marked, _line(hit))
    if arguments.sheet:
        with preserving(arguments.sheet):
            save_picture(index.contact_sheet(hits, phrase or likes[0].phrase), arguments.sheet)
    if any(hit.verified for hit in hits):
        return 0
    log.info("%s", _outcome(hits, index.threshold, nearest))
    return 1
