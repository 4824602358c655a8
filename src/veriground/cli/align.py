"""Give each caption its place in a clip, or say why it fits nowhere.

The captions are sentences in any order, one on each line, or a mistimed subtitle file.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from veriground.cli import options
from veriground.video.rendering import clock
from veriground.video.workflow import Row, align_captions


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
    clip, captions, out = arguments.clip, arguments.captions, arguments.out
    stretch = vars(options.stretch(arguments))
    rows = align_captions(options.grounder(arguments), clip, captions, out=out, **stretch)
    for row in rows:
        options.show(arguments, row, *_lines(row))
    return options.status([rows[0]["error"]] if "error" in rows[0] else [])
