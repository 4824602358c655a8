"""Any word in an index: the shortlist, and entries that are too old to judge it."""

import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from helpers import ROOT
from record_release.inputs import set_times

from veriground import InputError
from veriground.collection import searching
from veriground.collection.sketches import sketch
from veriground.collection.store import Part, Store, Stored, opened, packed
from veriground.collection.word_scores import word_scores
from veriground.media.folders import Listed
from veriground.vision.encoder import Encoder
from veriground.web.app import create_app

RELEASED = ROOT / "tests" / "released" / "0.1.0"
AGAIN = "run veriground index again"


@pytest.fixture(scope="module")
def stored(astronaut, cat, coffee):
    scenes = {"astronaut": astronaut, "cat": cat, "coffee": coffee}
    return {k: Stored(None, packed(v), word_scores(v), sketch(v)) for k, v in scenes.items()}


def add(index, stored):
    with opened(index, create=True) as store:
        for name, frame in stored.items():
            store.add(Part(Listed(name, 0, 0), 0, "", None), [frame])
    return index


@pytest.fixture
def released(tmp_path):
    """The file of 0.1.0's index, beside its album."""
    for name in ("album", "index"):
        shutil.copytree(RELEASED / name, tmp_path / name)
    set_times(tmp_path / "album")
    return tmp_path / "index" / "index.sqlite"


@pytest.fixture
def decoded(monkeypatch):
    """The names of the entries whose Scenes are opened."""
    names, scene = [], Store.scene

    def spy(store, entry):
        names.append(next(store.entries(entry)).name)
        return scene(store, entry)

    monkeypatch.setattr(Store, "scene", spy)
    return names


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("a space shuttle", "astronaut"),
        ("an espresso", "coffee"),
        ("people smiling", "astronaut"),
        ("something furry", "cat"),
        ("a wooden table", "coffee"),
        ("a person wearing an orange spacesuit", "astronaut"),
        ("saucer, teaspoon", "coffee"),
        ("a forklift or a tabby", "cat"),
        ("no people and a cup", "coffee"),
        ("un gato atigrado con ojos verdes", "cat"),
    ],
)
def test_the_shortlist_takes_any_word_without_opening_other_scenes(
    grounder, stored, decoded, tmp_path, monkeypatch, phrase, name
):
    monkeypatch.setattr(searching, "_SPARE", 0)
    monkeypatch.setattr(searching, "_READ_TOGETHER", 2)
    with opened(add(tmp_path, stored)) as store:
        searching.search(store, grounder, phrase, top=1)
    assert decoded == [name]


@pytest.mark.parametrize("phrase", ["indoors", "a cat at night", "a mug that is not empty"])
def test_a_shortlist_gives_what_checking_all_does(cli, stored, phrase):
    command = "search", add(Path("index"), stored), phrase, "--json", "--threshold", 0.001
    assert (rows := cli(*command).rows) and rows == cli(*command, "--all").rows


def test_a_search_for_what_is_nowhere_gives_up(cli, stored, decoded):
    index = add(Path("index"), {str(number): stored["cat"] for number in range(50)})
    done = cli("search", index, "a forklift")
    assert done.status == 1 and "in none of the pictures" in done.err and len(decoded) < 35


def test_a_damaged_sketch_is_named(grounder, stored, tmp_path):
    add(tmp_path, {"cat": stored["cat"]._replace(sketch=b"cut")})
    with opened(tmp_path) as store, pytest.raises(InputError, match="sketch is damaged"):
        searching.search(store, grounder, "a cat")


def test_an_old_index_is_only_read_and_says_what_it_cannot_judge(cli, released, monkeypatch):
    connect = sqlite3.connect

    def read_only(path, **options):
        return connect(f"file:{path}?mode=ro", uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert len(cli("search", "index", "a cat", "--json").rows) == 2
    for phrase, word in [("a forklift", "forklift"), ("a cat at night", "at night")]:
        assert cli("search", "index", phrase).refused(f'"{word}"', AGAIN)
    label = "label", "index", "a forklift", "--format", "csv", "--out", "a.csv"
    assert cli(*label).refused('"forklift"', AGAIN)
    blind = cli("search", "index", "a forklift", "--allow-unchecked")
    assert blind.status == 1 and AGAIN in blind.err and "none of the pictures" not in blind.err
    partly = cli("search", "index", "a cat at night", "--allow-unchecked", "--json")
    assert [row["unchecked"] for row in partly.rows] == [["at night"]] * 2 and AGAIN in partly.err


def test_a_mixed_index_searches_what_it_can(cli, released, stored, grounder):
    index = add(Path("index"), {"new": stored["cat"]})
    names = [Path(row["image"]).name for row in cli("search", index, "a cat", "--json").rows]
    assert sorted(names) == ["cat.jpg", "clip.mp4", "new"]
    done = cli("search", index, "a cat indoors", "--json")
    assert [Path(row["image"]).name for row in done.rows] == ["new"] and AGAIN in done.err
    done = cli("search", index, "a forklift")
    assert done.status == 1 and AGAIN in done.err and "none of the pictures" not in done.err
    client = TestClient(create_app(grounder, index), "http://localhost")
    with opened(index) as store:
        counts = {"a forklift": len(store.ids()) - 1, "a zebra": 0}
    for phrase, count in counts.items():
        reply = client.get("/v1/search", params={"phrase": phrase})
        assert reply.json() == [] and reply.headers["Unjudged-Pictures"] == str(count)


def test_indexing_again_upgrades_an_old_index(cli, released, cat, monkeypatch):
    def encode(self, frame):
        return replace(cat, fingerprint=self.fingerprint)

    monkeypatch.setattr(Encoder, "encode", encode)
    assert "0 new, 4 changed, 0 unchanged" in cli("index", "album", "--out", "index").err
    with opened(Path("index")) as store:
        assert store.sketched().tolist() == store.ids().tolist()
    done = cli("search", "index", "a cat indoors", "--json")
    assert len(done.rows) == 4 and not done.err
    assert "0 changed, 4 unchanged" in cli("index", "album", "--out", "index").err


def test_a_refusal_gives_its_cause(cli, stored):
    search = "search", add(Path("index"), stored)
    withheld = cli(*search, "a gay man")
    assert withheld.refused('"gay"', "never judged of a person", "--allow-unchecked")
    ordinary = cli(*search, "a whimsical cat", "--fast")
    assert ordinary.refused('"whimsical"', "--fast checks only")
    assert "train" not in withheld.err + ordinary.err
    assert cli(*search, "a zorblat", "--fast").refused('"zorblat"', "veriground train")
