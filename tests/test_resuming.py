"""What is kept between runs, and what makes it outdated. No network encodes a picture here."""

import hashlib
import json
import pickle
import shutil
import sqlite3
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from helpers import ROOT, read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from veriground import Grounder, InputError, Scene
from veriground.collection import indexing
from veriground.collection.labelling import label
from veriground.collection.store import opened
from veriground.core.files import ASSETS
from veriground.datasets.cases import Question
from veriground.grounding.grounder import policy_of, with_policy
from veriground.grounding.model import PARTS, Model
from veriground.grounding.policy import Policy
from veriground.jobs import stamps
from veriground.jobs.answering import answers
from veriground.jobs.journal import FileJournal, identity, resume
from veriground.jobs.stamps import stamp_of
from veriground.research.heat.engine import HeatEngine
from veriground.research.heat.search import HeatSearcher
from veriground.runtime import manifest
from veriground.runtime.text import PlainTextEncoder
from veriground.training.data.scenes import encode_all
from veriground.vision.encoder import Encoder
from veriground.web.app import create_app

RELEASED = ROOT / "tests" / "released" / "0.1.0"


@pytest.fixture(autouse=True)
def encoded(monkeypatch, tmp_path, astronaut):
    """Lists what gets encoded, always as the astronaut, with journals and Scenes kept apart."""
    frames = []

    def encode(self, frame):
        frames.append(frame.name)
        return replace(astronaut, image=frame.name, fingerprint=self.fingerprint)

    monkeypatch.setattr(Encoder, "encode", encode)
    monkeypatch.setattr("veriground.jobs.journal.cache_folder", lambda: tmp_path / "cache")
    return frames


@pytest.fixture
def album(tmp_path):
    return shutil.copytree(RELEASED / "album", tmp_path / "album")


@pytest.fixture
def change_networks(monkeypatch):
    """Only their stamps change: the text network's export is left as it is."""
    stamp = manifest.stamp
    return lambda: monkeypatch.setattr(manifest, "stamp", lambda *a, **k: stamp(*a, **k) + "new")


@pytest.fixture
def first_networks(monkeypatch):
    """Takes today's fast networks for those of the first release."""
    first = {Encoder(fast=True).stamp, manifest.stamp("owl-text")}
    monkeypatch.setattr(stamps, "FIRST_NETWORKS", first)


def first_journal(cache, kind, source, threshold, phrases):
    """Where the first release kept the journal of a run with --fast, by its own formulas."""
    files = [
        (file.name, file.stat().st_size, hashlib.sha256(file.read_bytes()).hexdigest())
        for file in sorted((ASSETS / "weights").iterdir())
        if file.stem in {part.name for part in PARTS} | {"recipe"}
    ]
    options = {"threshold": threshold, "fast": "True"}
    description = {"name": "veriground", "options": options, "prompt": None}
    facts = version("veriground"), description | {"embedding": "OWL-ViT's text tower"}, [files]
    job = kind, source, hashlib.sha256(ascii(facts).encode()).hexdigest()[:16], phrases
    (cache / "jobs").mkdir(parents=True)
    return cache / "jobs" / f"{hashlib.sha256(ascii((1, job)).encode()).hexdigest()[:32]}.jsonl"


@given(st.dictionaries(st.text(), st.lists(st.text() | st.integers())), st.integers(0, 200))
def test_a_journal_cut_anywhere_loses_only_its_end(tmp_path_factory, jobs, cut):
    path, asked = tmp_path_factory.mktemp("journal") / "log", []

    def work(job):
        asked.append(job)
        return {"value": job}

    path.touch()
    assert not list(resume(FileJournal(path), jobs, work, 1))
    path.write_bytes(left := path.read_bytes()[:cut])
    asked.clear()
    list(resume(FileJournal(path), jobs, work, 1))
    assert len(asked) <= len(jobs) - left.count(b"\n")
    assert {key: FileJournal(path)[key]["value"] for key in jobs} == jobs


def test_a_failed_job_is_named_and_not_recorded(tmp_path):
    journal, jobs = FileJournal(tmp_path / "log"), {"a": {"error": "why"}, "b": {"value": 1}}
    assert list(resume(journal, jobs, dict, 2)) == [("a", "why")]
    assert "a" not in journal and journal["b"] == {"value": 1}


def test_only_an_optional_journal_goes_on_without_its_file(tmp_path):
    (tmp_path / "file").touch()
    (journal := FileJournal(tmp_path / "file" / "log", optional=True))["a"] = 1
    assert journal["a"] == 1
    with pytest.raises(OSError):
        FileJournal(tmp_path / "file" / "log")["a"] = 1


