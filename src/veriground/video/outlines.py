"""Gives each box of a clip's tracks its mask."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from veriground.adapters.models import workers_of
from veriground.grounding.grounder import device_of
from veriground.grounding.outlining import outline
from veriground.media.video import VideoFrame, unchanged
from veriground.runtime.cores import side_by_side
from veriground.video.sampling import Sampler
from veriground.vision import segmenter

Point = dict[str, Any]
"""A track's `time`, `box` and `score`."""
Job = tuple[VideoFrame, list[Point]]
_LONGEST_WAIT = 5.0
"""Seconds. Over a longer gap between the frames that are needed, seeking beats decoding."""


def _jobs(sampler: Sampler, points: Sequence[Point]) -> Iterator[Job]:
    """Each frame with its points, and with those of the next frames that look the same."""
    at = defaultdict(list)
    for point in points:
        at[point["time"]].append(point)
    times, held = np.array(sorted(at)), None
    for run in np.split(times, np.flatnonzero(np.diff(times) > _LONGEST_WAIT) + 1):
        for frame in sampler.frames(float(run[0]), float(run[-1]) + 0.002):
            if not (new := at.pop(frame.time, None)):
                continue
            if held and unchanged(frame.thumbnail, held[0].thumbnail):
                held[1].extend(new)
            else:
                yield from filter(None, [held])
                held = frame, new
    yield from filter(None, [held])


def outline_tracks(sampler: Sampler, tracks: Sequence[list[Point]]) -> None:
    """Adds `mask` to every point. The masks are kept in the sampler's journal."""
    journal, stamp, device = sampler.journal, segmenter.stamp(), device_of(sampler.grounder)

    def key(point: Point) -> str:
        return f"mask {stamp} {point['time']:.3f} {point['box']}"

    def work(job: Job) -> None:
        sampler.report()
        boxes = list({tuple(point["box"]) for point in job[1]})
        masks = dict(zip(boxes, outline(device, job[0].to_frame(), boxes), strict=True))
        for point in job[1]:
            journal[key(point)] = masks[tuple(point["box"])].to_dict()

    points = [point for track in tracks for point in track]
    if missing := [point for point in points if key(point) not in journal]:
        done = side_by_side(work, _jobs(sampler, missing), workers_of(sampler.grounder))
        list(tqdm(done, desc="masks", unit="frame", disable=None, leave=False))
    for point in points:
        if key(point) in journal:  # Not if the frame of a damaged clip cannot be reached again.
            point["mask"] = journal[key(point)]
