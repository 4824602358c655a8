"""Several audits side by side."""

from collections.abc import Sequence
from pathlib import Path

from veriground.audit.captions import SETS
from veriground.audit.statistics import Estimate
from veriground.audit.store import Row, Run
from veriground.core.errors import InputError
from veriground.core.files import PathLike


def _summary(folder: Path) -> Row:
    summary = Run(folder).read("summary")
    if summary is None or "approximation" not in summary:
        raise InputError(f"{folder}: is not a finished audit; give the --out of one")
    return summary


def _figures(summary: Row) -> dict[str, Estimate]:
    true, false = summary["true_captions"], summary["false_captions"]
    figures = {
        "true captions: right": true["accuracy"],
        "true captions: refused": true["rejected"],
        "false captions: refused": false["rejected"],
        "AUC": false["auc"],
    }
    for key, title in {"kept": "box kept", "pearson": "Pearson", "spearman": "Spearman"}.items():
        figures |= {f"{name}: {title}": summary["approximation"][name][key] for name in SETS}
    return figures


def compare_audits(folders: Sequence[PathLike]) -> Row:
    """The main figures of finished audits, as `veriground compare --json` prints them.

    `runs` has those of each folder, and `same_captions` says whether the models saw the same
    captions on the same photos.
    """
    summaries = [_summary(Path(folder)) for folder in folders]
    seen = {(each["captions"]["digest"], each["images"]["digest"]) for each in summaries}
    runs = [
        {
            "run": str(folder),
            "model": each["model"]["name"],
            "embedding": each["captions"]["settings"]["embedding"],
            "proxy": each["proxy"],
            "photos": each["images"]["used"],
            "captions": {name: each["approximation"][name]["captions"] for name in SETS},
            "figures": _figures(each),
        }
        for folder, each in zip(folders, summaries, strict=True)
    ]
    return {"same_captions": len(seen) == 1, "runs": runs}
