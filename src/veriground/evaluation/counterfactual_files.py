"""Writes the false variants of a data set's captions as a file of cases."""

import json
import logging
from collections import Counter, defaultdict
from pathlib import Path

from veriground.core.errors import InputError
from veriground.core.files import PathLike, as_path, check_output, replacing
from veriground.core.outputs import preserving
from veriground.datasets.captions import read_captioned
from veriground.datasets.mined import captions_beside, write_captions
from veriground.datasets.reviews import Item, read_items, read_review, relative, write_items
from veriground.evaluation.counterfactuals import cases, covered_by, present_in

log = logging.getLogger(__name__)


def write_counterfactuals(
    captions: PathLike,
    out: PathLike,
    *,
    split: str = "val",
    images: PathLike | None = None,
    review: PathLike | None = None,
    mined: PathLike | None = None,
) -> dict[str, int]:
    """Writes each caption about people with its false variants, as cases that `evaluate` reads.

    Args:
        captions: A Flickr30k Entities, COCO or RefCOCO folder, COCO JSON, or a table of image
            and caption.
        out: The JSONL file of cases.
        split: Which split of a data set.
        images: Where the photos are, if not beside the file.
        review: Corrections, as rows of image, word and present.
        mined: Also writes here the words that were taken as present, as a review file.

    Returns:
        How many `true` and `false` cases there are, and from how many `photos`.
    """
    source, out, mined, verdicts = Path(captions), Path(out), as_path(mined), as_path(review)
    check_output(out, source, verdicts)
    check_output(mined, source, verdicts, out)
    check_output(mined and captions_beside(mined), source, verdicts, out)
    if mined and mined.is_file() and b'"reviewed"' in mined.read_bytes():
        raise InputError(f"{mined}: holds a review's answers; give it as --review")
    photos = read_captioned(source, split, as_path(images))
    corrections = read_review(verdicts) if verdicts else {}
    for path in sorted(corrections.keys() - {photo.path.resolve() for photo in photos}):
        raise InputError(f"{verdicts}: {path} is not among the photos of {source}")
    corrected = {word for each in corrections.values() for word in each}
    for word in sorted(each for each in corrected if not covered_by(each)):
        log.warning('%s: "%s" is none of the words that are varied', verdicts, word)
    of_people = defaultdict(set)  # The page asks only about people and what they wear.
    for item in read_items(verdicts) if verdicts else ():
        if item.reviewed:
            of_people[item.path].add(item.phrase)
    reviewed = [(photo, corrections.get(photo.path.resolve(), {})) for photo in photos]
    counts: Counter[object] = Counter()
    paths = [photo.path.resolve() for photo in photos]
    with preserving(out, paths), replacing(out) as temporary, temporary.open("w") as file:
        for photo, answers in reviewed:
            for case in cases(photo, answers, of_people[photo.path.resolve()]):
                counts[case["present"]] += 1
                print(json.dumps({"image": relative(photo.path, out), **case}), file=file)
        if not counts:
            raise InputError(f"{source}: no caption has a person word or a colour to vary")
    if mined:
        said = ((p, word) for p, answers in reviewed for word in sorted(present_in(p, answers)))
        with preserving(mined, paths):
            write_items(mined, (Item(photo.path, word, True, is_word=True) for photo, word in said))
        with preserving(captions_beside(mined), paths):
            write_captions(mined, photos)
    return {"true": counts[True], "false": counts[False], "photos": len(photos)}
