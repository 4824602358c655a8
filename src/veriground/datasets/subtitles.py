"""Captions: SRT, WebVTT, or a sentence on each line."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from veriground.core.errors import InputError, require
from veriground.core.limits import MAX_CAPTIONS
from veriground.datasets.text import EDGES, read_lines

SUBTITLE_SUFFIXES = (".srt", ".vtt")
_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[,.](\d{1,3}))?"
_TIMING = re.compile(rf"{_TIME}\s*-+>\s*{_TIME}(?:\s.*)?", re.ASCII)
_STYLING = re.compile(
    r"</?(?:[biu]|font|[cv]|lang|ruby|rt)(?:[ .][^>]*)?>|<[\d:.]+>|\{\\[^}]*\}", re.I
)
_MARKUP = re.compile(r"<|\{(?=\\)|-(?=>)|\\(?=[hnNp])")
_JOINER = "\u2060"
"""Invisible. SRT has no escapes, so this keeps a player from reading text as a tag or a time."""


@dataclass(frozen=True)
class Cue:
    text: str
    """Without styling."""
    start: float | None = None
    end: float | None = None


def _seconds(hours: str | None, minutes: str, seconds: str, part: str | None) -> float:
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return round(whole + float(f".{part or 0}"), 3)


def _timed(lines: list[str], path: Path) -> Iterator[Cue]:
    """Not by pysubs2, which drops a last line that is a number and reads notes as text."""
    web = next(filter(None, lines)).startswith("WEBVTT")
    starts = [number for number, line in enumerate(lines) if re.match(r"[\d:,. ]+-+>", line)]
    for number, following in zip(starts, [*starts[1:], None], strict=True):
        if not (timing := _TIMING.fullmatch(lines[number])):
            raise InputError(f"{path}: line {number + 1}: expected 00:00:01,000 --> 00:00:02,500")
        body = lines[number + 1 : following]
        if web:  # After a blank line come notes and the next cue's name.
            body = body[: [*body, ""].index("")]
        elif following and (body := list(filter(None, body))) and body[-1].isdigit():
            body.pop()
        text = _STYLING.sub("", "\n".join(filter(None, body))).replace(_JOINER, "")
        start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
        if text.strip():
            yield Cue(html.unescape(text) if web else text, start, max(start, end))


def read_cues(path: Path) -> list[Cue]:
    """The content tells the format."""
    lines = [line.strip(EDGES) for line in read_lines(path)]
    if any(map(_TIMING.fullmatch, lines)):
        cues = list(_timed(lines, path))
    elif path.suffix.lower() in SUBTITLE_SUFFIXES:
        raise InputError(f"{path}: has no line such as 00:00:01,000 --> 00:00:02,500")
    else:
        cues = [Cue(line) for line in lines if line]
    if not 0 < len(cues) <= MAX_CAPTIONS:
        raise InputError(f"{path}: must hold 1 to {MAX_CAPTIONS:,} captions, not {len(cues):,}")
    return cues


def subtitles(cues: Iterable[Cue], web: bool) -> str:
    """The timed cues, in order, as WebVTT if `web` and else as SRT."""
    pysubs2 = require("pysubs2", "video")
    file = pysubs2.SSAFile()
    timed = [(c.start, c.end, c.text) for c in cues if c.start is not None and c.end is not None]
    for start, end, text in sorted(timed):
        text = "\n".join(filter(None, map(str.strip, text.splitlines())))
        text = _MARKUP.sub(rf"\g<0>{_JOINER}", html.escape(text, False) if web else text)
        file.append(pysubs2.SSAEvent(round(start * 1000), round(end * 1000), text))
    return str(file.to_string("vtt" if web else "srt", keep_ssa_tags=True))
