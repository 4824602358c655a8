"""Does this sign say STOP, this shirt 8? The lines read inside each box, against those typed."""

from collections.abc import Hashable
from itertools import product
from textwrap import shorten
from typing import NamedTuple

import numpy as np

from veriground.core import thresholds
from veriground.core.boxes import (
    Array,
    areas,
    as_boxes,
    centres,
    inside,
    iou,
    nms,
    sizes,
    to_pixels,
    union,
)
from veriground.language.claims import Claim
from veriground.language.query import ANY_WRITING, WRITING_NOUN
from veriground.scorers import lettering
from veriground.scorers.lettering import NOT_SAID, Match
from veriground.scorers.scorer import Context, Scorer, Scores
from veriground.vision.candidates import Candidates, GivenBox
from veriground.vision.regions import FLOOR, unpack
from veriground.vision.scene import Scene
from veriground.vision.writing import (
    Line,
    can_read,
    lines_within,
    was_read,
    written_lines,
)

ILLEGIBLE = -0.8
"""The logit of a thing whose writing cannot be made out. It decides nothing."""
_BLANK, BESIDE_LEGIBLE = -2.0, -3.5
"""Those of a thing with no writing found: if none of its sort has any, and if another has."""
_WITHIN = 0.7
"""The share of a line that must lie in a box."""
_TOO_SMALL = 32
"""No writing could be made out on a thing whose mean side has fewer pixels."""
_CLOSER_LOOKS, _PLAUSIBLE, _SLACK = 5, -1.0, 3.0
"""So many instances get a closer look, if their logit is this high or so near the best one's."""
_WHOLE, _TORSO = (-0.1, -0.1, 1.1, 1.1), (0.0, 0.1, 1.0, 0.55)
_LOOKS = ((_WHOLE, 240), (_WHOLE, 520))
_LOOKS_AT_PEOPLE = ((_TORSO, 200), (_TORSO, 380), (_WHOLE, 448))
"""Windows in fractions of a box, each with the mean side in pixels that it is scaled to. Which
lines are found depends much on the scale."""
_LEGIBLE, _CLEAR = 0.8, 2.5
"""The confidence from which a line that differs refutes the text, and the logit from which a match
needs no closer look."""
BARE_SIGNS = ("sign", "banner", "advertisement", "advert", "ad", "logo")
"""For these nouns, writing that stands free may stand in."""
_QUOTED_LINES, _LONGEST_QUOTE = 3, 80


class _Reading(NamedTuple):
    """What was read in one box."""

    lines: tuple[Line, ...]
    match: Match

    @property
    def legible(self) -> list[Line]:
        """Each line once, as it was read best."""
        sure = [line for line in self.lines if line.confidence >= _LEGIBLE]
        sure = [line for line in sure if line.text[1:] or line.text.isascii()]
        boxes = as_boxes([line.box for line in sure])
        repeats = inside(boxes, boxes) > _WITHIN
        worth = np.array([line.confidence + len(line.text) / 100 for line in sure])
        kept = (sure[at] for at in nms(repeats | repeats.T, worth))
        return sorted(kept, key=lambda line: (line.box[1] + line.box[3], line.box[0]))


