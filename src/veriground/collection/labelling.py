"""Labels a folder or an index with phrases. What is unsure goes to a review, not to the labels."""

import logging
from collections.abc import Iterator
from pathlib import Path

from veriground.collection.classes import Given, classes_of
from veriground.collection.exporting import LabelReport, write_data_set
from veriground.collection.label_sheet import label_sheet
from veriground.collection.proposing import Proposer
from veriground.collection.reviewing import find_review, read_answers
from veriground.collection.settling import Settled
from veriground.core.drawing import PICTURE_SUFFIXES, save_picture
from veriground.core.errors import InputError
from veriground.core.files import PathLike, alone
from veriground.core.outputs import preserving
from veriground.datasets.exports import check_place
from veriground.datasets.labelled import Export
from veriground.datasets.proposals import Proposals, Setup, proposals_beside, write_proposals
from veriground.datasets.reviews import add_item
from veriground.grounding.grounder import Grounder, options_of

log = logging.getLogger(__name__)


def _check_places(export: Export, source: Path, review: Path | None, sheet: Path | None) -> None:
    check_place(export, source, *filter(None, (review, sheet)))
    for path, suffixes in ((review, (".jsonl",)), (sheet, PICTURE_SUFFIXES)):
        if path and path.is_dir():
            raise InputError(f"{path}: cannot be written: it is a folder")
        if path and path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name must end in one of {', '.join(suffixes)}")


def label(
    grounder: Grounder,
    source: PathLike,
    classes: Given,
    out: PathLike,
    *,
    format: str = "coco",
    split: float | None = None,
    copy_images: bool = False,
    hide_unsure: bool = False,
    review: PathLike | None = None,
    sheet: PathLike | None = None,
    allow_unchecked: bool = False,
    ray: str | None = None,
) -> LabelReport:
    """Labels photos, and writes them as a data set. Called again, it continues where it stopped.

    Args:
        grounder: Its threshold is raised to 0.8, unless it was given or calibrated. If it was
            loaded with `masks`, the objects are outlined.
        source: A folder of photos, or an index.
        classes: Texts such as "a dog" or "pet=a dog"; or each class's name to its phrase or
            phrases; or the `Path` of a classes file.
        out: A file, or for yolo a folder.
        format: coco, yolo, label-studio or csv.
        split: The share of the photos to hold out for validation, such as 0.2.
        copy_images: Also write upright copies of the photos.
        hide_unsure: Paint unsure objects grey in the copies, so that their photos can be used.
        review: The review file. By default it lies beside `out`, or is the one with answers.
        sheet: Where to save a contact sheet, as JPEG or PNG.
        allow_unchecked: Go on even if a word cannot be checked.
        ray: The address of a Ray cluster, auto or local.
    """
    export = Export(Path(out).absolute(), format, split, copy_images, hide_unsure)
    given, picture = (None if each is None else Path(each) for each in (review, sheet))
    _check_places(export, Path(source), given, picture)
    proposer = Proposer(grounder, Path(source), classes_of(classes), allow_unchecked, export)
    path = find_review(given, export.out, proposer.root, proposer.names, proposer.classes)
    answers = read_answers(path)
    kept = proposer.classes if format == "csv" else proposer.checkable(answers)
    policy, masks = proposer.policy, options_of(grounder).masks
    setup = Setup(proposer.root, kept, policy.threshold, policy.unsure, masks, export)
    with alone(export.out):
        faults = proposer.ask(ray)
        answers = read_answers(path)  # The page may have added to it meanwhile.
        if masks:
            faults += proposer.outline(setup, answers, ray)
        write_proposals(proposals_beside(path), setup, proposer.proposals(setup, answers))
        proposals = Proposals(proposals_beside(path))

        def settled() -> Iterator[Settled]:
            return (Settled(each, setup, answers) for each in proposals)

        for item in (item for each in settled() for item in each.questions):
            asked = answers.items.get((item.path, item.phrase))
            if asked is None or (asked.boxes or item.boxes) != item.boxes:
                add_item(path, item)
        report = write_data_set(settled, setup, path)
        if picture and proposals.offsets:
            with preserving(picture):
                save_picture(label_sheet(lambda: (each.photo for each in settled())), picture)
    report.faults += faults
    return report
