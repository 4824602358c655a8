"""The figures of an audit, from its records."""

from collections import Counter
from collections.abc import Sequence

from veriground.audit.captions import REASONS, SETS
from veriground.audit.records import HIT
from veriground.audit.statistics import LEAST_PHOTOS, Resampler
from veriground.audit.store import Row
from veriground.evaluation.bootstrap import estimate

METRICS = {
    "iou": "Each by the paper's metric",
    "iou_original": "Both against the original box",
    "iou_category": "Both against any box of the category",
}


def discards(samples: Sequence[Row], bins: int) -> Row:
    """The paper's Table 2."""
    table = {}
    for name in SETS:
        counts = Counter(sample["sets"][name].get("discarded") for sample in samples)
        table[name] = {"initial": len(samples), "discarded": {why: counts[why] for why in REASONS}}
        table[name] |= {"captions": counts[None], "samples": counts[None] * (bins + 1)}
    return table


def _with_flags(record: Row) -> Row:
    readable = record["outcome"] != "unreadable"
    flags = {f"hit_{key}": record[key] >= HIT for key in (*METRICS, "iou_any") if readable}
    flags |= {"refused": record["outcome"] == "refusal"} if readable else {}
    return record | record.get("geometry", {}) | flags | {"true": record["set"] == "original"}


class Measures:
    def __init__(self, records: Sequence[Row], bins: int, seed: int) -> None:
        self._rows, self._bins = [_with_flags(record) for record in records], bins
        self._stats = Resampler([row["image"] for row in records], seed)

    def _of(self, *sets: str, right: bool = True, answered: bool = False) -> list[Row]:
        """By default only of the captions that the model gets right, as in the paper."""
        return [
            row
            for row in self._rows
            if row["set"] in sets
            and (row["original_right"] or not right)
            and (row["outcome"] == "box" or not answered)
        ]

    def _counts(self, rows: list[Row]) -> Row:
        return {
            "n": len(rows),
            "unreadable": sum(row["outcome"] == "unreadable" for row in rows),
            "rejected": self._stats.mean(rows, "refused"),
        }

    def true_captions(self) -> Row:
        rows = self._of("original", right=False)
        return self._counts(rows) | {"accuracy": self._stats.mean(rows, "hit_iou")}

    def false_captions(self, *sets: str) -> Row:
        """Of every caption, whether or not the model got its original right."""
        rows = self._of(*sets, right=False)
        sources = {row["sample"] for row in rows}
        true = [row for row in self._of("original", right=False) if row["sample"] in sources]
        return self._counts(rows) | {"auc": self._stats.auc(true + rows, "confidence", "true")}

    def _overlap(self, rows: list[Row]) -> Row:
        stats = self._stats
        bins = [[row for row in rows if row["bin"] == n + 1] for n in range(self._bins)]
        return {
            "n": len(rows),
            "mean_iou": stats.mean(rows, "iou"),
            "kept": stats.mean(rows, "hit_iou"),
            "bins": [stats.mean(each, "iou") for each in bins],
            **stats.correlations(rows, "similarity", "iou"),
        }

    def approximation(self, name: str) -> Row:
        rows = self._of(name)
        return {
            "captions": len({row["sample"] for row in rows}),
            **self._counts(rows),
            **self._overlap(rows),
            "answered_only": self._overlap(self._of(name, answered=True)),
            "all_captions": self.false_captions(name),
        }

    def context_against_object(self) -> Row:
        """How much more often the box is kept when the context is swapped, under each metric."""
        found, groups = {}, (self._of("context"), self._of("object-word", "object-sentence"))
        enough = min(len({row["image"] for row in rows}) for rows in groups) >= LEAST_PHOTOS
        for metric in METRICS:
            context, noun = (self._stats.draws(rows, f"hit_{metric}") for rows in groups)
            draws = {"context": context, "object": noun, "difference": context - noun}
            found[metric] = {key: estimate(each) for key, each in draws.items()}
            found[metric] |= {} if enough else {"difference": None}
        return found

    def objectness(self) -> Row:
        """How often a box lands on some annotated object. Refusals are left out."""
        stats, found = self._stats, {}
        for name in ("original", "false", "shuffled", "empty"):
            sets = list(SETS) if name == "false" else [name]
            rows = self._of(*sets, right=False, answered=True)
            on, chance = stats.draws(rows, "hit_iou_any"), stats.draws(rows, "random_on_object")
            draws = {"on_object": on, "random": chance, "excess": on - chance}
            found[name] = {"n": len(rows)} | {key: estimate(each) for key, each in draws.items()}
        return found

    def geometry(self, name: str) -> Row:
        """Each measure of the embedding as a predictor of the IoU."""
        rows = self._of(name)
        measures = ["similarity", *rows[0]["geometry"]] if rows else []
        return {each: self._stats.correlations(rows, each, "iou") for each in measures}

    def attention(self, name: str) -> Row | None:
        rows = [row for row in self._of(name) if "attention_shift" in row]
        means = {k: self._stats.mean(rows, f"attention_{k}") for k in ("before", "after", "shift")}
        tied = self._stats.correlations(rows, "attention_shift", "iou")
        return {"n": len(rows), **means, **tied} if rows else None
