import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock
from helpers import ROOT, slideshow, write_clip
from hypothesis import settings
from PIL import Image
from skimage import data as samples

from veriground import Grounder
from veriground.cli.main import main

pytest_plugins = ["browsing"]
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """The public data sets, laid out as docs/training.md describes."""
    if folder := os.environ.get("VERIGROUND_DATA"):
        return Path(folder)
    unpack = ROOT.parent / "shared" / "data" / "unpack"
    if not unpack.exists():
        pytest.skip("needs the data sets: set VERIGROUND_DATA to their folder")
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "data"
    with FileLock(folder.with_suffix(".lock")):
        if not (done := folder.with_suffix(".done")).exists():
            subprocess.run([sys.executable, unpack, folder], check=True)
            done.touch()
    return folder


@pytest.fixture(scope="session")
def grounder():
    return Grounder.load(device="cpu")


@pytest.fixture(scope="session")
def fast():
    """It judges only the words that the parts learnt, on any Scene."""
    return Grounder.load(device="cpu", fast=True)


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A folder of public-domain photos: astronaut.png, cat.png and coffee.png."""
    folder = tmp_path_factory.mktemp("photos")
    for name in ("astronaut", "cat", "coffee"):
        Image.fromarray(getattr(samples, name)()).save(folder / f"{name}.png")
    return folder


@pytest.fixture(scope="session")
def astronaut(grounder, photos):
    return grounder.encode(photos / "astronaut.png")


@pytest.fixture(scope="session")
def cat(grounder, photos):
    return grounder.encode(photos / "cat.png")


@pytest.fixture(scope="session")
def coffee(grounder, photos):
    return grounder.encode(photos / "coffee.png")


@pytest.fixture(scope="session")
def clip(photos, tmp_path_factory):
    """The cat shows from 2.3 to 5.6 s and in the one frame at 7 s, and the astronaut from 8."""
    slides = ("coffee", 2.3), ("cat", 3.3), ("coffee", 1.4), ("cat", 0.1), ("coffee", 0.9)
    path = tmp_path_factory.mktemp("clips") / "Café clip.MP4"
    shown = slideshow(photos, *slides, ("astronaut", 2))
    return write_clip(path, shown, options={"movflags": "faststart"})


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def refused(self, *causes):
        """Exit 2, nothing on stdout, and one line that holds each of the causes."""
        one_line = len(self.err.splitlines()) == 1 and not self.out
        return self.status == 2 and one_line and all(str(each) in self.err for each in causes)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run
