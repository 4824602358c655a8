"""Asks the phrases of a clip's frames: of samples first, then closer where something changes."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from veriground.adapters.models import workers_of
from veriground.core.boxes import Array, Box
from veriground.core.errors import InputError
from veriground.core.maths import logit
from veriground.grounding.grounder import Grounder, encode_frame, engine_of, policy_of, prepare
from veriground.jobs.journal import FileJournal, identity
from veriground.jobs.stamps import stamp_of
from veriground.media.video import (
    Clip,
    VideoFrame,
    changed_share,
    is_hdr_or_mirrored,
    sampled,
    unchanged,
)
from veriground.runtime.cores import side_by_side, single_blas_thread
from veriground.vision.scene import Scene

STEP = 1.0
_FINEST = 8
"""A boundary is found to this part of a step."""
_CUT = 0.6
"""The share of the picture that must change between samples for it to count as a cut."""


class Instance(NamedTuple):
    box: Box
    score: float
    colour: tuple[int, int, int]


class FrameResult(NamedTuple):
    """One phrase on one frame."""

    instances: list[Instance]
    score: float
    words: list[float]
    """Each checked word's score."""
    likeness: float
    """A logit for the phrase as a whole; see `Survey`."""
    failed: list[str]
    reason: str
    contradicted: float = 1.0
    """The lowest score of a word in whose place something else was seen, such as gray for red."""


class Sample(NamedTuple):
    time: float
    results: list[FrameResult]
    cut: bool = False
    """Whether most of the picture has changed since the sample before."""


Side = Callable[[Sample], object]
"""Tells the samples on one side of a boundary from those on the other."""
Progress = Callable[[float], object]
SceneCache = MutableMapping[float, Scene]


@dataclass(frozen=True)
class TimeRange:
    """The part of a clip to look at, and how often."""

    start: float = 0.0
    end: float | None = None
    step: float = STEP

    def __post_init__(self) -> None:
        if not 0 <= self.start < (math.inf if self.end is None else self.end):
            raise InputError("the start must be no less than 0, and before the end")
        if not 0.01 <= self.step <= 3600:
            raise InputError("the step must lie from 0.01 to 3600 seconds")


def _colour(pixels: Array, box: Box, size: tuple[int, int]) -> list[int]:
    x1, y1, x2, y2 = np.multiply(box, np.tile(np.divide(pixels.shape[1::-1], size), 2))
    rows = slice(int((3 * y1 + y2) / 4), int((y1 + 3 * y2) / 4) + 1)
    columns = slice(int((3 * x1 + x2) / 4), int((x1 + 3 * x2) / 4) + 1)
    return list(map(int, pixels[rows, columns].mean((0, 1))))


