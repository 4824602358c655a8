import os
import subprocess
import sys
import zipfile

import pytest
from helpers import COMMAND, ROOT
from PIL import Image

from veriground import VerigroundError
from veriground.core.errors import require


def test_find_exits_0_if_anything_is_found_and_1_if_not(cli, photos):
    some = cli("find", photos / "cat.png", "a bus", "a cat")
    assert some.status == 0 and some.out.startswith("absent") and "\nfound" in some.out
    assert cli("find", photos / "cat.png", "a bus").status == 1


def test_find_draws_and_explains(cli, photos, tmp_path):
    options = "--draw", "drawn.png", "--explain", "new/why.png"
    assert cli("find", photos / "cat.png", "a brown cat", "a green cat", *options).status == 0
    original, drawn = Image.open(photos / "cat.png"), Image.open(tmp_path / "drawn.png")
    assert drawn.width == original.width and 0 < drawn.height - original.height < 80  # The legend.
    assert drawn.crop((0, 0, *original.size)).tobytes() != original.tobytes()
    assert Image.open(tmp_path / "new" / "why.png").width > 2 * original.width


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([""], "empty"),
        (["x" * 1001], "1,000"),
        (["a cat", "--threshold", "2"], "between 0 and 1"),
        (["a cat", "--threshold", "nan"], "between 0 and 1"),
        (["a cat", "--unsure", "0.7", "0.3"], "unsure band"),
        (["a cat", "--draw", "out.txt"], ".png"),
        (["a cat", "--weights", "nowhere"], "nowhere"),
        (["a cat", "--device", "tpu"], "tpu"),
        ([], "phrase"),
    ],
)
def test_bad_arguments_get_one_line(cli, photos, arguments, cause):
    assert cli("find", photos / "cat.png", *arguments).refused(cause)


def test_the_photo_is_never_drawn_over(cli, photos):
    photo = photos / "cat.png"
    assert cli("find", photo, "a cat", "--draw", photo).refused("would overwrite")


def test_a_missing_gpu_is_reported(cli, photos, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert cli("find", photos / "cat.png", "a cat", "--device", "cuda").refused("no cuda device")


def test_a_missing_extra_gives_its_command():
    with pytest.raises(VerigroundError, match=r'pip install ".\[train\]"'):
        require("not_installed", "train")


def test_find_needs_neither_the_network_nor_torch(cat, grounder, photos):
    grounder.find(cat, "a cat")  # Everything is cached from here on.
    program = f"""
import sys
def refuse(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), arguments
sys.addaudithook(refuse)
from veriground.cli.main import main
assert main(["find", {str(photos / "cat.png")!r}, "a cat", "--device", "cpu"]) == 0
assert not {{"torch", "transformers", "huggingface_hub", "matplotlib"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_first_run_without_the_models_says_so(photos, tmp_path):
    empty = {
        "HF_HUB_CACHE": str(tmp_path),
        "VERIGROUND_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }
    command = [*COMMAND, "find", photos / "cat.png", "a cat"]
    done = subprocess.run(command, env=os.environ | empty, capture_output=True, text=True)
    assert done.returncode == 2 and "cannot download" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_built_wheel_works_outside_the_checkout(photos, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "-w", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    assert wheel.stat().st_size < 30_000_000
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    program = (
        "import sys, veriground; from veriground.cli.main import main;"
        f"assert veriground.__file__.startswith({str(tmp_path)!r}); sys.exit(main())"
    )
    command = [sys.executable, "-c", program, "find", photos / "cat.png", "a cat"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == 0


def test_the_demo(tmp_path):
    command = [sys.executable, ROOT / "scripts" / "demo.py", tmp_path]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    verdicts = [line.split()[0] for line in printed.splitlines() if line[:5] in ("found", "absen")]
    assert verdicts == ["found"] * 3 + ["absent"] * 3
    width, height = Image.open(tmp_path / "found.png").size
    assert "NASA" in printed and width == 512 < height  # The legend lies under the photo.
