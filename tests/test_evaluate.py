import json

import numpy as np
import pytest
from helpers import read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from veriground.evaluation.metrics import auc

BOX, ELSEWHERE = [0, 0, 10, 10], [20, 20, 30, 30]


@given(*[st.lists(st.integers(0, 5), min_size=1, max_size=9)] * 2)
def test_auc_is_the_share_of_pairs_in_order(true, false):
    scores, sides = np.array(true + false), np.arange(len(true + false)) < len(true)
    expected = np.mean([(a > b) + (a == b) / 2 for a in true for b in false])
    assert auc(scores, sides, np.ones(len(scores))) == pytest.approx(expected)


@pytest.fixture
def scored(tmp_path):
    table = [
        ("colour", True, {"verdict": "found", "score": 0.9, "box": BOX}),
        ("colour", True, {"verdict": "absent", "score": 0.3, "closest": BOX}),
        (
            "entity",
            True,
            {"verdict": "found", "score": 0.8, "box": ELSEWHERE, "unchecked": ["red"]},
        ),
        ("colour", False, {"verdict": "absent", "score": 0.1, "failed": ["red"]}),
        ("colour", False, {"verdict": "absent", "score": 0.2, "failed": ["red", "man"]}),
        ("entity", False, {"verdict": "unsure", "score": 0.5}),
    ]
    cases, rows = [], []
    for index, (kind, present, row) in enumerate(table):
        question = {"image": f"{index}.jpg", "phrase": "a man in red"}
        truth = {"present": present, "boxes": [BOX] * present, "kind": kind, "false_word": "red"}
        cases.append(question | truth)
        rows.append(question | row)
    return write_jsonl(tmp_path / "cases.jsonl", cases), write_jsonl(tmp_path / "rows.jsonl", rows)


def test_the_figures_and_their_intervals(cli, scored, tmp_path):
    done = cli("evaluate", scored[0], "--results", scored[1], "--json")
    figures = json.loads(done.out)
    assert list(figures) == ["all", "colour", "entity"]
    expected = {"located": 2 / 3, "found": 1 / 3, "rejected": 2 / 3, "auc": 8 / 9, "blamed": 1 / 2}
    assert "skipped" not in figures["colour"]
    for name, value in (expected | {"skipped": 1 / 3}).items():
        figure = figures["all"][name]
        assert figure["value"] == pytest.approx(value) and figure["low"] < value < figure["high"]
    assert Image.open(tmp_path / "cases-roc.png").width > 500


def test_answers_to_other_cases_are_refused(cli, scored):
    cases, results = scored
    write_jsonl(results, read_jsonl(results)[::-1])
    assert cli("evaluate", cases, "--results", results).refused("rows.jsonl", "line 1")


def test_the_shipped_weights_tell_true_from_false_on_val_photos(cli, data, tmp_path):
    cases = read_jsonl(data / "flickr-counterfactual-val.jsonl")
    images = sorted({case["image"] for case in cases})[:40]
    chosen = [case | {"image": data / case["image"]} for case in cases if case["image"] in images]
    figures = json.loads(cli("evaluate", write_jsonl(tmp_path / "c.jsonl", chosen), "--json").out)
    assert figures["all"]["auc"]["value"] > 0.88
    assert figures["all"]["located"]["value"] > 0.8