class WritingScorer(Scorer):
    """Also judges the noun of "the word STOP", whose boxes are those of the lines."""

    name, kinds = "writing", ("writing", "noun")

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        if claim.kind == "noun" and not (claim.word == WRITING_NOUN and claim.thing.has_writing):
            return False
        if scene is None:
            return can_read()
        if was_read(scene) or not (can_read() and scene.crop()):
            return was_read(scene)
        written_lines(scene)  # Now, while the picture is surely at hand.
        return True

    def why_not(self, claim: Claim, scene: Scene | None) -> str | None:
        if claim.kind == "noun":
            return None
        if not can_read():
            return 'To read writing, in a clone of veriground, run: pip install ".[text]"'
        return (
            "Writing is read from the picture itself, which is not at hand (for an index, run "
            "veriground index --text)."
        )

    def propose(self, claim: Claim, scene: Scene) -> Array:
        return _blocks(scene)

    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores:
        if claim.kind == "noun":
            return _is_text(claim, candidates)
        things = _instances(candidates, context.distinct)
        readings = _read(claim, candidates, context.distinct, 0)
        several = claim.thing.plural or claim.denied
        if several or not any(readings[row].match.logit > _CLEAR for row in things):
            readings = _read(claim, candidates, context.distinct, _CLOSER_LOOKS)
        if isinstance(candidates, GivenBox):  # No wider box of the same thing may speak for it.
            readings = [readings[0 if same else at] for at, same in enumerate(candidates.same[0])]
        elif _is_lettering(claim) and claim.role == "entity" and claim.word != ANY_WRITING:
            readings = _tightest(readings, candidates, context.own)
        refuted = {each: _refutes(each, claim.word) for each in set(readings)}
        legible = np.array([refuted[each] for each in readings])
        others = [readings[row] for row in things if legible[row]]
        self._kept(candidates)[self._key(claim)] = readings, others
        small = np.sqrt(areas(candidates.pixels)) < _TOO_SMALL
        unclear = small | np.array([bool(each.lines) for each in readings])
        if claim.denied:  # What cannot be read is not known to say something else, either.
            unread = np.where(unclear, -ILLEGIBLE, _BLANK)
        elif others:  # A distant sign casts no doubt on the one that was read.
            unread = np.full(len(unclear), BESIDE_LEGIBLE)
        else:
            unread = np.where(unclear, ILLEGIBLE, _BLANK)
        logits = np.array([each.match.logit for each in readings])
        return Scores(np.where(legible | (logits > 0), logits, unread).astype(np.float32))

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str | None:
        """The lines that hold the text or, if none do, those most like it. A box without any
        takes those of another instance, which its logit tells."""
        if claim.kind == "noun":
            return None
        readings, others = self._kept(candidates)[self._key(claim)]
        reading = readings[box]
        if others and not (reading.legible or reading.match.lines or claim.denied):
            reading = others[0]
        lines, gap = reading.match.lines, " "
        if not lines or claim.word == ANY_WRITING:
            alike = sorted(reading.legible, key=lambda x: -lettering.resemblance(claim.word, x))
            most = None if claim.word == ANY_WRITING else _QUOTED_LINES
            lines, gap = tuple(each for each in reading.legible if each in alike[:most]), " / "
        return (
            shorten(gap.join(line.text for line in lines), _LONGEST_QUOTE, placeholder="...")
            or None
        )

    def _kept(self, candidates: Candidates) -> dict[Hashable, tuple[list[_Reading], ...]]:
        """For `seen`: what `score` read in each box, and on the instances that refute the text."""
        return candidates.memo(self, dict)

    def _key(self, claim: Claim) -> Hashable:
        """All that a reading depends on, so that no other phrase can change it."""
        thing = claim.thing
        return claim.word, claim.denied, claim.role, thing.noun.word, thing.kind, thing.plural


def _is_lettering(claim: Claim) -> bool:
    """Whether its thing's boxes are those of the lines. The planner makes such a thing a place."""
    noun = claim.thing.noun.word
    return claim.thing.kind == "place" and (noun == WRITING_NOUN or noun in BARE_SIGNS)


def _instances(candidates: Candidates, distinct: Array) -> list[int]:
    """One row for each plausible instance of the noun, best first."""
    plausible = distinct >= min(_PLAUSIBLE, distinct.max() - _SLACK)
    return [row for row in nms(candidates.same, distinct, int(plausible.sum())) if plausible[row]]


def _refutes(reading: _Reading, wanted: str) -> bool:
    """Whether other words were plainly read. Part of the text, beside an unclear line, is none."""
    legible, whole = reading.legible, [Line(wanted, (0, 0, 0, 0), _LEGIBLE)]
    parts = all(lettering.likeness(line.text, whole) > 0 for line in legible)
    return bool(legible) and not (parts and any(x.confidence < _LEGIBLE for x in reading.lines))


