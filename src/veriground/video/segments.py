"""When each phrase is true in a clip."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from veriground.grounding.grounder import Grounder, engine_of, options_of, policy_of
from veriground.grounding.reasons import caveats
from veriground.jobs.strictness import strict
from veriground.language.query import Thing
from veriground.media.video import Clip
from veriground.video.outlines import outline_tracks
from veriground.video.sampling import (
    FrameResult,
    Progress,
    Sample,
    Sampler,
    SceneCache,
    Side,
    TimeRange,
    evidence,
)
from veriground.video.tracks import Track, follow, true_runs

Row = dict[str, Any]
_SHORTEST = 0.9
"""In steps, from the first sighting to the last. Frames that are closer share their mistakes."""
_LEAST_COUNTED = 0.3
"""One bad frame pulls a segment's score down no further than a frame with this score would."""


def _level(threshold: float) -> float:
    """A frame counts for a phrase from halfway to the threshold, which is for the pooled score."""
    return min(evidence(threshold), evidence(threshold) / 2)


def _candidates(samples: list[Sample], phrase: int, step: float, level: float) -> Iterator[Track]:
    seen = [each.results[phrase].instances for each in samples]
    for track in follow([each.time for each in samples], seen, step):
        rows = list(track.items())
        logits = np.array([evidence(each.score) for _, each in rows]) - level
        yield from (dict(rows[run.start : run.stop]) for run in true_runs(logits))


def _pooled(track: Track, edges: Sequence[float]) -> float:
    """The mean over time. A mistaken find flickers, and so falls below a steady one."""
    scores = [max(each.score, _LEAST_COUNTED) for each in track.values()]
    lengths = [edges[index + 1] - edges[index] + 1e-3 for index in track]
    return round(float(np.average(scores, weights=lengths)), 4)


def _count(phrase: int, level: float, sample: Sample) -> int:
    return sum(evidence(each.score) >= level for each in sample.results[phrase].instances)


def _gaps(samples: list[Sample], phrase: int, step: float, threshold: float) -> dict[int, Side]:
    """Where a likely segment starts or ends."""
    gaps: dict[int, Side] = {}
    for track in _candidates(samples, phrase, step, _level(threshold)):
        if max(each.score for each in track.values()) >= threshold:
            ends = {min(track), max(track) + 1} - {0, len(samples)}
            gaps |= dict.fromkeys(ends, partial(_count, phrase, _level(threshold)))
    return gaps


def _trimmed(track: Track, samples: list[Sample], step: float) -> Track:
    """From the first unbroken stretch that lasts to the last. What lies beyond a gap and does not
    last is a stray frame."""
    order = np.array(list(track))
    lasting = [
        each
        for each in np.split(order, np.flatnonzero(np.diff(order) > 1) + 1)
        if samples[each[-1]].time - samples[each[0]].time >= _SHORTEST * step or len(samples) == 1
    ]
    return {n: track[n] for n in track if lasting and lasting[0][0] <= n <= lasting[-1][-1]}


def _segments(sampler: Sampler, samples: list[Sample], phrase: int, threshold: float) -> list[Row]:
    edges, step, found = sampler.edges(samples), sampler.stretch.step, []
    for candidate in _candidates(samples, phrase, step, _level(threshold)):
        track = _trimmed(candidate, samples, step)
        if track and (score := _pooled(track, edges)) >= threshold:
            start, end = edges[min(track)], edges[max(track) + 1]
            boxes = [
                {"time": samples[index].time, "box": list(each.box), "score": each.score}
                for index, each in track.items()
            ]
            found.append({"start": start, "end": end, "score": score, "track": boxes})
    return sorted(found, key=lambda segment: segment["start"])


def merged(segments: Sequence[Row]) -> list[list[float]]:
    intervals: list[list[float]] = []
    for segment in segments:
        if intervals and segment["start"] <= intervals[-1][1]:
            intervals[-1][1] = max(intervals[-1][1], segment["end"])
        else:
            intervals.append([segment["start"], segment["end"]])
    return intervals


