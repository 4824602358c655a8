"""How many true long captions pass `check`, and how many planted errors it names.

    python benchmarks/check_captions.py DATA          # report, on captions-report.csv
    python benchmarks/check_captions.py DATA --fit    # fit assets/checks.json, on captions-tune.csv

The captions are of photos in coco/val, and are model-written and model-labelled. Each
{true words|false words|kind} in one gives a false caption beside the true one. An error is named
if one of the caption's `failed` words lies in it.
"""

import argparse
import csv
import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from fitting import fit, store

from veriground import Grounder, check_caption
from veriground.checks.caption_verdicts import prior
from veriground.checks.captions import answered
from veriground.checks.word_evidence import can_be_false
from veriground.language.captions import split_caption

ERROR = re.compile(r"\{(.*?)\|(.*?)\|(\w+)\}")
FOLDS, PENALTY = 6, 2.0
PASSING = 0.84
"""The share of the true tuning captions that are to pass, each judged by a fit without it."""


def versions(marked):
    """The true caption, then each false one, with its error's span and kind."""
    yield ERROR.sub(r"\1", marked), None, None
    for match in ERROR.finditer(marked):
        before, after = (
            ERROR.sub(r"\1", t) for t in (marked[: match.start()], marked[match.end() :])
        )
        yield before + match[2] + after, (len(before), len(before) + len(match[2])), match[3]


def captions(grounder, data, name):
    with (Path(__file__).parent / f"captions-{name}.csv").open() as file:
        for number, row in enumerate(csv.DictReader(file)):
            scene = grounder.encode(data / "coco" / "val" / row["image"])
            yield from ((number, scene, *each) for each in versions(row["caption"]))


def overlaps(span, error):
    return error is not None and span[0] < error[1] and error[0] < span[1]


def report(grounder, data, verbose):
    passed, named, kinds, verdicts = [], [], defaultdict(list), []
    for _, scene, caption, error, kind in captions(grounder, data, "report"):
        check = check_caption(grounder, scene, caption)
        if kind:
            spans = [span for claim in check.claims for span in claim.failed_spans]
            named.append(right := any(overlaps(span, error) for span in spans))
            kinds[kind].append(right)
        else:
            passed.append(right := check.verdict != "absent")
            verdicts += [claim.verdict for claim in check.claims]
        if verbose and not right:
            print(scene.image, kind, error and caption[slice(*error)], check.failed)
    print(f"60 captions, alternately true and false: {np.mean(passed[::2]):.2f} of the true pass,")
    print(f"  and {np.mean(named[1::2]):.2f} of the errors are named")
    print(f"Both versions of each: {np.mean(passed):.2f} pass, {np.mean(named):.2f} named")
    print(", ".join(f"{kind} {sum(each)}/{len(each)}" for kind, each in sorted(kinds.items())))
    found = verdicts.count("found") / len(verdicts)
    print(f"A true caption has {len(verdicts) / len(passed):.1f} claims; {found:.2f} are found")


def suspects(grounder, scene, caption, error):
    """The words that could be called false: all of a true caption's, and those in an error."""
    answers = answered(grounder, scene, caption, split_caption(caption).statements)
    return prior(answers), [
        (statement.topic, word)
        for statement, result, own in answers
        if can_be_false(statement, result)
        for word in own
        if not word.evidence.holds and (error is None or overlaps(word.span, error))
    ]


def regression(cases):
    """Of an error of several words, the most doubtful that names or describes a thing is false."""
    rows = []
    for _, is_false, start, words in cases:
        if is_false and words:
            things = [each for each in words if each[0] in ("thing", "worn")] or words
            words = [max(things, key=lambda each: each[1].features["doubt"])]
        rows += [(word.features, is_false, start) for _, word in words]
    features, truths, starts = zip(*rows, strict=True)
    share = np.mean([case[1] for case in cases])
    return fit(features, truths, PENALTY, np.array(starts) + math.log(share / (1 - share)))


def refit(grounder, data):
    cases = [
        (number % FOLDS, bool(kind), *suspects(grounder, scene, caption, error))
        for number, scene, caption, error, kind in captions(grounder, data, "tune")
    ]
    fits, worst = [regression([c for c in cases if c[0] != k]) for k in range(FOLDS)], ([], [])
    for fold, is_false, start, words in cases:
        odds = [sum(fits[fold].get(k, 0) * v for k, v in w.features.items()) for _, w in words]
        worst[is_false].append(max(odds, default=-99) + start)
    least = round(float(np.quantile(worst[False], PASSING)), 3)
    print(f"Cross-validated: {PASSING} pass, {np.mean(np.array(worst[True]) >= least):.2f} named")
    store({"caption": regression(cases), "caption verdict": {"least log odds": least}})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="list the captions that go wrong")
    arguments, grounder = parser.parse_args(), Grounder.load()
    if arguments.fit:
        refit(grounder, arguments.data)
    else:
        report(grounder, arguments.data, arguments.verbose)


if __name__ == "__main__":
    main()
