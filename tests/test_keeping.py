"""No command destroys what a user made or waited for. No network encodes a picture here."""

import json
import os
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import ROOT, read_jsonl, write_jsonl
from PIL import Image

from veriground import Grounder, Match, Scene
from veriground.collection.classes import classes_of
from veriground.collection.overlaps import merged
from veriground.collection.store import opened
from veriground.core.outputs import FOLDER_NOTE, preserving
from veriground.datasets.cases import Question
from veriground.datasets.labelled import Finding
from veriground.datasets.tags import read_tagged
from veriground.grounding.model import Model
from veriground.jobs.answering import answers
from veriground.media.folders import PHOTOS, list_folder
from veriground.vision.encoder import Encoder

RELEASED = ROOT / "tests" / "released" / "0.1.0"
SCENES = {
    name: Scene.from_bytes((RELEASED / "scenes" / f"{name}.scene").read_bytes())
    for name in ("astronaut", "coffee-fast")
}


@pytest.fixture(autouse=True)
def encoded(monkeypatch, tmp_path):
    """Lists what gets encoded: a square picture as the astronaut, and any other as the coffee."""
    names = []

    def encode(self, frame):
        names.append(frame.name)
        scene = SCENES["astronaut" if frame.width == frame.height else "coffee-fast"]
        return replace(scene, image=frame.name, fingerprint=self.fingerprint)

    monkeypatch.setattr(Encoder, "encode", encode)
    for module in ("jobs.journal", "core.outputs"):
        monkeypatch.setattr(f"veriground.{module}.cache_folder", lambda: tmp_path / "cache")
    return names


@pytest.fixture
def run(cli):
    return lambda *arguments: cli(*arguments, "--fast")


def photo(path, person=True):
    """Its bytes depend on its path."""
    (path := Path(path)).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (40, 40 if person else 30), "red").save(path, comment=str(path))
    return path


@pytest.fixture
def album(cli):
    for name in ("album/trip/a.jpg", "album/trip/b.jpg"):
        photo(name)
    return photo("album/cup.jpg", person=False).parent


def backups():
    return sorted(str(path) for path in Path().glob("*.backup-*"))


def yolo(folder="album", *classes, out="ds"):
    return "label", folder, *(classes or ["a person"]), "--format", "yolo", "--out", out


def test_corrected_labels_are_backed_up_and_untouched_ones_are_not(run, album):
    run(*yolo())
    photo("album/new.jpg")
    assert run(*yolo("album", "a person", "a cup")).status == 0 and not backups()
    for name in ("labels.cache", "notes.txt"):
        Path("ds", name).write_text("kept?")
    Path("ds/labels/cup.txt").write_text(corrected := "0 0.5 0.5 0.1 0.1\n")
    done = run(*yolo("album", "a person", "a cup"))
    assert done.status == 0 and "ds.backup-1" in done.err and backups() == ["ds.backup-1"]
    assert Path("ds.backup-1/labels/cup.txt").read_text() == corrected
    assert Path("ds.backup-1/images/cup.jpg").samefile("album/cup.jpg")
    assert Path("ds/notes.txt").exists() and not Path("ds/labels.cache").exists()


def test_an_export_of_the_first_release_is_backed_up_only_if_it_differs(run, album):
    run(*yolo())
    for corrected in (False, True):
        Path("ds", FOLDER_NOTE).unlink()
        if corrected:
            Path("ds/labels/mine.txt").touch()
        assert run(*yolo()).status == 0 and len(backups()) == corrected


@pytest.mark.parametrize("kind", ["yolo", "coco", "label-studio", "csv"])
def test_another_folder_or_a_missing_subfolder_leaves_the_labels_in_a_backup(run, album, kind):
    def label(folder):
        return run("label", folder, "a person", "--format", kind, "--out", "ds", "--copy-images")

    def names(backup):
        path = Path(backup)
        return str([*path.rglob("*.txt")]) if kind == "yolo" else path.read_text()

    label(album)
    shutil.rmtree("album/trip")
    assert "ds.backup-1" in label(album).err and "trip__b" in names("ds.backup-1")
    assert len([*Path().glob("*.backup-1/**/trip__b.jpg")]) == 1  # Perhaps its last copy.
    photo("other/cup.jpg")
    assert "ds.backup-2" in label("other").err and "cup" in names("ds.backup-2")


def test_an_export_can_be_labelled_into_itself(run, album):
    run(*yolo(), "--copy-images")
    assert run(*yolo("ds/images")).status == 0
    assert Path("ds/images/cup.jpg").read_bytes() == Path("album/cup.jpg").read_bytes()


