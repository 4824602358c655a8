"""Photos with words for each as a whole: a folder for each label, a table, or COCO JSON."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError, reported
from veriground.datasets.annotations import Caption, Photo, read_json
from veriground.datasets.cases import locate
from veriground.datasets.rows import Row, read_rows
from veriground.media.folders import is_system_folder

log = logging.getLogger(__name__)

IMAGE_COLUMNS = ("image", "file", "filename", "file_name", "path", "image_path", "photo")
NO_TAG = frozenset(("none", "other", "others", "negative", "negatives", "background"))
"""Labels for counter-examples."""

_TAG_COLUMNS = ("tags", "tag", "labels", "label", "class", "classes", "keywords")
_CAPTION_COLUMNS = ("caption", "captions")
_TABLES = (".csv", ".tsv", ".jsonl", ".json")
_CLUTTER = ("thumbs.db", "desktop.ini")


def tag_name(text: str) -> str:
    return " ".join(text.replace("_", " ").casefold().split())


def read_tagged(source: Path, images: Path | None = None) -> list[Photo]:
    """A photo that is listed twice gets the words of both. `images` is where a file's lie."""
    if source.is_dir():
        tables = [each for each in _entries(source) if each.suffix.lower() in _TABLES]
        if len(tables) > 1:
            raise InputError(f"{source}: holds {tables[0].name} and {tables[1].name}; name one")
        found = read_tagged(tables[0], images) if tables else _from_folders(source)
    elif source.suffix.lower() == ".json":
        found = _from_coco(source, images)
    else:
        rows = read_rows(source, (IMAGE_COLUMNS, _TAG_COLUMNS + _CAPTION_COLUMNS))
        found = [_from_row(row, source, images or source.parent) for row in rows]
    if not found:
        raise InputError(f"{source}: holds no photos")
    return _merged(found)


def _merged(photos: list[Photo]) -> list[Photo]:
    by_path = defaultdict(list)
    for photo in photos:
        by_path[photo.path].append(photo)
    return [
        Photo(
            path,
            tuple(caption for each in same for caption in each.captions),
            tags=frozenset(tag for each in same for tag in each.tags or ()) - NO_TAG,
        )
        for path, same in by_path.items()
    ]


def _photo(path: Path, tags: Iterable[str] = (), captions: Iterable[str] = ()) -> Photo:
    texts = tuple(Caption(each.strip()) for each in captions if each.strip())
    return Photo(path, texts, tags=frozenset(filter(None, map(tag_name, tags))))


def _entries(folder: Path) -> list[Path]:
    shown = (each for each in folder.iterdir() if not each.name.startswith("."))
    shown = (each for each in shown if not is_system_folder(each.name))
    return sorted(each for each in shown if each.name.lower() not in _CLUTTER)


def _files(folder: Path) -> list[Path]:
    """A link to a folder is followed only at the top, where it cannot make a loop."""
    found = []
    for each in _entries(folder):
        found += _files(each) if each.is_dir() and not each.is_symlink() else [each]
    return found


def _from_folders(source: Path) -> list[Photo]:
    """Every file counts, whatever its name ends in; those that are no picture are skipped later."""
    folders = [each for each in _entries(source) if each.is_dir()]
    if folders and (loose := len(_entries(source)) - len(folders)):
        log.warning("Skipped %d in %s that lie in no label's folder", loose, source)
    return [
        _photo(path, [folder.resolve().name if folder is source else folder.name])
        for folder in folders or [source]
        for path in _files(folder)
    ]


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [str(each) for each in values if each is not None]


def _from_row(row: Row, source: Path, images: Path) -> Photo:
    name, tags = row.first(IMAGE_COLUMNS), _texts(row.first(_TAG_COLUMNS))
    spilt = row.extra and list(row.fields)[-1] in _TAG_COLUMNS  # a.jpg,cat,dog
    if (row.error and not spilt) or not isinstance(name, str) or not name:
        raise InputError(f"{source}: line {row.line}: {row.error or 'the image is missing'}")
    if not row.fields.keys() & {*_TAG_COLUMNS, *_CAPTION_COLUMNS} and source.suffix == ".jsonl":
        raise InputError(f'{source}: line {row.line}: needs "tags" or "caption"')
    tags = [tag.strip(" \t[]'\"") for tag in re.split(r"[;,|\n]", ";".join([*tags, *row.extra]))]
    return _photo(locate(name, images), tags, _texts(row.first(_CAPTION_COLUMNS)))


def _from_coco(source: Path, images: Path | None) -> list[Photo]:
    """Instances give their categories as tags, and their boxes are not read."""
    data = read_json(source)
    with reported(f"{source}: not in COCO's format", KeyError, TypeError, AttributeError):
        names = {each["id"]: str(each["name"]) for each in data.get("categories", ())}
        files = {each["id"]: str(each["file_name"]) for each in data["images"]}
        near, split = source.parent, source.stem.rpartition("_")[2]
        places = [near, near / "images", near.parent / split, near.parent / "images", near.parent]
        folder = images or max(
            places, key=lambda at: sum(locate(name, at).exists() for name in [*files.values()][:20])
        )
        found = [_photo(locate(name, folder)) for name in files.values()]
        for row in data["annotations"]:
            tags = [names[row["category_id"]]] if "category_id" in row else []
            path = locate(files[row["image_id"]], folder)
            found.append(_photo(path, tags, _texts(row.get("caption"))))
    return found