def test_a_grounder_travels_without_its_weights(astronaut, monkeypatch, tmp_path):
    monkeypatch.chdir(RELEASED)
    grounder = with_policy(Grounder.load("model", device="cpu"), threshold=0.9)
    sent = pickle.dumps(grounder)
    monkeypatch.chdir(tmp_path)
    copy = pickle.loads(sent)
    assert len(sent) < 2000 and policy_of(copy).threshold == 0.9
    assert copy.find(astronaut, "a person") == grounder.find(astronaut, "a person")


def test_a_stamp_follows_options_weights_and_networks(grounder, change_networks, tmp_path):
    Model.load().save(tmp_path)
    same = stamp_of(grounder)
    options = {}, {"threshold": 0.7}, {"fast": True}, {"weights": tmp_path}
    found = [stamp_of(Grounder.load(**each)) for each in options]
    (tmp_path / "calibration.json").write_text((tmp_path / "calibration.json").read_text() + " ")
    found.append(stamp_of(Grounder.load(tmp_path)))
    change_networks()
    found.append(stamp_of(Grounder.load()))
    assert len(set(found)) == 6 and found[0] == same


@pytest.mark.parametrize(("threshold", "outcome"), [(None, "unsure"), (0.6, "labelled")])
def test_labelling_is_strict_unless_told_otherwise(
    album, astronaut, monkeypatch, threshold, outcome
):
    grounder = Grounder.load(threshold=threshold)
    middling = replace(grounder.find(astronaut, "a person"), score=0.7)
    monkeypatch.setattr(Grounder, "find", lambda *_: middling)
    report = label(grounder, album, {"person": "a person"}, album.parent / "out.csv", format="csv")
    counts = {name: getattr(report, name) for name in ("labelled", "negative", "unsure")}
    assert counts == dict.fromkeys(counts, 0) | {outcome: 3}


def test_labels_continue_from_the_first_release_until_the_networks_change(
    cli, album, encoded, first_networks, change_networks
):
    answer = {"verdict": "absent", "score": 0.01, "matches": [], "closest": [0, 0, 9, 9]}
    row = {"size": [10, 10], "answers": [answer | {"unchecked": []}]}
    key = repr(("cat.jpg", *identity(album / "cat.jpg")[1:], None))
    path = first_journal(Path("cache"), "label", album.resolve(), "0.5", ["a person"])
    path.write_text(json.dumps([key, row]) + "\n[\"('coffee")
    command = "label", album, "a person", "--format", "csv", "--out", "out.csv", "--fast"
    assert "2 labelled, 1 negative" in cli(*command).err and len(encoded) == 2
    assert "3 labelled" in cli(*command[:-1]).err and len(encoded) == 5
    change_networks()
    assert "3 labelled" in cli(*command).err and len(encoded) == 8


def test_a_clip_continues_from_the_first_release(cli, album, encoded, first_networks):
    path = first_journal(Path("cache"), "frames", identity(album / "clip.mp4"), "0.8", ["a dog"])
    write_jsonl(path, [["0.000", [[[], 0.01, [0.01], 0.0, ["dog"], "As it was kept."]]]])
    command = "video", album / "clip.mp4", "a dog", "--json", "--fast"
    (row,) = cli(*command, "--end", 0.5).rows
    assert row["reason"] == "As it was kept." and not encoded
    stretch = "segments Stretch(start=0.0, end=None, step=1.0)"
    write_jsonl(path, [[stretch, [{"phrase": "a dog", "segments": []}]]])
    assert cli(*command).rows[0]["segments"] == []
    assert not encoded


def test_a_batch_continues_with_no_journal_but_not_under_other_networks(
    cli, album, encoded, change_networks
):
    rows = [{"image": each, "phrase": "a person"} for each in sorted(album.glob("*.jpg"))]
    command = "batch", write_jsonl(Path("in.jsonl"), rows), "--out", (out := Path("out.jsonl"))
    cli(*command)
    shutil.rmtree("cache")  # The first release wrote only the rows.
    out.write_bytes(out.read_bytes()[:-40])
    assert "already has 2 of the 3" in cli(*command).err and len(read_jsonl(out)) == 3
    change_networks()
    assert "already has" not in cli(*command).err and "already has 3" in cli(*command).err


def test_cached_scenes_last_until_the_networks_change(
    album, astronaut, encoded, first_networks, change_networks
):
    photos, fast = sorted(album.glob("*.jpg")), partial(Encoder, fast=True)
    name = hashlib.sha256(fast().fingerprint.encode() + photos[0].read_bytes()).hexdigest()
    (folder := album.parent / "cache" / "scenes" / name[:2]).mkdir(parents=True)
    (folder / f"{name[2:32]}.scene").write_bytes(astronaut.to_bytes())  # As the first release did.
    for _ in range(2):
        scenes = encode_all(photos, fast())
        assert len(encoded) == 2 and [type(scenes[each]) for each in photos] == [Scene] * 3
        assert [scenes[each].image for each in photos] == list(map(str, photos))
    change_networks()
    assert len(encode_all(photos, fast())) == 3 and len(encoded) == 5


