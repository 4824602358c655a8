"""The files that the page saves of an answer."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from fastapi import Response
from PIL import Image

from veriground.core.errors import InputError
from veriground.core.result import Result, draw

Kind = Literal["picture", "crops", "masks"]


def _encoded(image: Image.Image, kind: str) -> bytes:
    image.info = {}
    image.save(file := io.BytesIO(), kind, quality=92, compress_level=3)
    return file.getvalue()


def _pieces(results: list[Result], photo: Image.Image) -> Iterator[tuple[str, bytes]]:
    """Each PNG's name and bytes. A box that several results share is given once."""
    matches = {match.box: match for result in results for match in result.matches}.values()
    crops = replace(results[0], matches=tuple(matches)).crops(photo)
    for number, (match, crop) in enumerate(zip(matches, crops, strict=True), 1):
        if match.rle:
            mask = Image.fromarray(match.rle.to_array()).convert("L")
            yield f"mask-{number}.png", _encoded(mask, "png")
        yield f"{'cutout' if match.rle else 'crop'}-{number}.png", _encoded(crop, "png")


def response(kind: Kind, results: list[Result], photo: Image.Image) -> Response:
    """The drawn photo as a JPEG, a single crop as a PNG, or several files as a ZIP."""
    if kind == "picture":
        drawn = draw(results, photo) if results else photo
        return Response(_encoded(drawn, "jpeg"), media_type="image/jpeg")
    if not any(result.matches for result in results):
        raise InputError(f"nothing was found, so there are no {kind} to save")
    pieces = dict(_pieces(results, photo))
    if len(pieces) == 1:
        return Response(pieces.popitem()[1], media_type="image/png")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in pieces.items():
            archive.writestr(name, data)
    return Response(file.getvalue(), media_type="application/zip")
