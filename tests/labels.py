"""Folders of plain pictures whose answers come from a table, to test labelling without networks."""

from pathlib import Path

import numpy as np
from PIL import Image

from veriground import Grounder, Mask
from veriground.collection import proposing

SIZE = 120, 80
LEFT, MIDDLE, RIGHT = (4, 10, 36, 50), (44, 20, 76, 60), (84, 30, 116, 70)
ALBUM = {
    "cats.jpg": {"a cat": {LEFT: 0.95, MIDDLE: 0.6}},
    "empty.jpg": {},
    "mixed.jpg": {"a cat": {LEFT: 0.9}, "a dog": {RIGHT: 0.7}},
    "trip/doubt.jpg": {"a dog": {LEFT: 0.7, MIDDLE: 0.6, RIGHT: 0.55}},
}
"""Each photo's phrases, with the score of each box."""


def diamond(box, size=SIZE):
    """The mask that a box gets."""
    y, x = np.mgrid[: size[1], : size[0]] + 0.5
    x1, y1, x2, y2 = box
    across, down = abs(2 * x - x1 - x2) / (x2 - x1), abs(2 * y - y1 - y2) / (y2 - y1)
    return Mask.from_array(across + down <= 1)


def _answer(scores):
    matches = [{"box": box, "score": score} for box, score in scores.items()]
    verdict, score = "found" if scores else "absent", max(scores.values(), default=0.01)
    row = {"verdict": verdict, "score": score, "matches": matches, "unchecked": []}
    return row | {"closest": next(iter(scores), MIDDLE)}


def fake_album(monkeypatch, folder, table=ALBUM):
    """Gives a list, which grows by each photo that is asked about and each box that is outlined."""
    work = []
    for name in table:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", SIZE, "teal").save(folder / name)

    def ask(grounder, phrases, index, job):
        work.append(name := Path(job[0]).resolve().relative_to(folder.resolve()).as_posix())
        return {"size": SIZE, "answers": [_answer(table[name].get(each, {})) for each in phrases]}

    def outline(self, image, boxes):
        work.extend(boxes)
        return list(map(diamond, boxes))

    monkeypatch.setattr(proposing, "_ask", ask)
    monkeypatch.setattr(Grounder, "outline", outline)
    for module in ("jobs.journal", "core.outputs"):
        monkeypatch.setattr(f"veriground.{module}.cache_folder", lambda: folder.parent / "cache")
    return work
