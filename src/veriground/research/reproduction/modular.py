"""Table 1, Figure 6 and ablations of the modular paper: trained on tags, tested on Flickr."""

import logging
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from veriground.core.boxes import Array, as_boxes, iou
from veriground.datasets.annotations import Photo
from veriground.datasets.cases import Case, Question, read_cases
from veriground.datasets.flickr import read_flickr
from veriground.evaluation import counterfactuals
from veriground.evaluation.metrics import auc
from veriground.evaluation.report import PERSON_KINDS
from veriground.grounding.fusion import FUSIONS
from veriground.grounding.model import Model
from veriground.grounding.policy import Policy
from veriground.grounding.search import Searcher
from veriground.research.heat.backbones import BackboneEncoder
from veriground.research.heat.engine import HeatEngine
from veriground.research.heat.modules import HeatEntity
from veriground.research.heat.pipeline import HeatRun
from veriground.research.heat.recipes import HEAT_RECIPES
from veriground.research.heat.search import MODULES, HeatSearcher, Reading
from veriground.research.heat.training import train_entity
from veriground.research.reproduction.extension import compare_scorers
from veriground.research.reproduction.rejection import Asked, by_module, by_photos
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.runtime.text import TextEncoder
from veriground.training.data.scenes import encode_all
from veriground.training.settings import changed
from veriground.vision.detector import stored_classes
from veriground.vision.encoder import Encoder, Encoding
from veriground.vision.regions import unpack
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

ROWS = {"entity": MODULES[:1], "+ attribute": MODULES[:2], "+ colour": MODULES}
Curve = tuple[Array, Array]
"""The scores of the cases, and whether each is true."""
Curves = dict[str, Curve]


def _generated(photos: list[Photo], seed: int) -> list[Case]:
    """Each true caption with one of its false variants, so that half are false, as in PACG."""
    chance, found = random.Random(seed), []
    for photo in photos:
        pairs = defaultdict(list)
        for row in counterfactuals.cases(photo, {}):
            pairs[row["pair"]].append(row)
        for true, *false in chance.sample(list(pairs.values()), min(len(pairs), 2)):
            found += [
                Case(
                    Question(str(photo.path), str(row["phrase"]), photo.path),
                    row is true,
                    kind=str(row["kind"]),
                )
                for row in (true, chance.choice(false))
            ]
    return found


def _asked(cases: Sequence[Case], encoder: Encoding) -> Asked:
    """Photo by photo, so that each one's maps are worked out once."""
    scenes = encode_all((each.question.path for each in cases if each.question.path), encoder)
    kept = (each for each in cases if each.question.path in scenes)
    rows = sorted(kept, key=lambda each: str(each.question.path))
    return [(scenes[Path(str(c.question.path))], str(c.question.phrase), c) for c in rows]


def _boxes(searcher: HeatSearcher, reading: Reading, fusions: Sequence[str]) -> dict[str, Array]:
    def box(fusion: str, modules: tuple[str, ...] = MODULES) -> Array:
        heat = reading.fused(fusion, modules)
        if (key := heat.tobytes()) not in known:
            known[key] = searcher.locate(reading, heat)
        return known[key]

    known: dict[bytes, Array] = {}
    found = {"largest proposal": searcher.largest(reading)}
    found |= {name: box("paper", modules) for name, modules in ROWS.items()}
    return found | {fusion: box(fusion) for fusion in fusions}


def _located(searcher: HeatSearcher, asked: Asked, fusions: Sequence[str]) -> dict[str, float]:
    hits = defaultdict(list)
    for scene, phrase, case in asked:
        for name, box in _boxes(searcher, searcher.read(scene, phrase), fusions).items():
            hits[name].append(iou(as_boxes(box), as_boxes(case.boxes)).max() >= 0.5)
    return {name: round(float(np.mean(each)), 4) for name, each in hits.items()}


def _curve(asked: Asked, score: Callable[[Scene, str], Any]) -> Curve:
    scores = np.array([score(scene, phrase) for scene, phrase, _ in asked], float)
    return scores, np.array([case.present for *_, case in asked])


