import csv
import io
import json
import pickle

import pytest
from helpers import read_jsonl
from hypothesis import given
from hypothesis import strategies as st

from veriground import InputError
from veriground.datasets.cases import read_cases, read_questions
from veriground.datasets.coco import read_coco
from veriground.datasets.refcoco import read_refcoco

cell = st.text("abcé ,;\"'\t-", min_size=1, max_size=12).map(str.strip).filter(bool)


@given(
    st.lists(st.tuples(cell, cell), min_size=1, max_size=5),
    st.sampled_from([",", ";", "\t", "jsonl"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_tables_read_back_however_they_are_saved(tmp_path_factory, rows, form, encoding, ending):
    text = io.StringIO()
    if form == "jsonl":
        for image, phrase in rows:
            text.write(json.dumps({"image": image, "phrase": phrase}, ensure_ascii=False) + ending)
    else:
        csv.writer(text, delimiter=form, lineterminator=ending).writerows(
            [("IMAGE", "Phrase"), *rows]
        )
    path = tmp_path_factory.getbasetemp() / "table"
    path.write_bytes(text.getvalue().encode(encoding))
    assert [(each.image, each.phrase) for each in read_questions(path)] == rows


@given(st.binary(max_size=60), st.sampled_from([b"", b"image,phrase\n", b'{"image": ']))
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, noise, start):
    path = tmp_path_factory.getbasetemp() / "noise"
    path.write_bytes(start + noise)
    try:
        assert all(each.error or each.path for each in read_questions(path))
    except InputError as error:
        assert str(path) in str(error)


def test_the_flickr_folder_gives_the_cases_of_its_split(data):
    expected = read_jsonl(data / "flickr-locate-val.jsonl")
    cases = read_cases(data / "flickr30k", "val")
    assert sorted(
        (c.question.path.name, c.question.phrase.lower(), *c.boxes[0]) for c in cases
    ) == sorted(
        (row["image"].rpartition("/")[2], row["phrase"], *row["boxes"][0]) for row in expected
    )


def test_the_refcoco_folder_gives_every_expression(data):
    splits = [read_cases(data / "refcoco+", split) for split in ("val", "testA", "testB")]
    assert sum(map(len, splits)) == 21_373
    with pytest.raises(InputError, match="only testA, testB, val"):
        read_cases(data / "refcoco+", "dev")


def test_the_coco_folder(data):
    photos = read_coco(data / "coco", "val")
    assert len(photos) == 160 and all(each.captions and each.path.exists() for each in photos)


def test_a_missing_data_set_says_which_files_are_expected(cli, tmp_path):
    assert cli("evaluate", tmp_path).refused("refs(unc).p", "Sentences")
    (tmp_path / "instances.json").write_text("{}")
    assert cli("evaluate", tmp_path).refused("missing: refs(*).p")


@pytest.fixture
def refcoco(tmp_path):
    (tmp_path / "train2014").mkdir()
    instances = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "annotations": [{"id": 2, "image_id": 1, "category_id": 3, "bbox": [1, 2, 3, 4]}],
        "categories": [{"id": 3, "name": "dog"}],
    }
    (tmp_path / "instances.json").write_text(json.dumps(instances))
    return tmp_path


def test_a_python_2_pickle_is_read(refcoco):
    (refcoco / "refs(unc).p").write_bytes(
        b"(lp0\n(dp1\nS'split'\nS'val'\nsS'image_id'\nI1\nsS'ann_id'\nI2\ns"
        b"S'sentences'\n(lp2\n(dp3\nS'sent'\nS'caf\\xe9 dog'\nsasa."
    )
    ((expression,),) = (photo.expressions for photo in read_refcoco(refcoco, "val"))
    assert (expression.phrase, expression.boxes) == ("café dog", ((1, 2, 4, 6),))


def test_a_pickle_runs_no_code(refcoco):
    class Trap:
        def __reduce__(self):
            return open, (str(refcoco / "sprung"), "w")

    (refcoco / "refs(unc).p").write_bytes(pickle.dumps([Trap()]))
    with pytest.raises(InputError, match="asks to run"):
        read_refcoco(refcoco, "val")
    assert not (refcoco / "sprung").exists()
