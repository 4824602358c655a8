"""Fits each group's weights through the conjunction, on phrases that are known true or false.

No label says which box or which word decides a phrase. So each phrase's claims are read off on its
best box under the weights so far, the weights are fitted to those, and that is repeated.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from veriground.core.boxes import Array
from veriground.grounding.calibration import WHOLE_PHRASE, Calibration, OpenCalibration
from veriground.grounding.fusion import conjunction
from veriground.grounding.scored import ClaimOnBox
from veriground.grounding.search import Searcher
from veriground.training.fitting import Parameters, Schedule, fit, logistic, stacked
from veriground.vision.scene import Scene

_NOUNS = (
    *("class noun", "known noun", "new noun", "garment", "place"),
    *("stuff", "broad noun", "part noun", "component"),
)
"""Their gain is not fitted, nor that of verbs and phrases: it orders boxes, which no label does."""
_NOUN = (0.8, 0.0, [0, 0.5, 0.5, 0, 0, 0, 0, 0, 0, -0.3, 0, 0, 0, -1.5, 0.4, 0.3])
_CONTRAST = (0.3, 0.0, [0.3, 0, 0, 0.3, 0.3, 0, 0.5, 0.3, 0, 0.4, 0.3, 0, 0, 0, 0, 0])
_RELATION = (1.0, 0.0, [0.3, 0.3, 0, 0.3, 0, 0, 0.1, 0.1, 0.1, 0.2, 0.2, 0.2, 0, 0.3])
START = {
    **dict.fromkeys(_NOUNS, _NOUN),
    **dict.fromkeys(("state", "material", "action", "component attribute"), _CONTRAST),
    **dict.fromkeys(("handling", "preposition"), _RELATION),
    "verb": (0.4, -0.8, _RELATION[2]),
    "path": (0.4, 0.3, [0.4, 0.4, *[0] * 12]),
    "opinion": (0.0, 2.0, [0.8, 0.3, 0, 0]),
    "size": (0.0, 1.0, [0.3, 0.3, 0, 2.0]),
    "lone attribute": (0.3, 0.5, [1.0, 0.5, 0, 0]),
    "open person": (1.2, -0.6, [0.5, 0.5, 0, 0]),
    **dict.fromkeys(("open colour", "component colour"), (0.8, -0.7, [0.3, 0.3, 0, 0, 0])),
    "phrase": (0.8, 0.3, [*_NOUN[2], 0, 0.2, 0, 0, 0.5, 0, 0.2, 0, 3.5, 2.5]),
    "open number": (1.0, -0.3, [1.0, 1.0, -0.3]),
    "setting": (1.0, 0.0, [0.5]),
}
"""Each group's gain, offset and feature weights before fitting, which they are also pulled to."""
START_OF_FITS = [1.0, 0.3, -0.6, 0.1, 0.1, -1.2, *[0] * 7]
"""The same for the features of `whole_phrase.word_fits`."""
_SURENESS = (3, 0.8)
"""For `Calibration.sureness`: from how many words on it falls, and how fast. Cross-validated."""
_REFITTED = ("relation", "possession", "number")
"""Of the lines that a model has already, those that the open scorers' words stand beside."""
_GROUPS = (*START, *_REFITTED)
_WIDTH = 2 + max(len(features) for *_, features in START.values())
_MOST_CLAIMS = 24
_ROUNDS = 2
_PULL = 3.0
"""The squared distance from the start costs as much as so many phrases' losses."""


class Example(NamedTuple):
    scene: Scene
    phrase: str
    present: bool
    weight: float


def starting_from(base: Calibration) -> OpenCalibration:
    groups = {name: [gain, offset, 0.0] for name, (gain, offset, _) in START.items()}
    features = {name: weights for name, (*_, weights) in START.items()} | {
        WHOLE_PHRASE: START_OF_FITS
    }
    settings = {key: value for key, value in base.settings.items() if key != "threshold"}
    settings |= {"sureness": _SURENESS}
    return OpenCalibration(
        {}, settings | {"groups": settings["groups"] | groups, "features": features}
    )


def _weights(calibration: Calibration) -> Array:
    """(groups, width) the gain, the offset and the features' weights."""
    table, settings = np.zeros((len(_GROUPS), _WIDTH), np.float32), calibration.settings
    for row, name in zip(table, _GROUPS, strict=True):
        line = [*settings["groups"][name][:2], *settings["features"].get(name, ())]
        row[: len(line)] = line
    return table


def _inputs(found: ClaimOnBox) -> Array:
    """(width,) what the weights multiply, negated for a denial. Zeros if they do not bear on it."""
    inputs, scored = np.zeros(_WIDTH, np.float32), found.scored
    if scored.group in _GROUPS:
        at = found.box if found.partner is None else (found.box, found.partner)
        line = [found.raw, 1, *(() if scored.features is None else scored.features[at])]
        inputs[: len(line)] = line
    return -inputs if scored.claim.denied else inputs


