"""Labels a folder or an index with phrases. What is unsure goes to a review, not to the labels."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import InitVar, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from veriground.adapters.models import workers_of
from veriground.collection.classes import merged
from veriground.collection.copies import copy_upright, flat_names, link_or_copy
from veriground.collection.gaps import WITHOUT_EMBEDDINGS, check_entries
from veriground.collection.store import is_index, opened
from veriground.core.boxes import as_boxes, to_pixels
from veriground.core.errors import InputError
from veriground.core.files import alone
from veriground.datasets import exports
from veriground.datasets.exports import Finding, Labelled
from veriground.datasets.reviews import Item, add_item, read_items
from veriground.grounding.engine import Engine
from veriground.grounding.grounder import Grounder, engine_of, find_all, policy_of, with_policy
from veriground.grounding.plan import Plan
from veriground.jobs.journal import FileJournal, resume
from veriground.jobs.stamps import stamp_of
from veriground.jobs.strictness import quoted, strict
from veriground.media.folders import PHOTOS, Listing, list_folder
from veriground.media.images import has_more_frames

log = logging.getLogger(__name__)

_DOUBT = 0.5
"""Scores from here up to the threshold are unsure, unless the user gives another band."""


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


@dataclass
class Labelling:
    """`classes` maps names to their phrases. The threshold is the strict one, unless given."""

    source: Path
    classes: Mapping[str, str | Sequence[str]]
    grounder: InitVar[Grounder]
    allow_unchecked: bool = False

    def __post_init__(self, grounder: Grounder) -> None:
        self._classes = {n: [p] if isinstance(p, str) else list(p) for n, p in self.classes.items()}
        self._phrases = [phrase for each in self._classes.values() for phrase in each]
        policy = policy_of(strict(grounder))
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

    def _checkable(self, is_old_index: bool, answered: Collection[str]) -> dict[str, list[str]]:
        """The classes, without the phrases whose main noun cannot be checked. Those would make
        every photo unsure, and the data set empty, unless a review has `answered` them."""
        engine = engine_of(self._grounder)
        plan: Callable[[str], Plan] = engine.plan
        if is_old_index and isinstance(engine, Engine):
            plan = partial(engine.searcher.plan, scene=WITHOUT_EMBEDDINGS)
        dropped = [p for p in self._phrases if p not in answered and not plan(p).known]
        if dropped == self._phrases:
            raise InputError(f"nothing to label: {quoted(dropped)} cannot be checked")
        if dropped:
            log.warning("Left out of the data set: %s, which cannot be checked", quoted(dropped))
        left = {n: [p for p in each if p not in dropped] for n, each in self._classes.items()}
        return {name: each for name, each in left.items() if each}

    def _has_only_old_entries(self) -> bool:
        if not is_index(self.source):
            return False
        with opened(self.source) as store:
            return not np.isin(store.ids(), store.sketched()).any()

    def run(
        self, kind: str, out: Path, review: Path, copies: bool = False, ray: str | None = None
    ) -> tuple[Counter[str], list[str]]:
        """Counts the photos that are `labelled`, `negative` and `unsure`, and gives any faults."""
        if kind == "yolo":
            exports.check_yolo_folder(out)
        root, listing, entries = self._list([out, exports.images_beside(out)])
        earlier = read_items(review) if review.exists() else []
        items = {(each.path, each.phrase): each for each in earlier}
        classes = self._classes
        if kind != "csv":  # It alone can say "unsure".
            answered = {each.phrase for each in earlier if each.present is not None}
            classes = self._checkable(self._has_only_old_entries(), answered)
        used = {phrase for each in classes.values() for phrase in each}
        stamp = stamp_of(self._grounder)
        journal = FileJournal.cached("label", self.source.resolve(), stamp, self._phrases)
        faults, counts = list(listing.faults.values()), Counter[str]()
        log.info("%d photos%s", len(listing.files), listing.remarks)

        files = {repr((*file, entries.get(file.name))): file.name for file in listing.files}

        def answered_photos() -> Iterator[tuple[Labelled, dict[str, Finding]]]:
            """Each photo, with the finding of each phrase that is used."""
            for key in filter(journal.__contains__, files):
                row, path = journal[key], root / (name := files[key])
                (width, height), real = row["size"], path.resolve()
                answers = dict(zip(self._phrases, row["answers"], strict=True))
                found = {
                    phrase: self._finding(answer, row["size"], items.get((real, phrase)))
                    for phrase, answer in answers.items()
                    if phrase in used
                }
                findings = [merged([found[p] for p in each]) for each in classes.values()]
                yield Labelled(names.get(name, name), path, width, height, findings), found

        def photos() -> Iterator[Labelled]:
            return (photo for photo, _ in answered_photos())

        flat = copies or kind == "yolo"
        names = flat_names(list(files.values()), copies) if flat else {}
        place = Path.absolute if ray else Path
        work = partial(_ask, self._grounder, self._phrases, place(self.source) if entries else None)
        jobs = {key: (str(place(root / name)), entries.get(name, 0)) for key, name in files.items()}
        with alone(out):
            faults += dict(resume(journal, jobs, work, workers_of(self._grounder), ray)).values()
            for photo, found in answered_photos():
                sure = "labelled" if any(photo.instances()) else "negative"
                counts[sure if photo.is_sure else "unsure"] += 1
                for phrase, finding in () if photo.is_sure else found.items():
                    if finding.verdict == "unsure" and (photo.path.resolve(), phrase) not in items:
                        add_item(review, Item(photo.path, phrase, None, finding.boxes[0][0]))
            put = copy_upright if copies else partial(link_or_copy, out) if flat else None
            sources = [root.resolve(), *(files[key] for key in files if key in journal)]
            exports.export(kind, out, photos, list(classes), put, sources)
        return counts, faults
