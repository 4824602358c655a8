"""A review of labels: finding it, deciding on its photos, and exporting it without a model."""

import logging
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from veriground.collection.exporting import LabelReport, write_data_set
from veriground.collection.settling import Settled
from veriground.core.errors import InputError, Outdated, reported
from veriground.core.files import PathLike, alone
from veriground.core.result import Match
from veriground.datasets.decisions import Decision, object_row, read_object
from veriground.datasets.exports import check_place
from veriground.datasets.labelled import Classes
from veriground.datasets.proposals import Proposals, Setup, proposals_beside
from veriground.datasets.reviews import Answers, add_decision
from veriground.jobs.journal import FileJournal, identity
from veriground.jobs.stamps import digest

log = logging.getLogger(__name__)

_ENDING = "-review.jsonl"


def read_answers(review: Path) -> Answers:
    """A review has no file until it has a question or a decision."""
    return Answers.read(review) if review.exists() else Answers()


def _work_in(review: Path, photos: Collection[Path], classes: Classes) -> int:
    """How many of its answers and decisions bear on these photos and classes."""
    phrases, answers = {phrase for each in classes.values() for phrase in each}, Answers()
    with suppress(InputError):
        answers = Answers.read(review)
    if answers.flags:  # It is about somebody's own labels.
        return 0
    items = [each for each in answers.items.values() if each.present is not None]
    decisions = [each for path in answers.decisions for each in answers.standing(path)[-1:]]
    return sum(each.path in photos and each.phrase in phrases for each in items) + sum(
        each.path in photos and bool(each.phrases & phrases or each.classes.keys() & classes)
        for each in decisions
    )


def find_review(
    given: Path | None, out: Path, root: Path, names: Iterable[str], classes: Classes
) -> Path:
    """The `given` one, or the one beside `out`. If that has no answers for these photos and
    classes, it is the one with most: of those in its folder, and those that this root has had."""
    memory, own = FileJournal.cached("reviews", root), out.with_name(out.stem + _ENDING)
    known, chosen = memory.get("paths") or [], given or own
    if read_answers(chosen).flags:
        raise InputError(f"{chosen}: is a review of check-labels; give another --review")
    others = {each.resolve() for each in (*map(Path, known), *out.parent.glob(f"*{_ENDING}"))}
    if not given and (others := others - {own.resolve()}):
        photos = {(root / name).resolve() for name in names}
        work = {each: _work_in(each, photos, classes) for each in sorted(others)}
        answered = sorted(filter(work.__getitem__, work), key=work.__getitem__)
        if answered and not _work_in(own, photos, classes):
            chosen = answered.pop()
            log.info("Using the answers in %s; --review chooses another file", chosen)
        for each in answered:
            log.warning("%s also has answers for these photos; to use it, give --review", each)
    if str(chosen.resolve()) not in known:
        memory["paths"] = [*known, str(chosen.resolve())]
    return chosen


