"""Check a long caption claim by claim, or each caption in a file of pairs.

Exits 0 if no claim is false, 1 if one is, and 2 on an error. For a file, run the same command
again to continue after a stop.
"""

import json
import logging
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import veriground
from veriground.cli import options
from veriground.core.errors import InputError
from veriground.core.files import replacing
from veriground.core.outputs import preserving
from veriground.media.folders import PHOTOS

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("image", help="a photo, or a JSONL or CSV file with the columns image and caption")
    add("caption", nargs="?", help="the photo's caption, of any number of sentences")
    options.add_json(parser, "print each caption's claims")
    options.add_path(parser, "--out", "for a file of pairs: where the claims go", "RESULTS.jsonl")
    options.add_images(parser)
    options.add_modules(parser)
    options.add_ray(parser)
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    if arguments.caption is None:
        return _pairs(arguments, Path(arguments.image))
    if given := [name for name in ("out", "images", "ray") if getattr(arguments, name)]:
        raise InputError(f"--{given[0]} is for a file of pairs, not for one photo")
    check = veriground.check_caption(
        options.grounder(arguments), arguments.image, arguments.caption
    )
    options.show(arguments, check.to_dict(), check)
    return int(check.verdict == "absent")


def _line(row: dict[str, Any]) -> str:
    failed = ", ".join(f'"{word}"' for word in row.get("failed", ()))
    return f"{row.get('verdict', 'error'):6}  {row['image']}  {failed}".rstrip()


def _pairs(arguments: Namespace, file: Path) -> int:
    if file.suffix.lower() in PHOTOS:
        raise InputError(f"{file}: give its caption too, in quotes")
    out, counts, faults = arguments.out, Counter[str](), []
    options.check_output(out, file)
    grounder = options.grounder(arguments)
    rows = veriground.check_captions(grounder, file, arguments.images, ray=arguments.ray)

    def counted() -> Iterator[dict[str, Any]]:
        for row in rows:
            counts[row.get("verdict", "error")] += 1
            faults.extend([row["error"]] if "error" in row else [])
            if arguments.json or not out:
                options.show(arguments, row, _line(row))
            yield row

    if out:
        covers: list[object] = [file.resolve()]
        with preserving(out, covers), replacing(out) as work, work.open("w") as written:
            written.writelines(json.dumps(row) + "\n" for row in counted())
    else:
        for _ in counted():
            pass
    tally = f"{counts['found']} pass, {counts['absent']} have a false claim"
    log.info(
        "%s: %s, %d unsure, %d with an error", out or file, tally, counts["unsure"], len(faults)
    )
    return options.status(list(dict.fromkeys(faults))) or int(counts["absent"] > 0)
