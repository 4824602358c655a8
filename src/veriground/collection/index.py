"""The public face of an index."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path

from numpy.typing import ArrayLike
from PIL import Image

from veriground.collection import pictures
from veriground.collection.contents import Contents
from veriground.collection.gaps import check_entries
from veriground.collection.searching import Hit, Hits, search
from veriground.collection.store import FILE, Entry, Store, opened
from veriground.core.errors import InputError
from veriground.core.files import PathLike
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import Grounder, engine_of, example_of, policy_of, with_examples
from veriground.jobs.journal import identity
from veriground.jobs.strictness import check_words, strict
from veriground.media.images import ImageLike
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

TOP = 20


class NoSuchEntry(InputError):
    """Its file has been removed or encoded again since the search that gave the number."""


class Index:
    """An index that `build_index` made, open for searching. Threads may share it.

    The first search reads 6 kB of each picture into memory, and so does the first after the index
    has changed. The threshold is 0.8, unless the Grounder was given one or is calibrated.
    """

    def __init__(self, grounder: Grounder, folder: PathLike) -> None:
        if not isinstance(engine_of(grounder), Engine):
            raise InputError("a heat-map model cannot search an index")
        self.folder, self._lock = Path(folder), threading.Lock()
        self._kept: dict[object, Contents] = {}
        with opened(self.folder):
            self._grounder = strict(grounder).with_masks(False)

    @property
    def threshold(self) -> float:
        """The least score of a verified hit."""
        return policy_of(self._grounder).threshold

    def search(
        self,
        phrase: str,
        top: int | None = TOP,
        *,
        nearest: bool = False,
        allow_unchecked: bool = False,
    ) -> Hits:
        """The pictures in which the phrase is true, best first.

        Args:
            top: The most to give. With None, every picture is checked in full.
            nearest: Make up the number with the closest pictures that are not verified.
            allow_unchecked: Judge without any word that cannot be checked. Otherwise such a word
                is an InputError or, with `nearest`, leaves every hit unverified.
        """
        return self._search(self._grounder, phrase, top, nearest, allow_unchecked)

    def search_like(
        self,
        image: Scene | ImageLike,
        box: ArrayLike | None = None,
        top: int | None = TOP,
        *,
        nearest: bool = False,
    ) -> Hits:
        """The pictures that are like this one, or that have a thing like the one in its `box`,
        (x1, y1, x2, y2) in pixels. The other arguments are those of `search`."""
        example = example_of(self._grounder, image, box, whole=True)
        phrase = "like the example"
        return self._search(with_examples(self._grounder, {phrase: example}), phrase, top, nearest)

    def _search(
        self, grounder: Grounder, phrase: str, top: int | None, nearest: bool, allow: bool = False
    ) -> Hits:
        if top is None and nearest:
            raise InputError("the nearest make up a number: give --top, and not --all")
        if top is not None and top < 1:
            raise InputError(f"top must be at least 1, not {top}")
        check_words(grounder, [phrase], allow or nearest)
        with opened(self.folder) as store:
            contents = self._contents(store)
            gap = check_entries(contents.kinds, grounder, [phrase], allow or nearest)
            hits = search(store, contents, grounder, phrase, top, nearest, allow)
            hits.unjudged, hits.warning = gap
            paths = [store.root / hit.name for hit in hits]
        if missing := [path for path in paths if not path.exists()]:
            told = f"{len(missing)} of {len(hits)}, such as {missing[0]}"
            log.warning("Missing since the last veriground index: %s", told)
        return hits

    def _contents(self, store: Store) -> Contents:
        with self._lock:
            if (version := identity(self.folder / FILE)) not in self._kept:
                self._kept.clear()  # First, so that memory never holds both.
                self._kept[version] = Contents(store)
            contents = self._kept[version]
        if not len(contents.ids):
            raise InputError(f"{self.folder}: the index is empty; run veriground index again")
        return contents

    def scene(self, entry: int) -> Scene:
        """A hit's stored Scene, on which any phrase can be tried."""
        with opened(self.folder) as store:
            return store.scene(_entry(store, entry).id)

    def picture(self, entry: int) -> Image.Image:
        """A hit's upright picture, reduced if large. If its file is away, it is a small copy."""
        with opened(self.folder) as store:
            return pictures.picture(store, _entry(store, entry))

    def contact_sheet(self, hits: Sequence[Hit], title: str) -> Image.Image:
        """The first 200 hits with their boxes, on one picture."""
        with opened(self.folder) as store:
            return pictures.contact_sheet(store, title, hits)


def _entry(store: Store, number: int) -> Entry:
    if (entry := next(store.entries(number), None)) is None:
        raise NoSuchEntry("the index has no such entry")
    return entry