def _read(claim: Claim, candidates: Candidates, distinct: Array, closer: int) -> list[_Reading]:
    """For each box, from the whole picture's lines and a closer look at so many instances."""
    scene, boxes, is_person = candidates.scene, candidates.pixels, claim.thing.kind == "person"
    lines, things = list(written_lines(scene)), _instances(candidates, distinct)
    looks: list[tuple[tuple[float, ...], int | None]] = [
        *(_LOOKS_AT_PEOPLE if is_person else _LOOKS)
    ]
    if claim.word.isdecimal() and claim.thing.kind in ("person", "clothing"):
        looks.append((_TORSO if is_person else _WHOLE, None))
    for box, (window, side) in product(boxes[things[:closer]], looks):
        corners = np.tile(box[:2], 2) + np.tile(sizes(box[None])[0], 2) * window
        lines += lines_within(scene, to_pixels(corners, scene.width, scene.height), side)
    lines = [line for line in lines if not _is_cut_off(line, lines)]
    places = as_boxes([line.box for line in lines])
    holds = inside(places, boxes).T > _WITHIN
    if is_person:  # A whole figure is now and then read as one letter.
        lone = np.array([len(line.text) < 2 for line in lines], bool)
        holds &= ~(lone & (sizes(places)[:, 1] > sizes(boxes)[:, 1:] / 2))
    if found := [row for row in things if distinct[row] > 0 and not _is_lettering(claim)]:
        owners = np.array(found)[_misfit(places, boxes[found], holds[found]).argmin(axis=0)]
        holds &= candidates.same[:, owners] | ~holds[found].any(axis=0)
    own = [tuple(lines[at] for at in np.flatnonzero(row)) for row in holds]
    readings = {each: _Reading(each, lettering.best_match(claim.word, each)) for each in set(own)}
    return [readings[each] for each in own]


def _tightest(readings: list[_Reading], candidates: Candidates, noun: Array) -> list[_Reading]:
    """Where the writing is itself the thing, only the closest box round its lines has it."""
    said = np.array([each.match.logit > 0 for each in readings])
    size = np.where(said & (noun > 0), areas(candidates.pixels), np.inf)
    places = as_boxes(
        [each.match.lines[0].box if each.match.lines else (0,) * 4 for each in readings]
    )
    kept = nms(iou(places, places) > 0.3, -size)
    return [
        x if at in kept or not said[at] else x._replace(match=Match(NOT_SAID))
        for at, x in enumerate(readings)
    ]


def _misfit(lines: Array, boxes: Array, holds: Array) -> Array:
    """(boxes, lines) a line is on one instance only: the tightest, and where it is most central."""
    aside = abs(centres(lines)[:, 0] - centres(boxes)[:, :1]) / (sizes(boxes)[:, :1] + 1)
    return np.where(holds, 4 * aside + np.log(areas(boxes) + 1)[:, None], np.inf)


def _is_cut_off(line: Line, lines: list[Line]) -> bool:
    """Whether it is part of a longer number, which another look read whole."""
    if not line.text.isdecimal():
        return False
    longer = (
        x for x in lines if x.text.isdecimal() and x.text != line.text and line.text in x.text
    )
    boxes = as_boxes([each.box for each in longer if each.confidence >= _LEGIBLE])
    return bool((inside(as_boxes(line.box), boxes) > _WITHIN).any())


def _blocks(scene: Scene) -> Array:
    """(N, 4) the box of each line, and of each run of lines that stand one under the other."""
    from scipy.sparse.csgraph import connected_components

    lines = written_lines(scene) if was_read(scene) else ()  # A tile is not read again.
    boxes = as_boxes([line.box for line in lines if line.text])
    reach = boxes + sizes(boxes)[:, 1:] * (-0.5, -0.5, 0.5, 0.5)
    count, block = connected_components(iou(reach, reach) > 0) if len(boxes) else (0, [])
    joined = [union(boxes[block == each]) for each in range(count) if np.sum(block == each) > 1]
    return np.vstack([boxes, as_boxes(joined)])


def _is_text(claim: Claim, candidates: Candidates) -> Scores:
    """Any box round a line is text. A line's own box may also stand for a sign, unless it is on
    an object, such as a bus or a person."""
    blocks, boxes = _blocks(candidates.scene), candidates.pixels
    if claim.word == WRITING_NOUN:
        holds = inside(blocks, boxes).max(axis=0, initial=0) > _WITHIN
        logits = np.where(holds, 2 + 4 * iou(boxes, blocks).max(axis=1, initial=0), FLOOR)
    else:
        seen = unpack(candidates.scene)
        objects = seen.detections[seen.classes.max(axis=1) > 0] * seen.extent
        free = blocks[inside(blocks, objects).max(axis=1, initial=0) < _WITHIN]
        overlap = iou(boxes, free).max(axis=1, initial=0)
        logits = np.where(overlap > thresholds.SAME_BOX, overlap, FLOOR)
    return Scores(logits.astype(np.float32), distinct=logits.astype(np.float32))