def test_a_trainer_can_read_each_photo_and_cannot_write_to_an_original(run, album):
    with photo("album/motion.jpg").open("ab") as file:
        file.write(b"ftypmp42 and a clip")
    for name in ("x.jfif", "y.gif", "z.ppm", "misnamed.gif"):
        photo(album / name)
    (album / "misnamed.gif").rename(album / "misnamed.png")
    assert run(*yolo()).status == 0
    images = {path.name: path for path in Path("ds/images").iterdir()}
    copied = {name: Image.open(p).format for name, p in images.items() if not p.is_symlink()}
    expected = dict.fromkeys(("motion.jpg", "x.jpg", "y.jpg", "z.jpg"), "JPEG")
    assert copied == expected | {"misnamed.png": "PNG"} and len(images) == 8
    assert images["x.jpg"].read_bytes() == (album / "x.jfif").read_bytes()


def test_a_class_that_cannot_be_checked_does_not_empty_the_data_set(run, album):
    done = run(*yolo("album", "a zorblat", "a person"), "--allow-unchecked")
    assert done.status == 0 and "2 labelled, 1 negative, 0 unsure" in done.err
    assert 'Left out of the data set: "a zorblat"' in done.err
    assert 'names: ["a person"]' in Path("ds/data.yaml").read_text()
    done = run(*yolo("album", "a zorblat", out="none"), "--allow-unchecked")
    assert done.status == 2 and "nothing to label" in done.err and not Path("none").exists()


def test_a_class_with_several_phrases_boxes_each_object_once(run, album):
    assert classes_of(["p=a dog", "a cup", "p=a cat", "p=a dog"])["p"] == ["a dog", "a cat"]
    run(*yolo("album", "a person", out="one"))
    assert run(*yolo("album", "x=a person", "x=a woman", "x=a cup")).status == 0
    assert 'nc: 1\nnames: ["x"]' in Path("ds/data.yaml").read_text()
    once, both = (Path(out, "labels/trip__a.txt").read_text() for out in ("one", "ds"))
    assert len(both.splitlines()) == len(once.splitlines()) > 0
    assert Path("ds/labels/cup.txt").read_text().startswith("0 ")


HERE, NEAR, FAR = (0, 0, 10, 10), (0, 0, 10, 11), (20, 20, 30, 30)


@pytest.mark.parametrize(
    ("second", "verdict", "boxes"),
    [
        (("found", [NEAR, FAR]), "found", [NEAR, FAR]),
        (("absent", []), "found", [HERE]),
        (("unsure", [NEAR]), "found", [HERE]),
        (("unsure", [FAR]), "unsure", [HERE, FAR]),
    ],
)
def test_the_findings_of_a_classes_phrases_are_merged(second, verdict, boxes):
    other = Finding(second[0], 0.9, [Match(box, 0.9) for box in second[1]])
    both = merged([Finding("found", 0.8, [Match(HERE, 0.8)]), other])
    assert (both.verdict, [each.box for each in both.matches]) == (verdict, boxes)


def test_bins_thumbnails_and_our_own_outputs_are_skipped_and_counted(run, album):
    for name in ("trip/@eaDir/a.jpg/SYNOPHOTO_THUMB_M.jpg", "#recycle/a.jpg", "$RECYCLE.BIN/a.jpg"):
        photo(album / name)
    assert [each.path.name for each in read_tagged(album)] == ["a.jpg", "b.jpg"]
    run(*yolo(out="album/ds"))
    run("label", album, "a cup", "--format", "coco", "--out", "album/c.json", "--copy-images")
    run("find", "album/cup.jpg", "a cup", "--draw", "album/drawn/cup.png")
    listing = list_folder(album, PHOTOS)
    assert [each.name for each in listing.files] == ["cup.jpg", "trip/a.jpg", "trip/b.jpg"]
    assert "3 folders of thumbnails" in listing.remarks and "3 written by" in listing.remarks
    for named in ("ds", "ds/images", "c-images", "drawn"):
        assert list_folder(album / named, PHOTOS).files


@pytest.fixture
def batch(run, album):
    def answer(*names, out="out.jsonl", more=()):
        rows = [{"image": f"album/{name}.jpg", "phrase": "a person"} for name in names]
        done = run("batch", write_jsonl(Path("in.jsonl"), rows), "--out", out, *more)
        return done, "".join(row.get("verdict", "error")[0] for row in read_jsonl(Path(out)))

    return answer


