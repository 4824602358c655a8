"""Works out the text vectors that are shipped, so that common words cost no pass of the tower."""

from collections.abc import Iterable

import numpy as np

from veriground.runtime.text import TextEncoder
from veriground.scorers.open import rivals
from veriground.scorers.open.base import TextVectors
from veriground.vision.embeddings import WINDOWS, stored_embeddings
from veriground.vision.scene import Scene

_LIKELIEST_BOXES = 40


def common_vectors(nouns: Iterable[str], scenes: Iterable[Scene], text: TextEncoder) -> TextVectors:
    """`nouns` are the entity part's, to which the everyday ones are added."""
    nouns, texts = list(dict.fromkeys([*nouns, *rivals.everyday_nouns()])), rivals.common_texts()
    vectors = np.array(text.embed_all([*map(rivals.noun_text, nouns), *texts]))
    boxes = slice(len(WINDOWS), len(WINDOWS) + _LIKELIEST_BOXES)
    centre = np.mean([stored_embeddings(scene)[boxes].mean(axis=0) for scene in scenes], axis=0)
    return TextVectors({"vectors": vectors, "centre": centre}, {"nouns": nouns, "texts": texts})
