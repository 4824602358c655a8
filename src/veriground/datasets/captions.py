"""Photos with captions, from any of the sources that have them."""

from dataclasses import replace
from pathlib import Path

from veriground.core.errors import InputError
from veriground.datasets.annotations import Caption, Photo
from veriground.datasets.coco import read_coco
from veriground.datasets.flickr import read_flickr
from veriground.datasets.refcoco import read_refcoco
from veriground.datasets.tags import read_tagged


def read_captioned(source: Path, split: str, images: Path | None = None) -> list[Photo]:
    """A Flickr30k Entities, COCO or RefCOCO folder as published, a table, or COCO JSON."""
    if (source / "Sentences").is_dir():
        photos = read_flickr(source, split)
    elif any(source.glob("refs(*).p")):
        photos = [
            replace(photo, captions=tuple(Caption(each.phrase) for each in photo.expressions))
            for photo in read_refcoco(source, split, images)
        ]
    elif (source / "annotations").is_dir():
        photos = read_coco(source, split)
    else:
        photos = read_tagged(source, images)
    if not any(photo.captions for photo in photos):
        raise InputError(f"{source}: holds no captions")
    return photos
