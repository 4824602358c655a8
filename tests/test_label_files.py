"""COCO and YOLO files as people have them."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from veriground import InputError
from veriground.checks.class_scores import plain_name
from veriground.checks.label_evidence import _to_upright, mapped_box
from veriground.checks.labels import read_labels
from veriground.datasets.yolo_labels import _label

BOX = "1 0.5 0.5 0.5 0.25\n"


def lay_out(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            Image.new("RGB", (40, 20)).save(path)
        else:
            path.write_bytes(content.encode())


def summary(data):
    return [[(label.name, label.box) for label in photo.labels] for photo in data.photos]


@pytest.mark.parametrize(
    ("files", "source", "images"),
    [
        (
            {
                "data.yaml": "path: /gone\ntrain: images/train\nval: images/train\n"
                "names:\n  0: cat\n  1: no\n",
                "images/train/a.jpg": None,
                "labels/train/a.txt": BOX,
            },
            "data.yaml",
            None,
        ),
        (
            {
                "data.yaml": "val: ../valid/images\ntest: ../test/images\nnames: [cat, no]",
                "valid/images/a.b.jpg": None,
                "valid/labels/a.b.txt": BOX,
            },
            ".",
            None,
        ),
        (
            {
                "d.yml": "train: list.txt\nnames: [cat, no]",
                "list.txt": "./x/a.png",
                "x/a.png": None,
                "x/a.txt": BOX,
            },
            "d.yml",
            None,
        ),
        (
            {"classes.txt": "\ufeffcat\r\nno\r\n\r\n", "a.jpg": None, "a.txt": BOX},
            "classes.txt",
            None,
        ),
        ({"l/classes.txt": "cat\nno", "l/a.txt": "1,0.5,0.5,0.5,0.25", "p/a.jpg": None}, "l", "p"),
        (
            {
                "obj.names": "cat\nno",
                "labels/a.txt": "1.0\t0,5\t0,5\t0,5\t0,25\t0,9",
                "images/a.jpg": None,
            },
            "labels",
            None,
        ),
        (
            {"classes.txt": "cat\nno", "a.jpg": None, "a.txt": "1 .25 .375 .75 .375 .5 .625"},
            ".",
            ".",
        ),
    ],
)
def test_yolo_layouts(tmp_path, files, source, images):
    lay_out(tmp_path, files)
    data = read_labels(tmp_path / source, images and tmp_path / images)
    assert summary(data) == [[("no", (0.25, 0.375, 0.75, 0.625))]] and not data.faults


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("2 .5 .5 .1 .1", "class 2 has no name"),
        ("0 20 10 8 8", "not pixels"),
        ("cat .5", "expected"),
    ],
)
def test_a_bad_yolo_file_is_named_and_the_rest_are_read(tmp_path, line, cause):
    files = {"classes.txt": "cat\ndog", "a.jpg": None, "a.txt": BOX, "b.jpg": None}
    lay_out(tmp_path, files | {"b.txt": f"\n{line}"})
    data = read_labels(tmp_path, None)
    assert len(data.photos) == 1 and "b.txt: line 2" in data.faults[0] and cause in data.faults[0]


@given(st.text("01 .,-e\tnaif", max_size=30))
def test_any_yolo_line_is_a_label_or_a_value_error(text):
    try:
        assert np.isfinite(_label(text, {0: "cat"}, False).box).all()
    except ValueError as error:
        assert "expected" in str(error) or "class" in str(error) or "shares" in str(error)


def coco(tmp_path, annotations, **image):
    data = {
        "images": [{"id": 7, "file_name": "C:\\work\\a.jpg", "width": 40, "height": 20} | image],
        "categories": [
            {"id": 0, "name": "pets"},
            {"id": 3, "name": "cat", "supercategory": "pets"},
        ],
        "annotations": [{"image_id": "7", "category_id": 3} | each for each in annotations],
    }
    lay_out(tmp_path, {"set/annotations/x.json": json.dumps(data), "set/val/a.jpg": None})
    return read_labels(tmp_path / "set/annotations/x.json", None)


def test_coco_with_crowds_outlines_and_another_computers_paths(tmp_path):
    outlined, crowd = {"segmentation": [[1, 2, 9, 2, 5, 8]]}, {"bbox": [0, 0, 9, 9], "iscrowd": 1}
    data = coco(tmp_path, [{"bbox": ["1", 2, 8, 6]}, outlined, crowd, {"category_id": 9}])
    assert summary(data) == [[("cat", (1, 2, 9, 8))] * 2] and len(data.photos[0].crowds) == 1
    assert data.photos[0].path.is_file() and data.headings == {"pets"}
    assert "annotation 4" in data.faults[0] and "category_id 9" in data.faults[0]


def test_lvis_says_which_classes_were_looked_for(tmp_path):
    image = {"neg_category_ids": [0], "not_exhaustive_category_ids": [3]}
    assert coco(tmp_path, [{"bbox": [1, 2, 8, 6]}], **image).photos[0].complete == ["pets"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"x.json": "[]"}, "no list of images"),
        ({"x.json": "{"}, "not valid JSON"),
        ({"x.xml": "<a/>"}, "expected COCO"),
        ({"x.yaml": "names: [a"}, "not valid YAML"),
        ({"x.yaml": "nc: 2"}, "no list of class names"),
        ({"x.txt": BOX}, "one photo's labels"),
        ({"x.txt": "cat", "a.jpg": None}, "has no labels"),
    ],
)
def test_what_is_no_data_set_is_refused(tmp_path, files, cause):
    lay_out(tmp_path, files)
    with pytest.raises(InputError, match=cause):
        read_labels(tmp_path / next(iter(files)), None)


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_a_box_on_the_stored_pixels_is_turned_with_the_photo(tmp_path, orientation):
    stored, exif = Image.new("L", (40, 20)), Image.Exif()
    stored.paste(255, box := (2, 3, 12, 8))
    exif[0x0112] = orientation
    stored.save(path := tmp_path / "a.png", exif=exif)
    expected = ImageOps.exif_transpose(Image.open(path)).getbbox()
    assert tuple(mapped_box(box, _to_upright(path, (40, 20), (20, 40)))) == expected
    assert mapped_box(box, _to_upright(path, (10, 20), (20, 40))) == [4, 6, 24, 16]
    with pytest.raises(InputError, match="labels are for 30x30"):
        _to_upright(path, (30, 30), (20, 40))


def test_class_names_become_words():
    names = [
        "trafficLight",
        "03_stop-sign",
        "bat_(animal)",
        "tvmonitor",
        "cat",
        "class_3",
        "7",
        "B",
    ]
    assert list(map(plain_name, names)) == [
        "traffic light",
        "stop sign",
        "bat",
        "tv",
        "cat",
        "",
        "",
        "",
    ]
