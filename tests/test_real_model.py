"""A real vision-language model, behind a real OpenAI-compatible server."""

import json
from pathlib import Path

import pytest
import smolvlm
from helpers import read_jsonl, write_jsonl

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def model():
    for name in ("openai", "accelerate"):
        pytest.importorskip(name, reason="transformers serve needs it; make test-slow installs it")
    with smolvlm.serving() as address:
        yield "--model", f"openai:{smolvlm.NAME}", "--endpoint", address, "--dialect", "yes-no"


def test_it_tells_true_from_false(cli, model, photos):
    asked = {"cat": ("a cat", "a bus"), "coffee": ("a cup of coffee", "a giraffe")}
    rows = [
        {"image": photos / f"{name}.png", "phrase": phrase, "present": phrase == pair[0]}
        for name, pair in asked.items()
        for phrase in pair
    ]
    done = cli("evaluate", write_jsonl(Path("in.jsonl"), rows), *model, "--out", "out", "--json")
    assert done.status == 0, done.err
    assert [row["verdict"] for row in read_jsonl(Path("out"))] == ["found", "absent"] * 2
    assert done.rows[0]["all"]["rejected"]["value"] == 1


def test_a_reply_that_is_cut_off_is_no_refusal(cli, model, photos):
    done = cli("find", photos / "cat.png", "a bus", *model, "--max-tokens", 1)
    assert done.refused("cut off", "--max-tokens")


def test_it_can_be_audited(cli, model, data):
    sample = "--data", data / "refcoco+", "--split", "testB", "--limit", 1, "--bins", 2
    proxy = "--encoder", "sentence-transformers/all-MiniLM-L6-v2"
    assert cli("audit", *model, *sample, *proxy, "--out", "run").status == 0
    summary = json.loads(Path("run/summary.json").read_text())
    assert summary["true_captions"]["unreadable"] == 0 and summary["false_captions"]["n"] > 0
    assert "only says yes or no" in Path("run/report.html").read_text()
