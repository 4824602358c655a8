"""What an index keeps of each picture for its shortlists, and a phrase's estimate from that.

A key is a noun ("shirt"), or a colour, attribute or count with its noun ("red|shirt", "2|dog").
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from veriground.core import coco
from veriground.core.boxes import Array
from veriground.grounding.fusion import conjunction
from veriground.grounding.model import Model
from veriground.grounding.proposers import detected
from veriground.language.query import Thing
from veriground.language.words import COLOURS, PERSON_WORDS, WORN
from veriground.scorers.colour import columns_of
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene

_NOUNS = 80
"""How many are judged in full for each picture: those that OWL-ViT itself finds likeliest."""
_ALWAYS = ("person", "clothes", "shirt", "jacket", "hat", "pants", "shorts", "dress", "hair")
_LEAST_NOUN, _LEAST_PAIR = -1.5, -0.5
_MOST_COUNTED = 6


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
        further = distinct[candidates.instances(distinct, _MOST_COUNTED)][1:]
        pairs |= {str(count): float(each) for count, each in enumerate(further, 2)}
        scores |= {f"{key}|{word}": value for key, value in pairs.items() if value > _LEAST_PAIR}
    return scores


def estimate(thing: Thing, column: Callable[[str], Array]) -> tuple[Array, int]:
    """For each entry, about the logit that the thing is there; and the words that went into it.

    It cannot see which things are linked, nor where they lie.
    """
    noun = "person" if thing.noun.word in PERSON_WORDS else thing.noun.word
    keys = [[thing.noun.word]] * (thing.noun.word in PERSON_WORDS)
    keys += [[each.word] for each in thing.attributes if not each.negated]
    keys += [[COLOURS[n] for n in columns_of(c.word)] for c in thing.colours if not c.negated]
    if thing.number and int(thing.number.word) > 1:
        keys.append([str(min(int(thing.number.word), _MOST_COUNTED))])
    parts = [np.max([column(f"{key}|{noun}") for key in some], axis=0) for some in keys]
    parts, words = parts or [column(noun)], 1 + len(keys) - (thing.noun.word in PERSON_WORDS)
    for link in thing.links:
        other, more = estimate(link.thing, column)
        # That there is a hat somewhere only makes it less sure that this man has none.
        parts.append(np.maximum(-other, 2 - other / 4) if link.relation.negated else other)
        words += more
    found = np.asarray(conjunction(parts))
    if thing.alternative:
        found = np.maximum(found, estimate(thing.alternative, column)[0])
    return -found if thing.noun.negated else found, words