class Sampler:
    """Answers the phrases on a clip's frames. A journal keeps the results for a rerun."""

    def __init__(
        self,
        grounder: Grounder,
        clip: Clip,
        phrases: Sequence[str],
        stretch: TimeRange,
        progress: Progress | None = None,
        scenes: SceneCache | None = None,
    ) -> None:
        """With `scenes`, the frames' Scenes are kept there, and nothing is written to disk."""
        self.clip, self.stretch, self.phrases = clip, stretch, phrases
        self.grounder = grounder.with_masks(False)  # So a run with masks shares the journal.
        self._progress, self._scenes, self._lock = progress, scenes, threading.Lock()
        self.journal: FileJournal | dict[str, Any] = self._journal() if scenes is None else {}
        self.size = (0, 0)

    def _journal(self) -> FileJournal:
        path, phrases = self.clip.path, list(self.phrases)
        # 0.1.0 misread such clips, so what it kept of them is not used.
        notes = ["HDR or mirrored"] * is_hdr_or_mirrored(path)
        return FileJournal.cached(
            "frames", identity(path), stamp_of(self.grounder), phrases, *notes
        )

    def report(self) -> None:
        """Tells the caller how far the clip has been read. The caller may raise, to cancel."""
        if self._progress:
            self._progress(self.clip.reached)

    def frames(self, start: float, end: float | None, again: bool = True) -> Iterator[VideoFrame]:
        """Only the first reading, which is not `again`, counts for progress and for faults."""
        for frame in (Clip(self.clip.path) if again else self.clip).frames(start, end):
            self.report()
            yield frame

    def _scene(self, frame: VideoFrame) -> Scene:
        self.report()
        scenes, picture = {} if self._scenes is None else self._scenes, cache(frame.to_frame)
        with self._lock:
            scene = scenes.get(frame.time)
        if scene is None:
            scene = encode_frame(self.grounder, picture())
            with self._lock:
                scenes[frame.time] = scene
        return replace(scene, picture=lambda: picture().pixels)

    def _ask(self, frame: VideoFrame) -> list[Any]:
        grounder, policy, rows = self.grounder, policy_of(self.grounder), []
        with single_blas_thread:
            scene = self._scene(frame)
            prepare(grounder, list(self.phrases))
            pixels = np.asarray(scene.thumbnail())
            for phrase in self.phrases:
                result, found, likeness = engine_of(grounder).survey(scene, phrase, policy)
                boxes = [(m.box, m.score, _colour(pixels, m.box, frame.size)) for m in found]
                words = [each.score for each in result.evidence]
                lowest = min((each.score for each in result.evidence if each.seen), default=1.0)
                verdict = result.failed, result.reason, lowest
                rows.append((boxes, result.score, words, likeness, *verdict))
        return rows

    def _see(self, frame: VideoFrame) -> list[FrameResult]:
        if (key := f"{frame.time:.3f}") not in self.journal:
            self.journal[key] = self._ask(frame)
        return [
            FrameResult([Instance(*each) for each in instances], *rest)
            for instances, *rest in self.journal[key]
        ]

    def samples(self) -> list[Sample]:
        """An unchanged frame is not encoded: it shares the results of the one before."""
        start, end, step = self.stretch.start, self.stretch.end, self.stretch.step

        def look(job: tuple[VideoFrame, bool]) -> tuple[float, Array, list[FrameResult] | None]:
            frame, new = job
            self.size = frame.size
            return frame.time, frame.thumbnail, self._see(frame) if new else None

        last = min(end or math.inf, self.clip.duration or math.inf)
        total = math.ceil((last - start) / step) if start < last < math.inf else None
        frames = sampled(self.frames(start, end, again=False), step)
        looked = side_by_side(look, frames, workers_of(self.grounder))
        bar = tqdm(looked, total=total, unit="frame", disable=None, leave=False)
        found: list[Sample] = []
        before = None
        for time, thumbnail, seen in bar:
            cut = before is not None and changed_share(thumbnail, before) > _CUT
            found.append(Sample(time, found[-1].results if seen is None else seen, cut))
            before = thumbnail
        if not found:
            empty = f"{self.clip.path}: has no frame from {start:g} s on"
            raise InputError(self.clip.fault or empty)
        return found

    def _between(self, before: Sample, after: Sample, side: Side) -> Iterator[Sample]:
        """Halves the gap again and again, towards where `side` changes. A frame that looks like
        either end needs no encoding, so a cut is found at no cost."""
        frames, due = [], before.time
        for frame in self.frames(before.time, after.time + 0.002):
            if frame.time >= min(due, after.time) - 1e-3:
                frames.append(frame)
                due = frame.time + (after.time - before.time) / _FINEST / 1.3
        low, high, ends = 0, len(frames) - 1, [before, after]
        while high - low > 1:
            frame = frames[middle := (low + high) // 2]
            sides = zip(ends, (frames[low], frames[high]), strict=True)
            like = [sample for sample, end in sides if unchanged(frame.thumbnail, end.thumbnail)]
            sample = Sample(frame.time, like[0].results if like else self._see(frame))
            if (like[0] is ends[0]) if like else side(sample) == side(before):
                low, ends[0] = middle, sample
            else:
                high, ends[1] = middle, sample
            yield sample

    def refined(self, samples: list[Sample], gaps: Mapping[int, Side]) -> list[Sample]:
        """With more samples before each of those that `gaps` numbers."""

        def closer(index: int) -> list[Sample]:
            return list(self._between(samples[index - 1], samples[index], gaps[index]))

        found = side_by_side(closer, sorted(gaps), workers_of(self.grounder))
        return sorted([*samples, *(each for some in found for each in some)], key=lambda s: s.time)

    def edges(self, samples: list[Sample]) -> list[float]:
        """Sample n stands for the time from edge n to edge n + 1."""
        times, longest = np.array([each.time for each in samples]), self.stretch.step
        # After a long gap in the timestamps, the earlier frame was on show until the later one.
        middles = np.where(np.diff(times) > 1.5 * longest, times[1:], (times[1:] + times[:-1]) / 2)
        last = min(max(self.clip.reached, times[-1]), self.stretch.end or math.inf)
        return np.round([times[0], *middles, last], 2).tolist()


def evidence(score: float) -> float:
    return float(logit(score, 1e-4))