class LabelReview:
    """All the photos of a run of `label` or `check-labels`, for an editor. It needs no model.

    Threads may share it, and it notices what other programs write to its files.
    """

    def __init__(self, path: PathLike) -> None:
        self.path, self._lock = Path(path), threading.RLock()
        self._files = proposals_beside(self.path), self.path
        self._read: list[object] = [None, None]
        if not self.exists(path):
            raise InputError(
                f"{path}: has no {self._files[0].name} beside it; "
                "run veriground label with this --review to make one"
            )
        self._answers, self._states = Answers(), dict[str, str]()
        self._refresh()

    @staticmethod
    def exists(path: PathLike) -> bool:
        """Whether this review file has labels beside it. The file itself need not exist yet."""
        return proposals_beside(Path(path)).is_file()

    def _refresh(self) -> Setup:
        with self._lock:
            now = [identity(each) if each.exists() else None for each in self._files]
            if now[0] != self._read[0]:
                self._proposals, self._states = Proposals(self._files[0]), {}
            if now[1] != self._read[1]:
                self._answers, self._states = read_answers(self.path), {}
            self._read = list(now)
            return self._proposals.setup

    @property
    def classes(self) -> list[str]:
        """Their names, in the order of their numbers."""
        return list(self._refresh().classes)

    @property
    def masks(self) -> bool:
        """Whether the objects are exported with outlines."""
        return self._refresh().masks

    def file(self, name: str) -> Path:
        """Where a photo lies."""
        with self._lock:
            root = self._refresh().root
            if name not in self._proposals.offsets:
                raise InputError(f"{self.path}: has no photo {name!r:.80}")
        return root / name

    def _settled(self, name: str) -> Settled:
        self.file(name)
        return Settled(self._proposals[name], self._proposals.setup, self._answers)

    def _all(self) -> Iterator[Settled]:
        return (Settled(each, self._proposals.setup, self._answers) for each in self._proposals)

    def _state(self, settled: Settled) -> str:
        if settled.is_excluded or settled.photo.unsure:
            return "excluded" if settled.is_excluded else "unsure"
        if all(each.reviewed for each in settled.photo.findings.values()):
            return "decided"
        return "flagged" if settled.key in self._answers.flags else "sure"

    def states(self) -> dict[str, str]:
        """Each photo's name to `unsure`, `flagged`, `sure`, `decided` or `excluded`.

        Photos with flags come first, in the order of their flags.
        """
        with self._lock:
            self._refresh()
            if not self._states:
                ranks = {path: rank for rank, path in enumerate(self._answers.flags)}
                rows = (
                    (ranks.get(s.key, len(ranks)), s.photo.name, self._state(s))
                    for s in self._all()
                )
                self._states = {name: state for _, name, state in sorted(rows)}
            return dict(self._states)

    def photo(self, name: str) -> dict[str, Any]:
        """As JSON values: `image`, `width`, `height`, `state`, `revision`, `flags` and `objects`.

        An object has `class`, `box`, `score` and `unsure`, and perhaps `mask` with its `polygons`.
        """
        with self._lock:
            photo = (settled := self._settled(name)).photo
            saves = len(self._answers.decisions.get(settled.key, []))
            state, flags = self._state(settled), self._answers.flags.get(settled.key, [])
        objects = [
            _shown(each, match, finding.verdict == "unsure")
            for each, finding in photo.findings.items()
            for match in finding.matches
        ]
        row = {"image": name, "width": photo.width, "height": photo.height, "objects": objects}
        revision = digest((row, settled.key, list(photo.findings), saves))
        return row | {"flags": flags, "state": state, "revision": revision}

    def decide(
        self,
        name: str,
        revision: str,
        objects: Iterable[Mapping[str, Any]] | None,
        excluded: bool = False,
    ) -> dict[str, Any]:
        """Saves that these objects, and no others, are in the photo. Gives its new `photo`.

        Args:
            name: The photo's `image`.
            revision: Of the `photo` that was shown. If it is no longer so, `Outdated` is raised.
            objects: Each with `class` and `box`, and perhaps `mask` or `polygons`. A box that has
                not moved keeps its mask. None takes the photo's latest decision back.
            excluded: Keep the photo out of the data set. `objects` may then be None, to leave them.
        """
        with self._lock:
            shown, classes = self.photo(name), self._proposals.setup.classes
            if shown["revision"] != revision:
                raise Outdated(f"{name}: its labels have changed since they were shown")
            size, settled = (shown["width"], shown["height"]), self._settled(name)
            masks = {m.box: m.rle for each in settled.photo.findings.values() for m in each.matches}
            read = (read_object(each, classes, *size) for each in objects or ())
            kept = [(each, replace(m, rle=m.rle or masks.get(m.box))) for each, m in read]
            decision = Decision(
                settled.key, size, classes, None if objects is None else kept, excluded
            )
            with reported(f"{self.path}: the decision was not saved", OSError):
                add_decision(self.path, decision)
            self._answers.add(decision)
            self._read[1] = identity(self.path)
            saved = self.photo(name)
            self._states.update({name: saved["state"]} if self._states else {})
            return saved

    def export(
        self,
        out: PathLike | None = None,
        *,
        format: str | None = None,
        split: float | None = None,
        copy_images: bool | None = None,
        hide_unsure: bool | None = None,
    ) -> LabelReport:
        """Writes the data set, with all that has been decided. The arguments are those of `label`.

        One that is left out is as it was for `label`. Another format gets a name of its own.
        """
        place = out and Path(out).absolute()
        given = {
            "out": place,
            "split": split,
            "copy_images": copy_images,
            "hide_unsure": hide_unsure,
        }
        changes: dict[str, Any] = {key: each for key, each in given.items() if each is not None}
        with self._lock:
            setup = self._refresh()
            export = replace(setup.export.in_format(format or setup.export.format), **changes)
            check_place(export, *self._files)
            with alone(export.out):
                return write_data_set(self._all, replace(setup, export=export), self.path)


def _shown(name: str, match: Match, unsure: bool) -> dict[str, Any]:
    row = object_row(name, match) | {"score": match.score, "unsure": unsure}
    outline = match.rle.polygons() if match.rle else []
    return row | ({"polygons": [ring.round(1).tolist() for ring in outline]} if outline else {})