def test_a_scene_that_waits_on_disk_still_gives_crops(album, grounder, monkeypatch, encoded):
    def find(self, scene, phrase):
        raise InputError(f"{scene.crop().size} {len(scene.maps)}")

    monkeypatch.setattr(Grounder, "find", find)
    paths = [album / "cat.jpg", album / "gone.jpg", album / "coffee.jpg"]
    asked = [Question(path.name, "a cat", path) for path in paths * 3]
    seen = [row["error"] for row in answers(grounder, lambda: asked)]
    assert len(encoded) == 2 and seen == seen[:3] * 3 and "no such file" in seen[1]
    assert seen[0].startswith(str(Image.open(paths[0]).size))


def test_a_heat_models_stamp_follows_its_own_text_network(monkeypatch):
    engine = HeatEngine(HeatSearcher(None, PlainTextEncoder("cpu")))
    grounder = Grounder(engine, Encoder(), Policy())
    before = stamp_of(grounder)
    other = manifest.NETWORKS["minilm"]._replace(source=manifest.DETR)
    monkeypatch.setitem(manifest.NETWORKS, "minilm", other)
    assert stamp_of(grounder) != before


def test_a_backbones_stamp_follows_its_file(monkeypatch, tmp_path):
    def stamp(weights):
        (tmp_path / "model.safetensors").write_bytes(weights)
        return stamps.backbone_stamp([96], str(tmp_path))

    assert stamp(b"one") == stamp(b"one") != stamp(b"two")
    monkeypatch.setattr(stamps, "FIRST_NETWORKS", {hashlib.sha256(b"one").hexdigest()[:16]})
    assert stamp(b"one") == "[96]"  # The first release's key.


def test_an_index_redoes_only_what_is_outdated(album, grounder, change_networks):
    def update(grounder=grounder, **options):
        counts, faults = indexing.build_index(grounder, album, album.parent / "index", **options)
        assert not faults
        return counts

    assert update() == {"new": 4} and update(Grounder.load(fast=True)) == {"unchanged": 4}
    assert update(step=0.5) == {"changed": 1, "unchanged": 3}
    assert update(step=0.5) == {"unchanged": 4}
    change_networks()
    assert update(Grounder.load(), step=0.5) == {"changed": 4}


def test_outdated_entries_are_searched_until_they_are_replaced(
    cli, album, change_networks, monkeypatch
):
    def stop(*_):
        raise KeyboardInterrupt

    cli("index", album, "--out", "index")
    before = cli("search", "index", "a person", "--json").rows
    change_networks()
    monkeypatch.setattr(Encoder, "encode", stop)
    assert cli("index", album, "--out", "index").status == 130
    assert len(before) == 4 and cli("search", "index", "a person", "--json").rows == before


def test_other_weights_rescore_an_index_without_encoding(album, grounder, encoded, monkeypatch):
    index, scored = album.parent / "index", []

    def word_scores(scene):
        if len(scored) == stop_at:
            raise KeyboardInterrupt
        scored.append(scene)
        return {"zebra": 2.0}

    indexing.build_index(grounder, album, index)
    with sqlite3.connect(index / "index.sqlite") as db:  # As the first release left it.
        db.execute("DELETE FROM facts WHERE name = 'weights'")
    count, stop_at = len(encoded), 2
    monkeypatch.setattr(indexing, "contents", lambda path: ["other weights"])
    monkeypatch.setattr(indexing, "word_scores", word_scores)
    monkeypatch.setattr(indexing, "_RESCORED_TOGETHER", 2)
    with pytest.raises(KeyboardInterrupt):
        indexing.build_index(grounder, album, index)
    stop_at = None
    for _ in range(2):
        assert indexing.build_index(grounder, album, index)[0] == {"unchanged": 4}
    assert len(scored) == len(encoded) == count
    with opened(index) as store:
        assert set(store.column("zebra", store.ids())) == {2.0}
        assert store.column("person", store.ids()).max() < 0
        assert len(store.sketched()) == count


def test_the_server_encodes_a_clip_once_and_searches_an_index(album, grounder, encoded):
    indexing.build_index(grounder, album, album.parent / "index")
    client = TestClient(create_app(grounder, album.parent / "index"), "http://localhost")
    hits = client.get("/v1/search", params={"phrase": "a person"}).json()
    assert len(hits) == 4 and client.post(f"/v1/entries/{hits[0]['entry']}/scene").is_success
    sent = client.post("/v1/clips", files={"clip": (album / "clip.mp4").read_bytes()}).json()

    def ask():
        found = client.post(f"/v1/clips/{sent['id']}/find", json={"phrase": "a person"})
        return found.json()["verdict"], len(encoded)

    assert ask() == ask() == ("found", len(encoded))
    assert client.get(f"/v1/clips/{sent['id']}/frame").headers["content-type"] == "image/jpeg"
    assert client.get("/v1/clips/unknown/frame").status_code == 404
