import gc
import subprocess
import time
import tracemalloc
from dataclasses import replace

import pytest
from helpers import COMMAND, read_jsonl, write_jsonl

from veriground import Grounder


@pytest.fixture
def encoded(monkeypatch, cat, coffee):
    """Lists the photos that get encoded, and spares the time for two that already are."""
    paths, encode = [], Grounder.encode

    def recording(self, path):
        paths.append(path.name)
        scene = {"cat": cat, "coffee": coffee}.get(path.stem.rstrip("0123456789"))
        return replace(scene, image=str(path)) if scene else encode(self, path)

    monkeypatch.setattr(Grounder, "encode", recording)
    return paths


@pytest.fixture
def cases(photos, tmp_path):
    asked = [(name, each) for each in ("a cat", "a cup", "a bus") for name in ("cat", "coffee")]
    rows = [{"image": photos / f"{name}.png", "phrase": phrase} for name, phrase in asked]
    return write_jsonl(tmp_path / "cases.jsonl", rows)


def test_rows_come_in_order_and_each_image_is_encoded_once(cli, cases, encoded, grounder, cat):
    done = cli("batch", cases, "--out", "out.jsonl")
    rows = read_jsonl(cases.with_name("out.jsonl"))
    assert (done.status, done.out, encoded) == (0, "", ["cat.png", "coffee.png"])
    assert [row["verdict"][0] for row in rows] == list("faafaa")
    assert rows[2] == grounder.find(cat, "a cup").to_dict()
    assert "6 rows in out.jsonl: 2 found, 4 absent, 0 unsure, 0 with an error" in done.err


def test_csv_paths_are_relative_to_the_file(cli, photos, tmp_path):
    folder = tmp_path / "set"
    folder.mkdir()
    (folder / "CAT.JPG").write_bytes((photos / "cat.png").read_bytes())
    (folder / "cases.csv").write_text('\ufeffImage;Phrase\r\nCAT.JPG;"a cat; asleep"\r\n\r\n')
    assert cli("batch", "set/cases.csv", "--out", "out.jsonl").status == 0
    (row,) = read_jsonl(tmp_path / "out.jsonl")
    assert (row["image"], row["phrase"]) == ("CAT.JPG", "a cat; asleep")


def test_bad_rows_become_error_rows(cli, cases, encoded):
    bad = '{"image": "gone.jpg", "phrase": "a cat"}\nnot json\n{"image": "x.jpg", "phrase": ""}\n'
    cases.write_text(bad + cases.read_text())
    done = cli("batch", cases, "--out", "out.jsonl")
    rows = read_jsonl(cases.with_name("out.jsonl"))
    assert done.status == 2 and "3 with an error" in done.err and len(rows) == 9
    for row, cause in zip(rows, ("no such file", "line 2", "empty"), strict=False):
        assert list(row) == ["image", "phrase", "error"] and cause in row["error"]
    assert rows[3]["verdict"] == "found"


def test_nothing_to_do_is_not_done(cli, tmp_path):
    (tmp_path / "empty.csv").write_text("")
    (tmp_path / "header.csv").write_text("image,phrase\n")
    assert cli("batch", "empty.csv", "--out", "out.jsonl").refused("empty.csv", "empty")
    assert cli("batch", "header.csv", "--out", "out.jsonl").refused("header.csv", "no rows")
    assert cli("batch", tmp_path, "--out", "out.jsonl").refused("not a file")


def test_other_files_are_not_overwritten(cli, cases):
    notes = cases.with_name("notes.txt")
    notes.write_text("mine\n")
    assert cli("batch", cases, "--out", cases).refused("would overwrite")
    assert cli("batch", cases, "--out", notes).refused("--overwrite")
    assert notes.read_text() == "mine\n"


def test_half_a_row_is_written_again(cli, cases, encoded):
    out = cases.with_name("out.jsonl")
    cli("batch", cases, "--out", out)
    whole = out.read_bytes()
    out.write_bytes(whole[:-40])
    assert "already has 5 of the 6 rows" in cli("batch", cases, "--out", out).err
    assert out.read_bytes() == whole


def test_answers_under_other_settings_are_not_mixed_in(cli, cases, encoded):
    cli("batch", cases, "--out", "out.jsonl")
    assert "6 found" in cli("batch", cases, "--out", "out.jsonl", "--threshold", "0").err


def test_a_killed_run_continues(photos, tmp_path):
    rows = [{"image": photos / "cat.png", "phrase": f"a cat number {n}"} for n in range(120)]
    out = tmp_path / "out.jsonl"
    command = [*COMMAND, "batch", write_jsonl(tmp_path / "cases.jsonl", rows), "--out", out]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (out.exists() and out.read_text().count("\n") > 2):
            time.sleep(0.01)
        process.kill()
    kept = out.read_text().splitlines()[:-1]
    assert 1 < len(kept) < 119
    assert (
        "continuing" in subprocess.run(command, check=True, capture_output=True, text=True).stderr
    )
    assert out.read_text().splitlines()[: len(kept)] == kept
    assert [row["phrase"] for row in read_jsonl(out)] == [row["phrase"] for row in rows]


def test_memory_stays_flat(cli, encoded, tmp_path):
    def peak(count):
        rows = [{"image": f"cat{n}.png", "phrase": "a cat"} for n in range(count)]
        cases = write_jsonl(tmp_path / f"{count}.jsonl", rows * 2)
        gc.collect()
        tracemalloc.start()
        assert cli("batch", cases, "--out", f"{count}.out").status == 0
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(80) < peak(8) + 4_000_000


def test_an_unreadable_photo_fails_each_of_its_rows_and_is_tried_once(cli, encoded, tmp_path):
    names = ["gone.png", "cat.png", "gone.png", *["coffee.png"] * 40, "cat.png"]
    cases = write_jsonl(tmp_path / "cases.jsonl", [{"image": n, "phrase": "a cat"} for n in names])
    assert cli("batch", cases, "--out", "out.jsonl").status == 2
    outcomes = [row.get("verdict", "error") for row in read_jsonl(tmp_path / "out.jsonl")]
    assert outcomes == ["error", "found", "error", *["absent"] * 40, "found"]
    assert sorted(encoded) == ["cat.png", "coffee.png", "gone.png"]


def test_fast_answers_are_not_mixed_in(cli, cases):
    cli("batch", cases, "--out", "out.jsonl")
    done = cli("batch", cases, "--out", "out.jsonl", "--fast")
    assert "continuing" not in done.err and "2 found, 4 absent" in done.err
