import csv
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
import supervision
from helpers import overlap, read_jsonl, write_jsonl
from PIL import Image
from pycocotools.coco import COCO

from veriground.collection import indexing, proposing
from veriground.collection.store import opened
from veriground.grounding.model import Model


@pytest.fixture
def album(photos, tmp_path):
    folder = tmp_path / "album"
    (folder / "été 2024").mkdir(parents=True)
    shutil.copy(photos / "coffee.png", folder / "=cup.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = Image.open(photos / "cat.png").rotate(90, expand=True)
    turned.save(folder / "été 2024" / "my cat.JPG", exif=exif, quality=95)
    (folder / "._cup.png").write_text("not a picture")
    (folder / "notes.txt").write_text("hello")
    (folder / "été 2024" / "loop").symlink_to(folder)
    (folder / "self.jpg").symlink_to("self.jpg")
    return folder


def test_an_index_follows_its_folder(cli, album, clip, photos, grounder, tmp_path):
    shutil.copy(clip, album)
    (album / "broken.jpg").write_text("not a picture")
    first = cli("index", album, "--out", "index")
    assert first.status == 2 and "broken.jpg" in first.err and "3 new" in first.err
    assert "skipped 1 hidden" in first.err
    rows = cli("search", "index", "a cat", "--json", "--sheet", "sheet.png").rows
    assert {Path(row["image"]).name for row in rows} == {"my cat.JPG", clip.name}
    photo, frame = sorted(rows, key=lambda row: "time" in row)
    assert photo == grounder.find(photo["image"], "a cat").to_dict() and frame["time"] in (3, 7)
    assert cli("search", "index", "a zebra").status == 1 and Image.open("sheet.png").width
    assert cli("search", "index", "a whimsical cat", "--fast").refused("whimsical")
    assert cli("search", album, "a cat").refused("not an index")
    assert cli("index", photos, "--out", "index").refused("is the index of")

    for name in ("broken.jpg", clip.name):
        (album / name).unlink()
    shutil.copy(photos / "astronaut.png", album / "=cup.png")
    again = cli("index", album, "--out", "index")
    assert again.status == 0 and "0 new, 1 changed, 1 unchanged, 1 removed" in again.err
    assert (
        cli("search", "index", "a cup").status == 1
        and cli("search", "index", "a person").status == 0
    )

    # A taught word needs only the Scenes, and so does labelling.
    album.rename(tmp_path / "unplugged")
    entity = Model.load().entity
    moggy = entity.nouns["cat"]._replace(offset=0.1)  # Teaching gives each noun an offset.
    entity.taught("moggy", "animal", moggy).save(tmp_path / "mine")
    taught = "search", "index", "a moggy", "--weights", "mine"
    once, twice = cli(*taught), cli(*taught)
    assert "my cat.JPG" in once.out == twice.out and "(once)" in once.err
    (only_message,) = twice.err.splitlines()
    assert only_message.startswith("Missing since the last veriground index: 1 of 1")
    assert (
        "1 labelled, 1 negative"
        in cli("label", "index", "a cat", "--format", "csv", "--out", "a.csv").err
    )

    with sqlite3.connect("index/index.sqlite") as db:
        db.execute("PRAGMA user_version = 99")
    assert cli("search", "index", "a cat").refused("newer veriground")


def test_a_stop_loses_no_finished_photo(cli, album, monkeypatch):
    encode = indexing._encode

    def stopping(*arguments):
        if "cat" in arguments[-1][0].name:
            raise KeyboardInterrupt
        return encode(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(indexing, "_encode", stopping)
        assert cli("index", album, "--out", "index", "--fast").status == 130
    with opened(Path("index")) as store:
        assert [entry.name for entry in store.entries()] == ["=cup.png"]
    assert "1 new, 0 changed, 1 unchanged" in cli("index", album, "--out", "index", "--fast").err


def test_labels_read_back_in_other_tools(cli, album, cat, grounder, monkeypatch):
    box, command = (
        grounder.find(cat, "a cat").box,
        ("label", album, "pet=a cat", "a zebra", "--format"),
    )
    assert cli(*command, "coco", "--out", "coco.json", "--copy-images").status == 0
    monkeypatch.setattr(proposing, "_ask", lambda *arguments: 1 / 0)  # The answers are kept.
    coco = COCO("coco.json")
    assert len(coco.imgs) == 2 and [each["name"] for each in coco.cats.values()] == [
        "pet",
        "a zebra",
    ]
    assert cli(*command, "yolo", "--out", "yolo", "--copy-images").status == 0
    for data in (
        supervision.DetectionDataset.from_coco("coco-images", "coco.json"),
        supervision.DetectionDataset.from_yolo("yolo/images", "yolo/labels", "yolo/data.yaml"),
    ):
        (_, _, nothing), (_, image, found) = sorted(data, key=lambda each: len(each[2]))
        assert len(nothing) == 0 and image.shape[:2] == (300, 451) and data.classes[0] == "pet"
        assert overlap(found.xyxy, box) > 0.9 and found.class_id.tolist() == [0]
    assert cli(*command, "label-studio", "--out", "tasks.json").status == 0
    empty, task = json.loads(Path("tasks.json").read_text())
    (result,) = task["predictions"][0]["result"]
    assert empty["predictions"][0]["result"] == [] and result["original_width"] == 451
    assert result["value"]["width"] == pytest.approx((box[2] - box[0]) / 4.51, abs=4)
    cli(*command, "csv", "--out", "labels.csv")
    assert next(csv.DictReader(Path("labels.csv").read_text().splitlines()))["image"] == "'=cup.png"
    assert cli(*command, "yolo", "--out", album).refused("holds something else")


def test_unsure_photos_are_never_negatives(cli, album):
    command = "label", album, "a cat", "--format", "yolo", "--out", "yolo", "--unsure", 0, 1
    command += ("--fast",)
    assert "0 labelled, 0 negative, 2 unsure" in cli(*command).err
    assert not list(Path("yolo/labels").iterdir()) and not list(Path("yolo/images").iterdir())
    rows = read_jsonl(review := Path("yolo-review.jsonl"))
    assert cli("calibrate", review).refused("nothing has been reviewed")
    write_jsonl(review, rows + [row | {"present": "cat" in row["image"]} for row in rows])
    assert "1 labelled, 1 negative, 0 unsure" in cli(*command).err
    assert sorted(len(each.read_text().splitlines()) for each in Path("yolo/labels").iterdir()) == [
        0,
        1,
    ]
    assert cli("calibrate", review, "--json").rows[0]["true"] == 1
