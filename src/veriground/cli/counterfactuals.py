"""Write every false variant of each caption about people, as cases that evaluate reads.

One attribute or colour is changed to one that no caption of the photo mentions.
"""

import json
import logging
from argparse import ArgumentParser, Namespace
from collections import Counter, defaultdict

from veriground.cli import options
from veriground.core.errors import InputError
from veriground.core.files import replacing
from veriground.core.outputs import preserving
from veriground.datasets.captions import read_captioned
from veriground.datasets.mined import captions_beside, write_captions
from veriground.datasets.reviews import Item, read_items, read_review, relative, write_items
from veriground.evaluation.counterfactuals import cases, covered_by, present_in

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    sources = "a Flickr30k Entities, COCO or RefCOCO folder, COCO JSON, or a table"
    options.add_path(parser, "captions", f"{sources} of image and caption")
    options.add_path(parser, "--out", "where the cases go", "CASES.jsonl", required=True)
    options.add_split(parser)
    options.add_images(parser)
    options.add_path(parser, "--review", "corrections: rows of image, word and present", "FILE")
    mined = "also write the words taken as present, as a review file"
    options.add_path(parser, "--mined", mined, "FILE")
    options.add_encoding(parser)


def run(arguments: Namespace) -> int:
    source, out, mined = arguments.captions, arguments.out, arguments.mined
    options.check_output(out, source, arguments.review)
    options.check_output(mined, source, arguments.review, out)
    options.check_output(mined and captions_beside(mined), source, arguments.review, out)
    if mined and mined.is_file() and b'"reviewed"' in mined.read_bytes():
        raise InputError(f"{mined}: holds a review's answers; give it as --review")
    photos = read_captioned(source, arguments.split, arguments.images)
    review = read_review(arguments.review) if arguments.review else {}
    for path in sorted(review.keys() - {photo.path.resolve() for photo in photos}):
        raise InputError(f"{arguments.review}: {path} is not among the photos of {source}")
    for word in sorted({word for each in review.values() for word in each if not covered_by(word)}):
        log.warning('%s: "%s" is none of the words that are varied', arguments.review, word)
    of_people = defaultdict(set)  # The page asks only about people and what they wear.
    for item in read_items(arguments.review) if arguments.review else ():
        if item.reviewed:
            of_people[item.path].add(item.phrase)
    reviewed = [(photo, review.get(photo.path.resolve(), {})) for photo in photos]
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
    true, false = counts[True], counts[False]
    log.info("%d true and %d false cases from %d photos in %s", true, false, len(photos), out)
    return 0
