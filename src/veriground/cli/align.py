"""Give each caption its place in a clip, or say why it fits nowhere.

The captions are sentences in any order, one on each line, or a mistimed subtitle file.
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from veriground.cli import options
from veriground.core.files import write_atomically
from veriground.core.outputs import preserving
from veriground.datasets.subtitles import SUBTITLE_SUFFIXES, Cue, read_cues, subtitles
from veriground.video.alignment import align
from veriground.video.rendering import clock
from veriground.video.segments import Row

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    options.add_path(parser, "clip", "a clip")
    options.add_path(parser, "captions", "a text, SRT, WebVTT, SBV, ASS or SSA file")
    options.add_json(parser, "print each caption's place")
    options.add_path(parser, "--out", "save subtitles: .srt or .vtt", "OUT.srt")
    options.add_stretch(parser)
    options.add_modules(parser)
    options.add_encoding(parser)


def _lines(row: Row) -> Iterator[str]:
    placed = row["start"] is not None
    place = f"{clock(row['start'])} to {clock(row['end'])}" if placed else "nowhere"
    yield f"{place:16}  {' '.join(row['caption'].split())}"
    if not placed:
        yield f"  {row['reason']}"
    if row.get("outlasts"):
        ran, left = clock(row["was"][1]), clock(row["subject_gone"])
        yield f"  It ran to {ran}; its subject left at {left}."


def run(arguments: Namespace) -> int:
    out, stretch = arguments.out, options.stretch(arguments)
    options.check_output(out, arguments.clip, arguments.captions, suffixes=SUBTITLE_SUFFIXES)
    cues = read_cues(arguments.captions)
    rows, fault = align(options.grounder(arguments), arguments.clip, cues, stretch)
    for row in rows:
        options.show(arguments, row, *_lines(row))
    if out:
        timed = [Cue(row["caption"], row["start"], row["end"]) for row in rows]
        with preserving(out, [arguments.clip.resolve(), arguments.captions.resolve()]):
            write_atomically(out, subtitles(timed, web=out.suffix.lower() == ".vtt"))
        if left_out := sum(cue.start is None for cue in timed):
            log.warning("%s leaves out the %d that fit nowhere", out, left_out)
    return options.status([fault] if fault else [])
