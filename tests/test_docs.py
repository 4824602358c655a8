"""The manual's commands, as they are written."""

import re
import shlex
import shutil

import pytest
from helpers import ROOT, write_jsonl
from PIL import Image

import veriground
from veriground.cli.main import _parser

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NOT_QUICK = re.compile(r" data\b|runs/|my-model|serve |--ray|--endpoint|--entity|--model google")
"""They need the data sets, training, a server or a large model. They are only parsed."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [line for line in lines if line.startswith("veriground ")]


@pytest.fixture
def examples(photos, clip, tmp_path):
    for name in ("photo.jpg", "street.jpg"):
        Image.open(photos / "astronaut.png").save(tmp_path / name, quality=95)
    for folder, file in {"photos": photos / "cat.png", "clips": clip}.items():
        (tmp_path / folder).mkdir()
        shutil.copy(file, tmp_path / folder)
    shutil.copy(clip, tmp_path / "clip.mp4")
    (tmp_path / "captions.txt").write_text("A cat.\nA cup of coffee.\n")
    (tmp_path / "captions.csv").write_text("image,caption\nphoto.jpg,a bald person in orange\n")
    shown = ("a person in orange", "a woman with a flag", "a helmet on a table")
    boxes = "".join(f"photo.jpg,{phrase},20 15 365 510\n" for phrase in shown)
    (tmp_path / "boxes.csv").write_text(f"image,phrase,box\n{boxes}")
    cases = [
        {"image": "photo.jpg", "phrase": p, "present": p == "a person"}
        for p in ("a person", "a dog")
    ]
    write_jsonl(tmp_path / "cases.jsonl", cases)
    labels = {
        "images": [{"id": 1, "file_name": "cat.png"}],
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 2, "bbox": [0, 0, 420, 300]}],
    }
    write_jsonl(tmp_path / "instances.json", [labels])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, cli, examples):
    for line in commands(page):
        arguments = shlex.split(line, comments=True)[1:]
        _parser().parse_args(arguments)
        if not NOT_QUICK.search(line):
            done = cli(*arguments)
            assert done.status in ((0, 1) if arguments[0] in ("find", "check") else (0,)), done.err
    for code in blocks(page, "python"):
        exec(code, {})


def test_every_public_name_is_listed_and_every_function_has_an_example():
    listed = (ROOT / "docs" / "library.md").read_text()
    code = "".join(block for page in PAGES for block in blocks(page, "python"))
    assert [name for name in veriground.__all__ if not re.search(rf"\b{name}\b", listed)] == []
    assert [name for name in veriground.__all__ if name.islower() and f"{name}(" not in code] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"
    for path in re.findall(r"`(\w+/[\w/]*(?:\.py|/))`", text):
        assert (ROOT / path).exists() or (ROOT / "src" / "veriground" / path).exists(), path


def test_every_command_is_in_the_manual_and_every_option_has_help():
    listed = (ROOT / "docs" / "commands.md").read_text()
    for name, parser in _parser()._subparsers._group_actions[0].choices.items():
        assert f"`{name}`" in listed
        assert all(action.help for action in parser._actions) and parser.format_help()
