"""Our model beside SmolVLM-256M and the published OWL-ViT, on a seeded sample of each case file.

usage: python benchmarks/other_models.py DATA WORK CASES_PER_FILE [OPTION...]

The options are those that scripts/smolvlm.py prints; without them SmolVLM is left out. Answers are
kept in WORK, so a run can be continued; seconds are given only for a model that started afresh.
"""

import json
import random
import sys
import time
from collections import defaultdict
from pathlib import Path

from veriground.audit.statistics import wilson
from veriground.cli.main import main as veriground
from veriground.runtime import manifest

FILES = (
    "flickr-counterfactual coco-counterfactual open-nouns open-attributes open-actions "
    "open-relations open-captions"
).split()


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def sample(data: Path, name: str, count: int) -> list[dict]:
    """Whole pairs of a true and a false phrase, where the file has pairs."""
    pairs = defaultdict(list)
    for number, row in enumerate(rows_of(data / f"{name}-test.jsonl")):
        pairs[row.get("pair", f"alone {number}")].append(row | {"kind": name})
    drawn = random.Random(0).sample(list(pairs.values()), len(pairs))
    return [row for pair in drawn for row in pair][:count]


def column(cases: list[dict], rows: list[dict]) -> list[str]:
    """The share of right verdicts in each file, and in all. Unsure and errors are wrong."""
    right = defaultdict(list)
    for case, row in zip(cases, rows, strict=True):
        right[case["kind"]].append(row.get("verdict") == ("found" if case["present"] else "absent"))
    every = [each for some in right.values() for each in some]
    total = "{value:.2f} ({low:.2f} to {high:.2f})".format(**wilson(sum(every), len(every)))
    return [*(f"{sum(right[name])} of {len(right[name])}" for name in FILES), total]


def main(data: Path, work: Path, count: int, smolvlm: list[str]) -> None:
    models = {"veriground": [], "OWL-ViT-B32": ["--model", manifest.OWL.repository]}
    models |= {"SmolVLM-256M": smolvlm} if smolvlm else {}
    cases = [row for name in FILES for row in sample(data, name, count)]
    work.mkdir(parents=True, exist_ok=True)
    (table := work / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in cases))
    columns = [["Right", *FILES, "All", "Seconds a question, with loading"]]
    for name, options in models.items():
        out, start = work / f"{name}.jsonl", time.perf_counter()
        is_fresh = not out.exists()
        veriground(["batch", str(table), "--images", str(data), "--out", str(out), *options])
        seconds = f"{(time.perf_counter() - start) / len(cases):.2f}" if is_fresh else ""
        columns.append([name, *column(cases, rows_of(out)), seconds])
    head, *body = zip(*columns, strict=True)
    for line in (head, ["---"] * len(head), *body):
        print("|", " | ".join(line), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4:])
