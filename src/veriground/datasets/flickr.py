"""Flickr30k Entities: Sentences/, Annotations/, a list for each split, and the images."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from veriground.core.errors import InputError, reported
from veriground.datasets.annotations import Caption, Corners, Mention, Photo, expect
from veriground.datasets.text import read_text

_MENTION = re.compile(r"\[/EN#(\d+)/(\S+) ([^\]]*)\]")
_IMAGE_FOLDERS = ("flickr30k-images", "flickr30k_images", "images")


def read_flickr(folder: Path, split: str) -> list[Photo]:
    expect(folder, "Flickr30k Entities", "Sentences", "Annotations", f"{split}.txt")
    places = [parent / name for parent in (folder, folder.parent) for name in _IMAGE_FOLDERS]
    images = next((place for place in places if place.is_dir()), None)
    if images is None:
        raise InputError(f"{folder}: the photos are expected in {places[0]}")
    names = read_text(folder / f"{split}.txt").split()
    return [_photo(folder, name, images / f"{name}.jpg") for name in names]


def _photo(folder: Path, name: str, image: Path) -> Photo:
    boxes = _boxes(folder / "Annotations" / f"{name}.xml")
    captions = []
    lines = read_text(folder / "Sentences" / f"{name}.txt").splitlines()
    for line in filter(str.strip, lines):
        mentions = []
        for match in _MENTION.finditer(line):
            chain, types, phrase = match.groups()
            start = len(_MENTION.sub(r"\3", line[: match.start()]))
            found = tuple(boxes.get(chain, ()))
            mentions.append(Mention(phrase, found, chain, types.split("/")[0], start))
        captions.append(Caption(_MENTION.sub(r"\3", line).rstrip(), tuple(mentions)))
    return Photo(image, tuple(captions))


def _boxes(path: Path) -> dict[str, list[Corners]]:
    boxes = defaultdict(list)
    with reported(f"{path}: not a Flickr30k annotation", ElementTree.ParseError, ValueError):
        for thing in ElementTree.fromstring(read_text(path)).iter("object"):
            if (box := thing.find("bndbox")) is not None:
                corners = (box.findtext(tag, "") for tag in ("xmin", "ymin", "xmax", "ymax"))
                x1, y1, x2, y2 = (float(value) - 1 for value in corners)  # They count from 1.
                for chain in thing.iter("name"):
                    boxes[chain.text or ""].append((x1, y1, x2, y2))
    return boxes