def test_other_cases_leave_the_old_answers_in_a_backup(batch):
    batch("cup", "gone")
    assert batch("cup", "trip/a", "trip/b")[1] == "aff" and not backups()
    for number, names in enumerate([("cup", "trip/a"), ("trip/b",)], 1):
        before = Path("out.jsonl").read_bytes()
        done, verdicts = batch(*names)
        assert (backup := f"out.backup-{number}.jsonl") in done.err and len(verdicts) == len(names)
        assert Path(backup).read_bytes() == before
    assert batch("cup", more=["--overwrite"])[1] == "a" and len(backups()) == 2


def test_answers_outlast_their_photos_being_offline(batch, album):
    batch("cup", "trip/a")
    album.rename("unplugged")
    done, verdicts = batch("cup", "trip/a")
    assert (done.status, verdicts) == (0, "af") and "missing now: 2" in done.err
    assert batch("cup", "trip/a", "trip/b")[1] == "afe" and not backups()
    Path("unplugged").rename(album)
    assert batch("cup", "trip/a", "trip/b")[1] == "aff" and not backups()


@pytest.mark.parametrize("has_journal", [True, False])
def test_a_photo_replaced_by_an_older_file_is_answered_again(batch, has_journal):
    os.utime(older := photo("older.jpg", person=False), (1, 1))
    assert batch("trip/a", "trip/b")[1] == "ff"
    if not has_journal:
        shutil.rmtree("cache")
    older.replace("album/trip/b.jpg")
    assert batch("trip/a", "trip/b")[1] == "fa"


def test_a_photo_that_was_only_touched_keeps_its_answer(batch):
    batch("cup")
    Path("album/cup.jpg").touch()
    assert "already has 1" in batch("cup")[0].err


