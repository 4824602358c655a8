"""Gives each caption its place in a clip, all of them together."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from veriground.adapters.own import is_phrase
from veriground.core.boxes import Array
from veriground.core.maths import logit
from veriground.datasets.subtitles import Cue
from veriground.grounding.grounder import Grounder, engine_of
from veriground.media.video import Clip
from veriground.video.sampling import FrameResult, Progress, Sample, Sampler, TimeRange
from veriground.video.segments import Row, why_not
from veriground.video.tracks import best_path, true_runs

_MOST_A_WORD = 3.0
_LIKENESS = 1.0
_PLAUSIBLE = 0.25
"""The least geometric mean of a caption's word scores."""
_SHORT = 2
"""In a caption of this many checked words, each must be plausible. Every further word halves the
score that the weakest needs, since a long and true sentence often has one that is misjudged."""
_CONTRADICTED = 0.05
"""No caption is forgiven a word below this score if something else was seen in its place."""
_SWITCH = 4.0
_OWN_TIME = 1.0
"""What a timed caption gains by staying where it was."""
_OUTLASTS = 1.0
"""Seconds."""


def fit(seen: FrameResult) -> float:
    """For comparing one caption's frames: each word adds its evidence."""
    words = logit(seen.words).clip(-_MOST_A_WORD, _MOST_A_WORD).sum()
    return float(words + _LIKENESS * seen.likeness)


def plausibility(seen: FrameResult) -> float:
    """Above 0 if the caption may be about the frame. With no word checked, it may."""
    words = np.log(np.add(seen.words or [_PLAUSIBLE * 1.1], 1e-4) / _PLAUSIBLE)
    weakest = words.min() + np.log(2) * max(len(words) - _SHORT, 0)
    return float(min(words.mean(), weakest, np.log((seen.contradicted + 1e-4) / _CONTRADICTED)))


def _tables(samples: Sequence[Sample]) -> tuple[Array, Array]:
    """(samples, captions) gains, which are best at 0 for each caption, and plausibilities."""
    gains = np.array([list(map(fit, each.results)) for each in samples])
    plausible = np.array([list(map(plausibility, each.results)) for each in samples])
    return gains - gains.max(axis=0), plausible


def _spans(samples: Sequence[Sample]) -> list[range]:
    """Parts the clip at its cuts, and where the caption that fits best changes."""
    gains, plausible = _tables(samples)
    states = np.column_stack([np.where(plausible > 0, gains.clip(-4), -8), np.full(len(gains), -5)])
    cuts = np.array([each.cut for each in samples])
    path = best_path(states, np.where(cuts, 0, _SWITCH))
    marks = zip(path, cuts.cumsum().tolist(), strict=True)
    lengths = [len(list(group)) for _, group in groupby(marks)]
    return [range(*pair) for pair in pairwise([0, *np.cumsum(lengths).tolist()])]


def assign(gains: Array, plausible: Array) -> dict[int, int]:
    """Captions (columns) to spans (rows), one each, so that they fit best in all."""
    from scipy.optimize import linear_sum_assignment

    costs = np.where(plausible > 0, -gains, 1e3)
    nowhere = np.full((gains.shape[1],) * 2, 12.0)
    rows, columns = linear_sum_assignment(np.vstack([costs, nowhere]))
    return {int(c): int(r) for r, c in zip(rows, columns, strict=True) if r < len(gains)}


