"""One record for each caption that was asked, with how its answer lies on the annotations."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from veriground.audit.captions import SETS
from veriground.audit.heads import plain
from veriground.audit.questions import captions_of
from veriground.audit.store import Row
from veriground.core.boxes import Array, as_boxes, iou, sizes

HIT = 0.5
_RANDOM_BOXES = 20


def _best(boxes: Any, truths: Array) -> Array:
    return np.asarray(iou(as_boxes(boxes), truths).max(axis=1, initial=0).astype(float))


def _moved(box: Sequence[float], size: Sequence[int], rng: np.random.Generator) -> Array:
    """Boxes of the same size, anywhere in the picture."""
    extent = np.minimum(sizes(as_boxes(box)), size)
    corners = rng.random((_RANDOM_BOXES, 2)) * (size - extent)
    return np.hstack([corners, corners + extent])


def _attention(answer: Row, noun: Sequence[int], on_object: bool) -> tuple[float, float] | None:
    """The share of the caption's attention that lies on its object, or on its context; and the
    share of its pieces that do."""
    pieces = answer.get("attention") or ()
    chosen = [w for start, end, w in pieces if (start < noun[1] and end > noun[0]) == on_object]
    total = sum(weight for *_, weight in pieces)
    return (sum(chosen) / total, len(chosen) / len(pieces)) if total > 0 else None


def _attention_moves(sample: Row, caption: Row, answer: Row, original: Row) -> Row:
    before, noun, *_ = sample["split"]
    if len(plain(sample["phrase"])) != len(sample["phrase"]):  # The split's places do not apply.
        return {}
    on_object = caption["set"] != "context"
    now = _attention(answer, caption["object"], on_object)
    then = _attention(original, (len(before), len(before + noun)), on_object)
    if now is None or then is None:
        return {}
    shift = now[0] - now[1] - (then[0] - then[1])
    return {"attention_before": then[0], "attention_after": now[0], "attention_shift": shift}


def records_of(sample: Row, photo: Row, seed: int, draws_boxes: bool = True) -> Iterator[Row]:
    """A refusal has overlaps of 0; an unreadable answer has none.

    Of a model that draws no boxes, each yes counts as the true caption's own box.
    """
    answers = photo["answers"]
    if not draws_boxes:
        own_box = {"box": sample["boxes"][0]}
        answers = {
            text: each | own_box if "box" in each else each for text, each in answers.items()
        }
    own, rng = as_boxes(sample["boxes"]), np.random.default_rng([seed, sample["sample"]])
    alike = [box for name, box in sample["objects"] if name and name == sample["category"]]
    truths = {
        "iou_original": own,
        "iou_category": np.vstack([own, as_boxes(alike)]),
        "iou_any": as_boxes([box for _, box in sample["objects"]]),
    }
    original = answers[sample["phrase"]]
    right = bool(_best(original.get("box", []), own).max(initial=0) >= HIT)
    for caption in captions_of(sample):
        answer, name = answers[caption["phrase"]], caption["set"]
        outcome = next((key for key in ("unreadable", "box") if key in answer), "refusal")
        record = {"sample": sample["sample"], "image": sample["image"], **caption}
        record |= {"original": sample["phrase"], "original_right": right, "outcome": outcome}
        record |= {key: value for key, value in answer.items() if key != "attention"}
        if outcome != "unreadable":
            box = answer.get("box", [])
            record |= {key: float(_best(box, each).max(initial=0)) for key, each in truths.items()}
            record["iou"] = record["iou_category" if name == "context" else "iou_original"]
        if outcome == "box":
            chance = _best(_moved(answer["box"], photo["size"], rng), truths["iou_any"]) >= HIT
            record["random_on_object"] = float(chance.mean())
        yield record | (_attention_moves(sample, caption, answer, original) if name in SETS else {})
