"""The classes that `label` is asked for. Each has one phrase or several."""

from collections.abc import Sequence

import numpy as np

from veriground.core.boxes import as_boxes, iou, nms
from veriground.core.errors import InputError
from veriground.datasets.exports import Finding

_SAME_OBJECT = 0.6
"""Boxes of two phrases with at least this IoU are taken to be on one object."""


def classes_of(typed: Sequence[str]) -> dict[str, list[str]]:
    """Each class's name to its phrases, from PHRASE or NAME=PHRASE."""
    classes: dict[str, list[str]] = {}
    for text in typed:
        name, _, phrase = (part.strip() for part in text.partition("="))
        if not name:
            raise InputError(f"{text!r}: each class needs a name")
        if (phrase := phrase if "=" in text else name) not in classes.setdefault(name, []):
            classes[name].append(phrase)
    return classes


def merged(findings: Sequence[Finding]) -> Finding:
    """A class's finding from those of its phrases, with each object boxed once.

    It is unsure if a phrase is unsure of an object that no other phrase has found.
    """
    if len(findings) == 1:
        return findings[0]
    rows = [(*box, number) for number, each in enumerate(findings) for box in each.boxes]
    score = max(each.score for each in findings)
    if not rows:
        return Finding("absent", score, [])
    corners, scores, phrases = zip(*rows, strict=True)
    found = np.array([findings[number].verdict == "found" for number in phrases])
    # One phrase's own boxes are distinct already, however much they overlap.
    clashes = iou(as_boxes(corners), as_boxes(corners)) >= _SAME_OBJECT
    kept = nms(clashes & np.not_equal.outer(phrases, phrases), found + np.array(scores))
    verdict = "found" if found[kept].all() else "unsure"
    return Finding(verdict, score, [(corners[row], scores[row]) for row in kept])
