import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from veriground import InputError
from veriground.datasets.tags import read_tagged

CLEAN = {"a.jpg": {"kayak", "life raft"}, "b.jpg": {"kayak"}, "c.jpg": set()}


def tags_of(source):
    return {photo.path.name: set(photo.tags) for photo in read_tagged(source)}


@pytest.mark.parametrize(
    "text",
    [
        "image,tags\na.jpg,kayak;life raft\nb.jpg,kayak\nc.jpg,\n",
        '\ufeffIMAGE;Tags\r\n\r\na.jpg;"Kayak; Life_Raft"\r\n;\r\nb.jpg;kayak \r\nc.jpg;none\r\n',
        "image;tags\na.jpg;kayak;life raft\nb.jpg;kayak\nc.jpg\n",
        'File Name,Labels\na.jpg,"kayak, life raft"\nb.jpg,kayak\nc.jpg,\n',
        "label\tpath\nkayak\ta.jpg\nlife raft\ta.jpg\nkayak\tb.jpg\n\tc.jpg\n",
        '{"image": "a.jpg", "tags": ["kayak", "life raft"]}\n{"image": "b.jpg", "tags": "kayak"}\n'
        '{"image": "c.jpg", "tags": []}\n',
    ],
)
def test_a_table_reads_alike_however_it_is_saved(tmp_path, text):
    (tmp_path / "tags.csv").write_bytes(text.encode())
    assert tags_of(tmp_path / "tags.csv") == tags_of(tmp_path) == CLEAN


@given(
    st.lists(st.sets(st.sampled_from(["cat", "sea lion", "é"])), min_size=1),
    st.sampled_from(",;|"),
    st.sampled_from(",;\t"),
)
def test_tags_survive_any_pair_of_separators(tmp_path_factory, rows, inner, outer):
    path = tmp_path_factory.getbasetemp() / "tags.csv"
    lines = [
        f"image{outer}tags",
        *(f"{n}.jpg{outer}{inner.join(tags)}" for n, tags in enumerate(rows)),
    ]
    path.write_text("\n".join(lines))
    assert list(tags_of(path).values()) == rows


def test_a_folder_for_each_label(tmp_path):
    for name in ("Life_Raft/a.JPG", "kayak/trip/b.jpg", "other/c.jpg", "kayak/.DS_Store"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert tags_of(tmp_path) == {"a.JPG": {"life raft"}, "b.jpg": {"kayak"}, "c.jpg": set()}
    assert tags_of(tmp_path / "Life_Raft") == {"a.JPG": {"life raft"}}


def test_coco_json_gives_tags_and_captions_and_finds_its_photos(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "a.jpg").touch()
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
        "categories": [{"id": 7, "name": "Kayak"}],
        "annotations": [{"image_id": 1, "category_id": 7}, {"image_id": 2, "caption": "A raft."}],
    }
    (tmp_path / "set.json").write_text(json.dumps(coco))
    first, second = read_tagged(tmp_path / "set.json")
    assert (first.path, first.tags) == (tmp_path / "images" / "a.jpg", {"kayak"})
    assert (second.tags, second.captions[0].text) == (set(), "A raft.")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "picture,what\na.jpg,cat\n", "image and tags"),
        ("t.csv", "image,tags\n,cat\n", "line 2"),
        ("t.csv", "image,tags\n", "no photos"),
        ("t.json", "[1]", "COCO"),
    ],
)
def test_bad_tables_are_named(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_tagged(tmp_path / name)
