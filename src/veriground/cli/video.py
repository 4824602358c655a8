"""Find when each phrase is true in a clip, or in a folder of clips.

Run the same command again to continue after a stop. Exits 2 if a clip is damaged.
"""

import io
import json
import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

from veriground.cli import options
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture
from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.core.outputs import preserving
from veriground.datasets.rows import write_csv
from veriground.media.folders import CLIPS, Listing, list_folder
from veriground.video.rendering import CLIP_SUFFIXES, clock, text_timeline
from veriground.video.workflow import Row, draw_timeline, render_clip, search_clip

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("clip", type=Path, help="a clip, or a folder of them")
    add("phrases", nargs="+", metavar="phrase", help='such as "a man in black"')
    options.add_json(parser, "print each phrase's segments")
    add("--csv", type=Path, nargs="?", const=Path("-"), metavar="OUT.csv", help="a row a segment")
    add("--render", type=Path, metavar="OUT.mp4", help="save the clip with its boxes and timeline")
    add("--timeline", type=Path, metavar="OUT.png", help="save the timeline")
    options.add_masks(parser)
    options.add_stretch(parser)
    options.add_strict(parser)


def _table(rows: list[Row]) -> Iterator[list[object]]:
    yield ["clip", "phrase", "start", "end", "score", "reason"]
    for row in rows:
        for each in row.get("segments") or [{}]:
            figures = [each.get(key) for key in ("start", "end", "score")]
            yield [row["clip"], row["phrase"], *figures, row.get("error") or row["reason"]]


def _show(row: Row) -> None:
    print(f"{row['verdict']}  {' '.join(row['phrase'].split())}")
    print(f"  {text_timeline(row) if row['segments'] else row['reason']}")
    for each in row["segments"]:
        print(f"  {clock(each['start'])} to {clock(each['end'])}  {each['score']:.2f}")


def run(arguments: Namespace) -> int:
    source, csv_to_stdout = arguments.clip, arguments.csv == Path("-")
    many, stretch = source.is_dir(), options.stretch(arguments)
    if many and arguments.render:
        raise InputError("--render takes one clip, not a folder")
    if csv_to_stdout and arguments.json:
        raise InputError("with --json, give --csv the name of a file")
    options.check_output(None if csv_to_stdout else arguments.csv, source, suffixes=(".csv",))
    options.check_output(arguments.render, source, suffixes=CLIP_SUFFIXES)
    options.check_output(arguments.timeline, source, suffixes=PICTURE_SUFFIXES)
    listing = list_folder(source, CLIPS) if many else Listing()
    phrases, faults = arguments.phrases, list(listing.faults.values())
    grounder = options.strict_grounder(arguments, phrases)
    found: list[list[Row]] = []
    for path in [source / each.name for each in listing.files] or [source]:
        try:
            rows = search_clip(grounder, path, phrases, allow_unchecked=True, **vars(stretch))
        except InputError as error:
            if not many:
                raise
            rows = [{"clip": str(path), "phrase": each, "error": str(error)} for each in phrases]
        found.append(rows)
        faults += [rows[0]["error"]] if "error" in rows[0] else []
        if arguments.json:
            print(*map(json.dumps, rows), sep="\n", flush=True)
        elif not csv_to_stdout and "segments" in rows[0]:
            print(f"{path}\n" * many, end="")
            for row in rows:
                _show(row)
    if arguments.csv:
        write_csv(table := io.StringIO(), _table([row for rows in found for row in rows]))
        if csv_to_stdout:
            sys.stdout.write(table.getvalue())
        else:
            clips = [Path(rows[0]["clip"]).resolve() for rows in found if "segments" in rows[0]]
            with preserving(arguments.csv, [*clips, *phrases]):
                write_atomically(arguments.csv, table.getvalue().encode(errors="replace"))
    if arguments.timeline and (read := [rows for rows in found if "segments" in rows[0]]):
        with preserving(arguments.timeline):
            save_picture(draw_timeline([row for rows in read for row in rows]), arguments.timeline)
    if arguments.render:
        render_clip(found[0], arguments.render)
    if many:
        log.info("%d clips%s", len(found), listing.remarks)
    return options.status(faults)
