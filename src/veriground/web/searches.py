"""The routes for the index that the server was started with."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi import Path as InPath

from veriground.collection.gaps import check_entries
from veriground.collection.pictures import picture
from veriground.collection.searching import TOP, search
from veriground.collection.store import Entry, Store, opened
from veriground.core.drawing import jpeg
from veriground.grounding.grounder import Grounder
from veriground.jobs.strictness import check_words, strict
from veriground.web.photos import Photos, picture_response

_SMALL = (480, 480)
Number = Annotated[int, InPath(ge=0, lt=2**62)]


def _entry(store: Store, number: int) -> Entry:
    if (entry := next(store.entries(number), None)) is None:
        raise HTTPException(404, "the index has no such entry")
    return entry


def router(index: Path, grounder: Grounder, photos: Photos) -> APIRouter:
    routes, grounder = APIRouter(tags=["index"]), strict(grounder)

    @routes.get("/search")
    def find(
        response: Response,
        phrase: str,
        top: Annotated[int, Query(ge=1, le=200)] = TOP,
        allow_unchecked: bool = False,
    ) -> list[dict[str, Any]]:
        """The pictures in which the phrase is true, best first, each with its `entry`.

        The header `Unjudged-Pictures` counts those that must be indexed again to judge a word.
        """
        check_words(grounder, [phrase], allow_unchecked)
        with opened(index) as store:
            unjudged = check_entries(store, grounder, [phrase], allow_unchecked)
            response.headers["Unjudged-Pictures"] = str(unjudged)
            hits = search(store, grounder, phrase, top, allow_unchecked)
        return [hit.to_dict() | {"image": hit.entry.name, "entry": hit.entry.id} for hit in hits]

    @routes.get("/entries/{number}/picture", response_class=Response)
    def small_picture(number: Number) -> Response:
        with opened(index) as store:
            (image := picture(store, _entry(store, number))).thumbnail(_SMALL)
        return picture_response(jpeg(image))

    @routes.post("/entries/{number}/scene")
    def keep(number: Number) -> dict[str, Any]:
        """Makes an entry one of the kept Scenes."""
        with opened(index) as store:
            image = picture(store, _entry(store, number))
            return photos.keep(store.scene(number), image)

    return routes
