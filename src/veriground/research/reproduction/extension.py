"""Do the attribute scorers extend to words that they were never trained on?"""

import random
from functools import partial
from typing import Any

import numpy as np

from veriground.evaluation.metrics import auc
from veriground.research.heat.modules import HeatAttribute
from veriground.research.heat.pipeline import HeatRun
from veriground.research.heat.training import choose_attributes, train_attribute
from veriground.scorers.attribute_heads import SCORERS
from veriground.training.data.labels import Example
from veriground.training.parts.attribute_heads import TOP_SHARE, picture_targets

_LEFT_OUT = 6


def _areas(module: HeatAttribute, words: list[str], tested: list[Example]) -> dict[str, float]:
    """Each word's AUC for whether a photo's captions use it, from its top pixels."""
    maps = np.array([[module.heat(scene, word).ravel() for word in words] for _, scene in tested])
    top = max(round(maps.shape[2] * TOP_SHARE), 1)
    scores = np.log(np.sort(maps)[..., -top:] + 1e-30).mean(axis=2)
    true = picture_targets([labels for labels, _ in tested], words)[0].numpy()
    return {
        word: round(auc(scores[:, at], true[:, at], np.ones(len(true))) or 0.5, 3)
        for at, word in enumerate(words)
    }


def compare_scorers(run: HeatRun, tested: list[Example]) -> dict[str, Any]:
    """The words to leave out are drawn by seed from those that the test photos use often enough."""
    vocabulary = choose_attributes(run.photos.labels)
    counts = picture_targets([labels for labels, _ in tested], list(vocabulary))[0].sum(0).tolist()
    least = max(len(tested) / 60, 1)
    usable = [word for word, n in zip(vocabulary, counts, strict=True) if least <= n < len(tested)]
    new = sorted(random.Random(run.recipe.seed).sample(usable, min(_LEFT_OUT, len(usable) // 2)))
    trained = [word for word in usable if word not in new]
    found: dict[str, Any] = {}
    for scorer in SCORERS:
        train = partial(train_attribute, run.photos.under(scorer=scorer), new)
        module = run.stage(HeatAttribute, train, run.out / f"equation-{scorer}")
        found[str(scorer)] = {"trained": _areas(module, trained, tested)}
        if scorer != 2:
            for word in new:
                module = module.extended(word, vocabulary[word], run.text.word(word))
            found[str(scorer)]["left_out"] = _areas(module, new, tested)
    return found
