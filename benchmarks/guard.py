"""What the guard does for other models, and how `verify` treats another person's box.

usage: python benchmarks/guard.py DATA SPLIT MODEL...
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np

from veriground import Grounder, Guard, open_model
from veriground.adapters.own import NounDetector
from veriground.adapters.protocol import open_picture
from veriground.core.boxes import as_boxes, iou
from veriground.datasets.cases import read_cases
from veriground.datasets.flickr import read_flickr
from veriground.grounding.grounder import encoder_of
from veriground.language import words
from veriground.language.parser import parse
from veriground.training.data.scenes import encode_all

_OPPOSED = {"man": {"woman", "girl"}, "boy": {"woman", "girl"}}
_OPPOSED |= {"woman": {"man", "boy"}, "girl": {"man", "boy"}}


def overlap(box: object, truths: object) -> float:
    return float(iou(as_boxes(box or []), as_boxes(truths)).max(initial=0))


def around(grounder: Grounder, name: str, cases: list, scenes: dict) -> None:
    model = NounDetector(grounder) if name == "noun-detector" else open_model(name)
    guard, kept, rejected, right = Guard(model, grounder), [], [], []
    for path, group in groupby(cases, lambda case: case.question.path):
        image, some = open_picture(path), list(group)
        image.info["scenes"] = {grounder: scenes[path]}
        phrases = [case.question.phrase for case in some]
        answers = zip(some, model.ground(image, phrases), guard.ground(image, phrases), strict=True)
        for case, before, after in answers:
            if not case.present:
                rejected.append(after.box is None)
            else:
                right.append(overlap(before.box, case.boxes) >= 0.5)
                kept += [after.box is not None] * right[-1]
    print(
        f"{name}: right {np.mean(right):.3f} of {len(right)}; "
        f"guarded, keeps {np.mean(kept):.3f} of those and rejects {np.mean(rejected):.3f}"
    )


def other_people(grounder: Grounder, data: Path, split: str, cases: list, scenes: dict) -> None:
    """The other person is one whom the captions call by a word of the other gender."""
    photos = {photo.path: photo for photo in read_flickr(data / "flickr30k", split)}
    own, other = [], []
    for path, phrase, boxes in {
        (c.question.path, c.question.phrase, c.boxes) for c in cases if c.present
    }:
        opposed, scene = _OPPOSED.get(parse(phrase).head.noun.word), scenes[path]
        mentions = [m for caption in photos[path].captions for m in caption.mentions]
        others = {
            m.boxes[0]
            for m in mentions
            if len(m.boxes) == 1
            and words.PEOPLE.get(m.phrase.lower().split()[-1]) in (opposed or ())
        }
        for box in (each for each in others if overlap(each, boxes) < 0.5):
            other.append(grounder.verify(scene, phrase, box).verdict == "absent")
        own.append(grounder.verify(scene, phrase, boxes[0]).verdict == "found")
    print(f"verify: accepts {np.mean(own):.3f} of {len(own)} on their own box")
    print(f"verify: rejects {np.mean(other):.3f} of {len(other)} on another person's")


def main(data: Path, split: str, *names: str) -> None:
    grounder, cases = Grounder.load(), read_cases(data / f"flickr-counterfactual-{split}.jsonl")
    cases.sort(key=lambda case: case.question.path)
    scenes = encode_all([case.question.path for case in cases], encoder_of(grounder))
    other_people(grounder, data, split, cases, scenes)
    for name in names:
        around(grounder, name, cases, scenes)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
