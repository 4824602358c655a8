"""Figures for each kind of case, with intervals from resampling the images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from veriground.core.boxes import Array, as_boxes, iou
from veriground.datasets.cases import Case
from veriground.evaluation.bootstrap import estimate, resample
from veriground.evaluation.metrics import auc, calibration_error, share

FIGURES = ("located", "found", "rejected", "auc", "blamed", "ece", "skipped")
PERSON_KINDS = frozenset(("attribute", "colour", "binding"))
_RESAMPLES = 500


@dataclass(frozen=True)
class Outcomes:
    """One entry for each case."""

    image: Array
    present: Array
    boxed: Array
    score: Array
    located: Array
    found: Array
    absent: Array
    blamable: Array
    blamed: Array
    skipped: Array
    error: Array
    unscored: Array
    """Answered by a model that has no confidence."""

    def figures(self, weights: Array) -> dict[str, float | None]:
        both = None if self.unscored.any() else auc(self.score, self.present, weights)
        true = weights * self.present
        placed = true * self.boxed
        return {
            "located": share(self.located, placed),
            "found": share(self.found, placed if placed.any() else true),
            "rejected": share(self.absent, weights * ~self.present),
            "auc": both,
            "blamed": share(self.blamed, weights * self.blamable),
            "ece": None if both is None else calibration_error(self.score, self.present, weights),
            "skipped": share(self.skipped, weights) if self.skipped.any() else None,
        }


def _outcome(case: Case, row: dict[str, Any]) -> tuple[object, ...]:
    """The fields of `Outcomes`. A row without an answer counts as the worst possible answer."""
    box, verdict, score = row.get("box") or row.get("closest"), row.get("verdict"), row.get("score")
    truths = case.boxes if row.get("draws_boxes", True) else ()
    located = iou(as_boxes(box or []), as_boxes(truths)).max(initial=0) >= 0.5
    named = [set(words.lower().split()) for words in row.get("failed") or ()]
    false = set(case.false_word.lower().split())
    return (
        str(case.question.path),
        case.present,
        bool(truths),
        float(not case.present if score is None else score),
        located,
        verdict == "found" and (located or not truths),
        verdict == "absent",
        verdict == "absent" and not case.present and bool(false),
        bool(named) and all(words & false for words in named),
        verdict == "unsure" or bool(row.get("unchecked")),
        verdict is None and score is None,
        verdict is not None and score is None,
    )


def groups(cases: Sequence[Case], rows: Sequence[dict[str, Any]]) -> dict[str, Outcomes]:
    """`all`, then each kind. `person` pools the kinds that make a word about a person false."""
    outcomes = [_outcome(case, row) for case, row in zip(cases, rows, strict=True)]
    columns = [np.array(column) for column in zip(*outcomes, strict=True)]
    kind_of, chosen = np.array([case.kind for case in cases]), {"all": np.ones(len(cases), bool)}
    kinds = sorted({case.kind for case in cases} - {"", "all"})
    if len(PERSON_KINDS.intersection(kinds)) > 1 and "person" not in kinds:
        chosen["person"] = np.isin(kind_of, list(PERSON_KINDS))
    if len(set(kind_of)) > 1:
        chosen |= {kind: kind_of == kind for kind in kinds}
    return {name: Outcomes(*(each[mask] for each in columns)) for name, mask in chosen.items()}


def measure(group: Outcomes) -> dict[str, dict[str, float]]:
    """The `value`, `low` and `high` of each figure that the group has."""
    names, photo = np.unique(group.image, return_inverse=True)
    draws = [group.figures(counts[photo]) for counts in resample(len(names), _RESAMPLES, seed=0)]
    columns = {name: np.array([draw[name] for draw in draws], float) for name in FIGURES}
    return {k: found for k, each in columns.items() if (found := estimate(each, with_data=False))}


def summary(by_kind: dict[str, Outcomes]) -> dict[str, dict[str, Any]]:
    """For each group: `n`, `errors`, and each figure's `value`, `low` and `high`."""
    return {
        name: {"n": len(group.image), "errors": int(group.error.sum())} | measure(group)
        for name, group in by_kind.items()
    }


def table(figures: dict[str, dict[str, Any]]) -> str:
    shown = [name for name in FIGURES if any(name in row for row in figures.values())]
    lines, form = [["kind", "n", *shown]], "{value:.3f} ({low:.2f}-{high:.2f})"
    for kind, row in figures.items():
        cells = [form.format(**row[name]) if name in row else "" for name in shown]
        lines.append([kind, str(row["n"]), *cells])
    return aligned(lines)


def aligned(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
