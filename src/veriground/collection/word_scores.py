"""The trained words' scores, which an index keeps of each picture for its shortlists.

A key is a noun ("shirt"), or a colour, attribute or count with its noun ("red|shirt", "2|dog").
"""

from functools import cache

import numpy as np

from veriground.core import coco
from veriground.core.boxes import Array
from veriground.grounding.fusion import conjunction
from veriground.grounding.model import Model
from veriground.grounding.proposers import detected
from veriground.language.words import COLOURS, PERSON_WORDS, WORN
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene

_NOUNS = 80
"""How many are judged in full for each picture: those that OWL-ViT itself finds likeliest."""
_ALWAYS = ("person", "clothes", "shirt", "jacket", "hat", "pants", "shorts", "dress", "hair")
_LEAST_NOUN, _LEAST_PAIR = -1.5, -0.5
MOST_COUNTED = 6


@cache
def shipped() -> Model:
    """Every index is scored by the default weights, whichever weights later search it."""
    return Model.load()


@cache
def _class_nouns() -> list[tuple[str, list[int]]]:
    classes = {word: n.detector_class for word, n in shipped().entity.nouns.items() if n.is_class}
    return [(word, coco.columns(name)) for word, name in classes.items() if name]


def _likely_nouns(scene: Scene) -> list[str]:
    entity, seen = shipped().entity, unpack(scene)
    names, best = list(entity.nouns), seen.classes.max(axis=0)
    told = seen.logits(entity.weights["vectors"].T).max(axis=0)
    likely = [names[row] for row in np.argsort(-told)[:_NOUNS]]
    likely += [word for word, columns in _class_nouns() if best[columns].max() > -2]
    return [word for word in dict.fromkeys([*_ALWAYS, *likely]) if entity.knows(word)]


def word_scores(scene: Scene) -> dict[str, float]:
    """Calibrated logits, of only those keys that may be true."""
    model, candidates = shipped(), detected(scene)
    regions, scores = candidates.regions, {}

    def calibrated(group: str, raw: Array) -> Array:
        return np.asarray(model.calibration.word(group, raw, candidates.smallness))

    modifiers = {word: calibrated("colour", model.colour.score(regions, word)) for word in COLOURS}
    for word in model.attribute.kinds:
        group = "person" if word in PERSON_WORDS else "attribute"
        modifiers[word] = calibrated(group, model.attribute.score(regions, word))
    for word in _likely_nouns(scene):
        assessed, kind = model.entity.assess(regions, word), model.entity.kinds[word]
        own = calibrated("part" if kind in WORN else "entity", assessed[:, 0])
        if own.max() < _LEAST_NOUN:
            continue
        scores[word], rows = float(own.max()), own > _LEAST_PAIR
        if not rows.any():
            continue
        said = [m for m in modifiers if m in COLOURS or model.attribute.knows(m, kind)]
        table = np.stack([modifiers[each][rows] for each in said])
        both = conjunction(np.broadcast_arrays(own[rows], table)).max(axis=1)
        pairs = dict(zip(said, both.tolist(), strict=True))
        distinct = model.entity.distinct(candidates.pixels, assessed)
        further = distinct[candidates.instances(distinct, MOST_COUNTED)][1:]
        pairs |= {str(count): float(each) for count, each in enumerate(further, 2)}
        scores |= {f"{key}|{word}": value for key, value in pairs.items() if value > _LEAST_PAIR}
    return scores


def is_scored(key: str) -> bool:
    """Whether every entry was scored for the key when it was indexed."""
    *before, noun = key.split("|")
    known = (*COLOURS, *shipped().attribute.kinds)
    return shipped().entity.knows(noun) and all(word in known or word.isdigit() for word in before)
