"""The routes for the editor of a photo's labels, and for exporting the data set."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Response
from PIL import Image, ImageDraw
from pydantic import BaseModel, Field

from veriground import Grounder, InputError, LabelReview, Mask, Outdated
from veriground.datasets.decisions import read_mask
from veriground.jobs.stamps import digest
from veriground.media.images import read_frame
from veriground.web.cards import OTHER_ITEM, OTHER_REVISION
from veriground.web.photos import picture_response, shown
from veriground.web.reviews import Review, review_at

Coordinate = Annotated[float, Field(ge=0, le=1e6)]


class Decision(BaseModel):
    item: str
    revision: str
    """The photo's own, as it was shown. If either is no longer so, nothing is saved."""
    objects: list[dict[str, Any]] | None = None
    """All that there are in the photo. None takes the last decision back."""
    excluded: bool = False


class Outlining(BaseModel):
    item: str
    box: tuple[float, float, float, float]
    mask: dict[str, Any] | None = None
    ring: list[tuple[Coordinate, Coordinate]] | None = Field(None, min_length=3)
    """An area to add to its mask. Without one, the model outlines what is in its box."""
    cut: bool = False
    """Take the area out of the mask instead."""


class Exporting(BaseModel):
    review: str
    """The `id` of the review that was shown."""
    format: str | None = None


def _item(labels: LabelReview, name: str) -> str:
    return digest((labels.path.resolve(), name))


def _redrawn(change: Outlining, width: int, height: int) -> Mask:
    mask = read_mask(vars(change), width, height)
    pixels = Image.fromarray(mask.to_array()) if mask else Image.new("1", (width, height))
    ImageDraw.Draw(pixels).polygon(change.ring or [], fill=not change.cut)
    if not (new := Mask.from_array(np.asarray(pixels))).area:
        raise InputError("that would leave nothing of the mask; delete the object instead")
    return new


def router(reviews: Sequence[Review], grounder: Grounder) -> APIRouter:
    routes = APIRouter(prefix="/labels", tags=["reviews"])

    def labels_at(which: int) -> LabelReview:
        if (labels := review_at(reviews, which).labels) is None:
            raise HTTPException(404, "this review has no labels to edit")
        return labels

    def photo_at(which: int, number: int, item: str | None = None) -> tuple[LabelReview, str]:
        """If `item` is given, it must be that photo's."""
        names = list((labels := labels_at(which)).states())
        if not 0 <= number < len(names):
            raise HTTPException(404, "the review has no such photo")
        if item is not None and item != _item(labels, names[number]):
            raise Outdated(OTHER_ITEM)
        return labels, names[number]

    @routes.post("/{which}/export")
    def export(which: int, wish: Exporting) -> dict[str, Any]:
        """Writes the data set where `label` or `check-labels` said, and reports what it holds."""
        if wish.review != review_at(reviews, which).id():
            raise Outdated(OTHER_ITEM)
        report = labels_at(which).export(format=wish.format)
        return {"out": str(report.out), "notes": report.notes, "summary": str(report)}

    @routes.get("/{which}/{number}")
    def photo(which: int, number: int) -> dict[str, Any]:
        """All its `objects` and `flags`, with the `item` and `revision` that a decision names."""
        labels, name = photo_at(which, number)
        return labels.photo(name) | {"item": _item(labels, name), "review": reviews[which].id()}

    @routes.get("/{which}/{number}/picture", response_class=Response)
    def picture(which: int, number: int, item: str | None = None) -> Response:
        labels, name = photo_at(which, number, item)
        frame, labelled = read_frame(labels.file(name)), labels.photo(name)
        if (frame.width, frame.height) != (labelled["width"], labelled["height"]):
            raise InputError(f"{name}: has changed size since it was labelled")
        return picture_response(shown(frame.pixels))

    @routes.put("/{which}/{number}")
    def decide(which: int, number: int, decision: Decision) -> dict[str, Any]:
        """Saves that these objects, and no others, are in the photo. 409 if it is out of date."""
        labels, name = photo_at(which, number, decision.item)
        try:
            return labels.decide(name, decision.revision, decision.objects, decision.excluded)
        except Outdated:
            raise Outdated(OTHER_REVISION) from None

    @routes.post("/{which}/{number}/mask")
    def outline(which: int, number: int, change: Outlining) -> dict[str, Any]:
        """A new `mask` for one object, and the `box` that goes with it. Nothing is saved."""
        labels, name = photo_at(which, number, change.item)
        if not change.ring:
            (mask,) = grounder.outline(labels.file(name), [change.box])
            return {"box": change.box, "mask": mask.to_dict()}
        photo = labels.photo(name)
        mask = _redrawn(change, photo["width"], photo["height"])
        return {"box": mask.box, "mask": mask.to_dict()}

    return routes
