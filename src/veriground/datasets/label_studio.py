"""Label Studio's tasks with predictions, and the labelling interface that shows them."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote
from xml.sax.saxutils import quoteattr

from veriground.core.result import Match
from veriground.datasets.labelled import Labelled, one_ring


def _control(masks: bool) -> str:
    return "PolygonLabels" if masks else "RectangleLabels"


def interface(names: Iterable[str], masks: bool) -> str:
    """The XML that a project needs as its labelling setup."""
    labels = "".join(f"    <Label value={quoteattr(name)}/>\n" for name in names)
    return (
        '<View>\n  <Image name="image" value="$image" zoom="true" zoomControl="true"/>\n'
        f'  <{_control(masks)} name="label" toName="image">\n{labels}  </{_control(masks)}>\n'
        "</View>\n"
    )


def _shape(match: Match, size: tuple[int, int], masks: bool) -> dict[str, Any]:
    """In percent of the picture's width and height."""
    if masks:
        return {"points": (100 * one_ring(match) / size).round(4).tolist(), "closed": True}
    x1, y1, x2, y2 = match.box
    sides = zip(("x", "y", "width", "height"), (x1, y1, x2 - x1, y2 - y1), size * 2, strict=True)
    return {key: 100 * length / whole for key, length, whole in sides} | {"rotation": 0}


def task(photo: Labelled, folder: str, masks: bool) -> dict[str, Any]:
    """`folder` is the name of the photos' folder. Label Studio serves only what lies in a storage,
    and a storage must lie below its document root, so the root is that folder's parent."""
    kind, size, names = _control(masks).lower(), (photo.width, photo.height), list(photo.findings)
    results = [
        {"id": f"r{index}", "type": kind, "from_name": "label", "to_name": "image"}
        | {"original_width": size[0], "original_height": size[1], "image_rotation": 0}
        | {"score": match.score, "value": _shape(match, size, masks) | {kind: [names[number]]}}
        for index, (number, match) in enumerate([*photo.instances(), *photo.instances("unsure")])
    ]
    path = quote(f"{folder}/{photo.name}".lstrip("/"), errors="surrogateescape")
    data = {"image": f"/data/local-files/?d={path}", "unsure": ", ".join(photo.unsure)}
    prediction = {"model_version": "veriground", "result": results}
    return {
        "data": data | ({"split": photo.part} if photo.part else {}),
        "predictions": [prediction],
    }