def test_waiting_scenes_have_no_name_that_a_kill_could_leave(album, monkeypatch, tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    asked = [Question(p.name, "a person", p) for p in sorted(album.rglob("*.jpg")) * 2]
    rows = answers(Grounder.load(fast=True), lambda: asked)
    seen = [(row["verdict"][0], *folder.iterdir()) for row in rows]
    assert seen == [("a",), ("f",), ("f",)] * 2


@pytest.mark.parametrize(
    "command",
    [
        ("video", "clip.mp4", "a cup", "--fast", "--csv", "out.csv"),
        ("video", "clip.mp4", "a cup", "--fast", "--timeline", "out.png"),
        ("align", "clip.mp4", "captions.txt", "--fast", "--out", "out.srt"),
        ("counterfactuals", "captions.csv", "--out", "out.jsonl"),
        ("counterfactuals", "captions.csv", "--out", "cases.jsonl", "--mined", "out.jsonl"),
        ("find", "album/cup.jpg", "a cup", "--fast", "--draw", "out.jpg"),
    ],
    ids=lambda command: command[0] + command[-2],
)
def test_every_command_backs_up_an_output_that_was_edited(cli, album, command):
    shutil.copy(RELEASED / "album" / "clip.mp4", ".")
    Path("captions.txt").write_text("A cup.\n")
    Path("captions.csv").write_text("image,caption\nalbum/cup.jpg,a man in a red shirt\n")
    assert cli(*command).status == cli(*command).status == 0 and not backups()
    (out := Path(command[-1])).write_bytes(edited := out.read_bytes() + b"mine")
    done, backup = cli(*command), out.with_stem("out.backup-1")
    assert done.status == 0 and backup.name in done.err and backup.read_bytes() == edited


def test_an_output_for_other_inputs_is_backed_up_but_a_failure_leaves_nothing(cli):
    out = Path("out.txt")
    for text, covers, expected in [("1", "a", 0), ("2", "ab", 0), ("3", "b", 1)]:
        with preserving(out, covers):
            out.write_text(text)
        assert len(backups()) == expected
    out.write_text("mine")
    with pytest.raises(KeyboardInterrupt), preserving(out, "b"):
        raise KeyboardInterrupt
    with preserving(out, "b"):  # As when there is no curve to draw.
        pass
    with preserving(out, "b"):
        out.write_text("4")
    assert [Path(each).read_text() for each in backups()] == ["2", "mine"]


INDEX = "index", "album", "--out", "index"


def hits(run, phrase="a person", *more):
    rows = run("search", "index", phrase, "--json", *more).rows
    return sorted(
        Path(row["image"]).relative_to(Path("album").absolute()).as_posix() for row in rows
    )


def test_a_subfolder_that_was_away_is_not_encoded_again(run, album, encoded):
    entity = Model.load().entity
    entity.taught("zorblat", "thing", entity.nouns["person"]).save(Path("mine"))
    run(*INDEX)
    Path("album/trip").rename("away")
    done = run("search", "index", "a person")
    assert done.status == 0 and "Missing" in done.err and "2 of 2" in done.err
    photo("album/z.jpg")
    assert "2 removed" in run(*INDEX).err
    assert hits(run) == hits(run, "a zorblat", "--weights", "mine") == ["z.jpg"]
    Path("away").rename("album/trip")
    assert "2 moved" in run(*INDEX).err and len(encoded) == 4
    assert len(hits(run)) == len(hits(run, "a zorblat", "--weights", "mine")) == 3
    shutil.rmtree("album/trip")
    run(*INDEX, "--prune")
    with opened(Path("index")) as store:
        assert len(store.ids(away=True)) == 2


def test_renamed_swapped_and_touched_files_keep_their_entries(run, album, encoded):
    shutil.copy("album/trip/a.jpg", "album/trip/twin.jpg")
    run(*INDEX)
    Path("album/trip").rename("album/tour")
    assert "0 new, 0 changed, 1 unchanged, 0 removed, 0 unreadable, 3 moved" in run(*INDEX).err
    for old, new in [("cup", "x"), ("tour/a", "cup"), ("x", "tour/a")]:
        (album / f"{old}.jpg").rename(album / f"{new}.jpg")
    Path("album/tour/b.jpg").touch()
    assert "2 unchanged" in run(*INDEX).err and len(encoded) == 4
    assert hits(run) == ["cup.jpg", "tour/b.jpg", "tour/twin.jpg"]


def test_the_first_releases_index_learns_its_files_contents(run, encoded):
    for name in ("album", "index"):
        shutil.copytree(RELEASED / name, name)
    with opened(Path("index")) as store:
        for file in {part.file for part in store.parts()}:
            os.utime(Path("album", file.name), ns=(file.modified,) * 2)
    Path("album/cat.jpg").rename("cat.jpg")
    assert "3 unchanged, 1 removed" in run(*INDEX).err
    Path("cat.jpg").rename("album/cat.jpg")
    Path("album/clip.mp4").rename("album/film.mp4")
    assert "2 moved" in run(*INDEX).err and not encoded and "cat.jpg" in hits(run, "a cat")


@pytest.mark.parametrize("damage", ["cut", "deleted", "page"])
def test_a_damaged_entry_is_skipped_and_then_repaired(run, album, encoded, damage):
    run(*INDEX)
    file = Path("index/index.sqlite")
    with closing(sqlite3.connect(file)) as db, db:
        [(scene,)] = db.execute("SELECT scene FROM scenes WHERE entry = 2")
        [(size,)] = db.execute("PRAGMA page_size")
        if damage == "cut":
            db.execute("UPDATE scenes SET scene = x'00' WHERE entry = 2")
        elif damage == "deleted":
            db.execute("DELETE FROM scenes WHERE entry = 2")
    if damage == "page":
        data = bytearray(file.read_bytes())
        start = data.index(scene[len(scene) // 2 :][:16]) // size * size
        data[start : start + size] = b"\xff" * size
        file.write_bytes(data)
    done = run("search", "index", "a person")
    assert done.status == 0 and "b.jpg" in done.out and "trip/a.jpg is damaged" in done.err
    done = run(*INDEX)
    assert done.status == 0 and "1 changed, 2 unchanged" in done.err and len(encoded) == 4
    assert hits(run) == ["trip/a.jpg", "trip/b.jpg"]


def test_without_the_video_extra_the_photos_are_still_indexed(run, album, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    shutil.copy(RELEASED / "album" / "clip.mp4", album / "a.mp4")
    done = run(*INDEX)
    assert done.status == 2 and "3 new" in done.err and len(hits(run)) == 2
    assert "a.mp4: this needs av" in done.err and ".[video]" in done.err


def test_an_empty_index_says_so(run):
    Path("album").mkdir()
    Path("album/broken.jpg").write_text("no picture")
    run(*INDEX)
    assert run("search", "index", "a person").refused("the index is empty")


def test_the_cache_is_shown_and_only_our_files_are_cleared(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("VERIGROUND_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    ours = [
        "networks/detr-5.0123abcd.onnx",
        f"jobs/{'a' * 32}.jsonl",
        f"scenes/ab/{'c' * 30}.scene",
    ]
    theirs = ["jobs/results.jsonl", "out.csv", "hub/models--facebook--detr-resnet-50/blobs/x"]
    for path in map(Path, ours + theirs):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(100_000))
    shown = json.loads(cli("cache", "--json").out)
    assert sum(shown["parts"].values()) == 300_000 and [*shown["downloads"].values()] == [100_000]
    assert "0.2 MB" in cli("cache", "--clear", "jobs").out and Path(ours[0]).exists()
    assert "Cleared 0.2 MB" in cli("cache", "--clear").err
    assert [Path(each).exists() for each in ours + theirs] == [False] * 3 + [True] * 3
