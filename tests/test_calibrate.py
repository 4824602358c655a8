import json

import pytest
from helpers import write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from veriground import Grounder
from veriground.datasets.cases import Case, Question
from veriground.evaluation.threshold import fit_threshold
from veriground.grounding.model import OPEN_PARTS


@given(st.lists(st.integers(0, 9998), min_size=1, max_size=40), st.floats(0, 0.99))
def test_the_threshold_is_the_lowest_that_keeps_to_the_rate(scores, rate):
    cases = [Case(Question("a", "b"), False)] * len(scores)
    fitted = fit_threshold(cases, [{"score": each / 10_000} for each in scores], rate)
    step = round(fitted.threshold * 10_000)
    assert sum(each >= step for each in scores) / len(scores) == fitted.false_finds <= rate + 1e-6
    assert sum(each >= step - 1 for each in scores) / len(scores) > rate


@pytest.fixture
def cases(photos, tmp_path):
    asked = {"a cat": True, "a dog": False, "a bus": False, "a criminal": False}
    rows = [{"image": photos / "cat.png", "phrase": k, "present": v} for k, v in asked.items()]
    return write_jsonl(tmp_path / "cases.jsonl", rows)


def test_a_stored_threshold_is_used_unless_another_is_given(cli, cases, grounder, cat, tmp_path):
    done = cli("calibrate", cases, "--false-finds", 0.5, "--out", "mine", "--json")
    fitted = json.loads(done.out)
    assert (fitted["false"], fitted["false_finds"], fitted["true_finds"]) == (2, 0.5, 1)
    assert "rough" in done.err and grounder.find(cat, "a dog").verdict == "absent"
    assert Grounder.load(tmp_path / "mine").find(cat, "a dog").verdict == "found"
    assert Grounder.load(tmp_path / "mine", threshold=0.5).find(cat, "a dog").verdict == "absent"
    assert not any((tmp_path / "mine" / f"{part.name}.json").exists() for part in OPEN_PARTS)
    assert cli("calibrate", cases, "--weights", "mine", "--out", "mine").status == 0
    assert Grounder.load(tmp_path / "mine").find(cat, "a dog").verdict == "absent"


def test_bad_requests_are_refused(cli, cases, tmp_path):
    assert cli("calibrate", cases, "--false-finds", 5).refused("from 0 to below 1")
    assert cli("calibrate", cases, "--out", tmp_path).refused("exists")
    cases.write_text(cases.read_text().splitlines()[0])
    assert cli("calibrate", cases).refused("no false phrase")
