"""What every scorer offers. To add one, write a subclass and list it in `registry.SCORERS`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple, TypeVar, cast

from veriground.core.boxes import Array
from veriground.language.claims import Claim, Kind
from veriground.runtime.text import TextEncoder
from veriground.scorers.base import Stored
from veriground.vision.candidates import Candidates
from veriground.vision.scene import Scene

S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class Resources:
    """What scorers are made from."""

    parts: Mapping[str, Stored]
    """A model's trained parts, by name."""
    text: TextEncoder
    device: str = "cpu"
    detector: str | None = None
    """The name of a zero-shot detector that is to judge the nouns."""
    siglip: TextEncoder | None = None
    """SigLIP 2's text tower. Without it, only the words that the parts learnt are judged."""

    def part(self, kind: type[S]) -> S:
        return cast(S, self.parts[kind.name])


class Context(NamedTuple):
    """What is known of a thing when a claim about it is scored. For its noun, nothing is."""

    distinct: Array
    """(N,) logits that each box is an instance of the noun, and no copy of a better box."""
    own: Array
    """(N,) logits that all that has been scored so far is true of each box."""
    partners: Array
    """For a relation, the P candidates that may be the other thing, as rows of the N."""
    seconds: Array | None = None
    """For "between", the rows that may be the thing on the far side."""
    compared: Sequence[Claim] = ()
    """For a position, the others that pick out the thing with it, as "top" does in "top left"."""
    tallies: tuple[Array, Array] | None = None
    """For "more cats than dogs": each side's logits, one for each distinct thing, highest first."""


class Standing(NamedTuple):
    """(N,) log chances, for a word that compares a thing with others of its sort."""

    unbeaten: Array
    """That no other instance answers better to the word."""
    beats_some: Array
    """That some other answers worse: who says "the dog on the left" has usually seen two."""


class Detections(NamedTuple):
    """(N,) the two detectors' own logits for a noun, and for anything else, on each box."""

    own_class: Array | None
    """DETR's, if the noun belongs to one of its classes."""
    other_class: Array
    noun: Array
    """OWL-ViT's."""
    any_noun: Array
    is_class: bool
    """Whether the noun names all of its class, as "dog" does and "puppy" does not."""
    lead: Array | float = 0.0
    """SigLIP 2's second opinion, if there is one: the noun's lead over nouns that look alike."""


class Scores(NamedTuple):
    logits: Array
    """(N,) that the claim, without any "not", is true of each box; (N, P) for a relation."""
    group: str = ""
    """Which of the model's calibration lines they take. Empty if they are calibrated already."""
    distinct: Array | None = None
    """A noun's `Context.distinct`. By default it is found by non-maximum suppression."""
    standing: Standing | None = None
    features: Array | None = None
    """Further evidence, with one more axis than `logits`, which the group's calibration weighs."""
    detections: Detections | None = None
    """For a noun that the detectors can be asked about."""
    singles_out: Array | float = 0.0
    """(N,) from -1 to 1: among boxes that all fit, how far the word picks each one out."""


class Scorer(ABC):
    """Judges claims one at a time, so that no word's score depends on another phrase."""

    name: ClassVar[str]
    """The `module` of its evidence."""
    kinds: ClassVar[tuple[Kind, ...]]
    """The only claims that it is offered."""
    cost: ClassVar[Literal["cheap", "costly"]] = "cheap"
    """A costly scorer of attributes or colours is given only the shortlist."""

    def __init__(self, resources: Resources) -> None:
        self.resources = resources

    def accepts(self, claim: Claim, scene: Scene | None) -> bool:
        """Whether it can judge the claim on this Scene, or without one, on an ordinary picture."""
        return True

    @abstractmethod
    def score(self, claim: Claim, candidates: Candidates, context: Context) -> Scores: ...

    def why_not(self, claim: Claim, scene: Scene | None) -> str | None:
        """For a claim that no scorer accepts: a sentence on how to get it checked, if it knows."""
        return None

    def stand_in(self, claim: Claim) -> str | None:
        """A close word that it could judge in place of one that no scorer accepts."""
        return None

    def seen(self, claim: Claim, candidates: Candidates, box: int) -> str | None:
        """The word that fits one of the boxes best, for saying what is there instead."""
        return None

    def heat(self, claim: Claim, scene: Scene) -> Array | None:
        """(rows, columns) from 0 to 1 over the picture. By default the scored boxes are drawn."""
        return None

    def propose(self, claim: Claim, scene: Scene) -> Array | None:
        """(N, 4) further boxes, in pixels, for the head noun."""
        return None

    def vocabulary(self) -> Mapping[str, Iterable[str]]:
        """The words that it was trained on, under the headings of `veriground words`."""
        return {}
