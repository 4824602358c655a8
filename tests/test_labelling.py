"""From answers to a data set: classes, formats, splits, masks and counts. No network is run."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import supervision
import yaml
from helpers import read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from labels import LEFT, MIDDLE, RIGHT, SIZE, diamond, fake_album
from PIL import Image
from pycocotools.coco import COCO

from veriground import Grounder, InputError, Mask, Match, label
from veriground.collection.classes import classes_of
from veriground.collection.exporting import split_names
from veriground.collection.overlaps import are_rivals
from veriground.datasets.decisions import read_mask
from veriground.datasets.labelled import one_ring

PETS = "cat=a cat", "dog=a dog"


@pytest.fixture(autouse=True)
def work(cli, monkeypatch, tmp_path):
    return fake_album(monkeypatch, tmp_path / "album")


@pytest.fixture
def run(cli):
    return lambda kind, out, *more: cli(
        "label", "album", "--format", kind, "--out", out, "--fast", *PETS, *more
    )


def likeness(pixels, mask):
    return (pixels & mask.to_array()).sum() / (pixels | mask.to_array()).sum()


def test_coco_keeps_the_sure_classes_and_says_which_were_checked(run):
    done = run("coco", "set.json", "--json")
    coco = COCO("set.json")
    checked = {
        each["file_name"]: (each["neg_category_ids"], each["not_exhaustive_category_ids"])
        for each in coco.imgs.values()
    }
    assert checked == {"cats.jpg": ([2], []), "empty.jpg": ([1, 2], []), "mixed.jpg": ([], [2])}
    assert [each["category_id"] for each in coco.anns.values()] == [1, 1, 1]
    assert done.rows[0]["classes"] == {
        "cat": {"objects": 3, "photos": 2, "unsure": 0},
        "dog": {"objects": 0, "photos": 0, "unsure": 2},
    }
    assert "Exported 3 of 4 photos; 1 (25%) withheld" in done.err


def test_yolo_withholds_an_unsure_photo_unless_the_object_is_hidden(run):
    done = run("yolo", "set")
    assert "2 (50%) withheld" in done.err and "--hide-unsure" in done.err
    assert sorted(each.stem for each in Path("set/labels").iterdir()) == ["cats", "empty"]
    original = Path("album/mixed.jpg").read_bytes()
    assert "0 (0%) withheld" in run("yolo", "set", "--hide-unsure").err
    painted = Image.open("set/images/mixed.jpg")
    assert painted.getpixel((100, 50)) == pytest.approx((114, 114, 114), abs=4)
    assert painted.getpixel((20, 30)) == pytest.approx((0, 128, 128), abs=4)
    assert Path("set/labels/mixed.txt").read_text() == "0 0.166667 0.375000 0.266667 0.500000\n"
    assert Path("album/mixed.jpg").read_bytes() == original


def test_label_studio_gets_every_photo_with_its_unsure_classes_named(run):
    done = run("label-studio", "tasks.json", "<b> & c=a cow")
    tasks = json.loads(Path("tasks.json").read_text())
    assert [each["data"]["unsure"] for each in tasks] == ["", "", "dog", "dog"]
    assert tasks[3]["data"]["image"] == "/data/local-files/?d=album/trip/doubt.jpg"
    assert f"DOCUMENT_ROOT is {Path.cwd()}," in done.err
    labels = ElementTree.parse("tasks-interface.xml").iter("Label")
    assert [each.get("value") for each in labels] == ["cat", "dog", "<b> & c"]


def test_masks_reach_every_format_and_are_made_once(run, work):
    run("coco", "set.json", "--masks")
    coco, done = COCO("set.json"), len(work)
    assert likeness(coco.annToMask(coco.anns[1]) > 0, diamond(LEFT)) > 0.9
    assert coco.anns[1]["area"] == diamond(LEFT).area
    run("yolo", "set", "--masks")
    data = supervision.DetectionDataset.from_yolo("set/images", "set/labels", "set/data.yaml")
    assert (
        likeness(data.annotations[str(Path("set/images/cats.jpg"))].mask[1], diamond(MIDDLE)) > 0.85
    )
    run("label-studio", "tasks.json", "--masks")
    shape = json.loads(Path("tasks.json").read_text())[0]["predictions"][0]["result"][0]["value"]
    drawn = read_mask({"polygons": [np.multiply(shape["points"], SIZE) / 100]}, *SIZE)
    assert likeness(drawn.to_array(), diamond(LEFT)) > 0.9 and shape["polygonlabels"] == ["cat"]
    run("coco", "boxes.json")
    assert len(work) == done and COCO("boxes.json").anns[1]["segmentation"] == []


def test_an_object_in_pieces_is_one_polygon_of_the_same_pixels():
    pixels = diamond(LEFT).to_array() | diamond(RIGHT).to_array()
    ring = one_ring(Match((4, 10, 116, 70), 1, mask := Mask.from_array(pixels)))
    assert likeness(read_mask({"polygons": [ring]}, *SIZE).to_array(), mask) > 0.9


def test_a_split_parts_the_photos_alike_in_every_format(run):
    sure = "--threshold", 0.5, "--split", "25%"
    assert "(3 train, 1 val)" in run("yolo", "set", *sure).err
    places = yaml.safe_load(Path("set/data.yaml").read_text())
    (held,), train = ([*Path("set", places[part]).iterdir()] for part in ("val", "train"))
    assert len(train) == 3 and Path("set/labels/val", held.stem + ".txt").exists()
    run("coco", "set.json", *sure, "--copy-images")
    assert [each["file_name"] for each in COCO("set-val.json").imgs.values()] == [held.name]
    assert len(COCO("set-train.json").imgs) == 3 and len(COCO("set.json").imgs) == 4
    run("csv", "set.csv", *sure, "--copy-images")
    rows = csv.DictReader(Path("set.csv").read_text().splitlines())
    assert {each["image"] for each in rows if each["split"] == "val"} == {held.name}
    Path("set/labels/train.cache").write_text("A trainer's.")
    assert "the same photos" in run("yolo", "set", "--threshold", 0.5).err
    assert not list(Path().glob("*backup*")) and not Path("set/labels/val").exists()


@given(st.sets(st.text("abc/"), min_size=3), st.sets(st.text("xy", min_size=1)), st.floats(0, 1))
def test_both_parts_get_labels_and_a_new_photo_moves_few(labelled, negative, share):
    new, *old = sorted(labelled)
    before, after = (split_names(each, [*negative], share) for each in (old, [new, *old]))
    assert {before[name] for name in old} == {"train", "val"}
    assert abs([*before.values()].count("val") - share * len(before)) <= 1.5
    assert sum(before[name] != after[name] for name in before) <= 2


def test_a_trainer_gets_the_pixels_that_were_labelled(run, monkeypatch, tmp_path):
    table = {
        "deep.png": {},
        "motion.jpg": {},
        "turned.webp": {},
        "scan.tif": {"a cat": {LEFT: 0.7}},
    }
    fake_album(monkeypatch, tmp_path / "odd", table)
    Image.new("I;16", SIZE, 1000).save("odd/deep.png")
    (exif := Image.Exif())[0x0112] = 6
    Image.new("RGB", SIZE[::-1]).save("odd/turned.webp", exif=exif)
    Path("odd/motion.jpg").write_bytes(Path("odd/motion.jpg").read_bytes() + b"a clip")
    label(Grounder.load(fast=True), "odd", "a cat", "set", format="yolo", hide_unsure=True)
    images = {name: Image.open(Path("set/images", name)) for name in table}
    assert {(each.size, each.mode) for each in images.values()} == {(SIZE, "RGB")}
    assert min(images["deep.png"].getpixel((0, 0))) > 200
    assert Path("set/images/motion.jpg").read_bytes().endswith(b"a clip\xff\xd9")


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ("a cat", "a dog", [0]),
        ("a bus", "a truck", [0]),
        ("a red car", "a blue car", [0]),
        ("a man", "a woman", [0]),
        ("a dog", "an animal", [0, 1]),
        ("a person", "a child", [0, 1]),
        ("a person", "a jacket", [0, 1]),
    ],
)
@pytest.mark.parametrize("score", [0.85, 0.6])
def test_one_object_gets_one_class_unless_one_includes_the_other(
    fast, monkeypatch, tmp_path, first, second, kept, score
):
    table = {"a.jpg": {first: {LEFT: 0.9}, second: {(5, 10, 36, 51): score}}}
    fake_album(monkeypatch, tmp_path / "one", table)
    report = label(fast, "one", [second, first], "set.json")
    given = [report.classes[name] for name in (first, second)]
    assert [n for n, each in enumerate(given) if each.objects or each.unsure] == kept


def test_examples_compete_with_each_other_but_not_with_words():
    assert are_rivals("like a.jpg", "like b.jpg [1, 2, 3, 4]")
    assert not are_rivals("like poodle.jpg", "a dog")


def test_another_format_or_place_finds_the_finished_review(run, work):
    run("yolo", "set")
    rows = read_jsonl(review := Path("set-review.jsonl"))
    write_jsonl(review, rows + [row | {"present": True} for row in rows])
    for out in ("other.json", "elsewhere/labels.json"):
        done = run("coco", out)
        assert "0 unsure" in done.err and "set-review.jsonl" in done.err and "--review" in done.err
    assert "2 unsure" in run("coco", "fresh.json", "--review", "fresh.jsonl").err
    assert len(work) == 4 and read_jsonl(review)[-1]["present"]


def test_the_sheet_shows_each_photo_and_is_not_labelled_next_time(run):
    for _ in range(2):
        assert "of 4 photos" in run("coco", "set.json", "--sheet", "album/sheet.png").err
    pixels = np.asarray(Image.open("album/sheet.png"))
    is_photo = np.isclose(pixels, (0, 128, 128), atol=4).all(axis=2)
    assert is_photo.mean() > 0.6 and pixels.shape[1] > 4 * 360
    assert (pixels == (0x2E, 0xE6, 0x6B)).all(axis=2).any()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("classes.txt", "\ufeff# Ours\r\npet = a cat\r\n\r\npet=a\u00a0dog\r\ntraffic_cone\r\n"),
        ("classes.csv", "Class;Phrase\npet;a cat\npet;a dog\ntraffic_cone;\n"),
        ("classes.json", '{"pet": ["a cat", "a dog"], "traffic_cone": null}'),
        ("classes.yaml", "pet: [a cat, a dog]\ntraffic_cone:\n"),
        ("data.yaml", "nc: 2\nnames:\n  10: traffic_cone\n  0: pet=a cat\n  9: pet=a dog\n"),
    ],
)
def test_classes_files(cli, name, text):
    Path(name).write_text(text, newline="")
    assert classes_of(Path(name)) == {"pet": ["a cat", "a dog"], "traffic_cone": ["traffic cone"]}


def test_a_classes_file_needs_no_phrase_and_comes_before_any(cli):
    Path("classes.txt").write_text("dog=a dog\n")
    command = "label", "album", "--fast", "--format", "csv", "--out", "set.csv", "--json"
    assert [*cli(*command, "--classes", "classes.txt").rows[0]["classes"]] == ["dog"]
    assert [*cli(*command, "cat", "--classes", "classes.txt").rows[0]["classes"]] == ["dog", "cat"]
    assert cli(*command).refused("give a phrase, or --classes")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("c.txt", "# None yet\n", "names no class"),
        ("c.txt", "=a dog\n", "needs a name"),
        ("c.txt", "pet=a dog\nPet=a cat\n", "spell them alike"),
        ("c.json", '["a dog",', "Expecting"),
        ("c.yaml", "pet: {a: b}", "expected a list"),
        ("c.csv", "class,phrase\npet,a dog,a cat\n", "line 2"),
    ],
)
def test_a_bad_classes_file_is_named(name, text, cause):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        classes_of(Path(name))


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (("--split", 20), "between 0 and 1"),
        (("--hide-unsure",), "--copy-images"),
        (("--sheet", "sheet.pdf"), "must end in"),
        (("--review", "review.csv"), ".jsonl"),
        (("--classes", "missing.txt"), "no such file"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(run, work, more, cause):
    assert run("coco", "set.json", *more).refused(cause) and not work
