"""Writes answers to a JSONL file as they come, continuing where an earlier run stopped."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from tqdm import tqdm

from veriground.adapters.models import Model, resolved
from veriground.adapters.registry import DEFAULT
from veriground.core.errors import InputError, reported
from veriground.core.files import PathLike, alone, as_path, check_output, checksum
from veriground.core.outputs import announce, copy_aside
from veriground.datasets.cases import Question, read_questions
from veriground.grounding.grounder import Grounder, device_of, options_of, policy_of
from veriground.grounding.reasons import in_band
from veriground.jobs.answering import answers, given_box, signature_of
from veriground.jobs.journal import FileJournal
from veriground.jobs.ordering import Answer, Questions
from veriground.jobs.stamps import digest, ingredients
from veriground.runtime.cores import GPUS

log = logging.getLogger(__name__)

_LOG_EVERY = 200
_ERRORS_SHOWN = 10
_ADVICE = "use --overwrite to replace it"


def with_progress(rows: Iterator[Answer], total: int, done: int = 0) -> Iterator[Answer]:
    """A bar on a terminal; a line now and then in a log. The first few errors are named."""
    errors: set[str] = set()
    bar = tqdm(rows, total=total, initial=done, unit="row", disable=None, leave=False)
    for count, row in enumerate(bar, done + 1):
        if "error" in row and row["error"] not in errors and len(errors) < _ERRORS_SHOWN:
            errors.add(row["error"])
            with tqdm.external_write_mode():
                log.warning("Row %d: %s", count, row["error"])
        if bar.disable and count % _LOG_EVERY == 0:
            log.info("%d of %d rows", count, total)
        yield row


def _earlier_rows(file: BinaryIO) -> Iterator[tuple[Answer, int]]:
    """Whole rows with the offset of their ends. A kill may have left half of a last one."""
    file.seek(0)
    for number, line in enumerate(iter(file.readline, b"")):
        try:
            row = json.loads(line)
            ours = "phrase" in row and ("verdict" in row or "error" in row)
        except (ValueError, TypeError):
            ours = False
        if not ours or not line.endswith(b"\n"):
            cut_short = not line.endswith(b"\n") and b'{"image"'.startswith(line[:8])
            if number == 0 and not ours and not cut_short:
                raise InputError(f"{file.name}: exists and holds something else; {_ADVICE}")
            return
        yield row, file.tell()


class _Photos:
    """Notes what each photo held when it was answered: a file's time alone can go backwards."""

    def __init__(self, journal: FileJournal, out: Path) -> None:
        self._journal, self._written = journal, out.stat().st_mtime_ns
        self.away: set[Path] = set()
        """Those that were answered, and cannot be read now."""

    def _noted(self, question: Question) -> tuple[list[int], str] | None:
        noted = self._journal.get(f"photo/{question.image}")
        return None if noted is None else (noted[0], noted[1])

    def _now(self, question: Question) -> tuple[list[int], str] | None:
        """The file's status and checksum. It is read only if its status is new."""
        with suppress(OSError, ValueError):
            if question.path and question.path.is_file():
                stat, noted = question.path.stat(), self._noted(question)
                status = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
                return noted if noted and noted[0] == status else (status, checksum(question.path))
        return None

    def note(self, question: Question) -> None:
        if (now := self._now(question)) and now != self._noted(question):
            self._journal[f"photo/{question.image}"] = now

    def has_changed(self, question: Question) -> bool:
        if question.path is None:
            return True
        if (now := self._now(question)) is None:
            self.away.add(question.path)
            return False
        if noted := self._noted(question):
            return now[1] != noted[1]
        # No note, as after the first release. Moving a file into place sets its ctime.
        # The clock of a file system ticks coarsely, so an equal time may be a later one.
        status = question.path.stat()
        return max(status.st_mtime_ns, status.st_ctime_ns) >= self._written


def _fits_options(row: Answer, grounder: Grounder) -> bool:
    """Whether it has today's verdict for its score, and masks just if they are asked for.

    What could not be judged, such as illegible writing or a tiny box, is unsure at any score.
    """
    undecided = row["verdict"] == "unsure" and not row["reason"].startswith(in_band(row["score"]))
    masks = options_of(grounder).masks
    return (undecided or row["verdict"] == policy_of(grounder).verdict(row["score"])) and all(
        ("mask" in match) == masks for match in row.get("matches", ())
    )


