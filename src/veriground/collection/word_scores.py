"""The trained words' scores, which an index keeps of each picture for its shortlists.

A key is a noun ("shirt"), or a colour, attribute or count with its noun ("red|shirt", "2|dog").
After a quotation mark, it is a few letters of the picture's writing.
"""

from functools import cache

import numpy as np

from veriground.core import coco
from veriground.core.boxes import Array
from veriground.grounding.fusion import conjunction
from veriground.grounding.model import Model
from veriground.grounding.proposers import detected
from veriground.language.query import ANY_WRITING
from veriground.language.words import COLOURS, PERSON_WORDS, WORN
from veriground.scorers.lettering import words_of
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene
from veriground.vision.tiles import tiles_of
from veriground.vision.writing import has_writing, written_lines

_NOUNS = 80
"""How many are judged in full for each picture: those that OWL-ViT itself finds likeliest."""
_ALWAYS = ("person", "clothes", "shirt", "jacket", "hat", "pants", "shorts", "dress", "hair")
_LEAST_NOUN, _LEAST_PAIR = -1.5, -0.5
MOST_COUNTED = 6
WAS_READ = '"'
"""The key of every picture whose writing was read."""
_TWINS = str.maketrans("01l", "oii")
"""Signs that are read for each other."""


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


def writing_keys(text: str) -> list[str]:
    """Its trigrams, most of which survive a slip in reading or a missed space. A shorter word is
    one key, and in a script that may have no spaces each letter is."""
    pieces = []
    for word in words_of(text):
        size = min(len(word), 3) if word.isascii() else 1
        pieces += [word[at : at + size] for at in range(len(word) - size + 1)]
    return [WAS_READ + piece.translate(_TWINS) for piece in dict.fromkeys(pieces or [ANY_WRITING])]


def _written(scene: Scene) -> list[str]:
    texts = [line.text for line in written_lines(scene) if line.text]
    texts += ["".join(words_of(text)) for text in texts] + [ANY_WRITING] * bool(texts)
    return [WAS_READ, *(key for text in texts for key in writing_keys(text))]


def word_scores(scene: Scene) -> dict[str, float]:
    """Calibrated logits, of only those keys that may be true. Of tiles, the best one counts."""
    scores = dict.fromkeys(_written(scene) if has_writing(scene) else (), 1.0)
    for look in [tile.scene for tile in tiles_of(scene)] or [scene]:
        scores |= {key: max(own, scores.get(key, own)) for key, own in _of_look(look).items()}
    return scores


def _of_look(scene: Scene) -> dict[str, float]:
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
    if key.startswith(WAS_READ):
        return True
    *before, noun = key.split("|")
    known = (*COLOURS, *shipped().attribute.kinds)
    return shipped().entity.knows(noun) and all(word in known or word.isdigit() for word in before)
