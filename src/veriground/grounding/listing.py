"""A model's vocabulary, for people to read."""

from veriground.grounding.model import Model
from veriground.language import words
from veriground.research.heat.model import HeatModel


def known_words(model: Model | HeatModel) -> dict[str, list[str]]:
    groups = {
        "entities": set(model.entity.nouns),
        "attributes": set(model.attribute.kinds),
        "colours": set(words.SHADES),
    }
    if isinstance(model, Model):
        groups["relations"] = set(filter(model.relation.knows, words.RELATIONS.values()))
        groups["positions"] = set(words.POSITIONS.values())
    return {name: sorted(found) for name, found in groups.items()}
