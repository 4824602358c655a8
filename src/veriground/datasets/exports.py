"""Writes labelled photos as COCO JSON, a YOLO folder, Label Studio tasks or CSV."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from veriground.core.errors import InputError
from veriground.core.files import replacing
from veriground.core.outputs import YOLO_MARK, is_output, preserving, replacing_within
from veriground.core.result import Match
from veriground.datasets import label_studio
from veriground.datasets.labelled import Export, Labelled, Photos, one_ring, rings
from veriground.datasets.rows import write_csv

PARTS = ("train", "val")
Put = Callable[[Labelled, Path], None]
"""Places a photo's picture at a new path."""


@dataclass(frozen=True)
class DataSet:
    photos: Photos
    names: list[str]
    """Of the classes."""
    folder: Path
    """The photos' names are paths within it."""
    masks: bool = False
    parts: tuple[str, ...] = ()
    """Empty unless it is split."""
    ids: Sequence[int] = ()
    """Of the classes, in COCO. By default they count from 1."""
    credit: str = "Model-labelled by veriground"

    def only(self, part: str) -> "DataSet":
        """The photos of one part, with the ids that they have in the whole."""

        def photos() -> Iterator[Labelled]:
            for number, photo in _numbered(self):
                if photo.part == part:
                    yield replace(photo, origin=photo.origin._replace(id=number))

        return replace(self, photos=photos)


def _write_list(file: TextIO, rows: Iterable[Any]) -> None:
    file.write("[")
    file.writelines(f"{',' * bool(index)}\n{json.dumps(row)}" for index, row in enumerate(rows))
    file.write("\n]")


def _numbered(data: DataSet) -> Iterator[tuple[int | str, Labelled]]:
    for number, photo in enumerate(data.photos(), 1):
        yield number if photo.origin.id is None else photo.origin.id, photo


def _coco_image(number: int | str, photo: Labelled, ids: Sequence[int]) -> dict[str, Any]:
    """With the two keys in which LVIS says which classes were checked."""
    verdicts = [(n, each.verdict) for n, each in zip(ids, photo.findings.values(), strict=True)]
    row = {"id": number, "file_name": photo.name, "width": photo.width, "height": photo.height}
    crowded = [each.get("category_id") for each in photo.origin.crowds]
    return row | {
        "neg_category_ids": [n for n, each in verdicts if each == "absent" and n not in crowded],
        "not_exhaustive_category_ids": [n for n, each in verdicts if each == "unsure"],
    }


def _coco_annotations(data: DataSet, ids: Sequence[int]) -> Iterator[dict[str, Any]]:
    for image, photo in _numbered(data):
        for category, match in photo.instances():
            x1, y1, x2, y2 = match.box
            outline = rings(match) if data.masks else []
            yield {
                "image_id": image,
                "category_id": ids[category],
                "bbox": [x1, y1, round(x2 - x1, 2), round(y2 - y1, 2)],
                "area": (match.rle and match.rle.area) or round((x2 - x1) * (y2 - y1), 2),
                "iscrowd": 0,
                "segmentation": [ring.round(2).ravel().tolist() for ring in outline],
                "score": match.score,
            }
        yield from (each | {"image_id": image} for each in photo.origin.crowds)


def _coco(file: TextIO, data: DataSet) -> None:
    ids = data.ids or range(1, len(data.names) + 1)
    named = zip(ids, data.names, strict=True)
    lists = {
        "categories": ({"id": n, "name": name, "supercategory": ""} for n, name in named),
        "images": (_coco_image(*each, ids) for each in _numbered(data)),
        "annotations": (row | {"id": n} for n, row in enumerate(_coco_annotations(data, ids), 1)),
    }
    file.write(f'{{"info": {json.dumps({"description": data.credit})}, "licenses": []')
    for key, rows in lists.items():
        file.write(f',\n"{key}": ')
        _write_list(file, rows)
    file.write("}\n")


def _tasks(file: TextIO, data: DataSet) -> None:
    _write_list(file, (label_studio.task(p, data.folder.name, data.masks) for p in data.photos()))


