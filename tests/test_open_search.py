"""Any word in an index: the shortlist, and entries that are too old to judge it."""

import json
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from fastapi.testclient import TestClient
from helpers import ROOT, overlap
from record_release.inputs import set_times

from veriground import Grounder, Index, InputError, build_index
from veriground.collection import indexing, searching, shortlists, sketches
from veriground.collection.repair import drop_damaged
from veriground.collection.sketches import sketch
from veriground.collection.store import Part, Store, Stored, opened, packed
from veriground.collection.word_scores import word_scores
from veriground.media.folders import Listed
from veriground.vision.encoder import Encoder
from veriground.vision.tiles import Tile, with_tiles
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
    monkeypatch.setattr(sketches, "_READ_TOGETHER", 2)
    Index(grounder, add(tmp_path, stored)).search(phrase, top=1)
    assert decoded == [name]


@pytest.mark.parametrize("phrase", ["indoors", "a cat at night", "a mug that is not empty"])
def test_a_shortlist_gives_what_checking_all_does(cli, stored, phrase):
    command = "search", add(Path("index"), stored), phrase, "--json", "--threshold", 0.001
    assert (rows := cli(*command).rows) and rows == cli(*command, "--all").rows


def test_a_search_for_what_is_nowhere_gives_up(cli, stored, decoded):
    index = add(Path("index"), {str(number): stored["cat"] for number in range(50)})
    done = cli("search", index, "a forklift")
    assert done.status == 1 and "in none of the pictures" in done.err and len(decoded) < 35


def test_a_damaged_sketch_is_named_and_loses_no_hit(cli, stored):
    index = add(Path("index"), {"cat": stored["cat"]._replace(sketch=b"cut")})
    done = cli("search", index, "a cat")
    assert done.status == 0 and "sketch is damaged" in done.err
    with opened(index) as store:
        assert drop_damaged(store) == {"cat"}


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


def names(hits):
    return [(hit.name, hit.verified) for hit in hits]


def test_the_vector_search_finds_one_picture_among_many(grounder, stored, tmp_path, monkeypatch):
    monkeypatch.setattr(shortlists, "_POOL", 8)
    crowd = {str(number): stored["cat"] for number in range(100)}
    index = Index(grounder, add(tmp_path, crowd | {"coffee": stored["coffee"]}))
    assert names(index.search("an espresso", 1)) == [("coffee", True)]


def test_an_open_index_sees_what_is_added(grounder, stored, tmp_path):
    index = Index(grounder, add(tmp_path, {"cat": stored["cat"]}))
    assert index.search("a cup") == []
    add(tmp_path, {"coffee": stored["coffee"]})
    assert names(index.search("a cup")) == [("coffee", True)]


def test_the_nearest_follow_the_verified_and_are_marked(cli, stored):
    search = "search", add(Path("index"), stored)
    rows = cli(*search, "--nearest", "--json", "a cat").rows
    assert [(row["verified"], row["verdict"]) for row in rows] == [
        (True, "found"),
        *[(False, "absent")] * 2,
    ]
    done = cli(*search, "a green cup", "--nearest", "--top", 2, "--sheet", "sheet.png")
    first, _ = done.out.splitlines()
    assert done.status == 1 and first.startswith("near  coffee  unverified") and "green" in first
    assert cli(*search, "a cat", "--nearest", "--all").refused("--top")
    assert cli(*search).refused("a phrase or one --like")


def test_the_nearest_are_never_chosen_by_a_withheld_word(grounder, stored, tmp_path, monkeypatch):
    asked, vectors = [], shortlists.text_vectors
    monkeypatch.setattr(shortlists, "text_vectors", lambda p, t: asked.extend(t) or vectors(p, t))
    index = Index(grounder, add(tmp_path, stored))
    hits = index.search("a gay person without a hat", 1, nearest=True)
    assert names(hits) == [("astronaut", False)] and hits.ignored == ("gay",)
    assert len(asked) == 1 and "person" in asked[0] and not {"gay", "hat"} & {*asked[0].split()}


