"""Are the false captions false? A sample to review, and what its verdicts say."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

from veriground.audit.captions import SETS
from veriground.audit.questions import captions_of
from veriground.audit.statistics import wilson
from veriground.audit.store import Row
from veriground.datasets.reviews import Item, read_items, write_items

log = logging.getLogger(__name__)

SAMPLE = 200
_EXAMPLES = 8


def _false_captions(samples: Sequence[Row]) -> list[tuple[Row, Row]]:
    return [(s, each) for s in samples for each in captions_of(s) if each["set"] in SETS]


def draw_sample(samples: Sequence[Row], path: Path, count: int, seed: int) -> None:
    """Of context swaps, as in the paper: an object swap names nothing that is annotated.

    An existing file only ever grows, so that no verdict is lost.
    """
    old = read_items(path) if path.exists() else []
    pool = {
        (sample["image"], caption["phrase"]): sample["phrase"]
        for sample, caption in _false_captions(samples)
        if caption["set"] == "context" and Path(sample["image"]).is_file()
    }
    taken = {(item.path.name, item.phrase) for item in old}
    order = random.Random(seed).sample(sorted(pool), len(pool))
    new = [
        Item(Path(image), phrase, None, original=pool[image, phrase])
        for image, phrase in order
        if (Path(image).resolve().name, phrase) not in taken
    ][: max(count - len(old), 0)]
    if new:
        write_items(path, old + new)


def validity(samples: Sequence[Row], path: Path) -> Row:
    items = read_items(path) if path.exists() else []
    captions = _false_captions(samples)
    ours = {(Path(s["image"]).resolve().name, each["phrase"]): s for s, each in captions}
    judged = [item for item in items if item.present is not None]
    matched = [(item, s) for item in judged if (s := ours.get((item.path.name, item.phrase)))]
    if strays := len(judged) - len(matched):
        log.warning("%s: %d verdicts are about captions that this run does not have", path, strays)
    plausible = [
        {"image": sample["image"], "phrase": item.phrase, "original": sample["phrase"]}
        for item, sample in matched
        if item.present
    ]
    return {
        "drawn": len(items),
        "reviewed": len(matched),
        "plausible": len(plausible),
        "truly_false": wilson(len(matched) - len(plausible), len(matched)),
        "examples": plausible[:_EXAMPLES],
    }
