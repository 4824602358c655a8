"""The pictures behind an index's entries, and a contact sheet of them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image, ImageDraw

from veriground.collection.searching import Hit
from veriground.collection.store import Entry, Store
from veriground.core.boxes import as_boxes
from veriground.core.drawing import BACKGROUND, PALETTE, font, shorten
from veriground.core.errors import VerigroundError
from veriground.media.images import WORKING_SIDE, read_frame
from veriground.media.video import Clip

_CELL, _COLUMNS, _GAP, _CAPTION, _TITLE = (300, 225), 5, 8, 24, 44
MOST_ON_SHEET = 200


def picture(store: Store, entry: Entry) -> Image.Image:
    """If the file is not there now, the small copy that its Scene holds."""
    path = store.root / entry.name
    with suppress(VerigroundError, StopIteration):
        if entry.time is None:
            return read_frame(path).pixels
        return next(Clip(path).frames(entry.time)).image(WORKING_SIDE)
    scene = store.scene(entry.id)
    scale = _CELL[0] / max(scene.width, scene.height)
    size = round(scene.width * scale) or 1, round(scene.height * scale) or 1
    return scene.thumbnail().resize(size)


def contact_sheet(store: Store, phrase: str, hits: Sequence[Hit]) -> Image.Image:
    hits, across, down = hits[:MOST_ON_SHEET], _CELL[0] + _GAP, _CELL[1] + _CAPTION + _GAP
    columns, rows = min(max(len(hits), 2), _COLUMNS), -(-len(hits) // _COLUMNS)
    page = Image.new("RGB", (columns * across + _GAP, _TITLE + rows * down), BACKGROUND)
    pen, large, small = ImageDraw.Draw(page), font(20), font(14)
    near = sum(not hit.verified for hit in hits)
    tally = f"{len(hits) - near or 'nothing'} found" + f", {near} near but unverified" * bool(near)
    title = shorten(f"{phrase}: {tally}", large, page.width - 2 * _GAP)
    pen.text((_GAP, 10), title.encode(errors="replace").decode(), "white", large)
    for index, hit in enumerate(hits):
        entry, result = Entry(hit.entry, hit.name, hit.time), hit.result
        boxes = as_boxes([match.box for match in result.matches if hit.verified])
        (image := picture(store, entry)).thumbnail(_CELL)
        for box in boxes * image.width / result.width:
            ImageDraw.Draw(image).rectangle(box.tolist(), None, PALETTE[0], 2)
        x, y = _GAP + index % columns * across, _TITLE + index // columns * down
        page.paste(image, (x, y + _CELL[1] - image.height))
        when = "" if entry.time is None else f"{entry.time:g} s  "
        score = f"{hit.score:.2f}" if hit.verified else "unverified"
        caption = shorten(f"{score}  {when}{Path(entry.name).name}", small, _CELL[0])
        pen.text((x, y + _CELL[1] + 3), caption.encode(errors="replace").decode(), "#d4d4d8", small)
    return page
