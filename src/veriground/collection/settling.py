"""A photo's labels, from the model's proposal and what reviewers have said of it.

A decision on the photo overrules an answer to a question, and that overrules the model.
"""

from dataclasses import replace
from pathlib import Path

from veriground.collection.overlaps import exclusive, merged
from veriground.core import thresholds
from veriground.core.boxes import as_boxes, iou, to_pixels
from veriground.core.result import Match
from veriground.datasets.decisions import CERTAIN, Decision
from veriground.datasets.labelled import Finding, Labelled
from veriground.datasets.proposals import Proposal, Setup
from veriground.datasets.reviews import Answers, Item
from veriground.grounding.policy import Policy

_NOTHING = Finding("absent", 0.0, [])


def _answered(finding: Finding, item: Item | None, size: tuple[int, int]) -> Finding:
    """What was accepted is kept as it was shown. The first release showed only the best box, and
    the model's further ones stay beside that."""
    if item is None or item.present is None:
        return finding._replace(matches=[]) if finding.verdict == "absent" else finding
    if not item.present:
        return Finding("absent", finding.score, [], True)
    matches = finding.matches
    if item.boxes and item.box in (None, item.boxes[0]):
        own = {each.box: each for each in matches}
        shown = (to_pixels(box, *size) for box in as_boxes(item.boxes))
        matches = [own.get(box, Match(box, finding.score)) for box in shown]
    elif item.box:
        box = to_pixels(as_boxes(item.box)[0], *size)
        overlaps = iou(as_boxes(box), as_boxes([each.box for each in matches]))[0]
        others = [m for m, o in zip(matches, overlaps, strict=True) if o < thresholds.SAME_MATCH]
        matches = [Match(box, finding.score), *others * (len(matches) > 1)]
    return Finding("found", finding.score, matches, True)


def _decided(decisions: list[Decision], name: str, phrases: list[str]) -> Finding | None:
    """By the latest decision on the class. One that was renamed is known by its phrases."""
    for decision in reversed(decisions):
        same = (old for old, each in decision.classes.items() if set(each) == set(phrases))
        then = name if name in decision.classes else next(same, None)
        if then is None or decision.objects is None:
            continue
        matches = [match for each, match in decision.objects if each == then]
        return Finding("found" if matches else "absent", CERTAIN * bool(matches), matches, True)
    return None


class Settled:
    """One photo, as it is shown to a reviewer and as it is exported."""

    def __init__(self, proposal: Proposal, setup: Setup, answers: Answers) -> None:
        path, size = setup.root / proposal.name, proposal.size
        self.key: Path = path.resolve()
        made = answers.standing(self.key)
        self.decisions = [each for each in made if each.size == size]
        self.is_replaced = bool(made) and not self.decisions
        """Whether it was decided on only when it had another size."""
        self.is_excluded = bool(self.decisions) and self.decisions[-1].excluded
        asked = {phrase: _NOTHING for each in setup.classes.values() for phrase in each} | {
            phrase: _answered(finding, answers.items.get((self.key, phrase)), size)
            for phrase, finding in proposal.findings.items()
        }
        if setup.threshold is not None:
            asked = exclusive(asked, setup.classes, Policy(setup.threshold, setup.unsure))
        findings = {}
        for name, phrases in setup.classes.items():
            found = _decided(self.decisions, name, phrases) or merged([asked[p] for p in phrases])
            matches = [replace(m, rle=m.rle or proposal.outlines.get(m.box)) for m in found.matches]
            findings[name] = found._replace(matches=matches)
        self.photo = Labelled(proposal.name, path, *size, findings, origin=proposal.origin)
        doubted = {p for name in self.photo.unsure for p in setup.classes[name]}
        self.questions = [
            Item(self.key, phrase, None, boxes[0], boxes=boxes)
            for phrase, finding in asked.items()
            if phrase in doubted and finding.verdict == "unsure" and not self.is_excluded
            for boxes in [tuple(each.box for each in finding.matches)]
        ]
        """One for each phrase that keeps a class unsure."""