def area(curve: Curve) -> float:
    return auc(*curve, np.ones(len(curve[0]))) or 0.5


def _fused_curves(searcher: HeatSearcher, asked: Asked) -> Curves:
    def score(fusion: str, scene: Scene, phrase: str) -> float | None:
        return HeatEngine(searcher).answer(scene, phrase, Policy(fusion=fusion)).score

    return {fusion: _curve(asked, partial(score, fusion)) for fusion in FUSIONS}


def _stand_ins(cases: list[Case], device: str) -> Curves:
    asked = _asked(cases, Encoder(device))
    searcher = Searcher(Model.load(), TextEncoder(device), siglip=SiglipTextEncoder(device))
    methods: dict[str, Callable[[Scene, str], Any]] = {
        "detector alone": lambda scene, _: stored_classes(scene.maps)[:, 0].max(),
        "whole phrase, SNLE stand-in": lambda scene, phrase: (
            unpack(scene).logits(searcher.text.embed(phrase)).max()
        ),
        "box-trained, MattNet stand-in": lambda scene, phrase: searcher.search(
            scene, phrase
        ).logits.max(),
    }
    return {name: _curve(asked, score) for name, score in methods.items()}


def _gated(run: HeatRun, searcher: HeatSearcher) -> HeatSearcher:
    gated = partial(train_entity, run.photos.under(pooling="gating"), run.kinds)
    entity = run.stage(HeatEntity, gated, run.out / "gating")
    return HeatSearcher(replace(searcher.model, entity=entity), run.text)


def reproduce(
    data: Path,
    out: Path,
    split: str,
    pairs: Path | None,
    most: int | None,
    settings: list[str],
    device: str,
) -> tuple[dict[str, Any], Curves]:
    """The figures, and the curves of Figure 6. `most` limits the photos that are tested on."""
    recipes = {n: changed(settings, HEAT_RECIPES[n])[0] for n in ("paper", "paper-detector")}
    seed, photos = recipes["paper"].seed, read_flickr(data / "flickr30k", split)
    photos = random.Random(seed).sample(photos, min(most or len(photos), len(photos)))
    paths, names = {photo.path for photo in photos}, {photo.path.name for photo in photos}
    boxed = read_cases(data / "flickr30k", split)
    located = [case for case in boxed if case.question.path in paths]
    if pairs:
        people = [case for case in read_cases(pairs) if case.kind in {*PERSON_KINDS, ""}]
        if most:
            people = [case for case in people if Path(str(case.question.image)).name in names]
    else:
        people = _generated(photos, seed)
    figures: dict[str, Any] = {"version": 1, "split": split, "photos": len(photos)}
    figures |= {"phrases": len(located), "counterfactuals": len(people)}
    curves: Curves = {}
    for name, recipe in recipes.items():
        run = HeatRun(data, out / name, recipe, device)
        searcher = HeatSearcher(run.train(), run.text)
        encoder = BackboneEncoder(searcher.model.backbone, recipe.detector, run.device)
        log.info("Testing %s on %d photos", name, len(photos))
        pairs_asked = _asked(people, encoder)
        fused = _fused_curves(searcher, pairs_asked)
        curves[f"paper's recipe, {'with' if recipe.detector else 'no'} detector"] = fused["paper"]
        asked = _asked(located, encoder)
        figures[name] = {
            "trained_on": len(run.corpus.train),
            "sets": ", ".join(recipe.sets),
            "backbone": f"{recipe.backbone} at {recipe.size} pixels",
            "located": _located(searcher, asked, FUSIONS),
            "auc": {fusion: area(curve) for fusion, curve in fused.items()},
        }
        if name == "paper":
            figures["gating"] = _located(_gated(run, searcher), asked, ())
            figures["by_module"] = by_module(run, searcher, pairs_asked)
            figures["by_photos"] = by_photos(run, searcher, pairs_asked)
            figures["scorers"] = compare_scorers(run, run.encoded(photos, encoder))
    curves |= _stand_ins(people, run.device)
    return figures | {"figure_6": {name: area(curve) for name, curve in curves.items()}}, curves
