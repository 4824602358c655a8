"""The ROC curves of an evaluation."""

from pathlib import Path

import numpy as np

from veriground.core.boxes import Array
from veriground.core.files import replacing
from veriground.evaluation.metrics import auc, roc

PLOT_SUFFIXES = (".png", ".svg", ".pdf", ".jpg")


def plot_roc(curves: dict[str, tuple[Array, Array]], title: str, path: Path) -> bool:
    """Each curve is scores, and whether each is of a true phrase.

    Returns False, and writes nothing, unless some curve has both true and false phrases.
    """
    mixed = {name: each for name, each in curves.items() if len(set(each[1].tolist())) > 1}
    if not mixed:
        return False
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.6, 5.4), layout="constrained")
    axes = figure.add_subplot(xlim=(0, 1), ylim=(0, 1.005), aspect="equal")
    axes.plot([0, 1], [0, 1], ":", color="gray")
    for name, (scores, true) in mixed.items():
        curve = scores, true, np.ones(len(true))
        label = f"{name} (AUC {auc(*curve):.3f})".replace("$", r"\$")
        colour, width = ("black", 2.2) if name == "all" else (None, 1.2)
        axes.plot(*roc(*curve), label=label, color=colour, linewidth=width)
    axes.set(xlabel="share of false phrases accepted", ylabel="share of true phrases accepted")
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=130)
    return True
