"""Every scorer. A claim goes to the first that accepts it."""

from veriground.scorers.attribute import AttributeScorer
from veriground.scorers.colour import ColourScorer
from veriground.scorers.entity import EntityScorer
from veriground.scorers.number import NumberScorer
from veriground.scorers.position import PositionScorer
from veriground.scorers.relation import RelationScorer
from veriground.scorers.scorer import Scorer
from veriground.scorers.zero_shot import ZeroShotScorer

SCORERS: list[type[Scorer]] = [
    ZeroShotScorer,
    EntityScorer,
    AttributeScorer,
    ColourScorer,
    RelationScorer,
    PositionScorer,
    NumberScorer,
]