def _still_good(
    file: BinaryIO, questions: Questions, model: Model, photos: _Photos
) -> tuple[Counter[str], int]:
    """Counts the leading rows that this run would write again, and gives the offset after them.

    Our own rows carry no stamp, and the file may come from elsewhere. So each verdict must follow
    from its score under today's threshold, and one score is worked out afresh.
    """
    signature = signature_of(model)
    kept: Counter[str] = Counter()
    end, sample = 0, None

    def again(question: Question) -> Answer:
        return next(answers(model, lambda: [question]))

    for (row, offset), question in zip(_earlier_rows(file), questions(), strict=False):
        if (row.get("image"), row["phrase"]) != (question.image, question.phrase):
            break
        same_box = row.get("given_box") == given_box(question.box).get("given_box")
        if "error" in row:
            if "error" not in again(question):
                break
        elif not same_box or photos.has_changed(question):
            break
        elif (name := row.get("model", DEFAULT)) != signature.get("model", DEFAULT):
            raise InputError(f"{file.name}: holds answers of {name}; {_ADVICE}")
        elif row.get("model_stamp") != signature.get("model_stamp"):
            return Counter(), 0
        elif isinstance(model, Grounder) and row.get("evidence"):
            if not _fits_options(row, model):
                return Counter(), 0
            # The extremes look alike under any weights, so a middling score is the better test.
            better = sample is None or abs(row["score"] - 0.5) < abs(sample[0]["score"] - 0.5)
            if better and question.path not in photos.away:
                sample = row, question, device_of(model)
        kept[row.get("verdict", "error")] += 1
        end = offset
    if sample is None or _same(again(sample[1]), sample[0], sample[2]):
        return kept, end
    return Counter(), 0


def _same(new: Answer, old: Answer, device: str) -> bool:
    """On a GPU the last digits depend on which photos shared a batch."""
    if device in GPUS and "score" in new:
        return bool(abs(new["score"] - old["score"]) < 0.01)
    return new == old


def _holds_work(file: BinaryIO, start: int) -> bool:
    """Whether anything follows the offset but error rows, and half a row that a kill left."""
    file.seek(start)
    for line in iter(file.readline, b""):
        try:
            if set(json.loads(line)) != {"image", "phrase", "error"}:
                return True
        except (ValueError, TypeError):
            if line.strip() and (line.endswith(b"\n") or not b'{"image"'.startswith(line[:8])):
                return True
    return False


def _stamp(grounder: Grounder) -> str:
    """The threshold is left out: the rows themselves show whether they fit it."""
    options = options_of(grounder)
    return digest([*ingredients(grounder), options.entity, options.fusion])


def write_answers(
    model: Model, questions: Questions, out: Path, overwrite: bool, ray: str | None = None
) -> Counter[str]:
    """Returns how many rows have each verdict, or `error`.

    Answers that are not kept go to a backup, unless `overwrite`.
    """
    total = sum(1 for _ in questions())
    journal = FileJournal.cached("batch", out.resolve())
    stamp = _stamp(model) if isinstance(model, Grounder) else None
    with reported(f"{out}: cannot be written", OSError), alone(out), out.open("a+b") as file:
        photos = _Photos(journal, out)
        counts, end = (Counter(), 0) if overwrite else _still_good(file, questions, model, photos)
        if out.name in journal and journal[out.name] != stamp:
            counts, end = Counter(), 0
        if done := counts.total():
            log.info("%s already has %d of the %d rows; continuing", out, done, total)
            if photos.away:
                example = f"{len(photos.away)}, such as {min(photos.away)}"
                log.warning("Kept the answers for photos that are missing now: %s", example)

        def drop_the_rest() -> None:
            if not overwrite and _holds_work(file, end):
                announce(out, "holds answers to other cases, photos or settings", copy_aside(out))
            file.truncate(end)
            file.seek(end)

        def remaining() -> Iterator[Question]:
            return islice(questions(), done, None)

        rows = with_progress(answers(model, remaining, ray), total, done)
        for index, (row, question) in enumerate(zip(rows, remaining(), strict=False)):
            if index == 0:  # Only now is it sure that something can take the old rows' place.
                drop_the_rest()
                journal[out.name] = stamp
            if "error" not in row:
                photos.note(question)
            file.write(json.dumps(row).encode() + b"\n")
            file.flush()
            counts[row.get("verdict", "error")] += 1
        if done == total:
            drop_the_rest()
    return counts


def run_batch(
    model: Model | str,
    cases: PathLike,
    out: PathLike,
    *,
    images: PathLike | None = None,
    overwrite: bool = False,
    ray: str | None = None,
) -> Counter[str]:
    """Answers each row of a table, in order. Called again, it continues where it stopped.

    Args:
        model: A Grounder, any other grounding model, or a name that `open_model` takes.
        cases: JSONL or CSV with the columns image and phrase. For a row that also has a `box`,
            a Grounder verifies that box.
        out: The JSONL file of answers. A row that cannot be answered holds its `error`.
        images: The folder that the paths start from, if not the table's own.
        overwrite: Start afresh. Otherwise answers that no longer fit are kept in a backup.
        ray: The address of a Ray cluster to run on: HOST:PORT, auto or local.

    Returns:
        How many rows are `found`, `absent`, `unsure` and `error`.
    """
    ready, table = resolved(model), partial(read_questions, Path(cases), as_path(images))
    check_output(Path(out), Path(cases))
    verifies = isinstance(ready, Grounder)
    if not verifies and any(question.box for question in table()):
        log.warning('%s: the column "box" is passed over; only our own model verifies', cases)
    return write_answers(ready, partial(table, verifies), Path(out), overwrite, ray)
