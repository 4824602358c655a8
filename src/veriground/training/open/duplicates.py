"""Fits which of a noun's further boxes are things of their own, on photos with every one boxed."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from veriground.core.boxes import assigned
from veriground.grounding import proposers
from veriground.grounding.duplicates import Duplicates, likeliest_boxes
from veriground.grounding.nouns import scored_noun
from veriground.grounding.search import Searcher
from veriground.training.fitting import logistic_line
from veriground.training.open.looks import Boxed
from veriground.vision.scene import Scene

_FINDS = 0.45
"""A box that overlaps a thing so much is a box of it, if not a tight one."""


def train_duplicates(
    photos: Mapping[Path, Boxed], scenes: Mapping[Path, Scene], searcher: Searcher
) -> Duplicates:
    tables, true = [], []
    for path in sorted(photos.keys() & scenes.keys()):
        for phrase, truths in (each for each in photos[path].items() if len(each[1])):
            noun = searcher.planned(phrase, scene := scenes[path])[1].claims[0]
            candidates = proposers.proposed(scene, noun)
            scored = scored_noun(noun, candidates, searcher.calibration(scene))
            if scored.detections:
                rows, features = likeliest_boxes(scored, candidates)
                found = assigned(candidates.pixels[rows], truths, _FINDS)
                tables.append(features[1:])
                true += [each is not None for each in found[1:]]
    line = logistic_line(np.vstack(tables), np.array(true), np.ones(len(true)))
    return Duplicates({}, {"line": line})
