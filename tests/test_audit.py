import json
import random
import re
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from veriground.audit import geometry, heads, objects
from veriground.audit.measures import Measures
from veriground.audit.search import Group, Seeker, search
from veriground.audit.spacy_pipeline import load_pipeline
from veriground.audit.statistics import Resampler, wilson
from veriground.core.maths import unit
from veriground.datasets.expressions import read_expressions

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def expressions(data):
    return read_expressions(data / "refcoco+", None, None)


@pytest.fixture(scope="module")
def pipeline():
    return load_pipeline()


def test_berts_pooler_gives_the_papers_table_1(cli, expressions, tmp_path):
    assert len(expressions) == 7578
    some = random.Random(0).sample([each.phrase for each in expressions], 1200)
    (tmp_path / "captions.txt").write_text("\n".join(some))
    options = "--encoder", "google-bert/bert-base-uncased", "--pooling", "pooler", "--json"
    (found,) = cli("anisotropy", "captions.txt", *options).rows
    assert found["mean"] == pytest.approx(0.88, abs=0.01)
    assert found["edges"] == pytest.approx([0.813, 0.898, 0.943, 0.968], abs=0.01)
    (spread,) = cli("anisotropy", "captions.txt", "--encoder", MINILM, "--json").rows
    assert spread["pooling"] == "mean" and spread["mean"] == pytest.approx(0.16, abs=0.02)
    assert sum(spread["histogram"]["counts"]) == 50_000 > sum(spread["histogram"]["counts"][100:])


def test_a_model_without_its_vocabulary_is_refused(cli, tmp_path):
    from transformers import BertConfig, BertModel

    config = BertConfig(hidden_size=12, num_hidden_layers=1, intermediate_size=12)
    BertModel(config).save_pretrained(tmp_path / "bare")
    (tmp_path / "captions.txt").write_text("\n".join(f"dog number {n}" for n in range(50)))
    assert cli("anisotropy", "captions.txt", "--encoder", "bare").refused("bare", "no vocabulary")


def test_isoscore_counts_the_directions_in_use():
    cloud = np.random.default_rng(0).normal(size=(4000, 9))
    assert geometry.isoscore(cloud) > 0.98
    assert geometry.isoscore(cloud * ([1] * 5 + [0] * 4)) == pytest.approx(0.5, abs=0.02)
    assert geometry.isoscore(cloud[:, :1] * np.arange(9)) == pytest.approx(0, abs=1e-6)


def test_the_default_rule_loses_fewer_heads_and_no_worse_ones(pipeline, expressions):
    some, figures = expressions[::5], {}
    for rule in heads.RULES:
        splits = heads.split_all(pipeline, [each.phrase for each in some], rule)
        pairs = [(split, each) for split, each in zip(splits, some, strict=True) if split]
        right = [objects.category_of(split.object) == each.category for split, each in pairs]
        figures[rule] = 1 - len(pairs) / len(some), np.mean(right)
    assert 0.1 < figures["strict"][0] < 0.16 and figures["default"][0] < 0.06
    assert figures["default"][1] >= figures["strict"][1]


def test_objects_of_several_words_and_their_grammar(pipeline):
    captions = ["Big teddy bear in a hat", "bear facing camera", "two hot dogs", "red"]
    found = list(heads.split_all(pipeline, captions, "default"))
    assert [each and each.object for each in found] == ["teddy bear", "bear", "hot dogs", None]
    assert found[2].plural and not found[0].plural
    assert objects.joined("a ", "elephant", " by a car")[0] == "an elephant by a car"
    assert objects.joined("half an ", "pizza", "")[0] == "half a pizza"
    plurals = [objects.inflected(each, True) for each in ("woman", "knife", "bus", "lady", "sheep")]
    assert plurals == ["women", "knives", "buses", "ladies", "sheep"]


@given(st.text(max_size=20), st.sampled_from(sorted(objects.vocabulary())), st.text(max_size=20))
def test_the_span_is_always_the_object(before, noun, after):
    phrase, (start, end) = objects.joined(before, noun, after)
    assert phrase[start:end] == noun and phrase[end:] == after


