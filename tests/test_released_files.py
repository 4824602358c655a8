"""What users stored with a release still opens whole, and answers as it did then.

scripts/record_release made the files and answers.json with the release's own code. Only public
names and commands are used here. Scores are not compared, since retraining may move them.
"""

import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, overlap
from PIL import Image
from record_release.inputs import AUDITED_MODEL, WORKING_FOLDER, LeftHalf, set_times
from record_release.interface import serving

from veriground import Grounder, Scene, open_model

RELEASED = ROOT / "tests" / "released"
SAME_THING = 0.7
"""The least IoU with the release's box. It leaves room for another CPU, and for better boxes."""
SAME_FLOATS = 0.95
"""The same for a network that runs in 32-bit floats and whose weights are all fixed."""


@pytest.fixture(params=sorted(folder.name for folder in RELEASED.glob("[0-9]*")))
def answers(request, tmp_path, monkeypatch):
    """What a release answered. The test runs in a copy of its files."""
    shutil.copytree(RELEASED / request.param, tmp_path, dirs_exist_ok=True)
    set_times(tmp_path / "album")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("answers.json").read_text())


def assert_same_answer(now, then):
    keys = "phrase", "verdict", "failed"
    assert [now[key] for key in keys] == [then[key] for key in keys]
    if then["box"] is None:
        assert now["box"] is None
    else:
        assert overlap(now["box"], then["box"]) > SAME_THING


def assert_holds(now, then):
    """Equal JSON, but for keys that were added and the last digits of floats."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == pytest.approx(then)


@pytest.mark.parametrize("name", ["astronaut.scene", "coffee-fast.scene"])
def test_a_scene_answers_without_its_photo_and_can_be_stored_again(answers, grounder, name):
    expected = answers["scenes"][name]
    with Image.open(Path("album", expected[0]["image"])) as photo:
        size = photo.size
    shutil.rmtree("album")
    scene = Scene.from_bytes(Path("scenes", name).read_bytes())
    assert (scene.width, scene.height) == size and Path(scene.image).name == expected[0]["image"]
    assert scene.thumbnail().mode == "RGB"
    stored_again = Scene.from_bytes(scene.to_bytes())
    for then in expected:
        result = grounder.find(scene, then["phrase"])
        assert_same_answer(result.to_dict(), then)
        assert grounder.find(stored_again, then["phrase"]) == result


def assert_same_hits(cli, searches):
    def place(row):
        return Path(row["image"]).name, row.get("time")

    for phrase, hits in searches.items():
        done = cli("search", "index", phrase, "--json")
        assert done.status == (0 if hits else 1), done.err
        for now, then in zip(sorted(done.rows, key=place), sorted(hits, key=place), strict=True):
            assert place(now) == place(then)
            assert_same_answer(now, then)


def test_an_index_is_searched_without_its_photos(answers, cli):
    shutil.rmtree("album")
    assert_same_hits(cli, answers["index"])


def test_an_index_is_updated_without_encoding_its_files_again(answers, cli):
    Image.new("RGB", (64, 64), "gray").save("album/blank.png")
    done = cli("index", "album", "--out", "index", "--fast")  # It keeps the full Scenes.
    assert done.status == 0 and "1 new, 0 changed, 4 unchanged, 0 removed" in done.err
    assert_same_hits(cli, {"a cat": answers["index"]["a cat"]})


def test_a_taught_model_knows_its_word_and_the_others(answers, cli):
    taught = Grounder.load("model", device="cpu")
    for then in answers["model"]:
        result = taught.find(Path("album", then["image"]), then["phrase"])
        assert_same_answer(result.to_dict(), then)
        assert not result.unchecked
    assert "zorblat" in cli("words", "--json", "--weights", "model").rows[0]["entities"]


def test_a_taught_model_searches_an_index(answers, cli):
    hits = cli("search", "index", "a zorblat", "--weights", "model", "--json").rows
    assert "cat.jpg" in {Path(hit["image"]).name for hit in hits} <= {"cat.jpg", "clip.mp4"}


def test_a_review_keeps_its_verdicts_and_can_be_finished(answers, cli):
    with serving("--review", "review.jsonl") as client:
        for card, then in answers["review"].items():
            assert_holds(client.get(card).json(), then)
        progress = client.put("/v1/reviews/0/2", json={"present": {"a cat": False}}).json()
    assert (progress["done"], progress["next"]) == (3, None)
    (figures,) = cli("calibrate", "review.jsonl", "--json").rows
    assert (figures["true"], figures["false"]) == (1, 2)


@pytest.fixture
def summary(answers, tmp_path, monkeypatch):
    """The audit's summary. Its answers go by the photos' paths, which are pointed at the copy."""
    then, now = (json.dumps(str(folder))[1:-1] for folder in (WORKING_FOLDER, tmp_path))
    for file in Path("audit").iterdir():
        file.write_text(file.read_text().replace(then, now))
    monkeypatch.setattr(LeftHalf, "photos_asked", 0)
    stored = json.loads(Path("audit/summary.json").read_text())
    return {key: stored[key] for key in stored.keys() - {"version", "model", "findings"}}


def test_an_audit_is_compared_and_reported_from_its_stored_answers(answers, summary, cli):
    assert_holds(cli("compare", "audit", "--json").rows[0]["runs"], [answers["audit"]])
    (again,) = cli("audit", "--out", "audit", "--json").rows
    assert_holds(again, summary)
    assert again["validity"]["reviewed"] == 4 and LeftHalf.photos_asked == 0
    assert AUDITED_MODEL in Path("audit/report.html").read_text()


def test_an_audit_that_was_killed_continues(summary, cli):
    for name in ("summary.json", "records.jsonl"):
        Path("audit", name).unlink()
    log = Path("audit/answers.jsonl")
    log.write_bytes(log.read_bytes()[:-50])
    command = "audit", "--model", AUDITED_MODEL, "--data", "captions.jsonl", "--out", "audit"
    (finished,) = cli(*command, "--json").rows
    assert_holds(finished, summary)
    assert LeftHalf.photos_asked == 1


def test_a_regressor_draws_the_same_boxes(answers):
    expected = answers["regressor"]
    with Image.open("album/astronaut.jpg") as photo:
        found = open_model("regressor").ground(photo, [then["phrase"] for then in expected])
    for now, then in zip(found, expected, strict=True):
        assert overlap(now.box, then["box"]) > SAME_FLOATS
