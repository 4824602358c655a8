"""Make src/veriground/assets/word-counts.txt: how often people use each word of pictures.

usage: python scripts/count_words.py DATA    (needs the train extra)

A line is a count, rounded to a power of two, and the English words that the training captions and
expressions use about so often. The speller takes the commoner of two readings.
"""

import math
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from veriground.core.files import ASSETS
from veriground.language.spelling import is_word
from veriground.training.data.corpus import read_corpus
from veriground.training.recipes import SETS

LEAST = 2
"""A word that was used only once may itself be a slip."""


def main(data: Path) -> None:
    photos = read_corpus(data, SETS).train
    texts = [each.text for photo in photos for each in photo.captions]
    texts += [each.phrase for photo in photos for each in photo.expressions]
    counts = Counter(word for text in texts for word in re.findall("[a-z]{2,}", text.lower()))
    rounded = defaultdict(list)
    for word, count in sorted(counts.items()):
        if count >= LEAST and is_word(word):
            rounded[2 ** round(math.log2(count))].append(word)
    lines = (f"{count} {' '.join(rounded[count])}\n" for count in sorted(rounded, reverse=True))
    (ASSETS / "word-counts.txt").write_text("".join(lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
