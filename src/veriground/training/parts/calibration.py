"""Fits the calibration through the conjunction, on near misses from the val photos."""

from collections import Counter
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from veriground.grounding.calibration import GROUPS, Calibration
from veriground.grounding.fusion import FUSIONS, conjunction
from veriground.grounding.search import Searcher
from veriground.training.data.near_misses import Pair
from veriground.training.fitting import Schedule, fit, logistic, tensors

_MOST_WORDS = 24
_ROUNDS = 2
_PAIRS_FOR_OTHER_FUSIONS = 200
_WARY = ("person", "attribute", "colour")
"""The groups that may doubt a word because its thing is small."""


def _words_data(pairs: list[Pair], searcher: Searcher) -> dict[str, Tensor]:
    """Each phrase's words on its best box: their group, raw logit and smallness."""
    table = np.zeros((2 * len(pairs), _MOST_WORDS, 4), np.float32)
    lengths = np.ones(len(table), np.float32)
    for row, (scene, phrase) in enumerate((p.scene, x) for p in pairs for x in (p.true, p.false)):
        scored = searcher.search(scene, phrase, boxes=np.zeros((0, 4)))
        found = scored.head.on_box(int(scored.logits.argmax()), strict=True)
        lined = [each for each in found if each.scored.group and not each.scored.claim.denied]
        for column, each in enumerate(lined[:_MOST_WORDS]):
            smallness = each.owner.candidates.smallness[each.box]
            table[row, column] = GROUPS.index(each.scored.group), each.raw, smallness, 1
        lengths[row] = max(scored.head.words(), 1)
    counts = Counter(pair.kind for pair in pairs)
    weight = np.repeat([counts[pair.kind] ** -0.4 for pair in pairs], 2).astype(np.float32)
    return tensors(table=table, lengths=lengths, weight=weight, true=np.arange(len(table)) % 2 == 0)


def _fit_words(data: dict[str, Tensor]) -> dict[str, object]:
    start = torch.tensor([[1.0, 0.5, 0.0]] * len(GROUPS))
    weights = {
        "groups": start.flatten().clone().requires_grad_(),
        "length": torch.zeros(1, requires_grad=True),
    }
    free = torch.tensor([[1, 1, group in _WARY] for group in GROUPS])

    def loss(rows: Tensor) -> Tensor:
        groups = weights["groups"].view(-1, 3)
        group, raw, smallness, used = data["table"][rows].unbind(-1)
        gain, offset, caution = (groups * free)[group.long()].unbind(-1)
        logits = torch.where(used > 0, gain * raw + offset - caution * smallness, 30)
        whole = (
            conjunction(logits.unbind(1), torch)
            + weights["length"].sigmoid() * data["lengths"][rows].log()
        )
        # The pull towards the modules' own scale matters only for groups with few examples.
        pull = ((groups - start) ** 2 * torch.tensor([4, 1, 2])).sum() / len(data["true"])
        return logistic(whole, data["true"][rows], data["weight"][rows]) + pull

    samples = len(data["true"])
    found = fit("calibration", weights, loss, samples, Schedule(300, batch=samples, rate=0.05))
    groups = (found["groups"].reshape(-1, 3) * free.numpy()).astype(float).round(3)
    length = round(float(torch.tensor(found["length"]).sigmoid()), 3)
    return {"groups": dict(zip(GROUPS, groups.tolist(), strict=True)), "length": length}


def fit_line(name: str, values: Tensor) -> list[float]:
    """The gain and offset that make logits of the values of true and false phrases, in turn."""
    true, middle = torch.arange(len(values)) % 2 == 0, values.mean()
    weights = {"line": torch.tensor([1.0, 0.0], requires_grad=True)}

    def loss(rows: Tensor) -> Tensor:
        gain, offset = weights["line"]
        return logistic(gain.abs() * (values - middle) + offset, true, torch.ones_like(values))

    schedule = Schedule(epochs=200, batch=len(values), rate=0.1)
    found = fit(f"{name} scale", weights, loss, len(values), schedule)
    gain, offset = abs(float(found["line"][0])), float(found["line"][1])
    return [round(gain, 3), round(offset - gain * float(middle), 3)]


def _fit_fusion(fusion: str, pairs: list[Pair], searcher: Searcher) -> list[float]:
    searches = (
        searcher.search(pair.scene, phrase, fusion, np.zeros((0, 4)))
        for pair in pairs
        for phrase in (pair.true, pair.false)
    )
    return fit_line(fusion, torch.tensor([float(each.head.truth.max()) for each in searches]))


def calibrate(pairs: list[Pair], searcher: Searcher) -> Calibration:
    """Which box is best depends on the calibration, so it is fitted, applied and fitted again."""

    def using(**settings: object) -> Searcher:
        calibration = Calibration({}, {**searcher.model.calibration.settings, **settings})
        return Searcher(replace(searcher.model, calibration=calibration), searcher.text)

    for _ in range(_ROUNDS):
        searcher = using(**_fit_words(_words_data(pairs, searcher)))
    some = pairs[:: max(len(pairs) // _PAIRS_FOR_OTHER_FUSIONS, 1)]
    lines = {name: _fit_fusion(name, some, searcher) for name in FUSIONS if name != "conjunction"}
    return using(fusions=lines).model.calibration
