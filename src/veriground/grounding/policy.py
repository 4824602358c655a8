"""The user's choices in turning scores into verdicts."""

from dataclasses import dataclass

from veriground.core.errors import InputError
from veriground.core.result import Verdict
from veriground.grounding.fusion import FUSIONS


@dataclass(frozen=True)
class Policy:
    threshold: float = 0.5
    unsure: tuple[float, float] | None = None
    fusion: str = "conjunction"

    def __post_init__(self) -> None:
        if not 0 <= self.threshold <= 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {self.threshold}")
        if self.unsure and not (
            len(self.unsure) == 2 and 0 <= self.unsure[0] <= self.unsure[1] <= 1
        ):
            raise InputError(
                f"the unsure band must run from low to high within 0 to 1, not {self.unsure}"
            )
        if self.fusion not in FUSIONS:
            raise InputError(f"unknown fusion {self.fusion!r}; choose from {', '.join(FUSIONS)}")

    def verdict(self, score: float, understood: bool = True) -> Verdict:
        if not understood or (self.unsure and self.unsure[0] <= score <= self.unsure[1]):
            return "unsure"
        return "found" if score >= self.threshold else "absent"
