"""The work that the label check does on each photo, here or on a Ray worker."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from veriground.checks.class_scores import ClassScores, class_scores, looks
from veriground.checks.suspects import Labels, suspects
from veriground.core.boxes import Array, as_boxes, inside, iou, sizes
from veriground.core.errors import InputError
from veriground.datasets.object_labels import LabelledPhoto
from veriground.grounding.grounder import Grounder
from veriground.vision.scene import Scene

_TURNS = {
    5: [[0, 1, 0], [1, 0, 0]],
    6: [[0, -1, 1], [1, 0, 0]],
    7: [[0, -1, 1], [-1, 0, 1]],
    8: [[0, 1, 0], [-1, 0, 1]],
}
"""For each EXIF orientation that swaps the sides: from stored to upright, both as shares."""
_SAME_SHAPE = 0.03
_LEAST_INSIDE, _DUPLICATE = 0.8, 0.95


def job_of(photo: LabelledPhoto) -> dict[str, Any]:
    """As JSON values."""
    return {
        "path": str(photo.path),
        "size": photo.size,
        "labels": [(label.name, label.box) for label in photo.labels],
        "crowds": [(label.name, label.box) for label, _ in photo.crowds],
    }


def _to_upright(path: Path, stated: tuple[float, float] | None, size: tuple[int, int]) -> Array:
    """(2, 3) the affine map from a label file's coordinates to pixels of the upright photo.

    Some tools label a turned photo as it is stored, which shows in the size that they state.
    """
    stated, turn = stated or size, [[1, 0, 0], [0, 1, 0]]
    shape, upright = np.log(stated[0] / stated[1]), np.log(size[0] / size[1])
    if tuple(stated) != (1, 1) and abs(shape - upright) > _SAME_SHAPE:
        try:
            with Image.open(path) as image:
                orientation = image.getexif().get(ExifTags.Base.Orientation)
        except (OSError, Image.DecompressionBombError):
            orientation = None
        if orientation not in _TURNS or abs(shape + upright) > _SAME_SHAPE:
            said = f"its labels are for {stated[0]:g}x{stated[1]:g}"
            raise InputError(f"{path}: is {size[0]}x{size[1]} pixels, but {said}")
        turn = _TURNS[orientation]
    return np.asarray(np.diag(size) @ turn @ np.diag([1 / stated[0], 1 / stated[1], 1]))


def mapped(points: Any, matrix: Any) -> Array:
    """(N, 2) points under a (2, 3) affine map."""
    matrix = np.asarray(matrix)
    return np.asarray(np.reshape(points, (-1, 2)) @ matrix[:, :2].T + matrix[:, 2])


def mapped_box(box: Any, matrix: Any) -> list[float]:
    return list(np.sort(mapped(box, matrix), axis=0).ravel().round(2).tolist())


def _defects(labels: list[Any], boxes: Array, size: tuple[int, int]) -> dict[int, str]:
    """The labels that are wrong whatever the photo shows."""
    found, overlap = {}, iou(boxes, boxes)
    visible = inside(boxes, as_boxes([0, 0, *size]))[:, 0]
    for at, (name, (x1, y1, x2, y2)) in enumerate(labels):
        twins = np.flatnonzero(overlap[at, :at] > _DUPLICATE)
        if x2 <= x1 or y2 <= y1 or sizes(boxes)[at].max() < 1:
            found[at] = "no area"
        elif visible[at] < _LEAST_INSIDE:
            found[at] = "outside"
        elif any(labels[twin][0] == name for twin in twins):
            found[at] = "duplicate"
    return found


def examine(grounder: Grounder, phrases: Mapping[str, str], job: dict[str, Any]) -> dict[str, Any]:
    """`phrases` are those of the classes that are judged by name."""
    try:
        scene = grounder.encode(job["path"])
        return evidence(scene, class_scores(grounder, scene, [*phrases.values()]), [*phrases], job)
    except InputError as error:
        return {"error": str(error)}


def evidence(
    scene: Scene, scores: ClassScores, names: list[str], job: dict[str, Any]
) -> dict[str, Any]:
    """The photo's `size`, the `matrix` to its pixels, its `suspects` and its labels' `looks`."""
    size, labels, rows = scores.size, job["labels"], {name: at for at, name in enumerate(names)}
    matrix = _to_upright(Path(job["path"]), job["size"], size)
    boxes = as_boxes(np.clip([mapped_box(box, matrix) for _, box in labels], -1e9, 1e9))
    defects, clipped = _defects(labels, boxes, size), as_boxes(boxes.clip(0, size * 2))
    sound = [at for at in range(len(labels)) if at not in defects]
    crowds = [(rows[n], np.array(mapped_box(b, matrix))) for n, b in job["crowds"] if n in rows]
    classes = np.array([rows.get(labels[at][0], -1) for at in sound], int)
    found = suspects(scores, Labels(clipped[sound], classes), crowds)
    for each in found:
        each["features"] = {key: round(value, 3) for key, value in each["features"].items()}
        each |= {"label": sound[each["label"]]} if "label" in each else {}
        each |= {"class": names[each["class"]]} if "class" in each else {}
    for at, defect in defects.items():
        found.append({"kind": defect, "label": at})
        if defect == "outside" and sizes(clipped)[at].min() > 1:
            found[-1]["box"] = clipped[at].tolist()
    stored = zip(sound, map(_stored, looks(scene, clipped[sound])), strict=True)
    return {"size": size, "matrix": matrix.tolist(), "suspects": found, "looks": list(stored)}


def _stored(look: Array) -> str:
    return base64.b64encode((look * 127 / np.abs(look).max()).round().astype(np.int8)).decode()


def look_of(encoded: str) -> Array:
    """The unit vector that `evidence` stored."""
    vector = np.frombuffer(base64.b64decode(encoded), np.int8).astype(np.float32)
    return np.asarray(vector / np.linalg.norm(vector))
