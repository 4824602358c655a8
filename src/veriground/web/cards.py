"""A review file as cards: one for each phrase, or for all the words of one photo."""

import threading
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from veriground import Outdated
from veriground.core.errors import InputError, cause
from veriground.datasets.mined import read_captions
from veriground.datasets.reviews import Item, add_item, read_items
from veriground.evaluation.counterfactuals import WORD_GROUPS, covered_by
from veriground.jobs.journal import identity
from veriground.jobs.stamps import digest

OTHER_ITEM = "this tab is out of date, as the server now has other items; nothing was saved"
OTHER_REVISION = "this was changed elsewhere after it was shown here, so nothing was saved"


class Card:
    def __init__(self, review: Path, items: dict[str, Item]) -> None:
        self._review, self.items = review, items

    @property
    def first(self) -> Item:
        return next(iter(self.items.values()))

    @property
    def state(self) -> str:
        """A word may come from the captions, so a person must have confirmed them all."""
        items = self.items.values()
        done = all(each.reviewed if each.is_word else each.present is not None for each in items)
        return "answered" if done else "open"

    def describe(self) -> dict[str, Any]:
        """`item` names the question wherever it stands, and `revision` all that is shown of it."""
        first = self.first
        shown = {
            "kind": "words" if first.is_word else "box" if first.box else "caption",
            "image": first.path.name,
            "box": first.box,
            "boxes": first.boxes or [first.box] * bool(first.box),
            "original": first.original,
            "present": {text: item.present for text, item in self.items.items()},
            "state": self.state,
        }
        item = digest((self._review.resolve(), first.path, "" if first.is_word else first.phrase))
        groups = {"groups": WORD_GROUPS} if first.is_word else {}
        return shown | groups | {"item": item, "revision": digest(shown)}


class Cards:
    """Others may add to the file meanwhile. Until it exists, it has no cards."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        self.captions = read_captions(path)
        self._read: object = None
        self._cards: list[Card] = []

    def all(self) -> list[Card]:
        with self._lock:
            if self.path.exists() and (now := identity(self.path)) != self._read:
                cards: dict[tuple[Path, str], dict[str, Item]] = defaultdict(dict)
                for item in read_items(self.path):
                    cards[item.path, "" if item.is_word else item.phrase][item.phrase] = item
                self._cards, self._read = [Card(self.path, each) for each in cards.values()], now
            return self._cards

    def card(self, number: int, item: str | None = None) -> Card:
        """If `item` is given, it must be that card's."""
        card = cards[number] if 0 <= number < len(cards := self.all()) else None
        if item and (card is None or card.describe()["item"] != item):
            raise Outdated(OTHER_ITEM)
        if card is None:
            raise HTTPException(404, "the review has no such card")
        return card

    def answer(
        self,
        number: int,
        present: dict[str, bool | None],
        item: str | None,
        revision: str | None,
        confirmed: bool,
    ) -> dict[str, Any]:
        """Gives the card's new description. The arguments are those of the route's body."""
        with self._lock:
            card = self.card(number, item)
            if revision and revision != card.describe()["revision"]:
                raise Outdated(OTHER_REVISION)
            for text, verdict in present.items():
                known = text in card.items or (card.first.is_word and covered_by(text))
                if not known or (card.first.is_word and verdict is None):
                    raise InputError(f"{text!r:.60} cannot be answered so on this card")
            for text, verdict in present.items():
                reviewed = confirmed and verdict is not None
                new = replace(card.first, phrase=text, present=verdict, reviewed=reviewed)
                try:
                    add_item(self.path, new)
                except OSError as error:
                    raise HTTPException(507, f"the answer was not saved: {cause(error)}") from error
                card.items[text] = new
            self._read = identity(self.path)
            return card.describe()