def claims_table(examples: Sequence[Example], searcher: Searcher) -> Parameters:
    """Each phrase's claims on its best box. `rest` is what their conjunction leaves unexplained."""
    rows = []
    for scene, phrase, present, weight in examples:
        scored = searcher.search(scene, phrase)
        if not scored.plan.known or scored.options or scored.beside:
            continue
        found = list(scored.head.on_box(int(scored.logits.argmax()), strict=True))[:_MOST_CLAIMS]
        groups = np.zeros(_MOST_CLAIMS, int)
        inputs, logits = np.zeros((_MOST_CLAIMS, _WIDTH), "f"), np.full(_MOST_CLAIMS, 30, "f")
        fits = np.zeros((_MOST_CLAIMS, len(START_OF_FITS)), "f")
        for column, each in enumerate(found):
            fits[column] = (scored.fits or {}).get(each.scored.claim.key, 0)
            groups[column] = _GROUPS.index(each.scored.group) if each.scored.group in _GROUPS else 0
            inputs[column], logits[column] = _inputs(each), each.logit
        words = min(max(scored.head.words(), 1), OpenCalibration.longest)
        rest = scored.logits.max() - searcher.calibration(scene).allowance(words)
        facts = rest - conjunction(list(logits)), np.log(words), present != scored.denied, weight
        row = {"groups": groups, "inputs": inputs, "logits": logits, "fits": fits}
        row["facts"] = np.array(facts, "f")
        rows.append({name: values[None] for name, values in row.items()})
    return stacked(rows)


def _evened(data: Parameters) -> Tensor:
    """The phrases' weights, with even odds among each group's lone nouns beyond DETR's classes.
    The lists of absent things are full of rare nouns, and rarity must not count against one."""
    _, length, true, weight = data["facts"].unbind(1)
    weight, groups = weight.clone(), data["groups"][:, 0]
    for name in (name for name in _NOUNS if name != "class noun"):
        lone = (length == 0) & (groups == _GROUPS.index(name))
        sides = [lone & (true == 1), lone & (true == 0)]
        if all(side.any() for side in sides):
            half = weight[lone].sum() / 2
            for side in sides:
                weight[side] *= half / weight[side].sum()
    return weight


def refitted(data: Parameters, now: Calibration, start: Calibration) -> OpenCalibration:
    """`data` is the `claims_table` under the calibration `now`."""
    current, prior = (torch.from_numpy(_weights(each)) for each in (now, start))
    fit_now, fit_prior = (torch.tensor(x.settings["features"][WHOLE_PHRASE]) for x in (now, start))
    weights = {
        "fit": fit_now.clone().requires_grad_(),
        "lines": current.flatten().clone().requires_grad_(),
        "length": torch.tensor([now.settings["length"]], requires_grad=True),
    }
    free = torch.ones_like(current)
    free[[_GROUPS.index(name) for name in (*_NOUNS, "phrase", "verb")], 0] = 0
    # Few labels say whether a dog runs "through" or "around" a field, and most of those say no.
    free[_GROUPS.index("path")] = 0
    (rest, length, true, _), weight = data["facts"].unbind(1), _evened(data)

    def loss(_: Tensor) -> Tensor:
        lines = weights["lines"].view(len(_GROUPS), -1)
        by_lines = (((lines - current) * free)[data["groups"]] * data["inputs"]).sum(-1)
        logits = data["logits"] + by_lines + data["fits"] @ (weights["fit"] - fit_now)
        strain = ((lines - prior) ** 2).sum() + ((weights["fit"] - fit_prior) ** 2).sum()
        whole = conjunction(logits.unbind(1), torch) + rest + weights["length"] * length
        return logistic(whole, true, weight) + _PULL * strain / weight.sum()

    schedule = Schedule(epochs=200, batch=len(true), rate=0.04)
    found = fit("open calibration", weights, loss, len(true), schedule)
    lines = found["lines"].reshape(len(_GROUPS), -1).astype(float).round(3).tolist()
    groups, features = dict(now.settings["groups"]), dict(now.settings["features"])
    for name, (gain, offset, *others) in zip(_GROUPS, lines, strict=True):
        groups[name] = [gain, offset, 0.0]
        features |= {name: others[: len(features[name])]} if name in features else {}
    features[WHOLE_PHRASE] = found["fit"].astype(float).round(3).tolist()
    changed = {
        "groups": groups,
        "features": features,
        "length": round(float(found["length"][0]), 3),
    }
    return OpenCalibration({}, {**now.settings, **changed})


def calibrate(
    examples: Sequence[Example], base: Calibration, using: Callable[[OpenCalibration], Searcher]
) -> OpenCalibration:
    now = start = starting_from(base)
    for _ in range(_ROUNDS):
        now = refitted(claims_table(examples, using(now)), now, start)
    return now
