"""The reproduction's figures as Markdown, beside the paper's."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from veriground.grounding.fusion import FUSIONS

_PAPER = {
    "largest proposal": ("0.243", ""),
    "entity": ("0.290", "0.354"),
    "+ attribute": ("0.320", "0.475"),
    "+ colour": ("0.334", "0.487"),
}
_PAPER_AUC = {"paper's recipe, with detector": "0.88", "detector alone": "about 0.5"}
_FUSION_NAMES = {"paper": "equation 1"}


def _table(header: str, rows: Iterable[list[Any]]) -> str:
    """`header` names the columns, with " | " between them."""
    lines = [" | ".join(f"{x:.3f}" if isinstance(x, float) else str(x) for x in r) for r in rows]
    rule = " | ".join("---" for _ in header.split("|"))
    return "\n".join(f"| {line} |" for line in [header, rule, *lines])


def _verdict(what: str, figures: Mapping[str, float], papers: str) -> str:
    best = max(figures, key=lambda name: (figures[name], name == papers))
    if best == papers:
        return f"For {what}, the paper's choice is the best."
    gap = figures[best] - figures[papers]
    return f"For {what}, the paper's choice loses to {best} by {gap:.3f}."


def _mean(areas: Mapping[str, float] | None) -> float | str:
    return float(np.mean(list(areas.values()))) if areas else "cannot score them"


def _by_kind(first: str, areas: Mapping[str, Mapping[str, float | None]]) -> str:
    rows = (
        [name, *("" if x is None else x for x in each.values())] for name, each in areas.items()
    )
    return _table(f"{first} | Word for a person | Colour | All", rows)


def write_up(figures: Mapping[str, Any]) -> str:
    plain, detector, scorers = figures["paper"], figures["paper-detector"], figures["scorers"]
    table_1 = [
        [k, plain["located"][k], a, detector["located"][k], b] for k, (a, b) in _PAPER.items()
    ]
    figure_6 = [
        [name, area, _PAPER_AUC.get(name, "")] for name, area in figures["figure_6"].items()
    ]
    columns = [each[what] for what in ("located", "auc") for each in (plain, detector)]
    fusions = [[_FUSION_NAMES.get(name, name), *(c[name] for c in columns)] for name in FUSIONS]
    poolings = {"bilinear": plain["located"], "gating": figures["gating"]}
    pooling = [[name, each["entity"], each["+ colour"]] for name, each in poolings.items()]
    equations = [[k, _mean(v["trained"]), _mean(v.get("left_out"))] for k, v in scorers.items()]
    left_out = ", ".join(f"{word} {area:.2f}" for word, area in scorers["4"]["left_out"].items())
    return f"""# The modular paper, reproduced

## How the data differs

| | Here | The paper |
| --- | --- | --- |
| Training photos, from {plain["sets"]} | {plain["trained_on"]:,} | 110,000 for entities, 10,000 for attributes |
| Backbone | {plain["backbone"]} | ResNet-101 |
| Detector | {detector["backbone"]}, with DETR's boxes | Faster R-CNN on ResNet-101 |
| Word vectors | MiniLM | GloVe and word2vec |
| Colours | the eBay colour names | the Color Name Dataset |
| Localisation | {figures["phrases"]:,} phrases on {figures["photos"]:,} Flickr {figures["split"]} photos | the official Flickr30k Entities split |
| Counterfactuals | {figures["counterfactuals"]:,} phrases made by rule | PACG, checked by people and not published |

## Table 1: phrases located

{_table("Modules | No detector | The paper | With the detector | The paper", table_1)}

## Figure 6: true against false phrases about people

![ROC curves](figure-6.png)

{_table("Method | AUC | The paper", figure_6)}

Neither SNLE nor MattNet was run. The stand-in for SNLE is OWL-ViT's score for the whole phrase,
with no modules; that for MattNet is veriground's default model, which learnt from boxes.

### Module by module

The AUC with no detector, by the word that was made false. The paper reads each word alone. Our
recipe reads it relatively: a word for a person against its rivals, and a colour against its share
of the whole picture.

{_by_kind("Words are read", figures["by_module"])}

{_by_kind("Training photos", figures["by_photos"])}

## Fusion

{_table("Fusion | Located, no detector | Located, detector | AUC, no detector | AUC, detector", fusions)}

{_verdict("locating with the detector", {name: detector["located"][name] for name in FUSIONS}, "paper")}
{_verdict("rejecting with the detector", detector["auc"], "paper")}

## Bilinear pooling against gating

Phrases located, with no detector:

{_table("Pooling | Entity | All three modules", pooling)}

{_verdict("the entity alone", {name: each["entity"] for name, each in poolings.items()}, "bilinear")}

## Attribute scorers

The mean AUC for whether a test photo's captions use a word; chance is 0.5. A word that was left
out of training is scored from its vector alone.

{_table("Equation | Trained words | Words left out", equations)}

Equation 4 on each word left out: {left_out}.
"""
