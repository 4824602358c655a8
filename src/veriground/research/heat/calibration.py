"""Puts the heat-map modules on one scale, from val photos' captions and tags."""

import random
from collections import defaultdict

import torch

from veriground.grounding.calibration import Calibration
from veriground.language.words import COLOURS
from veriground.research.heat.search import MODULES, HeatSearcher
from veriground.training.data.labels import Example
from veriground.training.parts.calibration import fit_line

_FORMS = {"entity": "{}", "attribute": "a {} person", "colour": "a person in {}"}
_MOST_PHOTOS = 200


def calibrate_heat(val: list[Example], searcher: HeatSearcher, seed: int) -> Calibration:
    """Each photo gives a word that it mentions, and one drawn from the others' that it does not."""
    chance, model = random.Random(seed), searcher.model
    about_people = {word for word in model.attribute.kinds if model.attribute.knows(word, "person")}
    said = [
        {
            "entity": sorted(labels.nouns & model.entity.nouns.keys()),
            "attribute": sorted(labels.attributes & about_people),
            "colour": sorted(labels.colours & {*COLOURS}) * ("person" in labels.nouns),
        }
        for labels, _ in val[:_MOST_PHOTOS]
    ]
    raws = defaultdict(list)
    for (_, scene), own in zip(val, said, strict=False):
        for module in MODULES:
            others = [word for each in said for word in each[module] if word not in own[module]]
            for words in (own[module], others) if own[module] and others else ():
                reading = searcher.read(scene, _FORMS[module].format(chance.choice(words)))
                box = searcher.locate(reading, reading.fused("conjunction"))
                raws[module].append(reading.raw(box)[-1])
    lines = {name: (*fit_line(name, torch.tensor(found)), 0.0) for name, found in raws.items()}
    neutral = Calibration.neutral().settings
    return Calibration({}, {**neutral, "groups": neutral["groups"] | lines, "length": 1.0})