def test_a_spent_budget_is_told_from_no_candidate():
    def run(angles, budget):
        seeker = Seeker(np.array([1.0, 0]), lambda angle: angle != 3, {})
        embed = lambda texts: np.array([[np.cos(float(t)), np.sin(float(t))] for t in texts])  # noqa: E731
        passes = search([Group("g", [seeker], angles, str)], embed, [-0.5, 0.5], budget, 0)
        return len(seeker.found), seeker.spent, passes

    near = list(np.linspace(0, 1.5, 500))
    assert run([*near, 3], None) == (2, False, 500)  # The one far candidate is not allowed.
    assert run([*near, 3], 40) == (2, True, 40)
    assert run([*near, 2.9], None) == (3, False, 501)
    assert run(list(np.linspace(0, 2.9, 500)), 400) == (3, False, 16)


def _records(slope, seed):
    rng, rows = np.random.default_rng(seed), []
    for photo in range(150):
        level = rng.uniform(0.2, 0.6)
        for number, similarity in enumerate(np.sort(rng.random(5))):
            iou = float(np.clip(level + slope * similarity + rng.normal(0, 0.15), 0, 1))
            rows.append(
                {"sample": photo, "image": str(photo), "set": "context", "bin": number + 1}
                | {"similarity": similarity, "outcome": "box", "original_right": True}
                | dict.fromkeys(("iou", "iou_original", "iou_category", "iou_any"), iou)
            )
    return rows


def test_a_planted_dependence_is_found_and_none_where_there_is_none():
    from scipy import stats

    rows = _records(0.2, 0)
    planted = Measures(rows, 5, 0).approximation("context")
    columns = [[row[key] for row in rows] for key in ("similarity", "iou")]
    assert planted["pearson"]["value"] == pytest.approx(stats.pearsonr(*columns)[0])
    assert planted["spearman"]["value"] == pytest.approx(stats.spearmanr(*columns)[0])
    assert (
        planted["spearman"]["low"] > 0.1 and planted["bins"][4]["low"] > planted["bins"][0]["high"]
    )
    null = [Measures(_records(0, seed), 5, 0).approximation("context") for seed in range(20)]
    assert sum(each["pearson"]["low"] < 0 < each["pearson"]["high"] for each in null) >= 17


def test_intervals_resample_photos_not_rows():
    rows = [{"image": str(n), "x": n % 2} for n in range(40)]
    once, often = (Resampler([r["image"] for r in rows], 0).mean(rows * n, "x") for n in (1, 9))
    assert once == pytest.approx(often)
    assert wilson(962, 1200) == pytest.approx(
        {"value": 0.802, "low": 0.778, "high": 0.823}, abs=1e-3
    )


class Stubborn:
    """Always the same box, but refuses a zebra and babbles about a giraffe."""

    asked = 0

    def ground(self, image, phrases):
        Stubborn.asked += 1
        odd = {"zebra": None, "giraffe": "unreadable"}
        usual = {"box": (10, 10, 200, 200), "confidence": 0.5}
        return [
            next(
                (answer for word, answer in odd.items() if word in phrase),
                usual | {"attention": [(*m.span(), 1.0) for m in re.finditer(r"\S+", phrase)]},
            )
            for phrase in phrases
        ]

    def embed(self, texts):
        seeds = (zlib.crc32(text.encode()) for text in texts)
        return unit(np.array([np.random.default_rng(seed).normal(size=8) for seed in seeds]))


class Mute:
    def ground(self, image, phrases):
        return [None] * len(phrases)


@pytest.fixture
def table(expressions, photos, tmp_path):
    """Real captions on twelve copies of a photo, one damaged photo and one that is missing."""
    for number in range(12):
        (tmp_path / f"{number}.png").symlink_to(photos / "cat.png")
    (tmp_path / "12.png").write_text("no picture")
    phrases = ["the cat <script>alert(1)</script> here", *(e.phrase for e in expressions[:900:11])]
    others = [{"category": "dog", "box": [300, 10, 400, 99]}]
    rows = (
        {"image": f"{n % 14}.png", "phrase": phrase, "box": [10, 10, 200, 190]}
        | {"category": "cat", "objects": others}
        for n, phrase in enumerate(phrases)
    )
    return write_jsonl(tmp_path / "data.jsonl", rows)


