"""Puts the heat-map modules on one scale, from val photos' captions and tags."""

import random
from collections import defaultdict
from dataclasses import replace

import torch

from veriground.grounding.calibration import Calibration
from veriground.language.parser import parse
from veriground.language.words import COLOURS
from veriground.research.heat.search import RIVALS, HeatSearcher
from veriground.training.data.labels import Example, Kinds, Labels
from veriground.training.data.nouns import has_words
from veriground.training.parts.calibration import fit_line
from veriground.vision.scene import Scene

_FORMS = {"entity": "{}", "attribute": "a {} person", "colour": "a person in {}", "person": "a {}"}
_MOST_PHOTOS = 400


def _raw(searcher: HeatSearcher, scene: Scene, phrase: str) -> float:
    """Of the phrase's last word."""
    reading = searcher.read(scene, phrase)
    return reading.raw(searcher.locate(reading, reading.fused("conjunction")))[-1]


def _worn_colours(labels: Labels, kinds: Kinds) -> set[str]:
    texts = (each.text for each in labels.photo.captions if has_words(each.text))
    things = (thing for text in texts for thing in parse(text, kinds).head.things())
    worn = (thing for thing in things if thing.kind == "clothing")
    return {term.word for thing in worn for term in thing.colours} & {*COLOURS}


def _anyone(val: list[Example], searcher: HeatSearcher) -> list[float]:
    """ "A person" on a photo with one and on one without, in turn. People are in most photos, so
    their classifier is on a scale of its own."""
    sides = ([s for each, s in val if ("person" in each.nouns) == true] for true in (True, False))
    return [
        _raw(searcher, scene, "a person") for pair in zip(*sides, strict=False) for scene in pair
    ]


def calibrate_heat(
    val: list[Example], searcher: HeatSearcher, seed: int, relative: bool = True
) -> Calibration:
    """Each photo gives a word that it mentions, and one drawn from the others' that it does not.

    `relative` is that of a `Reading`.
    """
    settings = {**Calibration.neutral().settings, "length": 1.0, "relative": relative}
    chance, model = (
        random.Random(seed),
        replace(searcher.model, calibration=Calibration({}, settings)),
    )
    searcher, rivals = HeatSearcher(model, searcher.text), {*RIVALS} if relative else set()
    about_people = {word for word in model.attribute.kinds if model.attribute.knows(word, "person")}
    said = [
        {
            "entity": sorted(labels.nouns & model.entity.nouns.keys()),
            "attribute": sorted(labels.attributes & about_people - rivals),
            "person": sorted(labels.attributes & about_people & rivals),
            "colour": sorted(_worn_colours(labels, model.entity.kinds)),
        }
        for labels, _ in val[:_MOST_PHOTOS]
    ]
    raws = defaultdict(list)
    for (_, scene), own in zip(val, said, strict=False):
        for module in _FORMS:
            others = [word for each in said for word in each[module] if word not in own[module]]
            for words in (own[module], others) if own[module] and others else ():
                phrase = _FORMS[module].format(chance.choice(words))
                raws[module].append(_raw(searcher, scene, phrase))
    if relative:
        raws["anyone"] = _anyone(val, searcher)
    lines = {
        name: (*fit_line(name, torch.tensor(found)), 0.0) for name, found in raws.items() if found
    }
    lines.setdefault("anyone", lines.get("entity", (1.0, 0.0, 0.0)))
    return Calibration({}, {**settings, "groups": settings["groups"] | lines})
