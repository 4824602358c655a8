"""The captions from which a review's words were mined. They lie beside it, for the page to show."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from veriground.core.files import write_atomically
from veriground.datasets.annotations import Photo
from veriground.datasets.reviews import relative
from veriground.datasets.tags import read_tagged


def captions_beside(review: Path) -> Path:
    return review.with_name(f"{review.stem}.captions.jsonl")


def write_captions(review: Path, photos: Iterable[Photo]) -> None:
    """As a table of `image` and `caption`."""
    rows = (
        {"image": relative(photo.path, review), "caption": caption.text}
        for photo in photos
        for caption in photo.captions
    )
    write_atomically(captions_beside(review), "".join(json.dumps(row) + "\n" for row in rows))


def read_captions(review: Path) -> dict[Path, list[str]]:
    """By each photo's resolved path. A review that was not mined has none."""
    found: dict[Path, list[str]] = defaultdict(list)
    table = captions_beside(review)
    for photo in read_tagged(table, None) if table.is_file() else ():
        found[photo.path.resolve()] += [caption.text for caption in photo.captions]
    return dict(found)
