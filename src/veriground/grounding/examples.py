"""Phrases that stand for an example photo, and the engine that answers them."""

import zlib
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from veriground.core import thresholds
from veriground.core.boxes import Array, Box, areas, inside, iou, nms, sizes, to_pixels
from veriground.core.errors import InputError
from veriground.core.maths import probability, softmax
from veriground.core.result import Evidence, Match, Result
from veriground.grounding.answer import build_result
from veriground.grounding.duplicates import UNLABELLED
from veriground.grounding.engine import Engine
from veriground.grounding.explanation import Maps, Panel
from veriground.grounding.plan import Plan
from veriground.grounding.policy import Policy
from veriground.grounding.search import Searcher
from veriground.grounding.survey import Survey
from veriground.grounding.verification import checked_box
from veriground.language.query import Term, Thing
from veriground.media.images import ImageLike, read_frame
from veriground.scorers import example as scorer
from veriground.scorers.example import Looks
from veriground.scorers.scorer import Resources
from veriground.vision.candidates import same_instance
from veriground.vision.embeddings import WINDOWS, has_embeddings
from veriground.vision.scene import Scene
from veriground.vision.tiles import first_look, tiles_of

_SMALL = 0.03
"""An example that covers less of its photo is encoded from a crop."""
_CONTEXT = 1.0
"""How far that crop reaches beyond the box, in the box's longer sides."""
_NESTED = 0.5
"""A box with more of it inside the best one, or round it, is mostly a part or a group."""
_MOST_INSTANCES = 20
_NO_EMBEDDINGS = "An example needs SigLIP 2, which --fast and release 0.1.0 do not run."


class Example(NamedTuple):
    looks: Looks
    box: Box | None
    """In its own photo. None if the example is the picture as a whole, and not one thing."""

    @property
    def stamp(self) -> str:
        """Changes with the example's picture or box."""
        return f"{zlib.crc32(self.looks.meaning.tobytes()):08x} {self.box}"


def _closer(image: Scene | ImageLike, box: ArrayLike) -> tuple[Scene | ImageLike, Array, Box]:
    """What to encode for a box, the box as fractions of that, and the box as it was read."""
    shown = image if isinstance(image, Scene) else read_frame(image)
    extent = np.array([shown.width, shown.height] * 2)
    corners = checked_box(box, shown.width, shown.height)
    given, shares = to_pixels(corners[0], shown.width, shown.height), corners / extent
    picture = shown.crop() if isinstance(shown, Scene) else shown.pixels
    if areas(shares)[0] >= _SMALL or picture is None:
        return image, shares[0], given
    inner = shares * (picture.size * 2)
    reach = _CONTEXT * sizes(inner).max() * np.array([-1, -1, 1, 1])
    window = to_pixels(inner[0] + reach, *picture.size)
    crop = picture.crop(window)
    return crop, (inner[0] - window[:2] * 2) / (crop.size * 2), given


def read_example(
    encode: Callable[[ImageLike], Scene],
    resources: Resources,
    image: Scene | ImageLike,
    box: ArrayLike | None,
    whole: bool = False,
) -> Example:
    """Without a box it is the photo's main thing, or with `whole` the picture itself."""
    if resources.siglip is None:
        raise InputError("an example needs SigLIP 2; leave out --fast")
    image, shares, given = (image, None, None) if box is None else _closer(image, box)
    scene = image if isinstance(image, Scene) else encode(image)
    if not has_embeddings(scene):
        raise InputError("the example was encoded by an earlier release or with --fast")
    boxes, looks = scorer.looks_of(first_look(scene), resources)
    if shares is not None:
        return Example(scorer.example_at(shares * boxes[0, [2, 3, 2, 3]], boxes, looks), given)
    if whole:
        return Example(Looks(*(each[0] for each in looks)), None)
    main = scorer.main_box(boxes, looks)
    return Example(
        scorer.example_at(main, boxes, looks), to_pixels(main, scene.width, scene.height)
    )


def compared(example: Looks, scene: Scene, resources: Resources) -> tuple[Array, Array]:
    """The boxes of the Scene and of its tiles, in pixels, and their `scorers.example.features`."""
    found = []
    for tile in tiles_of(scene) or (None,):
        boxes, looks = scorer.looks_of(tile.scene if tile else scene, resources)
        rows = scorer.features(example, looks, areas(boxes) / areas(boxes)[0])
        kept = np.arange(len(boxes)) >= len(WINDOWS)
        if tile:
            boxes = boxes + tile.corner
            kept &= tile.holds(boxes, scene)
        found.append((boxes[kept], rows[kept]))
    return np.vstack([each[0] for each in found]), np.vstack([each[1] for each in found])


