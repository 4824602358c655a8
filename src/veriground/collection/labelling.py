"""Labels a folder or an index with phrases. What is unsure goes to a review, not to the labels."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import InitVar, dataclass, replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from veriground.adapters.models import workers_of
from veriground.collection.gaps import check_entries
from veriground.collection.store import is_index, opened
from veriground.core.boxes import as_boxes, to_pixels
from veriground.core.errors import InputError
from veriground.core.files import alone, replacing
from veriground.datasets import exports
from veriground.datasets.exports import Finding, Labelled
from veriground.datasets.reviews import Item, add_item, read_items
from veriground.grounding.grounder import Grounder, find_all, policy_of, with_policy
from veriground.jobs.journal import FileJournal, resume
from veriground.jobs.stamps import stamp_of
from veriground.jobs.strictness import strict
from veriground.media.folders import PHOTOS, Listing, list_folder
from veriground.media.images import has_more_frames, read_frame

log = logging.getLogger(__name__)

_DOUBT = 0.5
"""Scores from here up to the threshold are unsure, unless the user gives another band."""
_PLAIN = (".jpg", ".jpeg", ".png")
_ORIENTATION = 0x0112


def classes_of(typed: Sequence[str]) -> dict[str, str]:
    """Each class's name to its phrase, from PHRASE or NAME=PHRASE."""
    classes = {}
    for text in typed:
        name, _, phrase = (part.strip() for part in text.partition("="))
        if not name or name in classes:
            raise InputError(f"{text!r}: each class needs a name of its own")
        classes[name] = phrase if "=" in text else name
    return classes


def review_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}-review.jsonl")


def _ask(grounder: Grounder, phrases: list[str], index: Path | None, job: tuple[str, int]) -> Any:
    """`job` is a photo's path and, if there is an index, its entry."""
    try:
        with opened(index) if index else nullcontext() as store:
            image = store.scene(job[1]) if store else job[0]
        rows = [each.to_dict() for each in find_all(grounder, image, phrases)]
    except InputError as error:
        return {"error": str(error)}
    kept = ("verdict", "score", "matches", "closest", "unchecked")
    partly = {"more_frames": True} if has_more_frames(Path(job[0])) else {}
    answers = [{key: row[key] for key in kept} | partly for row in rows]
    return {"size": (rows[0]["width"], rows[0]["height"]), "answers": answers}


def _copy_upright(source: Path, target: Path) -> None:
    with replacing(target) as temporary:
        with suppress(OSError, Image.DecompressionBombError), Image.open(source) as image:
            plain = source.suffix.lower() in _PLAIN and image.format in ("JPEG", "PNG")
            if plain and image.mode in ("RGB", "L") and image.getexif().get(_ORIENTATION, 1) == 1:
                shutil.copyfile(source, temporary)
                return
        pixels = read_frame(source, reduce=False).pixels
        pixels.info = {}
        pixels.save(temporary, quality=95)


def _link(source: Path, target: Path) -> None:
    try:
        target.symlink_to(source.resolve())
    except OSError:  # Windows allows few users to make links.
        shutil.copyfile(source, target)


def _flat_names(names: Sequence[str], copies: bool) -> dict[str, str]:
    """For one folder of images, in which no two have the same stem."""
    flat, taken = {}, set()
    for name in names:
        path = Path(name.replace("/", "__"))
        suffix = path.suffix.lower() if not copies or path.suffix.lower() in _PLAIN else ".jpg"
        stem = path.stem
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        flat[name] = stem + suffix
    return flat


