"""Writes labelled photos as COCO JSON, a YOLO folder, Label Studio tasks or CSV."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TextIO
from urllib.parse import quote

from veriground.core.boxes import Box
from veriground.core.errors import InputError
from veriground.core.files import replacing
from veriground.core.outputs import YOLO_MARK, is_output, preserving, replacing_within
from veriground.datasets.rows import write_csv

_RECTANGLE = {"type": "rectanglelabels", "from_name": "label", "to_name": "image"}


class Finding(NamedTuple):
    """One class on one photo."""

    verdict: str
    score: float
    boxes: list[tuple[Box, float]]


@dataclass(frozen=True)
class Labelled:
    name: str
    """Its path within the folder of images."""
    path: Path
    width: int
    height: int
    findings: list[Finding]

    @property
    def is_sure(self) -> bool:
        return all(each.verdict != "unsure" for each in self.findings)

    def instances(self) -> Iterator[tuple[int, Box, float]]:
        for number, finding in enumerate(self.findings):
            yield from ((number, box, score) for box, score in finding.boxes)


Photos = Callable[[], Iterable[Labelled]]
Put = Callable[[Path, Path], None]


def _sure(photos: Photos) -> Iterator[Labelled]:
    """These formats cannot say "unsure": a class without a box is a negative."""
    return (each for each in photos() if each.is_sure)


def _write_list(file: TextIO, rows: Iterable[Any]) -> None:
    file.write("[")
    file.writelines(f"{',' * bool(index)}\n{json.dumps(row)}" for index, row in enumerate(rows))
    file.write("\n]")


def _coco(file: TextIO, photos: Photos, names: Sequence[str]) -> None:
    images = (
        {"id": number, "file_name": each.name, "width": each.width, "height": each.height}
        for number, each in enumerate(_sure(photos), 1)
    )

    def annotations() -> Iterator[dict[str, Any]]:
        found = ((n, *each) for n, p in enumerate(_sure(photos), 1) for each in p.instances())
        for number, (image, category, (x1, y1, x2, y2), score) in enumerate(found, 1):
            ids = {"id": number, "image_id": image, "category_id": category + 1}
            shape = {"bbox": [x1, y1, x2 - x1, y2 - y1], "area": (x2 - x1) * (y2 - y1)}
            yield ids | shape | {"iscrowd": 0, "segmentation": [], "score": score}

    file.write('{"info": {"description": "Model-labelled by veriground"}, "licenses": []')
    categories = ({"id": n, "name": name, "supercategory": ""} for n, name in enumerate(names, 1))
    lists = {"categories": categories, "images": images, "annotations": annotations()}
    for key, rows in lists.items():
        file.write(f',\n"{key}": ')
        _write_list(file, rows)
    file.write("}\n")


def _task(photo: Labelled, names: Sequence[str]) -> dict[str, Any]:
    results, size = [], (photo.width, photo.height)
    for number, (category, (x1, y1, x2, y2), score) in enumerate(photo.instances()):
        shape = x1, y1, x2 - x1, y2 - y1
        sides = zip(("x", "y", "width", "height"), shape, size * 2, strict=True)
        value: dict[str, Any] = {key: 100 * length / whole for key, length, whole in sides}
        value |= {"rotation": 0, "rectanglelabels": [names[category]]}
        region: dict[str, Any] = {"id": f"r{number}", **_RECTANGLE}
        region |= {"original_width": size[0], "original_height": size[1], "image_rotation": 0}
        results.append(region | {"score": score, "value": value})
    address = "/data/local-files/?d=" + quote(photo.name, errors="surrogateescape")
    prediction = {"model_version": "veriground", "result": results}
    return {"data": {"image": address}, "predictions": [prediction]}


def _label_studio(file: TextIO, photos: Photos, names: Sequence[str]) -> None:
    _write_list(file, (_task(each, names) for each in _sure(photos)))


def _csv(file: TextIO, photos: Photos, names: Sequence[str]) -> None:
    write_csv(file, ["image width height class verdict score x1 y1 x2 y2".split()])
    for photo in photos():
        for name, finding in zip(names, photo.findings, strict=True):
            start = photo.name, photo.width, photo.height, name, finding.verdict
            boxes: list[Any] = finding.boxes or [([None] * 4, finding.score)]
            write_csv(file, ([*start, score, *box] for box, score in boxes))


_FILES = {"coco": _coco, "label-studio": _label_studio, "csv": _csv}
FORMATS = ("coco", "yolo", "label-studio", "csv")


def check_yolo_folder(out: Path) -> None:
    if out.is_file() or (any(out.glob("[!.]*")) and not is_output(out)):
        raise InputError(f"{out}: exists and holds something else; choose another folder")


def _yolo(work: Path, photos: Photos, names: Sequence[str], put: Put) -> None:
    for folder in ("images", "labels"):
        (work / folder).mkdir()
    for photo in _sure(photos):
        put(photo.path, work / "images" / photo.name)
        wide, tall = photo.width, photo.height
        lines = (
            f"{number} {(x1 + x2) / 2 / wide:.6f} {(y1 + y2) / 2 / tall:.6f} "
            f"{(x2 - x1) / wide:.6f} {(y2 - y1) / tall:.6f}\n"
            for number, (x1, y1, x2, y2), _ in photo.instances()
        )
        (work / "labels" / photo.name).with_suffix(".txt").write_text("".join(lines))
    listed = json.dumps(list(names), ensure_ascii=False)  # JSON is also YAML.
    text = f"{YOLO_MARK}\ntrain: images\nval: images\nnc: {len(names)}\nnames: {listed}\n"
    (work / "data.yaml").write_bytes(text.encode(errors="replace"))


def images_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}-images")


def export(
    kind: str,
    out: Path,
    photos: Photos,
    names: Sequence[str],
    put: Put | None,
    sources: Collection[object],
) -> None:
    """`put` places a photo at a new path. YOLO needs it; the others then get a folder of images.

    An earlier export is backed up if it was edited, or had other classes or `sources`.
    """
    if kind == "yolo" and put:
        with replacing_within(out, [*sources, *names]) as work:
            _yolo(work, photos, names, put)
        # Ultralytics checks only the files' names and sizes before it trusts this copy of them.
        (out / "labels.cache").unlink(missing_ok=True)
        return
    if put:
        with replacing_within(images_beside(out), sources) as work:
            for photo in photos() if kind == "csv" else _sure(photos):
                put(photo.path, work / photo.name)
    with (
        preserving(out, [kind, *sources, *names]),
        replacing(out) as temporary,
        temporary.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        _FILES[kind](file, photos, names)
