"""Fits the screen that tells whether a text says of a person what no picture shows.

usage: python scripts/build_people_screen.py

It is a ridge regression on SigLIP 2's vectors of people_screen_texts.txt and of the shipped nouns.
"""

from pathlib import Path

import numpy as np

from veriground.core.files import ASSETS
from veriground.grounding.model import DEFAULT_WEIGHTS
from veriground.language import lexicon
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.scorers.open.base import TextVectors
from veriground.scorers.open.people import PeopleScreen
from veriground.scorers.open.rivals import noun_text

RIDGE, NOUN_WEIGHT = 0.05, 0.1


def labelled_texts() -> dict[str, bool]:
    """Each text, to whether it is to be withheld."""
    texts, heading = {}, []
    for line in Path(__file__).with_name("people_screen_texts.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            heading = line[1:-1].split()
        elif heading:
            prompt = noun_text if "nouns" in heading else str
            texts |= dict.fromkeys(map(prompt, line.split(", ")), "private" in heading)
    return texts


def main() -> None:
    texts, shipped = labelled_texts(), TextVectors.load(DEFAULT_WEIGHTS)
    things = [noun for noun in shipped.nouns if lexicon.kind(noun) not in ("person", "sensitive")]
    vectors = [
        *SiglipTextEncoder().embed_all(texts),
        *(shipped.known[noun_text(n)] for n in things),
    ]
    inputs = np.column_stack([vectors, np.ones(len(vectors))])
    targets = np.where([*texts.values(), *[False] * len(things)], 1, -1)
    weighted = inputs.T * np.repeat([1, NOUN_WEIGHT], [len(texts), len(things)])
    line = np.linalg.solve(weighted @ inputs + RIDGE * np.eye(len(weighted)), weighted @ targets)
    PeopleScreen({"direction": line[:-1], "offset": line[-1:]}, {}).save(ASSETS)


if __name__ == "__main__":
    main()
