"""What a search needs of all of an index's entries, read once and kept in memory."""

import logging

from veriground.collection.gaps import kinds_of
from veriground.collection.sketches import Sketches
from veriground.collection.store import REPAIR, Store

log = logging.getLogger(__name__)


class Contents:
    def __init__(self, store: Store) -> None:
        self.ids = store.ids()
        self.sketches = Sketches(store, self.ids)
        self.kinds = kinds_of(store, self.ids, self.sketches.present)
        if self.sketches.damaged.any():
            log.warning("%s: a sketch is damaged; %s", store.folder, REPAIR)
