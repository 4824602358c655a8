import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, read_jsonl, write_jsonl

from veriground.jobs import journal
from veriground.jobs.cluster import connected


class Fragile:
    """Notes each loading, and is killed the first time that it is asked the last phrase."""

    def __init__(self):
        self.folder = None

    def ground(self, image, phrases):
        if self.folder is None:
            self.folder = Path(image.info["path"]).parent
            with (self.folder / "loads").open("a") as file:
                print(os.getpid(), file=file)
        if "thing 25" in phrases and not (self.folder / "killed").exists():
            (self.folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [(0, 0, len(phrase) + sum(map(ord, phrase)) % 90, 50) for phrase in phrases]

    def embed(self, texts):
        return [[len(text) - 9, sum(map(ord, text)) % 7 - 3, 1] for text in texts]


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        # Added to, so that the workers import the same copy of veriground as this process.
        patch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
        with connected("local") as ray:
            yield ray.get_runtime_context().gcs_address


@pytest.fixture
def copies(photos, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("cat", "coffee"):
        (folder / f"{name}.png").write_bytes((photos / f"{name}.png").read_bytes())
    return folder


def test_no_row_is_lost_or_doubled_when_a_worker_is_killed(cli, cluster, copies):
    rows = [
        {"image": copies / f"{name}.png", "phrase": f"thing {n}"}
        for n, name in enumerate(["cat", "coffee", "gone"] * 12)
    ]
    command = "batch", write_jsonl(Path("in.jsonl"), rows), "--model", "test_ray:Fragile", "--out"
    assert cli(*command, "ray.jsonl", "--ray", cluster).status == 2
    loads = (copies / "loads").read_text().split()
    assert (copies / "killed").exists() and len(loads) == len(set(loads)) <= os.cpu_count() + 2
    cli(*command, "one.jsonl")
    assert read_jsonl(Path("ray.jsonl")) == read_jsonl(Path("one.jsonl"))


def test_index_label_and_audit_give_what_one_process_gives(cli, cluster, copies, monkeypatch):
    rows = [
        {"image": each, "phrase": f"a {each.stem} cup", "box": [0, 0, 50, 50]}
        for each in copies.iterdir()
    ]
    data, outputs = write_jsonl(Path("data.jsonl"), rows), []
    for name, where in {"ray": ["--ray", cluster], "one": []}.items():
        monkeypatch.setattr(journal, "cache_folder", lambda name=name: Path(name + "-cache"))
        assert cli("index", copies, "--out", name, *where).status == 0
        assert (
            cli("label", name, "a cat", "--format", "csv", "--out", f"{name}.csv", *where).status
            == 0
        )
        audit = "audit", "--data", data, "--model", "test_ray:Fragile", "--out", f"{name}-audit"
        assert cli(*audit, *where).status == 0
        files = Path(f"{name}.csv"), Path(f"{name}-audit/records.jsonl")
        outputs.append([cli("search", name, "a cat", "--json").rows, *map(Path.read_text, files)])
    assert outputs[0] == outputs[1] and all(outputs[0])


def test_boxes_masks_and_errors_give_the_same_rows(cli, cluster, copies):
    Path("in.csv").write_text(
        'image,phrase,box\ncat.png,a cat,\ncat.png,a cat,"20,0,420,300"\ngone.png,a cat,\n'
    )
    command = "batch", "in.csv", "--images", copies.name, "--masks", "--fast", "--out"
    assert cli(*command, "ray.jsonl", "--ray", cluster).status == cli(*command, "one.jsonl").status
    found, verified, missing = rows = read_jsonl(Path("ray.jsonl"))
    assert rows == read_jsonl(Path("one.jsonl")) and "no such file" in missing["error"]
    assert found["matches"][0]["mask"] and verified["given_box"] == [20, 0, 420, 300]


@pytest.mark.slow
def test_labels_with_masks_and_examples_are_the_same(cli, cluster, copies, monkeypatch):
    command = "label", copies.name, "a cup", "--like", "pet=photos/cat.png", "--masks", "--json"
    for name, where in {"ray": ["--ray", cluster], "one": []}.items():
        monkeypatch.setattr(journal, "cache_folder", lambda name=name: Path(name + "-cache"))
        (report,) = cli(*command, "--format", "coco", "--out", f"{name}.json", *where).rows
        assert [each["objects"] for each in report["classes"].values()] == [1, 1]
    text = Path("ray.json").read_text()
    assert text == Path("one.json").read_text() and text.count('"segmentation": [[') == 2


def test_without_the_option_nothing_of_ray_is_imported():
    heavy = "ray torch transformers spacy av fastapi httpx".split()
    check = "import sys; from veriground.cli.main import _parser; _parser(); "
    check += f"assert not set({heavy}) & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.slow
def test_the_checks_give_what_one_process_gives(cli, cluster, copies, monkeypatch):
    Path("in.csv").write_text("image,caption\ncat.png,A cat. It is green.\ncoffee.png,A cup.\n")
    (copies / "classes.txt").write_text("cat\ndog\ncup\n")
    (copies / "cat.txt").write_text("1 0.46 0.5 0.92 1\n")
    outputs = []
    for name, where in {"ray": ["--ray", cluster], "one": []}.items():
        monkeypatch.setattr(journal, "cache_folder", lambda name=name: Path(name + "-cache"))
        commands = ["check", "in.csv", "--images", copies.name], ["check-labels", copies.name]
        outputs.append([cli(*each, "--json", *where).rows for each in commands])
    assert outputs[0] == outputs[1] and all(outputs[0])
