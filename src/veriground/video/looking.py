"""Asks the phrases of a clip's frames: of samples first, then closer where something changes."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from veriground.adapters.choice import Choice
from veriground.core.boxes import Array, Box
from veriground.core.errors import InputError
from veriground.core.maths import logit
from veriground.grounding.grounder import encoder_of, engine_of, policy_of, prepare
from veriground.jobs.journal import Journal, identity
from veriground.media.video import Clip, Shot, changed_share, sampled, unchanged
from veriground.runtime.cores import side_by_side, single_blas_thread
from veriground.vision.scene import Scene

STEP = 1.0
_FINEST = 8
"""A boundary is found to this part of a step."""
_CUT = 0.6


class Instance(NamedTuple):
    box: Box
    score: float
    colour: tuple[int, int, int]


class Sighting(NamedTuple):
    """One phrase on one frame."""

    instances: list[Instance]
    score: float
    words: list[float]
    """Each checked word's score."""
    likeness: float
    failed: list[str]
    reason: str


class Sample(NamedTuple):
    time: float
    sightings: list[Sighting]
    cut: bool = False
    """Whether most of the picture has changed since the sample before."""


@dataclass(frozen=True)
class Stretch:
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
    middle = pixels[int((3 * y1 + y2) / 4) : int((y1 + 3 * y2) / 4) + 1]
    return list(
        map(int, middle[:, int((3 * x1 + x2) / 4) : int((x1 + 3 * x2) / 4) + 1].mean((0, 1)))
    )


class Looker:
    """What it has seen of a frame is kept in a journal, so a rerun encodes none twice."""

    def __init__(
        self, choice: Choice, clip: Clip, phrases: Sequence[str], stretch: Stretch
    ) -> None:
        self.clip, self.stretch, self.choice, self.phrases = clip, stretch, choice, phrases
        self.journal: Journal | dict[str, Any] = Journal(
            "frames", identity(clip.path), choice.stamp, list(phrases)
        )
        self.scene: Callable[[float, Callable[[], Scene]], Scene] = lambda time, make: make()
        """Gives the Scene of the frame at a time. Replace it to keep Scenes for other phrases."""
        self.size = (0, 0)

    def _ask(self, shot: Shot) -> list[Any]:
        grounder, rows = self.choice.grounder, []
        with single_blas_thread:
            scene = self.scene(shot.time, lambda: encoder_of(grounder).encode(shot.frame()))
            prepare(grounder, list(self.phrases))
            pixels = np.asarray(scene.thumbnail())
            for phrase in self.phrases:
                result, found, likeness = engine_of(grounder).survey(
                    scene, phrase, policy_of(grounder)
                )
                instances = [(m.box, m.score, _colour(pixels, m.box, shot.size)) for m in found]
                words = [each.score for each in result.evidence]
                rows.append(
                    (instances, result.score, words, likeness, result.failed, result.reason)
                )
        return rows

    def _see(self, shot: Shot) -> list[Sighting]:
        if (key := f"{shot.time:.3f}") not in self.journal:
            self.journal[key] = self._ask(shot)
        return [
            Sighting([Instance(*each) for each in instances], *rest)
            for instances, *rest in self.journal[key]
        ]

    def samples(self) -> list[Sample]:
        """An unchanged frame is not encoded: it shares the sightings of the one before."""
        start, end, step = self.stretch.start, self.stretch.end, self.stretch.step

        def look(job: tuple[Shot, bool]) -> tuple[float, Array, list[Sighting] | None]:
            shot, new = job
            self.size = shot.size
            return shot.time, shot.glance, self._see(shot) if new else None

        last = min(end or math.inf, self.clip.duration or math.inf)
        total = math.ceil((last - start) / step) if start < last < math.inf else None
        looked = side_by_side(look, sampled(self.clip.shots(start, end), step), self.choice.workers)
        found: list[Sample] = []
        before = None
        for time, glance, seen in tqdm(
            looked, total=total, unit="frame", disable=None, leave=False
        ):
            cut = before is not None and changed_share(glance, before) > _CUT
            found.append(Sample(time, found[-1].sightings if seen is None else seen, cut))
            before = glance
        if not found:
            raise InputError(
                self.clip.fault or f"{self.clip.path}: has no frame from {start:g} s on"
            )
        return found

    def _between(
        self, before: Sample, after: Sample, side: Callable[[Sample], object]
    ) -> Iterator[Sample]:
        """Halves the gap again and again, towards where `side` changes. A frame that looks like
        either end needs no encoding, so a cut is found at no cost."""
        shots, due = [], before.time
        for shot in Clip(self.clip.path).shots(before.time, after.time + 0.002):
            if shot.time >= min(due, after.time) - 1e-3:
                shots.append(shot)
                due = shot.time + (after.time - before.time) / _FINEST / 1.3
        low, high, ends = 0, len(shots) - 1, [before, after]
        while high - low > 1:
            shot = shots[middle := (low + high) // 2]
            like = [
                s
                for s, n in zip(ends, (low, high), strict=True)
                if unchanged(shot.glance, shots[n].glance)
            ]
            sample = Sample(shot.time, like[0].sightings if like else self._see(shot))
            if (like[0] is ends[0]) if like else side(sample) == side(before):
                low, ends[0] = middle, sample
            else:
                high, ends[1] = middle, sample
            yield sample

    def refined(
        self, samples: list[Sample], gaps: Mapping[int, Callable[[Sample], object]]
    ) -> list[Sample]:
        """With more samples before each of those that `gaps` numbers."""

        def closer(index: int) -> list[Sample]:
            return list(self._between(samples[index - 1], samples[index], gaps[index]))

        found = side_by_side(closer, sorted(gaps), self.choice.workers)
        return sorted([*samples, *(each for some in found for each in some)], key=lambda s: s.time)

    def edges(self, samples: list[Sample]) -> list[float]:
        """Sample n stands for the time from edge n to edge n + 1."""
        times, longest = np.array([each.time for each in samples]), self.stretch.step
        # After a long gap in the timestamps, the earlier frame was on show until the later one.
        middles = np.where(np.diff(times) > 1.5 * longest, times[1:], (times[1:] + times[:-1]) / 2)
        return np.round([times[0], *middles, max(self.clip.reached, times[-1])], 2).tolist()


def evidence(score: float) -> float:
    return float(logit(score, 1e-4))
