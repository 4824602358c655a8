"""Where the modular recipe's power to reject a false phrase is lost, and what adds to it."""

from dataclasses import replace

import numpy as np

from veriground.core.boxes import as_boxes
from veriground.datasets.cases import Case
from veriground.evaluation.metrics import auc
from veriground.grounding.policy import Policy
from veriground.research.heat.backbones import BackboneEncoder
from veriground.research.heat.calibration import calibrate_heat
from veriground.research.heat.engine import HeatEngine
from veriground.research.heat.pipeline import HeatRun
from veriground.research.heat.search import HeatSearcher
from veriground.training.recipes import LEAST_PHOTOS
from veriground.vision.scene import Scene

Asked = list[tuple[Scene, str, Case]]
"""Each case with its photo's Scene and its phrase."""
Areas = dict[str, float | None]
"""The AUC on the cases whose false word is an `attribute` or a `colour`, and on `all`."""

_POLICY = Policy(fusion="paper")


def _areas(searcher: HeatSearcher, asked: Asked, on_true_box: bool = False) -> Areas:
    """A false case's true box is that of the true case of its kind, on its photo."""
    engine, scores, cases = HeatEngine(searcher), [], []
    boxes = {(c.question.path, c.kind): as_boxes(c.boxes) for *_, c in asked if c.boxes}
    for scene, phrase, case in asked:
        if not on_true_box:
            scores.append(engine.answer(scene, phrase, _POLICY).score)
        elif (box := boxes.get((case.question.path, case.kind))) is not None:
            scores.append(engine.verify(scene, phrase, box, _POLICY).score)
        else:
            continue
        cases.append(case)
    true, kinds = np.array([each.present for each in cases], bool), [each.kind for each in cases]
    chosen = {kind: [each == kind for each in kinds] for kind in ("attribute", "colour")}
    chosen["all"] = [True] * len(cases)
    return {
        name: auc(np.array(scores), true, np.array(rows, float)) for name, rows in chosen.items()
    }


def by_module(run: HeatRun, searcher: HeatSearcher, asked: Asked) -> dict[str, Areas]:
    """With words read in the paper's way and in ours, on the model's box and on the true one."""
    val = run.encoded(run.corpus.val, BackboneEncoder(run.backbone, False, run.device))
    plain = calibrate_heat(val, searcher, run.recipe.seed, relative=False)
    alone = HeatSearcher(replace(searcher.model, calibration=plain), run.text)
    return {
        f"{name}{', on the true box' * given}": _areas(each, asked, given)
        for name, each in {"Each word alone": alone, "Relative": searcher}.items()
        for given in (False, True)
    }


def by_photos(run: HeatRun, searcher: HeatSearcher, asked: Asked) -> dict[str, Areas]:
    """With the whole recipe trained again on a sixteenth and on a quarter of the photos."""
    photos, found = len(run.corpus.train), {}
    for fewer in (each for each in (photos // 16, photos // 4) if each >= LEAST_PHOTOS):
        recipe = replace(run.recipe, photos=fewer)
        model = HeatRun(run.data, run.out / f"photos-{fewer}", recipe, run.device).train()
        found[f"{fewer:,}"] = _areas(HeatSearcher(model, run.text), asked)
    return found | {f"{photos:,}": _areas(searcher, asked)}