def instances(boxes: Array, where: Array) -> tuple[list[int], Array]:
    """One row for each distinct thing, best first, and the mean of the boxes around each."""
    rows = nms(same_instance(boxes), where, _MOST_INSTANCES)
    near = iou(boxes[rows], boxes) > thresholds.SAME_INSTANCE
    near[np.arange(len(rows)), rows] = True
    voted = softmax(np.where(near, where, -np.inf)) @ boxes
    apart = nms(same_instance(voted), where[rows])  # Two means may have come together.
    return [rows[each] for each in apart], voted[apart]


def _candidates(example: Example, scene: Scene, resources: Resources) -> list[Match]:
    """Best first. The first one's score is the picture's."""
    if example.box is None:
        looks = scorer.looks_of(first_look(scene), resources)[1]
        score = probability(scorer.picture_features(example.looks, looks) @ scorer.ALIKE)
        return [Match((0, 0, scene.width, scene.height), score)]
    boxes, features = compared(example.looks, scene, resources)
    where = features @ scorer.WHERE
    presence = scorer.presence_features(features, where) @ scorer.WHETHER
    rows, voted = instances(boxes, where)
    further = scorer.instance_features(features[rows], where[rows], presence, voted)
    nested = inside(voted, voted)
    apart = 1 + np.flatnonzero(np.maximum(nested[0], nested[:, 0])[1:] <= _NESTED)
    logits = [presence, *(further[apart] @ scorer.FURTHER + UNLABELLED).clip(None, presence)]
    pixels = (to_pixels(box, scene.width, scene.height) for box in (voted[0], *voted[apart]))
    return sorted(map(Match, pixels, map(probability, logits)), key=lambda each: -each.score)


def example_plan(phrase: str, known: bool = True) -> Plan:
    term = Term(phrase, (0, len(phrase)), phrase)
    return Plan(phrase, Thing(term, "thing"), known, () if known else (term,), (), {})


def _reason(example: Example, count: int) -> str:
    if example.box is None:
        return f"The picture is {'' if count else 'not '}like the example."
    subject = {0: "Nothing is", 1: "One thing is"}.get(count, f"{count} things are")
    return f"{subject} like the example, at {list(example.box)} in its photo."


class ExampleEngine(Engine):
    """Any other phrase is answered as usual."""

    def __init__(self, searcher: Searcher, examples: Mapping[str, Example]) -> None:
        super().__init__(searcher)
        self.examples = examples

    def plan(self, phrase: str) -> Plan:
        return example_plan(phrase) if phrase in self.examples else super().plan(phrase)

    def prepare(self, phrases: list[str]) -> None:
        super().prepare([phrase for phrase in phrases if phrase not in self.examples])

    def answer(self, scene: Scene, phrase: str, policy: Policy) -> Result:
        if (example := self.examples.get(phrase)) is None:
            return super().answer(scene, phrase, policy)
        if not has_embeddings(scene):
            plan, whole = example_plan(phrase, False), (0, 0, scene.width, scene.height)
            return build_result(scene, plan, policy, 0.5, [], whole, [], [], _NO_EMBEDDINGS)
        best, *others = _candidates(example, scene, self.searcher.resources)
        verdict = policy.verdict(best.score)
        further = [each for each in others if each.score >= policy.threshold]
        matches = [best, *further] if verdict == "found" else []
        holds = best.score >= policy.threshold
        evidence = [Evidence(phrase, (0, len(phrase)), "example", holds, best.score)]
        reason = "" if verdict == "unsure" else _reason(example, len(matches))
        plan, failed = example_plan(phrase), [phrase] * (verdict == "absent")
        return build_result(
            scene, plan, policy, best.score, matches, best.box, evidence, failed, reason
        )

    def doubtful_box(self, scene: Scene, phrase: str) -> Array | None:
        return None if phrase in self.examples else super().doubtful_box(scene, phrase)

    def _refuse(self, phrase: str, what: str) -> None:
        if phrase in self.examples:
            raise InputError(f"{phrase!r} is an example, which cannot be {what}")

    def verify(self, scene: Scene, phrase: str, box: Array, policy: Policy) -> Result:
        self._refuse(phrase, "verified on a box")
        return super().verify(scene, phrase, box, policy)

    def survey(self, scene: Scene, phrase: str, policy: Policy) -> Survey:
        self._refuse(phrase, "followed through a clip")
        return super().survey(scene, phrase, policy)

    def maps(self, scene: Scene, phrase: str, policy: Policy) -> tuple[Result, Maps, Panel | None]:
        self._refuse(phrase, "explained word by word")
        return super().maps(scene, phrase, policy)


def examples_of(engine: object) -> Mapping[str, Example]:
    return engine.examples if isinstance(engine, ExampleEngine) else {}