def _places(
    samples: list[Sample], edges: list[float], cues: Sequence[Cue]
) -> tuple[dict[int, range], Array]:
    """The samples of each caption that is placed; and whether each may fit any part at all."""
    spans, tables = _spans(samples), _tables(samples)
    gains, plausible = (np.array([t[span].mean(axis=0) for span in spans]) for t in tables)
    starts, ends = np.array([(edges[span.start], edges[span.stop]) for span in spans]).T
    bonus = np.log(ends - starts + 0.01)[:, None].clip(None, 1.5) / 2 + np.zeros(len(cues))
    for column, cue in enumerate(cues):
        if cue.start is not None and cue.end is not None:
            bonus[:, column] += _OWN_TIME * ((starts < cue.end) & (ends > cue.start))
    chosen = assign(gains + bonus, plausible)
    for column in set(range(len(cues))) - set(chosen):  # Two captions may be true at once.
        scores = [np.median([samples[n].results[column].score for n in span]) for span in spans]
        if max(scores) > 0.5:
            chosen[column] = int(np.argmax(scores + bonus[:, column] / 10))
    places, taken = {}, set(chosen.values())
    for column, first in chosen.items():
        goes_on = (plausible[:, column] > 0) & (gains[:, column] > gains[first, column] - 1.5)
        free, last = set(np.flatnonzero(goes_on).tolist()) - taken, first
        while first - 1 in free:
            taken.add(first := first - 1)
        while last + 1 in free:
            taken.add(last := last + 1)
        places[column] = range(spans[first].start, spans[last].stop)
    return places, np.asarray((plausible > 0).any(axis=0))


def _subject_gone(samples: list[Sample], edges: list[float], column: int, cue: Cue) -> float | None:
    """When the subject of a timed caption left, if that was well before the caption did."""
    if cue.start is None or cue.end is None:
        return None
    runs = true_runs(np.array([plausibility(each.results[column]) * 3 for each in samples]))
    times = [(edges[run.start], edges[run.stop]) for run in runs]
    ends = [end for start, end in times if start < cue.end and end > cue.start + 0.25]
    return ends[-1] if ends and ends[-1] < min(cue.end, edges[-1]) - _OUTLASTS else None


def _nearer(before: Sample, after: Sample, sample: Sample) -> bool:
    own, first, second = (np.array([*map(fit, each.results)]) for each in (sample, before, after))
    return bool(np.abs(own - first).sum() <= np.abs(own - second).sum())


def align(
    grounder: Grounder,
    path: Path,
    cues: Sequence[Cue],
    stretch: TimeRange,
    progress: Progress | None = None,
) -> tuple[list[Row], str | None]:
    """A row for each caption, in their order; and what went wrong in reading the clip."""
    phrases = [" ".join(cue.text.split()) for cue in cues]
    asked = {number: cue for number, cue in enumerate(cues) if is_phrase(phrases[number])}
    unread: Row = {"start": None, "end": None, "reason": "The caption has no words, or too many."}
    rows = [{"caption": cue.text} | unread for cue in cues]
    sampler = Sampler(
        grounder, Clip(path), [phrases[number] for number in asked], stretch, progress
    )
    if not asked:
        return rows, None
    samples = sampler.samples()
    places, may_fit = _places(samples, sampler.edges(samples), list(asked.values()))
    ends = {end for place in places.values() for end in (place.start, place.stop)}
    sides = {n: partial(_nearer, samples[n - 1], samples[n]) for n in ends - {0, len(samples)}}
    closer = sampler.refined(samples, sides)
    edges, times = sampler.edges(closer), [each.time for each in closer]

    def boundary(gap: int) -> float:
        if gap not in sides:
            return edges[-1 if gap else 0]
        first, last = times.index(samples[gap - 1].time) + 1, times.index(samples[gap].time)
        return edges[first + sum(map(sides[gap], closer[first:last]))]

    for column, (number, cue) in enumerate(asked.items()):
        row, place = rows[number], places.get(column)
        if place:
            start, end = boundary(place.start), boundary(place.stop)
            was, until = cue.start, cue.end
            if was is not None and until and start - 0.25 <= was < until <= end + 0.25:
                start, end = was, until
            score = round(float(np.median([samples[n].results[column].score for n in place])), 4)
            row |= {"start": start, "end": end, "score": score, "reason": "It fits best here."}
        elif may_fit[column]:
            row["reason"] = "Wherever it may fit, another caption fits better."
        else:
            head = engine_of(grounder).plan(phrases[number]).head
            row["reason"] = why_not(samples, column, head)[1]
        if cue.start is not None:
            gone = _subject_gone(closer, edges, column, cue)
            row |= {"was": [cue.start, cue.end], "outlasts": gone is not None, "subject_gone": gone}
    return rows, sampler.clip.fault
