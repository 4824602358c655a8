"""How often a question finds what it asks for: "what is the man holding?", "who is riding it?".

usage: python benchmarks/questions.py DATA [SPLIT]

The questions are made from those Flickr30k captions that say who does what to which thing, or
what colour a thing is.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from veriground import Grounder, Result
from veriground.core.boxes import as_boxes, iou
from veriground.datasets.annotations import Mention, Photo
from veriground.datasets.flickr import read_flickr
from veriground.language.lexicon import participle
from veriground.language.words import COLOURS

DOERS = ("man", "woman", "boy", "girl", "child", "person", "dog")
VERB = re.compile(
    r" (hold|carr|rid|eat|throw|catch|kick|chas|push|pull|play|sit|stand|jump)"
    r"(?:y?ing|ting|ies|e?s)( (?:on|with|over))? $"
)
COLOURED = re.compile(f"(?:an?|the) ({'|'.join(COLOURS)}) ([a-z]+)")


class Act(NamedTuple):
    doer: Mention
    verb: str
    thing: Mention


def acts(photo: Photo) -> Iterator[Act]:
    for caption in photo.captions:
        doer, *others = caption.mentions or [None]
        if not (doer and len(doer.boxes) == 1 and doer.phrase.lower().split()[-1] in DOERS):
            continue
        for thing in others:
            said = VERB.search(caption.text[: thing.start])
            if said and len(thing.boxes) == 1 and thing.type not in ("people", "bodyparts"):
                verb, *particle = said[0].split()
                yield Act(doer, " ".join([participle(verb), *particle]), thing)
            if thing.type in ("people", "animals"):  # What follows may be done by that one.
                break


def questions(act: Act) -> dict[str, tuple[str, Mention]]:
    doer, thing = (each.phrase.lower().split()[-1] for each in (act.doer, act.thing))
    asked = {
        "What is the man holding?": (f"what is the {doer} {act.verb}?", act.thing),
        "The cup that the man is holding": (
            f"the {thing} that the {doer} is {act.verb}",
            act.thing,
        ),
    }
    who = {"Who is holding the cup?": (f"who is {act.verb} the {thing}?", act.doer)}
    return asked if doer == "dog" else asked | who


def coloured(photo: Photo) -> Iterator[tuple[str, str, Mention]]:
    """The colour and the noun of each mention such as "a red shirt"."""
    for mention in (each for caption in photo.captions for each in caption.mentions):
        said = COLOURED.fullmatch(mention.phrase.lower())
        if said and len(mention.boxes) == 1 and mention.type not in ("people", "bodyparts"):
            yield said[1], said[2], mention


def is_located(result: Result, meant: Mention) -> bool:
    return iou(as_boxes([result.closest]), as_boxes(meant.boxes))[0, 0] >= 0.5


def main(data: str, split: str = "test") -> None:
    grounder, rows, named = Grounder.load(), {}, []
    for photo in read_flickr(Path(data) / "flickr30k", split):
        act, shown = next(acts(photo), None), next(coloured(photo), None)
        if not (photo.path.is_file() and (act or shown)):
            continue
        scene = grounder.encode(photo.path)
        for form, (phrase, meant) in questions(act).items() if act else ():
            result = grounder.find(scene, phrase)
            located = is_located(result, meant)
            rows.setdefault(form, []).append((located, located and result.found))
        if shown:
            colour, noun, meant = shown
            result = grounder.find(scene, f"what colour is the {noun}?")
            if result.found and is_located(result, meant):
                named.append(result.evidence[0].read_as == colour)
    for form, outcomes in rows.items():
        located, found = np.mean(outcomes, axis=0)
        print(f"{form}: {len(outcomes)} questions, {located:.2f} located, {found:.2f} found")
    print(
        f"What colour is the shirt?: {len(named)} found, {np.mean(named):.2f} as the caption has it"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
