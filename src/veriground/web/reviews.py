"""The review files that the server was started with, and the routes for their cards."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from veriground import LabelReview
from veriground.core.errors import InputError, reported
from veriground.datasets.labelled import FORMATS
from veriground.datasets.reviews import answers_file
from veriground.jobs.stamps import digest
from veriground.media.images import read_frame
from veriground.web.cards import Cards
from veriground.web.photos import picture_response, shown


class Verdicts(BaseModel):
    present: dict[str, bool | None]
    """For the card's phrase, or for any of its words. None takes a phrase's verdict back."""
    item: str | None = None
    revision: str | None = None
    """The card's own, as it was shown. If either is no longer so, nothing is saved."""
    confirmed: bool = True
    """False puts words back as they were before anyone had answered."""


def _check_form(path: Path) -> None:
    with reported(path, OSError), path.open("rb") as file:
        if not file.read(4096).lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"'):
            raise InputError(f"{path}: answers can be added only to JSONL in UTF-8")


class Review:
    """Any review has `cards`. One of `label` or `check-labels` also has `labels`, to edit."""

    def __init__(self, path: Path) -> None:
        self.labels = LabelReview(path) if LabelReview.exists(path) else None
        if not self.labels:
            _check_form(path := answers_file(path))
        self.path, self.cards = path, Cards(path)
        self.cards.all()

    def items(self) -> list[tuple[str, str]]:
        """The name and state of each photo to edit, or else of each card."""
        if self.labels:
            return list(self.labels.states().items())
        return [(card.first.path.name, card.state) for card in self.cards.all()]

    def id(self) -> str:
        """Changes when the items' numbers do."""
        return digest((self.path.resolve(), [name for name, _ in self.items()]))

    def progress(self) -> dict[str, Any]:
        done = [card.state == "answered" for card in self.cards.all()]
        first = done.index(False) if False in done else None
        return {"name": self.path.name, "total": len(done), "done": sum(done), "next": first}


def review_at(reviews: Sequence[Review], which: int) -> Review:
    if not 0 <= which < len(reviews):
        raise HTTPException(404, "there is no such review")
    return reviews[which]


def router(reviews: Sequence[Review]) -> APIRouter:
    routes = APIRouter(prefix="/reviews", tags=["reviews"])

    @routes.get("/{which}")
    def listing(which: int) -> dict[str, Any]:
        """Its `items`. If it has `classes`, they are the photos of /v1/labels, and else cards."""
        review = review_at(reviews, which)
        items = [{"name": name, "state": state} for name, state in review.items()]
        labels = review.labels
        editor = labels and {"classes": labels.classes, "masks": labels.masks, "formats": FORMATS}
        return {"id": review.id(), "items": items} | (editor or {})

    @routes.get("/{which}/{number}")
    def card(which: int, number: int) -> dict[str, Any]:
        review = review_at(reviews, which)
        card = review.cards.card(number)
        try:
            frame = read_frame(card.first.path)
            size: dict[str, Any] = {"width": frame.width, "height": frame.height}
        except InputError as error:
            size = {"error": str(error)}
        more = {"captions": review.cards.captions.get(card.first.path, []), "review": review.id()}
        return card.describe() | size | more | review.progress()

    @routes.get("/{which}/{number}/picture", response_class=Response)
    def picture(which: int, number: int, item: str | None = None) -> Response:
        card = review_at(reviews, which).cards.card(number, item)
        return picture_response(shown(read_frame(card.first.path).pixels))

    @routes.put("/{which}/{number}")
    def answer(which: int, number: int, verdicts: Verdicts) -> dict[str, Any]:
        """Adds the answers to the file before it returns. 409 if the card is out of date."""
        review = review_at(reviews, which)
        return review.cards.answer(number, **verdicts.model_dump()) | review.progress()

    return routes