@dataclass
class Labelling:
    """`classes` maps names to phrases. The threshold is the strict one unless one was given."""

    source: Path
    classes: Mapping[str, str]
    grounder: InitVar[Grounder]
    allow_unchecked: bool = False

    def __post_init__(self, grounder: Grounder) -> None:
        policy, self._phrases = policy_of(strict(grounder)), list(self.classes.values())
        doubt = (_DOUBT, policy.threshold - 1e-5) if policy.threshold > _DOUBT else None
        self._policy = replace(policy, unsure=policy.unsure or doubt)
        # Once a photo has the thing, a further instance is no longer unlikely. Left without a box,
        # it would be learnt as background.
        self._grounder = with_policy(grounder, threshold=min(policy.threshold, _DOUBT), unsure=None)

    def _list(self, avoid: Sequence[Path]) -> tuple[Path, Listing, dict[str, int]]:
        """The folder of the photos, the photos, and for an index the entry of each."""
        if not is_index(self.source):
            return self.source, list_folder(self.source, PHOTOS, avoid), {}
        with opened(self.source) as store:
            entries = {each.name: each.id for each in store.entries() if each.time is None}
            files = sorted({part.file for part in store.parts()})
            listing = Listing([each for each in files if each.name in entries])
            listing.skipped += Counter(clips=len(files) - len(listing.files))
            if not entries:
                raise InputError(f"{self.source}: holds no photos")
            photos = np.array(list(entries.values()))
            check_entries(store, self._grounder, self._phrases, self.allow_unchecked, photos)
            return store.root, listing, entries

    def _finding(self, answer: dict[str, Any], size: Sequence[int], item: Item | None) -> Finding:
        """A reviewer's verdict overrules the model's."""
        score, boxes = answer["score"], [(m["box"], m["score"]) for m in answer["matches"]]
        verdict = "unsure" if answer["verdict"] == "unsure" else self._policy.verdict(score)
        if verdict == "found" and answer["unchecked"] and not self.allow_unchecked:
            verdict = "unsure"  # A colour, on a picture that has none.
        if verdict == "absent" and answer.get("more_frames"):
            verdict = "unsure"  # The thing may be in a frame that was not read.
        if item and item.present is not None:
            verdict = "found" if item.present else "absent"
        box = to_pixels(as_boxes((item and item.box) or answer["closest"])[0], size[0], size[1])
        return Finding(verdict, score, [] if verdict == "absent" else boxes or [(box, score)])

    def run(
        self, kind: str, out: Path, review: Path, copies: bool = False, ray: str | None = None
    ) -> tuple[Counter[str], list[str]]:
        """Counts the photos that are `labelled`, `negative` and `unsure`, and gives any faults."""
        if kind == "yolo":
            exports.check_yolo_folder(out)
        root, listing, entries = self._list([out, exports.images_beside(out)])
        earlier = read_items(review) if review.exists() else []
        items = {(each.path, each.phrase): each for each in earlier}
        stamp = stamp_of(self._grounder)
        journal = FileJournal.cached("label", self.source.resolve(), stamp, self._phrases)
        faults, counts = list(listing.faults.values()), Counter[str]()
        log.info("%d photos%s", len(listing.files), listing.remarks)

        files = {repr((*file, entries.get(file.name))): file.name for file in listing.files}

        def photos() -> Iterator[Labelled]:
            for key in filter(journal.__contains__, files):
                row, path = journal[key], root / (name := files[key])
                reviewed = (items.get((path.resolve(), phrase)) for phrase in self._phrases)
                width, height = size = row["size"]
                findings = list(map(self._finding, row["answers"], repeat(size), reviewed))
                yield Labelled(names.get(name, name), path, width, height, findings)

        flat = copies or kind == "yolo"
        names = _flat_names(list(files.values()), copies) if flat else {}
        place = Path.absolute if ray else Path
        work = partial(_ask, self._grounder, self._phrases, place(self.source) if entries else None)
        jobs = {key: (str(place(root / name)), entries.get(name, 0)) for key, name in files.items()}
        with alone(out):
            faults += dict(resume(journal, jobs, work, workers_of(self._grounder), ray)).values()
            for photo in photos():
                sure = "labelled" if any(photo.instances()) else "negative"
                counts[sure if photo.is_sure else "unsure"] += 1
                for phrase, finding in zip(self._phrases, photo.findings, strict=True):
                    if finding.verdict == "unsure" and (photo.path.resolve(), phrase) not in items:
                        add_item(review, Item(photo.path, phrase, None, finding.boxes[0][0]))
            put = _copy_upright if copies else _link if kind == "yolo" else None
            exports.export(kind, out, photos, list(self.classes), put)
        return counts, faults
