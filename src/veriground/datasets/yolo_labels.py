"""YOLO labels: a text file for each photo, with class names in data.yaml or classes.txt."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from veriground.core.errors import InputError, reported
from veriground.datasets.annotations import locate
from veriground.datasets.object_labels import Label, LabelledPhoto, LabelSet, around
from veriground.datasets.text import EDGES, read_lines
from veriground.media.folders import PHOTOS, list_folder

log = logging.getLogger(__name__)

YAML = (".yaml", ".yml")
_NAME_FILES = ("data.yaml", "dataset.yaml", "classes.txt", "*.names", "*.yaml", "*.yml")
_PARTS = ("train", "val", "test")
_MOST_CLASSES = 100_000
_MOST_SHARE = 1.5
"""Coordinates are shares of the picture. One beyond this is taken to be in pixels."""


def read_yolo_labels(source: Path, images: Path | None) -> LabelSet:
    """`source` is a data.yaml, a file of class names, or a folder of labels or of the whole set."""
    source = _plain(source)
    folder, names_file = (
        (source, _names_file(source)) if source.is_dir() else (source.parent, source)
    )
    config = _config(names_file) if names_file.suffix.lower() in YAML else {}
    names = _names(names_file, config)
    parts = dict(_listed(config, names_file.parent))
    if images or not parts:
        beside = (folder / "images", _swapped(folder, "labels", "images"), folder)
        root = _plain(images or next(each for each in beside if each.is_dir()))
        paths = _photos_in(root)
    else:
        paths, root = list(parts), Path(os.path.commonpath([each.parent for each in parts]))
    # A number that is skipped keeps its place, so that a corrected copy has the same numbers.
    numbers = {names.get(number, f"unused_{number}"): number for number in range(max(names) + 1)}
    found, unlabelled = LabelSet("yolo", root, numbers, []), 0
    for path in paths:
        file = _label_file(path, root, folder)
        unlabelled += file is None
        try:
            labels = list(_labels(file, names, "kpt_shape" in config)) if file else []
        except InputError as error:
            found.faults.append(str(error))
        else:
            found.photos.append(LabelledPhoto(path, (1, 1), labels, part=parts.get(path, "")))
    if unlabelled == len(paths):
        raise InputError(
            f"{folder}: has no labels for the photos in {root}, such as {paths[0].stem}.txt"
        )
    if found.faults and not any(photo.labels for photo in found.photos):
        raise InputError(found.faults[0])
    if unlabelled:
        log.warning("%d photos have no label file, and are taken to show no object", unlabelled)
    return found


def _plain(path: Path) -> Path:
    """Absolute, with links left as they are: a linked photo's label lies beside the link."""
    return Path(os.path.normpath(path.absolute()))


def _photos_in(folder: Path) -> list[Path]:
    return [folder / file.name for file in list_folder(folder, PHOTOS).files]


def _names_file(folder: Path) -> Path:
    for place in (folder, *folder.parents[:2]):
        for pattern in _NAME_FILES:
            for file in sorted(place.glob(pattern)):
                if file.suffix not in YAML or "names" in _config(file):
                    return file
    raise InputError(f"{folder}: YOLO labels need their class names, in data.yaml or classes.txt")


