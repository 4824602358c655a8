"""The files that the page saves of an answer."""

import io
import zipfile
from collections.abc import Iterator
from typing import Literal

import numpy as np
from fastapi import Response
from PIL import Image

from veriground.core.boxes import to_pixels
from veriground.core.errors import InputError
from veriground.core.result import Result, draw

Kind = Literal["picture", "crops", "masks"]


def _encoded(image: Image.Image, kind: str) -> bytes:
    image.info = {}
    image.save(file := io.BytesIO(), kind, quality=92, compress_level=3)
    return file.getvalue()


def _pieces(kind: Kind, results: list[Result], photo: Image.Image) -> Iterator[tuple[str, bytes]]:
    """Each PNG's name and bytes. A box that several results share is given once."""
    matches = {match.box: match for result in results for match in result.matches}
    scale = [photo.width / results[0].width, photo.height / results[0].height] * 2
    for number, match in enumerate(matches.values(), 1):
        box = to_pixels(np.multiply(match.box, scale), *photo.size)
        crop = photo.crop(box)
        if kind == "masks" and match.rle:
            mask = Image.fromarray(match.rle.to_array()).convert("L")
            yield f"mask-{number}.png", _encoded(mask, "png")
            crop.putalpha(mask.resize(photo.size).crop(box))
        yield f"{'cutout' if kind == 'masks' else 'crop'}-{number}.png", _encoded(crop, "png")


def response(kind: Kind, results: list[Result], photo: Image.Image) -> Response:
    """The drawn photo as a JPEG, a single crop as a PNG, or several files as a ZIP."""
    if not any(kind == "picture" or result.matches for result in results):
        raise InputError(f"nothing was found, so there is no {kind.removesuffix('s')} to save")
    if kind == "picture":
        return Response(_encoded(draw(results, photo), "jpeg"), media_type="image/jpeg")
    pieces = dict(_pieces(kind, results, photo))
    if len(pieces) == 1:
        return Response(pieces.popitem()[1], media_type="image/png")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in pieces.items():
            archive.writestr(name, data)
    return Response(file.getvalue(), media_type="application/zip")
