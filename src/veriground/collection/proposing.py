"""Asks the model about each photo of a `label` run. Answers are kept in a journal as they come."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from veriground.adapters.models import workers_of
from veriground.collection.gaps import Kinds, check_entries, kinds_of, plan_on
from veriground.collection.settling import Settled
from veriground.collection.store import is_index, opened
from veriground.core.boxes import Box, as_boxes, to_pixels
from veriground.core.errors import InputError
from veriground.core.masks import Mask
from veriground.core.result import Match
from veriground.datasets.labelled import Classes, Export, Finding
from veriground.datasets.proposals import Proposal, Setup
from veriground.datasets.reviews import Answers
from veriground.grounding.grounder import Grounder, engine_of, find_all, policy_of, with_policy
from veriground.jobs.journal import FileJournal, resume
from veriground.jobs.stamps import stamp_of
from veriground.jobs.strictness import check_words, quoted, strict
from veriground.media.folders import PHOTOS, Listing, list_folder
from veriground.media.images import has_more_frames

log = logging.getLogger(__name__)

_DOUBT = 0.6
"""Scores from here up to the threshold are unsure, unless the user gives another band."""
_FURTHER = 0.5
"""The least score of a further instance. Once a photo has the thing, another is no longer unlikely,
and left without a box it would be learnt as background."""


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


def _outline(grounder: Grounder, job: tuple[str, list[Box], Sequence[int]]) -> Any:
    """`job` is a photo's path, the boxes, and the size that it had when they were found."""
    path, boxes, size = job
    try:
        masks = grounder.outline(path, boxes)
    except InputError as error:
        return {"error": f"{error}; its objects have no masks"}
    if (masks[0].width, masks[0].height) != tuple(size):
        return {"error": f"{path}: has changed since it was indexed; its objects have no masks"}
    return {"counts": [each.counts for each in masks]}


