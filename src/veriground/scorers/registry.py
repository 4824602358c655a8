"""Every scorer. A claim goes to the first that accepts it."""

from veriground.scorers.attribute import AttributeScorer
from veriground.scorers.backdrop import BackdropScorer
from veriground.scorers.colour import ColourScorer
from veriground.scorers.comparison import ColourMatchScorer, NumerousScorer
from veriground.scorers.entity import EntityScorer
from veriground.scorers.facing import FacingLinkScorer, FacingScorer
from veriground.scorers.framing import FramingScorer
from veriground.scorers.number import NumberScorer
from veriground.scorers.open.degree import ComparativeScorer, DegreeScorer
from veriground.scorers.open.noun import OpenNounScorer
from veriground.scorers.open.number import OpenNumberScorer
from veriground.scorers.open.passive import PassiveScorer
from veriground.scorers.open.phrase import PhraseScorer
from veriground.scorers.open.quality import (
    OpenAttributeScorer,
    OpenColourScorer,
    PersonScorer,
    SizeScorer,
)
from veriground.scorers.open.relation import OpenRelationScorer
from veriground.scorers.open.setting import SettingScorer
from veriground.scorers.open.something import SomethingScorer
from veriground.scorers.open.taught import TaughtAttributeScorer, TaughtNounScorer
from veriground.scorers.position import PositionScorer
from veriground.scorers.relation import PrepositionScorer, RelationScorer
from veriground.scorers.scorer import Scorer
from veriground.scorers.writing import WritingScorer
from veriground.scorers.zero_shot import ZeroShotScorer

SCORERS: list[type[Scorer]] = [
    WritingScorer,
    ZeroShotScorer,
    TaughtNounScorer,
    TaughtAttributeScorer,
    FramingScorer,
    FacingScorer,
    FacingLinkScorer,
    BackdropScorer,
    SomethingScorer,
    OpenNounScorer,
    PhraseScorer,
    PersonScorer,
    SizeScorer,
    OpenAttributeScorer,
    OpenColourScorer,
    DegreeScorer,
    ComparativeScorer,
    PassiveScorer,
    OpenRelationScorer,
    SettingScorer,
    EntityScorer,
    AttributeScorer,
    ColourScorer,
    RelationScorer,
    PrepositionScorer,
    PositionScorer,
    OpenNumberScorer,
    NumberScorer,
    NumerousScorer,
    ColourMatchScorer,
]