def test_an_audit_from_data_to_report(cli, table, tmp_path):
    command = "audit", "--model", "test_audit:Stubborn", "--data", table, "--out", "run"
    done = cli(*command, "--json")
    assert done.status == 2 and "12.png" in done.err
    (summary,), records = done.rows, read_jsonl(tmp_path / "run" / "records.jsonl")
    assert [summary["images"][key] for key in ("used", "missing", "unreadable")] == [12, 1, 1]
    assert not summary["proxy"] and summary["attention"]["context"]["n"] > 0
    for each in summary["discards"].values():
        assert each["initial"] == sum(each["discarded"].values()) + each["captions"]
    edges = summary["anisotropy"]["edges"]
    swaps = [each for each in records if "bin" in each]
    assert all(np.searchsorted(edges, each["similarity"]) + 1 == each["bin"] for each in swaps)
    brought = {r["phrase"][slice(*r["object"])] for r in swaps if r["set"].startswith("object")}
    assert len(brought) > 50 and not {objects.category_of(each) for each in brought} & {
        "cat",
        "dog",
    }
    words = summary["approximation"]["object-word"]
    assert words["unreadable"] > 0 and words["rejected"]["value"] > 0
    assert words["kept"]["value"] == pytest.approx(1 - words["rejected"]["value"])
    assert words["answered_only"]["kept"]["value"] == 1
    page = (tmp_path / "run" / "report.html").read_text()
    assert "<script" not in page and not re.search(r'(src|href)="(?!data:)', page)
    assert all(f"{name}." in page for name in ("Table 1", "Table 3", "Figure 3", "Figure 7"))

    # A kill in the middle of a line costs that photo alone. Verdicts come back in.
    answers, review = tmp_path / "run" / "answers.jsonl", tmp_path / "run" / "review.jsonl"
    answers.write_bytes(answers.read_bytes()[:-50])
    drawn = read_jsonl(review)
    write_jsonl(review, drawn + [row | {"present": n < 2} for n, row in enumerate(drawn[:10])])
    Stubborn.asked = 0
    (again,) = cli(*command, "--json").rows
    assert Stubborn.asked == 1 and again["approximation"] == summary["approximation"]
    assert (
        again["validity"]["truly_false"]["value"] == 0.8 and len(again["validity"]["examples"]) == 2
    )

    assert cli("audit", "--model", "test_audit:Mute", "--out", "run").refused("audit of test_audit")
    assert cli(*command, "--seed", 1).refused("seed 0")
    assert cli("audit", "--model", "test_audit:Mute", "--data", table, "--out", "b").refused(
        "--encoder"
    )
    mute = cli("audit", "--model", "test_audit:Mute", "--captions", "run", "--out", "mute")
    assert "proxy" in mute.out
    assert cli("compare", "run", "mute", "--json").rows[0]["same_captions"]
    assert cli("compare", "run", tmp_path).refused("not a finished audit")


def test_captions_need_no_photos_and_answers_may_come_from_elsewhere(cli, table, tmp_path):
    (empty := tmp_path / "none").mkdir()
    start = "audit", "--data", table, "--stage", "captions", "--model", "test_audit:Stubborn"
    assert cli(*start, "--images", empty, "--out", "a").status == 0
    assert cli(*start, "--out", "b").status == 0
    assert read_jsonl(tmp_path / "a/context.jsonl") == read_jsonl(tmp_path / "b/context.jsonl")
    asked = read_jsonl(tmp_path / "a" / "questions.jsonl")
    rows = [
        {**r, "image": "D:\\x\\" + Path(r["image"]).name, "box": [9, 9, 200, 200]} for r in asked
    ]
    write_jsonl(tmp_path / "theirs.jsonl", rows[1:])
    cli("audit", "--model", "theirs.jsonl", "--data", table, "--out", "a")
    true = json.loads((tmp_path / "a" / "summary.json").read_text())["true_captions"]
    assert true["unreadable"] == 1 and true["accuracy"]["value"] == 1