class Proposer:
    """Refuses, as it is made, a source or a word that would spoil the run."""

    def __init__(
        self,
        grounder: Grounder,
        source: Path,
        classes: Classes,
        allow_unchecked: bool,
        export: Export,
    ) -> None:
        self.classes, self._source, self._allow_unchecked = classes, source, allow_unchecked
        self._phrases = [phrase for each in classes.values() for phrase in each]
        check_words(grounder, self._phrases, allow_unchecked)
        policy = policy_of(strict(grounder))
        doubt = (_DOUBT, policy.threshold - 1e-5) if policy.threshold > _DOUBT else None
        self.policy = replace(policy, unsure=policy.unsure or doubt)
        lenient = with_policy(grounder, threshold=min(policy.threshold, _FURTHER), unsure=None)
        self._grounder = lenient.with_masks(False)
        self._kinds: Kinds = {}
        root, listing, self._entries = self._list([export.out, export.images])
        self.root, self._shown_root, self._listing = root.resolve(), root, listing
        self.names = [each.name for each in listing.files]
        self._keys = {f.name: repr((*f, self._entries.get(f.name))) for f in listing.files}
        stamp = stamp_of(self._grounder)
        self._journal = FileJournal.cached("label", source.resolve(), stamp, self._phrases)
        self._masks: FileJournal | None = None

    def _list(self, avoid: Sequence[Path]) -> tuple[Path, Listing, dict[str, int]]:
        """The folder of the photos, the photos, and for an index the entry of each."""
        if not is_index(self._source):
            return self._source, list_folder(self._source, PHOTOS, avoid), {}
        with opened(self._source) as store:
            entries = {each.name: each.id for each in store.entries() if each.time is None}
            files = sorted({part.file for part in store.parts()})
            listing = Listing([each for each in files if each.name in entries])
            listing.skipped += Counter(clips=len(files) - len(listing.files))
            if not entries:
                raise InputError(f"{self._source}: holds no photos")
            self._kinds = kinds_of(store, np.sort(list(entries.values())))
            check_entries(self._kinds, self._grounder, self._phrases, self._allow_unchecked, True)
            return store.root, listing, entries

    def _is_known(self, phrase: str) -> bool:
        plans = [plan_on(self._grounder, phrase, kind) for kind in self._kinds]
        return any(plan.known for plan in plans or [engine_of(self._grounder).plan(phrase)])

    def checkable(self, answers: Answers) -> dict[str, list[str]]:
        """The classes, without the phrases whose main noun cannot be checked. Those would make
        every photo unsure, and the data set empty, unless a review has answers for them."""
        answered = {each.phrase for each in answers.settled() if each.present is not None}
        dropped = [p for p in self._phrases if p not in answered and not self._is_known(p)]
        if dropped == self._phrases:
            raise InputError(f"nothing to label: {quoted(dropped)} cannot be checked")
        if dropped:
            log.warning("Left out of the data set: %s, which cannot be checked", quoted(dropped))
        left = {n: [p for p in each if p not in dropped] for n, each in self.classes.items()}
        return {name: each for name, each in left.items() if each}

    def _path(self, name: str, ray: str | None) -> str:
        return str((self.root if ray else self._shown_root) / name)

    def ask(self, ray: str | None) -> list[str]:
        """Answers the photos that the journal lacks. Gives what could not be read, and why."""
        log.info("%d photos%s", len(self.names), self._listing.remarks)
        index = self._source.absolute() if self._entries else None
        work = partial(_ask, self._grounder, self._phrases, index)
        jobs = {key: (self._path(n, ray), self._entries.get(n, 0)) for n, key in self._keys.items()}
        failed = resume(self._journal, jobs, work, workers_of(self._grounder), ray)
        return [*self._listing.faults.values(), *dict(failed).values()]

    def _finding(self, answer: dict[str, Any], size: Sequence[int]) -> Finding:
        score = answer["score"]
        verdict = "unsure" if answer["verdict"] == "unsure" else self.policy.verdict(score)
        if verdict == "found" and answer["unchecked"] and not self._allow_unchecked:
            verdict = "unsure"  # A colour, on a picture that has none.
        if verdict == "absent" and answer.get("more_frames"):
            verdict = "unsure"  # The thing may be in a frame that was not read.
        matches = [Match(tuple(each["box"]), each["score"]) for each in answer["matches"]]
        closest = to_pixels(as_boxes(answer["closest"])[0], size[0], size[1])
        return Finding(verdict, score, matches or [Match(closest, score)])

    def _boxed(self, setup: Setup) -> Iterator[Proposal]:
        used = {phrase for each in setup.classes.values() for phrase in each}
        for name, key in self._keys.items():
            if row := self._journal.get(key):
                answers = zip(self._phrases, row["answers"], strict=True)
                findings = {p: self._finding(each, row["size"]) for p, each in answers if p in used}
                yield Proposal(name, tuple(row["size"]), findings)

    def _unoutlined(
        self, proposal: Proposal, setup: Setup, answers: Answers
    ) -> tuple[str, list[Box]]:
        """The boxes that need a mask, the reviewers' too, with their key in the masks' journal."""
        findings = Settled(proposal, setup, answers).photo.findings.values()
        boxes = sorted({m.box for each in findings for m in each.matches if m.rle is None})
        return repr((self._keys[proposal.name], boxes)), boxes

    def outline(self, setup: Setup, answers: Answers, ray: str | None) -> list[str]:
        """A second pass, so that only the boxes that are kept cost a mask. Gives its faults."""
        stamp = stamp_of(self._grounder.with_masks(True))
        self._masks, jobs = FileJournal.cached("label masks", self.root, stamp), {}
        for proposal in self._boxed(setup):
            key, boxes = self._unoutlined(proposal, setup, answers)
            if boxes:
                jobs[key] = self._path(proposal.name, ray), boxes, proposal.size
        work = partial(_outline, self._grounder)
        return [*dict(resume(self._masks, jobs, work, workers_of(self._grounder), ray)).values()]

    def proposals(self, setup: Setup, answers: Answers) -> Iterator[Proposal]:
        """Of the photos that have been answered, with masks if `outline` has made them."""
        for proposal in self._boxed(setup):
            if self._masks is not None:
                key, boxes = self._unoutlined(proposal, setup, answers)
                (width, height), row = proposal.size, self._masks.get(key) or {"counts": []}
                masks = (Mask(height, width, counts) for counts in row["counts"])
                proposal.outlines.update(zip(boxes, masks, strict=False))
            yield proposal
