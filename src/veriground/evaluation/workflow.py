"""Measures a model on cases with known answers, and fits a threshold to them."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from veriground.adapters.models import Model, resolved
from veriground.core.errors import InputError
from veriground.core.files import PathLike, as_path, check_output
from veriground.core.outputs import preserving
from veriground.datasets.cases import read_cases
from veriground.datasets.reviews import read_judged
from veriground.evaluation import report
from veriground.evaluation.plots import PLOT_SUFFIXES, plot_roc
from veriground.evaluation.results import answer_cases, read_results
from veriground.evaluation.threshold import Fitted, fit_threshold
from veriground.grounding.calibration import Calibration
from veriground.grounding.engine import load_model
from veriground.grounding.grounder import Grounder, options_of

log = logging.getLogger(__name__)

_LEAST_FALSE_FINDS = 5
"""A rate is trusted once the cases would show this many at that rate."""


def evaluate(
    model: Model | str,
    cases: PathLike,
    *,
    split: str = "val",
    images: PathLike | None = None,
    out: PathLike | None = None,
    results: PathLike | None = None,
    roc: PathLike | None = None,
) -> dict[str, dict[str, Any]]:
    """Accuracy, AUC, rejection and blame, as `veriground evaluate --json` prints them.

    Args:
        model: A Grounder, any other grounding model, or a name that `open_model` takes.
        cases: A table of image, phrase and present, or a Flickr30k Entities or RefCOCO folder.
        split: Which split of such a folder.
        images: The folder that a table's paths start from, if not the table's own.
        out: Keeps the answers in this JSONL file, and continues from it after a stop.
        results: Scores the answers in this file, and asks the model nothing.
        roc: Draws the ROC curves here, if there are scores for true and false phrases.

    Returns:
        For "all" and each kind of case: `n`, `errors`, and each figure's `value`, `low` and `high`.
    """
    source, kept, plot = Path(cases), as_path(out), as_path(roc)
    check_output(plot, source, suffixes=PLOT_SUFFIXES)
    check_output(kept, source)
    known = read_cases(source, split, as_path(images))
    if results:
        rows = read_results(Path(results), known)
    else:
        rows = answer_cases(resolved(model), known, kept)
    groups = report.groups(known, rows)
    if plot:
        curves = {k: (g.score, g.present) for k, g in groups.items() if not g.unscored.any()}
        with preserving(plot):
            is_drawn = plot_roc(curves, source.name, plot)
        if is_drawn:
            log.info("ROC curves: %s", plot)
        else:
            log.info("No ROC curve was drawn: that needs scores for true and false phrases")
    return report.summary(groups)


def calibrate(
    grounder: Grounder,
    cases: PathLike,
    *,
    false_finds: float = 0.05,
    out: PathLike | None = None,
    results: PathLike | None = None,
) -> Fitted:
    """The lowest threshold at which no more than a given share of the false phrases is found.

    Args:
        grounder: Whose scores the threshold is for.
        cases: A table of image, phrase and present, or a review.
        false_finds: The share of false phrases that may be found.
        out: Stores it for `Grounder.load(out)`: a new folder, or that of the Grounder's weights.
        results: Uses the answers in this file, from `run_batch`, instead of asking.
    """
    folder, weights = as_path(out), options_of(grounder).weights
    if not 0 <= false_finds < 1:
        raise InputError(f"the rate of false finds must be from 0 to below 1, not {false_finds}")
    model, judged = load_model(weights), read_judged(Path(cases))
    in_place = bool(folder and weights and folder.resolve() == weights.resolve())
    if folder and not in_place and (folder.is_file() or any(folder.glob("*"))):
        raise InputError(f"{out}: exists; choose a new folder, or give it as --weights too")
    if all(case.present for case in judged):
        raise InputError(f'{cases}: has no false phrase; give some "present": false')
    rows = read_results(Path(results), judged) if results else answer_cases(grounder, judged, None)
    fitted = fit_threshold(judged, rows, false_finds)
    if false_finds * fitted.false < _LEAST_FALSE_FINDS:
        log.warning("So few false phrases give only a rough threshold for this rate")
    if folder:
        calibration = Calibration({}, {**model.calibration.settings, "threshold": fitted.threshold})
        (calibration if in_place else replace(model, calibration=calibration)).save(folder)
    return fitted
