"""How well each candidate fits a Thing, word by word."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from veriground.core.boxes import Array
from veriground.language.query import Link, Term, Thing


@dataclass(frozen=True)
class Check:
    """One word on every box: the module's `raw` logits and the calibrated ones."""

    term: Term
    module: str
    group: str
    raw: Array
    logits: Array


@dataclass(frozen=True)
class Pairing:
    """A link on every box. `strict`, `lenient` and `merit` are (boxes, partners)."""

    link: Link
    other: "Judgement"
    partners: Array
    relation: Check | None
    strict: Array
    lenient: Array
    denial: Check | None = None
    """For a negated link: that there is no partner."""
    merit: Array | None = None
    """For a coloured garment: how surely each partner is the subject's, whatever its colour."""


@dataclass(frozen=True)
class Finding:
    """One check on the box that it was made on."""

    check: Check
    thing: Thing
    box: int
    raw: float
    logit: float
    link: Link | None
    """The link that a relation or a negation judges, or else the one that led to the thing."""
    needs: tuple[Thing, ...]
    """The things that must be there for the check to mean anything."""
    judges_link: bool = False


@dataclass
class Judgement:
    """Arrays have a value for each box."""

    thing: Thing
    checks: list[Check]
    """The noun comes first."""
    distinct: Array
    """The logit that the box is an instance of the noun, and no copy of a better box."""
    pairings: list[Pairing] = field(default_factory=list)
    alternative: "Judgement | None" = None
    truth: Array = field(init=False)
    """The logit that everything said is true of the box."""
    own: Array = field(init=False)
    """The same without the number, and without what one of a group can do for them all."""
    lenient: Array = field(init=False)
    """A log score that forgives a false word or two, and so picks what the speaker meant."""
    standing: Array | None = None
    """The log chance that no other instance answers better to the position words."""
    singled_out: Array | None = None
    """The log chance that some other instance answers worse to the last of them."""
    prefers_alternative: Array | None = None

    @property
    def counted(self) -> Array:
        """The logit that the box is one more instance with all that is said of each."""
        return np.minimum(self.distinct, self.own)

    def words(self) -> int:
        """How many typed words could be the false one."""
        typed = {check.term.span for check in self.checks if check.term.text}
        return len(typed) + sum(1 if each.denial else each.other.words() for each in self.pairings)

    def _fits(self, box: int) -> bool:
        return all(check.logits[box] > 0 for check in self.checks)

    def findings(
        self, box: int, strict: bool, via: Link | None = None, above: tuple[Thing, ...] = ()
    ) -> Iterator[Finding]:
        """Each check's result for one box, following the best partner of each link."""
        if (
            self.alternative
            and self.prefers_alternative is not None
            and self.prefers_alternative[box]
        ):
            yield from self.alternative.findings(box, strict, via, above)
            return
        here = (*above, self.thing)
        for check in self.checks:
            needs = above if check is self.checks[0] else here
            yield Finding(check, self.thing, box, check.raw[box], check.logits[box], via, needs)
        for pairing in self.pairings:
            link = pairing.link
            if denial := pairing.denial:
                yield Finding(
                    denial, self.thing, box, denial.raw[box], denial.logits[box], link, here, True
                )
                continue
            fit = (pairing.strict if strict else pairing.lenient)[box]
            # If the wearer fits, the fault lies in their own garment, not in a stray box of the
            # colour asked for. If not, there is no second fault to look for.
            if not strict and pairing.merit is not None and self._fits(box):
                fit = fit + pairing.merit[box]
            best = int(fit.argmax())
            if relation := pairing.relation:
                raw, logit = relation.raw[box, best], relation.logits[box, best]
                yield Finding(
                    relation, self.thing, box, raw, logit, link, (*here, link.thing), True
                )
            yield from pairing.other.findings(int(pairing.partners[best]), strict, link, here)