def _config(path: Path) -> dict[str, Any]:
    """Every value is text, so that a class called "no" or "007" keeps its name."""
    try:
        config = yaml.load("".join(read_lines(path)).rstrip(EDGES), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f"line {mark.line + 1}: " if mark else ""
        raise InputError(f"{path}: {line}not valid YAML: {getattr(error, 'problem', '')}") from None
    return config if isinstance(config, dict) else {}


def _names(path: Path, config: dict[str, Any]) -> dict[int, str]:
    if path.suffix.lower() not in YAML:
        listed: Any = "\n".join(line.strip(EDGES) for line in read_lines(path)).strip().split("\n")
        if re.fullmatch(r"\d+(\s+[-+.\de]+){4,}", listed[0]):
            raise InputError(f"{path}: holds one photo's labels; give their folder, or data.yaml")
        listed = [name for name in listed if name]
    else:
        listed = config.get("names")
    with reported(f"{path}: the keys of names must be class numbers", ValueError):
        pairs = listed.items() if isinstance(listed, dict) else enumerate(listed or ())
        names = {int(number): name for number, name in pairs}
    if isinstance(listed, str) or not names or not all(isinstance(n, str) for n in names.values()):
        raise InputError(f"{path}: has no list of class names")
    if not 0 <= min(names) <= max(names) < _MOST_CLASSES:
        raise InputError(f"{path}: class numbers must lie from 0 to {_MOST_CLASSES - 1:,}")
    first = {name: number for number, name in reversed(names.items())}
    return {n: name if first[name] == n else f"{name} ({n})" for n, name in names.items()}


def _listed(config: dict[str, Any], folder: Path) -> Iterator[tuple[Path, str]]:
    """Each photo that a data.yaml names, with its part. Its `path` is often that of another
    computer, and Roboflow begins each entry with a "../" too many."""
    bases = locate(str(config.get("path", "")), folder), folder
    for part in reversed(_PARTS):  # If val is train again, it is train.
        entries = config.get(part) or []
        for entry in map(str, entries if isinstance(entries, list) else [entries]):
            places = [locate(each, b) for each in (entry, entry.removeprefix("../")) for b in bases]
            place = next((_plain(each) for each in places if each.exists()), None)
            if place and place.suffix == ".txt":
                lines = filter(None, (line.strip(EDGES) for line in read_lines(place)))
                yield from ((_plain(locate(line, place.parent)), part) for line in lines)
            elif place and place.is_dir() and any(place.iterdir()):
                yield from ((each, part) for each in _photos_in(place))


def _swapped(path: Path, old: str, new: str) -> Path:
    """With the last folder of the old name changed, as Ultralytics finds a photo's labels."""
    before, found, after = f"{path.as_posix()}/".rpartition(f"/{old}/")
    return Path(f"{before}/{new}/{after}") if found else path


def _label_file(photo: Path, root: Path, folder: Path) -> Path | None:
    within, usual = photo.relative_to(root), _swapped(photo, "images", "labels")
    places = [folder / "labels" / within, folder / within]
    places += [each for each in (usual, photo) if each.is_relative_to(folder)]
    places += [folder / "labels" / photo.name, folder / photo.name, usual, photo]
    return next((file for each in places if (file := each.with_suffix(".txt")).is_file()), None)


def _labels(file: Path, names: dict[int, str], has_keypoints: bool) -> Iterator[Label]:
    for number, line in enumerate(read_lines(file), 1):
        if text := line.partition("#")[0].strip(EDGES):
            with reported(f"{file}: line {number}", ValueError):
                yield _label(text, names, has_keypoints)._replace(id=number)


def _label(text: str, names: dict[int, str], has_keypoints: bool) -> Label:
    """A box, perhaps with a confidence after it, or a polygon."""
    decimal_commas = len(text.split()) > 4 and ", " not in text
    try:
        first, *rest = map(float, text.replace(",", "." if decimal_commas else " ").split())
        values = np.array(rest[:4] if has_keypoints else rest[: len(rest) // 2 * 2])
        if len(values) < 4 or not np.isfinite(values).all():
            raise ValueError
    except ValueError:
        raise ValueError("expected a class number, then x, y, width and height") from None
    if first not in names:
        raise ValueError(f"class {first:g} has no name; there are {len(names)}, counted from 0")
    if values.max() > _MOST_SHARE:
        raise ValueError("coordinates must be shares of the picture, from 0 to 1, not pixels")
    if len(values) > 4:
        return Label(names[int(first)], around(points := values.reshape(-1, 2)), [points])
    x, y, width, height = values.tolist()
    return Label(names[int(first)], (x - width / 2, y - height / 2, x + width / 2, y + height / 2))