def _with_the_things(results: list[FrameResult], head: Thing) -> list[FrameResult]:
    """The frames that have the phrase's nouns, or as many of its first nouns as any frames have.
    One frame alone does not count. Only where there is a car can "purple" be the false word."""
    for thing in head.things():
        there = [thing.name.text not in each.failed for each in results]
        runs = (list(run) for _, run in groupby(zip(there, results, strict=True), itemgetter(0)))
        kept = [each for run in runs if len(run) > 1 for is_there, each in run if is_there]
        if not any(each.failed for each in kept):
            break
        results = kept
    return results


def why_not(samples: Sequence[Sample], phrase: int, head: Thing) -> tuple[list[str], str]:
    """The false words and the reason that most of the closest frames agree on."""
    results = _with_the_things([each.results[phrase] for each in samples], head)
    seen = sorted(results, key=lambda each: -each.score)
    closest = [each for each in seen if each.failed][: max(len(seen) // 10, 3)]
    if not closest:
        return [], seen[0].reason if not seen[0].words else "It is never true for long enough."
    failed = Counter(tuple(each.failed) for each in closest).most_common(1)[0][0]
    return list(failed), next(each.reason for each in closest if tuple(each.failed) == failed)


def segments_of(sampler: Sampler) -> list[Row]:
    """A row for each phrase. Those of a damaged clip hold what could be read, and an `error`."""
    grounder, stretch, phrases = sampler.grounder, sampler.stretch, sampler.phrases
    samples, threshold = sampler.samples(), policy_of(grounder).threshold
    edges, rows = sampler.edges(samples), []
    for number, phrase in enumerate(phrases):
        # Each phrase has closer samples of its own, so that no other can move its boundaries.
        closer = sampler.refined(samples, _gaps(samples, number, stretch.step, threshold))
        segments = _segments(sampler, closer, number, threshold)
        plan = engine_of(grounder).plan(phrase)
        holds = "Every checked word holds." + caveats(plan, False)
        failed, reason = ([], holds) if segments else why_not(samples, number, plan.head)
        row = {
            "clip": str(sampler.clip.path),
            "width": sampler.size[0],
            "height": sampler.size[1],
            "searched": [edges[0], edges[-1]],
            "phrase": phrase,
            "verdict": "found" if segments else "absent" if plan.known else "unsure",
            "segments": segments,
            "intervals": merged(segments),
            "failed": failed,
            "unchecked": [term.text for term in plan.unchecked],
            "reason": reason,
        }
        rows.append(row | ({"error": sampler.clip.fault} if sampler.clip.fault else {}))
    return rows


def find_in_clip(
    grounder: Grounder,
    path: Path,
    phrases: Sequence[str],
    stretch: TimeRange,
    progress: Progress | None = None,
    scenes: SceneCache | None = None,
) -> list[Row]:
    """With the strict threshold, unless one was given. A finished clip is not decoded again."""
    sampler = Sampler(strict(grounder), Clip(path), phrases, stretch, progress, scenes)
    rows = _kept_segments(sampler)
    if options_of(grounder).masks:
        outline_tracks(sampler, [each["track"] for row in rows for each in row["segments"]])
    return rows


def _kept_segments(sampler: Sampler) -> list[Row]:
    path, phrases, stretch = sampler.clip.path, sampler.phrases, sampler.stretch
    times = "(start={start}, end={end}, step={step})".format(**vars(stretch))
    key, first_key = f"segments 2 {times}", f"segments Stretch{times}"
    if first_key in sampler.journal and len(phrases) == 1:
        # What 0.1.0 said of several phrases or of a false word is worked out again from its frames.
        key = key if sampler.journal[first_key][0].get("failed") else first_key
    if key in sampler.journal:
        return [row | {"clip": str(path)} for row in sampler.journal[key]]
    rows = segments_of(sampler)
    if not sampler.clip.fault:
        sampler.journal[key] = rows
    return rows
