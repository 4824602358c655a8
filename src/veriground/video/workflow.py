"""The entry points for clips: search one, draw the answers, and place captions in it."""

import logging
import os
from collections.abc import Callable, Iterable, MutableMapping, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from PIL import Image

from veriground.core.drawing import stack
from veriground.core.errors import InputError
from veriground.core.files import PathLike, check_output, write_atomically
from veriground.core.limits import MAX_CAPTIONS
from veriground.core.outputs import preserving
from veriground.datasets.subtitles import SUBTITLE_SUFFIXES, Cue, read_cues, subtitles
from veriground.grounding.grounder import Grounder
from veriground.jobs.strictness import check_words
from veriground.language.parser import check_phrase
from veriground.video.alignment import align
from veriground.video.rendering import CLIP_SUFFIXES, Timeline, render
from veriground.video.sampling import STEP, TimeRange
from veriground.video.segments import Row, find_in_clip
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)


def search_clip(
    grounder: Grounder,
    clip: PathLike,
    phrases: str | Iterable[str],
    *,
    start: float = 0.0,
    end: float | None = None,
    step: float = STEP,
    allow_unchecked: bool = False,
    progress: Callable[[float], object] | None = None,
    scenes: MutableMapping[float, Scene] | None = None,
) -> list[Row]:
    """When each phrase is true in a clip: a dict for each, as `veriground video --json` prints it.

    Of a damaged clip it gives what could be read, with an `error` in each dict. Each frame's
    answers are kept in the cache, so the same call continues after a stop.

    Args:
        grounder: Its threshold is 0.8 unless it was given one. If it has `masks`, each box of a
            track has a `mask`.
        clip: A video file.
        phrases: No phrase's answer depends on the others.
        start: In seconds, like `end`, whose default is the clip's own.
        step: Seconds between the frames that are sampled.
        allow_unchecked: Go on even if a word cannot be checked; it is listed in `unchecked`.
        progress: Called often, from any thread, with the seconds read so far. An exception that
            it raises cancels the search, and reaches the caller.
        scenes: Keeps the encoded frames by their time, so that a further phrase is quick. Use one
            mapping for one clip and one kind of Grounder. With it, nothing is kept on disk.
    """
    asked = [phrases] if isinstance(phrases, str) else list(phrases)
    if not asked:
        raise InputError("give at least one phrase")
    for phrase in asked:
        check_phrase(phrase)
    if not allow_unchecked:
        check_words(grounder, asked, allow_unchecked=False)
    return find_in_clip(grounder, Path(clip), asked, TimeRange(start, end, step), progress, scenes)


def draw_timeline(answers: Sequence[Row], width: int = 1000) -> Image.Image:
    """A bar for each of `search_clip`'s answers. Those of several clips bear the clips' names."""
    clips = [list(rows) for _, rows in groupby(answers, itemgetter("clip"))]
    if not clips:
        raise InputError("there are no answers to draw")
    if len(clips) > 1:
        clips = [
            [row | {"phrase": f"{Path(row['clip']).stem}: {row['phrase']}"} for row in rows]
            for rows in clips
        ]
    return stack([Timeline(rows, width).image for rows in clips])


def render_clip(answers: Sequence[Row], out: PathLike) -> None:
    """Saves the clip with the boxes, masks and timeline of its answers from `search_clip`.

    `out` ends in .mp4, .mov or .mkv, and is H.264 without sound.
    """
    if len({row["clip"] for row in answers}) != 1:
        raise InputError("give the answers of exactly one clip")
    source, target = Path(answers[0]["clip"]), Path(out)
    check_output(target, source, suffixes=CLIP_SUFFIXES)
    with preserving(target, [source.resolve()]):
        render(source, answers, target)


def align_captions(
    grounder: Grounder,
    clip: PathLike,
    captions: PathLike | Iterable[str],
    *,
    out: PathLike | None = None,
    start: float = 0.0,
    end: float | None = None,
    step: float = STEP,
    progress: Callable[[float], object] | None = None,
) -> list[Row]:
    """Where each caption belongs in a clip: a dict for each, as `veriground align --json` prints.

    `start` and `end` are None in that of a caption which fits nowhere. If the clip is damaged,
    each has an `error`. The other arguments are as for `search_clip`.

    Args:
        captions: A list of sentences in any order, or the path of a text or subtitle file.
        out: Saves those that were placed as subtitles, in a .srt or .vtt file.
    """
    stretch, inputs = TimeRange(start, end, step), [Path(clip)]
    target = None if out is None else Path(out)
    if isinstance(captions, str | os.PathLike):
        inputs.append(Path(captions))
        cues = read_cues(inputs[-1])
    elif not 0 < len(cues := [Cue(text) for text in captions]) <= MAX_CAPTIONS:
        raise InputError(f"give 1 to {MAX_CAPTIONS:,} captions, not {len(cues):,}")
    check_output(target, *inputs, suffixes=SUBTITLE_SUFFIXES)
    rows, fault = align(grounder, Path(clip), cues, stretch, progress)
    if target:
        timed = [Cue(row["caption"], row["start"], row["end"]) for row in rows]
        with preserving(target, [path.resolve() for path in inputs]):
            write_atomically(target, subtitles(timed, web=target.suffix.lower() == ".vtt"))
        if left_out := sum(cue.start is None for cue in timed):
            log.warning("%s leaves out the %d that fit nowhere", target, left_out)
    return [row | {"error": fault} for row in rows] if fault else rows
