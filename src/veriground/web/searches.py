"""The routes for the index that the server was started with."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi import Path as InPath

from veriground.collection.index import TOP, Index, NoSuchEntry
from veriground.collection.searching import Hits
from veriground.core.drawing import jpeg
from veriground.grounding.grounder import Grounder
from veriground.web.photos import Photos, picture_response

_SMALL = (480, 480)
Number = Annotated[int, InPath(ge=0, lt=2**62)]
Top = Annotated[int, Query(ge=1, le=500)]


@contextmanager
def _existing() -> Iterator[None]:
    try:
        yield
    except NoSuchEntry as error:
        raise HTTPException(404, str(error)) from error


def _rows(hits: Hits, response: Response) -> list[dict[str, Any]]:
    response.headers["Searched-Pictures"] = str(hits.searched)
    response.headers["Unjudged-Pictures"] = str(hits.unjudged)
    response.headers["Ignored-Words"] = json.dumps(hits.ignored)
    response.headers["Search-Warning"] = json.dumps(hits.warning)
    return [
        hit.to_dict() | {"image": hit.name, "entry": hit.entry, "verified": hit.verified}
        for hit in hits
    ]


def router(folder: Path, grounder: Grounder, photos: Photos) -> APIRouter:
    routes, index = APIRouter(tags=["index"]), Index(grounder, folder)

    @routes.get("/search")
    def find(
        response: Response,
        phrase: str,
        top: Top = TOP,
        allow_unchecked: bool = False,
        nearest: bool = False,
    ) -> list[dict[str, Any]]:
        """The pictures in which the phrase is true, best first, each with its `entry`. With
        `nearest`, the closest others make up the number, and are not `verified`.

        The header `Searched-Pictures` counts those in which the phrase could be looked for, and
        `Unjudged-Pictures` those that must be indexed again to judge a word, as `Search-Warning`
        says. `Ignored-Words` lists the words that were checked nowhere. The last two are JSON.
        """
        hits = index.search(phrase, top, nearest=nearest, allow_unchecked=allow_unchecked)
        return _rows(hits, response)

    @routes.get("/entries/{number}/similar")
    def similar(
        response: Response, number: Number, top: Top = TOP, nearest: bool = False
    ) -> list[dict[str, Any]]:
        """The pictures that are like this one, as `/search` gives them."""
        with _existing():
            return _rows(index.search_like(index.scene(number), top=top, nearest=nearest), response)

    @routes.get("/entries/{number}/picture", response_class=Response)
    def small_picture(number: Number) -> Response:
        with _existing():
            (image := index.picture(number)).thumbnail(_SMALL)
        return picture_response(jpeg(image))

    @routes.post("/entries/{number}/scene")
    def keep(number: Number) -> dict[str, Any]:
        """Makes an entry one of the kept Scenes."""
        with _existing():
            return photos.keep(index.scene(number), index.picture(number))

    return routes