def test_search_by_example(cli, stored, photos, fast):
    search = "search", add(Path("index"), stored), "--json", "--like"
    assert [row["image"] for row in cli(*search, photos / "cat.png").rows] == ["cat"]
    (row,) = cli(*search, photos / "coffee.png", "--box", 170, 15, 410, 300).rows
    assert row["image"] == "coffee" and overlap(row["box"], (170, 15, 410, 300)) > 0.6
    assert cli(*search, "nowhere.jpg").refused("nowhere.jpg", "no such file")
    assert cli(*search, photos / "cat.png", "--fast").refused("leave out --fast")


def test_an_old_index_has_nearest_pictures_but_no_examples(cli, released, photos):
    rows = cli("search", "index", "a cat", "--nearest", "--json").rows
    assert [row["verified"] for row in rows] == [True, True, False, False]
    assert cli("search", "index", "--like", photos / "cat.png").refused(AGAIN)


def test_tiles_and_writing_are_kept_when_files_are_encoded_again(
    grounder, released, cat, monkeypatch
):
    encoded, read = [], []
    monkeypatch.setattr(Encoder, "encode", lambda self, _: encoded.append(self.thorough) or cat)
    monkeypatch.setattr(indexing, "with_writing", lambda scene: read.append(scene.crop()) or scene)
    album, out = released.parent.parent / "album", released.parent
    for name in ("astronaut.jpg", "coffee.jpg", "clip.mp4"):
        (album / name).unlink()
    assert build_index(Grounder.load(thorough=True), album, out).counts["changed"] == 1
    assert build_index(grounder, album, out).counts == {"unchanged": 1} and not read
    assert build_index(grounder, album, out, text=True).counts == {"changed": 1}
    assert build_index(grounder, album, out).counts == {"unchanged": 1}
    assert encoded == [True, True] and [each.mode for each in read] == ["RGB"]
    with pytest.raises(InputError, match="the step"):
        build_index(grounder, album, out, step=0)


def written(scene, *texts):
    lines = [(text, (200, 100, 380, 140), 0.97) for text in texts]
    stored = np.frombuffer(json.dumps(lines).encode(), np.uint8)
    scene = replace(scene, maps={**scene.maps, "writing": stored}, picture=None)
    return Stored(None, packed(scene), word_scores(scene), sketch(scene))


def test_writing_is_shortlisted_by_its_letters(cli, stored, coffee, decoded, monkeypatch):
    search = "search", add(Path("index"), {"unread": stored["coffee"]}), "--json", "--top", 1
    assert cli(*search, 'a cup that says "Roma"').refused("Roma", "--text")
    texts = {"blank": (), "other": ("Espresso",), "slip": ("CAFE R0MA",), "eight": ("8",)}
    add(Path("index"), {name: written(coffee, *each) for name, each in texts.items()})
    monkeypatch.setattr(searching, "_SPARE", 0)
    for phrase, name in [('a cup that says "Roma"', "slip"), ("the word espresso", "other")]:
        decoded.clear()
        done = cli(*search, phrase)
        assert [row["image"] for row in done.rows] == decoded == [name]
        assert "1 of the index's 5 pictures was not read" in done.err


def test_what_only_a_tile_shows_is_shortlisted_and_found(
    grounder, stored, astronaut, coffee, decoded, tmp_path, monkeypatch
):
    tile = Tile(np.array([520, 0, 1120, 400], np.float32), coffee)
    scene = with_tiles(replace(astronaut, width=1120), [tile])
    tiled = Stored(None, packed(scene), word_scores(scene), sketch(scene))
    index = Index(grounder, add(tmp_path, {"plain": stored["astronaut"], "tiled": tiled}))
    assert tiled.scores["cup"] > 0 < tiled.scores["person"]
    monkeypatch.setattr(searching, "_SPARE", 0)
    for hits in (index.search("a cup", 1), index.search_like(coffee, (170, 15, 410, 300), 1)):
        assert names(hits) == [("tiled", True)]
    assert decoded == ["tiled"] * 2


def test_the_networks_can_be_loaded_after_the_vector_search():
    subprocess.run([sys.executable, "-c", "import usearch.index, onnxruntime"], check=True)
