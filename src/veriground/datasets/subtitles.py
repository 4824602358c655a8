"""Captions: SRT, WebVTT, SBV, ASS, SSA, or a sentence on each line."""

import html
import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile
from pathlib import Path

from veriground.core.errors import InputError, reported, require
from veriground.core.limits import MAX_CAPTIONS
from veriground.datasets.text import EDGES, read_lines

log = logging.getLogger(__name__)

SUBTITLE_SUFFIXES = (".srt", ".vtt")
"""Those that can be written."""
_UNREAD_SUFFIXES = (".sub", ".ttml", ".dfxp", ".xml", ".smi", ".sami", ".lrc", ".scc", ".json")
# A tool that shifts a time to before the start may put the minus sign on any of its parts.
_TIME = r"(?:(-?\d{1,3}):)?(-?\d\d?):(-?\d\d?)(?:[,.](-?\d{1,3}))?"
_TIMING = re.compile(rf"{_TIME}\s*-+>\s*{_TIME}(?:\s.*)?", re.ASCII)
_LIKE_TIMING = re.compile(r"-?[\d:,. ][-\d:,. ]*->")
_SBV_TIMING = re.compile(rf"{_TIME} ?, ?{_TIME}", re.ASCII)
_LIKE_SBV_TIMING = re.compile(r"-?\d+:\d+:[\d.]+ ?,")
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
    """A time before the clip's start is 0."""
    if "-" in f"{hours}{minutes}{seconds}{part}":
        return 0.0
    whole = int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)
    return round(whole + float(f".{part or 0}"), 3)


def _web_text(written: list[str]) -> list[str]:
    """An empty line ends a WebVTT cue; notes and the next cue's name follow it. A line of spaces
    does not, unless it comes after the text in a file that has no empty line there."""
    if "\n" in written:
        return written[: written.index("\n")]
    text = dropwhile(lambda line: not line.strip(EDGES), written)
    return list(takewhile(lambda line: line.strip(EDGES), text))


def _timed(written: list[str], path: Path, sbv: bool) -> Iterator[Cue]:
    """Not by pysubs2, which drops a last line that is a number and reads notes as text."""
    lines = [line.strip(EDGES) for line in written]
    web = next(filter(None, lines)).startswith("WEBVTT")
    like, exact = (_LIKE_SBV_TIMING, _SBV_TIMING) if sbv else (_LIKE_TIMING, _TIMING)
    starts = [n for n, line in enumerate(lines) if like.match(line) or exact.fullmatch(line)]
    for number, following in zip(starts, [*starts[1:], None], strict=True):
        if not (timing := exact.fullmatch(lines[number])):
            raise InputError(f"{path}: line {number + 1}: expected {_example(sbv)}")
        body = written[number + 1 : following]
        body = [text for line in (_web_text(body) if web else body) if (text := line.strip(EDGES))]
        if following and not (web or sbv) and body and body[-1].isdigit():  # The next one's number.
            body.pop()
        text = _STYLING.sub("", "\n".join(body)).replace(_JOINER, "")
        text = html.unescape(text) if web else text.replace("[br]", "\n") if sbv else text
        start, end = _seconds(*timing.groups()[:4]), _seconds(*timing.groups()[4:])
        if text.strip():
            yield Cue(text, start, max(start, end))


def _example(sbv: bool) -> str:
    return "0:00:01.000,0:00:02.500" if sbv else "00:00:01,000 --> 00:00:02,500"


def _substation(lines: list[str], path: Path) -> Iterator[Cue]:
    """ASS and SSA. Comments and drawings are no captions."""
    pysubs2 = require("pysubs2", "video")
    kind = "ssa" if "[v4 styles]" in map(str.lower, lines) else "ass"
    faults = ValueError, LookupError, pysubs2.Pysubs2Error
    with reported(f"{path}: not valid ASS or SSA", *faults), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pysubs2")  # Of margins and styles.
        file = pysubs2.SSAFile.from_string("\n".join(lines), kind)
        events = [event for event in file if not event.is_comment and not event.is_drawing]
    for event in events:
        if text := event.plaintext.strip():
            start = max(event.start, 0) / 1000
            yield Cue(text, start, max(start, event.end / 1000))


def read_cues(path: Path) -> list[Cue]:
    """The content tells the format."""
    written, suffix = list(read_lines(path)), path.suffix.lower()
    lines = [line.strip(EDGES) for line in written]
    if any(map(_TIMING.fullmatch, lines)):
        cues = list(_timed(written, path, sbv=False))
    elif suffix in (".ass", ".ssa") or "[Script Info]" in lines:
        cues = list(_substation(lines, path))
    elif suffix not in SUBTITLE_SUFFIXES and any(map(_SBV_TIMING.fullmatch, lines)):
        cues = list(_timed(written, path, sbv=True))
    elif suffix in (*SUBTITLE_SUFFIXES, ".sbv"):
        raise InputError(f"{path}: has no line such as {_example(suffix == '.sbv')}")
    else:
        cues = [Cue(line) for line in lines if line]
        if suffix in _UNREAD_SUFFIXES:
            advice = "convert it to SRT to keep its times and drop its markup"
            log.warning("%s: each line is read as a sentence; %s", path, advice)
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
