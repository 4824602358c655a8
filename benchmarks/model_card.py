"""The model card's figures that `veriground evaluate` does not give.

usage: python benchmarks/model_card.py DATA [WEIGHTS]    (needs the train extra)
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from veriground.datasets.ebay import read_ebay
from veriground.datasets.flickr import read_flickr
from veriground.grounding.model import Model
from veriground.grounding.search import Searcher
from veriground.language.words import COLOURS
from veriground.media.images import read_frame
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.runtime.text import TextEncoder
from veriground.scorers.colour import name_pixels
from veriground.training.data.labels import label
from veriground.training.data.scenes import encode_all
from veriground.vision.encoder import Encoder, thumbnail_of

PEOPLE = ("man", "woman", "boy", "girl")


def colour_names(data: Path, model: Model) -> None:
    """Every masked pixel counts, at the mask's own size."""
    right = []
    for swatch in read_ebay(data / "colour" / "ebay", "test"):
        names = name_pixels(model.colour.weights, thumbnail_of(read_frame(swatch.path).pixels))
        mask = Image.open(swatch.mask).convert("L")
        hits = Image.fromarray(names.argmax(axis=2) == COLOURS.index(swatch.colour))
        right.append(np.asarray(hits.resize(mask.size))[np.asarray(mask) > 127])
    pooled, each = np.concatenate(right).mean(), np.mean([one.mean() for one in right])
    print(f"eBay 010-012, {len(right)} photos: pixel accuracy {pooled:.3f}, by photo {each:.3f}")


def person_words(data: Path, searcher: Searcher) -> None:
    """On the annotated box of each test person whom the captions give just one of the words."""
    photos = read_flickr(data / "flickr30k", "test")
    scenes, rows = encode_all((each.path for each in photos), Encoder()), defaultdict(list)
    asked = [f"a {word}" for word in PEOPLE]
    for photo in photos:
        for subject in label(photo, searcher.model.entity.kinds).subjects:
            said = subject.attributes & {*PEOPLE}
            if len(said) == len(subject.boxes) == 1 and not subject.plural:
                searches = (
                    searcher.search(scenes[photo.path], p, boxes=subject.boxes) for p in asked
                )
                rows[said.pop()].append([each.head.claims[1].logits[0] for each in searches])
    for index, word in enumerate(PEOPLE):
        logits = np.array(rows[word])
        best = np.bincount(logits.argmax(axis=1), minlength=4) / len(logits)
        taken = ", ".join(f"{name} {share:.2f}" for name, share in zip(PEOPLE, best, strict=True))
        print(f"{word}, {len(logits)}: holds {(logits[:, index] > 0).mean():.2f}; best fit {taken}")


if __name__ == "__main__":
    folder, model = Path(sys.argv[1]), Model.load(*sys.argv[2:])
    searcher = Searcher(model, TextEncoder(), siglip=SiglipTextEncoder())
    colour_names(folder, searcher.model)
    person_words(folder, searcher)
