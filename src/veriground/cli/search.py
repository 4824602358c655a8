"""List the pictures of an index in which a phrase is true, best first.

Exits 0 if any is found, 1 if none is, and 2 on an error.
"""

import logging
from argparse import ArgumentParser, Namespace

from veriground.cli import options
from veriground.collection.gaps import check_entries
from veriground.collection.pictures import contact_sheet
from veriground.collection.searching import TOP, search
from veriground.collection.store import opened
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture
from veriground.core.outputs import preserving
from veriground.grounding.grounder import engine_of, policy_of
from veriground.video.rendering import clock

log = logging.getLogger(__name__)

_NOWHERE = "It is in none of the pictures"


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "index", "the --out of veriground index")
    parser.add_argument("phrase", help='such as "a dog with a ball"')
    options.add_json(parser, "print each answer")
    amount = parser.add_mutually_exclusive_group()
    options.add_count(amount, "--top", "how many", TOP)
    options.add_flag(amount, "--all", "check every picture in full, and list all that fit")
    options.add_path(parser, "--sheet", "save a contact sheet", "OUT.png")
    options.add_strict(parser)


def run(arguments: Namespace) -> int:
    options.check_output(arguments.sheet, suffixes=PICTURE_SUFFIXES)
    phrase, top = arguments.phrase, None if arguments.all else arguments.top
    with opened(arguments.index) as store:
        grounder = options.strict_grounder(arguments, [phrase])
        unjudged = check_entries(store, grounder, [phrase], arguments.allow_unchecked)
        hits = search(store, grounder, phrase, top, arguments.allow_unchecked)
        for hit in hits:
            when = "" if hit.entry.time is None else f" at {clock(hit.entry.time)}"
            line = f"{hit.result.score:.2f}  {hit.result.image}{when}  {list(hit.result.box or ())}"
            options.show(arguments, hit.to_dict(), line)
        if arguments.sheet:
            with preserving(arguments.sheet):
                save_picture(contact_sheet(store, phrase, hits), arguments.sheet)
        if missing := [
            hit.result.image for hit in hits if not (store.root / hit.entry.name).exists()
        ]:
            count = f"{len(missing)} of {len(hits)}"
            log.warning(
                "Missing since the last veriground index: %s, such as %s", count, missing[0]
            )
    if not hits and engine_of(grounder).plan(phrase).known:
        outcome = "Nothing was found where it could be checked" if unjudged else _NOWHERE
        log.info("%s, at a threshold of %g", outcome, policy_of(grounder).threshold)
    return 0 if hits else 1