def _csv(file: TextIO, data: DataSet) -> None:
    more = int(bool(data.parts))
    write_csv(
        file, ["image width height class verdict score x1 y1 x2 y2".split() + ["split"] * more]
    )
    for photo in data.photos():
        for name, finding in photo.findings.items():
            start = photo.name, photo.width, photo.height, name, finding.verdict
            rows: list[Any] = [(each.score, *each.box) for each in finding.matches]
            rows = rows or [(finding.score, *[None] * 4)]
            write_csv(file, ([*start, *row, *[photo.part] * more] for row in rows))


_FILES = {"coco": _coco, "label-studio": _tasks, "csv": _csv}


def check_place(export: Export, *inputs: Path) -> None:
    """Refuses, before any work is done, an output that cannot be written there."""
    out = export.out
    if export.format != "yolo" and out.resolve() in map(Path.resolve, inputs):
        raise InputError(f"{out}: is also an input or another output; choose another name")
    if export.format != "yolo":
        if out.is_dir():
            raise InputError(f"{out}: cannot be written: it is a folder")
    elif out.is_file() or (any(out.glob("[!.]*")) and not is_output(out)):
        raise InputError(f"{out}: exists and holds something else; choose another folder")


def _yolo_line(number: int, match: Match, photo: Labelled, masks: bool) -> str:
    """The class, then a polygon's corners or a box's centre and size, as shares of the picture."""
    x1, y1, x2, y2 = match.box
    centre, size = ((x1 + x2) / 2, (y1 + y2) / 2), (x2 - x1, y2 - y1)
    pairs = one_ring(match) if masks else np.array([centre, size])
    shares = (pairs / (photo.width, photo.height)).ravel()
    return " ".join([str(number), *(f"{share:.6f}" for share in shares)]) + "\n"


def _yolo(work: Path, data: DataSet, put: Put) -> None:
    for part in data.parts or ("",):
        for folder in ("images", "labels"):
            (work / folder / part).mkdir(parents=True, exist_ok=True)
    for photo in data.photos():
        put(photo, work / "images" / photo.part / photo.name)
        lines = (_yolo_line(*each, photo, data.masks) for each in photo.instances())
        (work / "labels" / photo.part / photo.name).with_suffix(".txt").write_text("".join(lines))
    # A trainer needs both train and val, even where they have to be one folder.
    places = dict.fromkeys(PARTS, "images") | {
        part: f"images/{part}" for part in data.parts if part
    }
    folders = "".join(f"{part}: {place}\n" for part, place in places.items())
    listed = json.dumps(data.names, ensure_ascii=False)  # JSON is also YAML.
    text = f"{YOLO_MARK}\n{folders}nc: {len(data.names)}\nnames: {listed}\n"
    (work / "data.yaml").write_bytes(text.encode(errors="replace"))


@contextmanager
def _text_file(path: Path, covers: Iterable[object]) -> Iterator[TextIO]:
    with (
        preserving(path, covers),
        replacing(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        yield file


def write(export: Export, data: DataSet, put: Put | None, sources: Collection[object]) -> None:
    """YOLO needs `put`; with it, the other formats get a folder of images.

    An earlier export is backed up if it was edited, or had other classes or `sources`.
    """
    out, covers = export.out, [*sources, *data.names]
    if export.format == "yolo" and put:
        with replacing_within(out, covers) as work:
            _yolo(work, data, put)
        # Ultralytics checks only the files' names and sizes before it trusts this copy of them.
        (out / "labels.cache").unlink(missing_ok=True)
        return
    if put:
        with replacing_within(export.images, sources) as work:
            for photo in data.photos():
                put(photo, work / photo.name)
    files = {out: data}
    if export.format == "coco":
        files |= {export.beside(part, out.suffix): data.only(part) for part in data.parts if part}
    for path, some in files.items():
        with _text_file(path, [export.format, *covers]) as file:
            _FILES[export.format](file, some)
    if export.format == "label-studio":
        with _text_file(export.beside("interface", ".xml"), data.names) as file:
            file.write(label_studio.interface(data.names, data.masks))
