"""The pictures of a report, as data addresses, so that it is one file."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import ImageDraw

from veriground.audit.captions import SETS
from veriground.audit.records import HIT
from veriground.audit.store import Row
from veriground.core.boxes import Array
from veriground.core.drawing import FALSE, PALETTE, QUALITY, data_address
from veriground.core.errors import InputError
from veriground.media.images import read_frame

_PHOTO_SIDE = 420
_ROWS_PER_KIND = 2


def _chart(**labels: Any) -> Any:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(6.4, 3.4), layout="constrained").add_subplot(**labels)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _address(axes: Any) -> str:
    return data_address(axes.figure.savefig, "png", dpi=130, metadata={"Software": None})


def cosines(space: Row) -> str:
    axes = _chart(xlabel="cosine of two random captions", ylabel="pairs")
    lowest = 0.0
    for name, each in {"used for the bins": space, **space["others"]}.items():
        counts, edges = each["histogram"]["counts"], each["histogram"]["edges"]
        axes.stairs(counts, edges, fill=True, alpha=0.6, label=f"{name} (mean {each['mean']:.2f})")
        lowest = min(lowest, edges[np.flatnonzero(counts)[0]])
    for edge in space["edges"]:
        axes.axvline(edge, color="black", linewidth=0.7, linestyle=":")
    axes.set_xlim(lowest, 1)
    axes.legend(frameon=False)
    return _address(axes)


def _column(estimates: Sequence[Row | None], key: str) -> Array:
    return np.array([each[key] if each else np.nan for each in estimates])


def bins(sets: Mapping[str, Row]) -> str | None:
    """Bars with intervals; a diamond marks the mean without refusals, where there were any."""
    sets = {name: each for name, each in sets.items() if each["mean_iou"]}
    if not sets:
        return None
    axes = _chart(xlabel="bin of similarity to the original, least first", ylabel="mean IoU")
    width, marked = 0.8 / len(sets), False
    for index, (name, each) in enumerate(sets.items()):
        places = np.arange(len(each["bins"])) + 1 + (index - (len(sets) - 1) / 2) * width
        value, low, high = (_column(each["bins"], key) for key in ("value", "low", "high"))
        errors = np.abs([value - low, high - value])
        label = f"{SETS[name]} ({each['captions']} captions)"
        axes.bar(places, value, width, yerr=errors, capsize=3, label=label, alpha=0.85)
        if each["rejected"]["value"]:
            answered = _column(each["answered_only"]["bins"], "value")
            axes.plot(places, answered, "kD", markersize=4, label="answered only" * (not marked))
            marked = True
    axes.set(ylim=(0, 1.25), yticks=np.linspace(0, 1, 6), xticks=places.round())
    axes.legend(frameon=False, loc="upper left", ncols=2, fontsize=8)
    return _address(axes)


def photo(path: str, truths: Sequence[Any] = (), box: Any = None) -> str | None:
    try:
        frame = read_frame(path)
    except InputError:
        return None
    image = frame.pixels
    image.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE))
    pen, scale = ImageDraw.Draw(image), image.width / frame.width
    for each, ink, width in [*((t, PALETTE[0], 5) for t in truths), (box, FALSE, 3)]:
        if each:
            corners = (np.array(each) * scale).clip(0, np.tile(image.size, 2) - 1)
            pen.rectangle(corners.tolist(), None, ink, width)
    return data_address(image.save, "jpeg", quality=QUALITY)


def _panel(record: Row, sample: Row) -> Row:
    start, end = record.get("object", (0, 0))
    phrase, changed = record["phrase"], record["set"] == "context"
    parts = [(phrase[:start], changed), (phrase[start:end], not changed), (phrase[end:], changed)]
    return record | {
        "picture": photo(record["image"], sample["boxes"], record.get("box")),
        "parts": [(phrase, False)] if record["set"] == "original" else parts,
    }


def examples(
    records: Sequence[Row], samples: Sequence[Row], seed: int
) -> dict[str, list[list[Row]]]:
    """Random rows of original, lowest bin and highest bin: where the answer was `kept` in the
    lowest bin, and where it `changed`. Object swaps come first."""
    sources, originals = {each["sample"]: each for each in samples}, {}
    groups: dict[tuple[int, str], list[Row]] = defaultdict(list)
    for record in (each for each in records if each["original_right"]):
        if record["set"] == "original":
            originals[record["sample"]] = record
        elif record["set"] in SETS:
            groups[record["sample"], record["set"]].append(record)
    chosen: dict[tuple[bool, str], list[list[Row]]] = defaultdict(list)
    for number, name in random.Random(seed).sample(list(groups), len(groups)):
        lowest, *_, highest = groups[number, name]
        rows = chosen[name == "context", "kept" if lowest.get("iou", 0) >= HIT else "changed"]
        if len(rows) < _ROWS_PER_KIND:
            rows.append([_panel(x, sources[number]) for x in (originals[number], lowest, highest)])
    return {kind: chosen[False, kind] + chosen[True, kind] for kind in ("kept", "changed")}
