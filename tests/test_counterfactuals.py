import shutil

import pytest
from helpers import read_jsonl

from veriground.datasets.cases import read_cases
from veriground.datasets.mined import read_captions
from veriground.datasets.reviews import Item, add_item


@pytest.fixture
def captions(photos, tmp_path):
    shutil.copy(photos / "astronaut.png", tmp_path / "a.png")
    rows = ["image;caption", "a.png;A woman in an orange suit.", "a.png;A lady with a navy flag"]
    (tmp_path / "captions.csv").write_text("\n".join(rows))
    return "captions.csv"


def false_words(path):
    return {row["false_word"] for row in read_jsonl(path) if not row["present"]}


def test_every_false_variant_is_written_and_evaluate_reads_them(cli, captions, tmp_path):
    assert cli("counterfactuals", captions, "--out", "out/cases.jsonl").status == 0
    out = tmp_path / "out" / "cases.jsonl"
    colours = {"black", "brown", "gray", "green", "pink", "purple", "red", "white", "yellow"}
    assert false_words(out) == {"man", "boy", "girl", *colours}
    phrases = [row["phrase"] for row in read_jsonl(out)]
    assert {"A woman in a green suit.", "A boy with a navy flag"} <= set(phrases)
    assert len(phrases) == 3 + 9 + 3 + 3
    done = cli("evaluate", out)
    assert done.status == 0 and "colour" in done.out and "attribute" in done.out


def test_a_review_adds_and_strikes_out_words(cli, captions, tmp_path):
    cli("counterfactuals", captions, "--out", "cases.jsonl", "--mined", "mined.jsonl")
    mined = read_jsonl(tmp_path / "mined.jsonl")
    assert mined == [
        {"version": 1, "image": "a.png", "word": word, "present": True}
        for word in ("blue", "orange", "woman")
    ]
    (tmp_path / "review.csv").write_text("Image,Word,Present\na.png,Grey,yes\na.png,blue,no\n")
    cli("counterfactuals", captions, "--out", "cases.jsonl", "--review", "review.csv")
    words = false_words(tmp_path / "cases.jsonl")
    assert "blue" in words and "gray" not in words
    assert not any("navy" in row["phrase"] for row in read_jsonl(tmp_path / "cases.jsonl"))


def test_a_word_unmarked_on_the_page_drops_only_what_is_said_of_people(cli, tmp_path):
    kept = ["A young man climbs red ropes", "A girl in a blue hat sits on a red bench"]
    dropped = ["A man in a red hat", "A woman wearing red", "A boy in a shirt and red shorts"]
    rows = "".join(f"a.png,{caption}\n" for caption in kept + dropped)
    (tmp_path / "c.csv").write_text(f"image,caption\n{rows}")
    cli("counterfactuals", "c.csv", "--out", "cases.jsonl", "--mined", "mined.jsonl")
    mined, photo = tmp_path / "mined.jsonl", tmp_path / "a.png"
    assert read_captions(mined) == {photo: kept + dropped}
    add_item(mined, Item(photo, "red", False, is_word=True, reviewed=True))
    assert cli("counterfactuals", "c.csv", "--out", "cases.jsonl", "--review", mined).status == 0
    true = {row["phrase"] for row in read_jsonl(tmp_path / "cases.jsonl") if row["present"]}
    assert true == set(kept) and "red" in false_words(tmp_path / "cases.jsonl")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.png,red,maybe,1", "true or false"),
        ("b.png,red,yes,1", "b.png"),
        ("a.png,red,yes,2", "newer"),
    ],
)
def test_a_bad_review_is_refused(cli, captions, tmp_path, row, cause):
    (tmp_path / "review.csv").write_text(f"image,word,present,version\n{row}\n")
    done = cli("counterfactuals", captions, "--out", "cases.jsonl", "--review", "review.csv")
    assert done.refused("review.csv", cause) and not (tmp_path / "cases.jsonl").exists()


def test_skin_is_never_varied(cli, tmp_path):
    (tmp_path / "c.csv").write_text("image,caption\na.png,A black man in a red hat\n")
    cli("counterfactuals", "c.csv", "--out", "cases.jsonl")
    assert all(row["phrase"].startswith("A black ") for row in read_jsonl(tmp_path / "cases.jsonl"))
    assert "black" not in false_words(tmp_path / "cases.jsonl")


@pytest.mark.parametrize("name", ["flickr30k", "coco"])
def test_published_folders(cli, data, tmp_path, name):
    assert cli("counterfactuals", data / name, "--out", "cases.jsonl").status == 0
    cases = read_cases(tmp_path / "cases.jsonl")
    assert len(cases) > 300 and cases[0].question.path.exists()
    assert all(each.false_word.lower() in each.question.phrase.lower() for each in cases)
