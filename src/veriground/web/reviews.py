"""The routes for the review files that the server was started with."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel

from veriground.core.errors import InputError, cause
from veriground.datasets.reviews import Item, add_item, read_items
from veriground.evaluation.counterfactuals import WORD_GROUPS, covered_by
from veriground.jobs.journal import identity
from veriground.media.images import read_frame
from veriground.web.photos import picture_response, shown


class Verdicts(BaseModel):
    present: dict[str, bool | None]
    """For the card's phrase, or for any of its words. None takes a phrase's verdict back."""


class Review:
    """A card is one phrase, or all the words of one photo. Others may add to the file meanwhile."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        self._read: object = None
        self._cards: list[dict[str, Item]] = []
        with path.open("rb") as file:
            if not file.read(4096).lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"'):
                raise InputError(f"{path}: answers can be added only to JSONL in UTF-8")
        self.cards()

    def cards(self) -> list[dict[str, Item]]:
        with self._lock:
            if (now := identity(self.path)) != self._read:
                cards: dict[tuple[Path, str], dict[str, Item]] = defaultdict(dict)
                for item in read_items(self.path):
                    cards[item.path, "" if item.is_word else item.phrase][item.phrase] = item
                self._cards, self._read = list(cards.values()), now
            return self._cards

    def card(self, number: int) -> dict[str, Item]:
        if not 0 <= number < len(cards := self.cards()):
            raise HTTPException(404, "the review has no such card")
        return cards[number]

    def answer(self, number: int, verdicts: dict[str, bool | None]) -> None:
        with self._lock:
            card = self.card(number)
            first = next(iter(card.values()))
            for text, present in verdicts.items():
                known = text in card or (first.is_word and covered_by(text))
                if not known or (first.is_word and present is None):
                    raise InputError(f"{text!r:.60} cannot be answered so on this card")
            for text, present in verdicts.items():
                item = replace(first, phrase=text, present=present, reviewed=present is not None)
                try:
                    add_item(self.path, item)
                except OSError as error:
                    raise HTTPException(507, f"the answer was not saved: {cause(error)}") from error
                card[text] = item
            self._read = identity(self.path)

    def progress(self) -> dict[str, Any]:
        done = [any(map(_answered, card.values())) for card in self.cards()]
        first = done.index(False) if False in done else None
        return {"name": self.path.name, "total": len(done), "done": sum(done), "next": first}


def _answered(item: Item) -> bool:
    return item.reviewed if item.is_word else item.present is not None


def _shown(card: dict[str, Item]) -> dict[str, Any]:
    first = next(iter(card.values()))
    kind = "words" if first.is_word else "box" if first.box else "caption"
    facts = {"kind": kind, "image": first.path.name, "box": first.box, "original": first.original}
    groups = {"groups": WORD_GROUPS} if first.is_word else {}
    return facts | groups | {"present": {text: item.present for text, item in card.items()}}


def router(reviews: Sequence[Review]) -> APIRouter:
    routes = APIRouter(prefix="/reviews", tags=["reviews"])

    def review_at(which: int) -> Review:
        if not 0 <= which < len(reviews):
            raise HTTPException(404, "there is no such review")
        return reviews[which]

    @routes.get("/{which}/{number}")
    def card(which: int, number: int) -> dict[str, Any]:
        review = review_at(which)
        items = review.card(number)
        try:
            frame = read_frame(next(iter(items.values())).path)
            size: dict[str, Any] = {"width": frame.width, "height": frame.height}
        except InputError as error:
            size = {"error": str(error)}
        return _shown(items) | size | review.progress()

    @routes.get("/{which}/{number}/picture", response_class=Response)
    def picture(which: int, number: int) -> Response:
        item = next(iter(review_at(which).card(number).values()))
        return picture_response(shown(read_frame(item.path).pixels))

    @routes.put("/{which}/{number}")
    def answer(which: int, number: int, verdicts: Verdicts) -> dict[str, Any]:
        """Adds the answers to the file before it returns."""
        review = review_at(which)
        review.answer(number, verdicts.present)
        return review.progress()

    return routes
