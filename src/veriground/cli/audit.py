"""Measure how often a model keeps its answer when the caption has become false, and why.

Writes records.jsonl, summary.json and report.html. Run the same command again to continue after
a stop, or to take in the verdicts of a review.
"""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from veriground import run_audit
from veriground.audit import validity
from veriground.audit.captions import BUDGET
from veriground.audit.heads import RULES
from veriground.audit.workflow import STAGES
from veriground.cli import options

log = logging.getLogger(__name__)

_PASSED = (
    "split images limit stage captions encoder pooling bins heads budget exhaustive spacy seed "
    "review review_sample ray device"
)


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", type=Path, help="a RefCOCO folder, or JSONL of image, phrase and box")
    add("--out", type=Path, required=True, metavar="RUN", help="the run's folder")
    add("--split", help="which split of a data set (default: all but train)")
    options.add_images(parser)
    options.add_encoding(parser)
    add("--limit", type=options.count, metavar="N", help="use only this many of the captions")
    add("--stage", choices=STAGES, help="run only this; the first two need no photos")
    options.add_json(parser, "print the summary")
    options.add_ray(parser)
    group = parser.add_argument_group("the false captions")
    add = group.add_argument
    add("--captions", type=Path, metavar="RUN", help="reuse those of another run")
    options.add_encoder(group, "make the bins with this, not with the model's own embedding")
    options.add_bins(group)
    add("--heads", choices=RULES, help="strict discards a caption unless its root is a noun")
    search = group.add_mutually_exclusive_group().add_argument
    search("--budget", type=options.count, metavar="N", help=f"tries a caption (default: {BUDGET})")
    search("--exhaustive", action="store_true", help="try every candidate")
    add("--spacy", metavar="NAME", help="a pipeline's folder or package (default: en_core_web_sm)")
    add("--seed", type=options.whole, help="for all that is random (default: 0)")
    add("--review", type=Path, metavar="FILE", help="verdicts, if not in the run's review.jsonl")
    options.add_count(group, "--review-sample", "how many to draw for review", validity.SAMPLE)
    options.add_model(parser)


def run(arguments: Namespace) -> int:
    given = options.picked(arguments, _PASSED)
    given["keep_answers"] = not (arguments.model or arguments.guard)
    summary = run_audit(options.lazy_model(arguments), arguments.data, arguments.out, **given)
    options.show(arguments, summary, *summary["findings"])
    log.info("Report: %s", arguments.out / "report.html")
    return 2 if summary.get("images", {}).get("unreadable") else 0
