"""Whatever happens to the cache, the next run works."""

import subprocess
import sys
import time

import numpy as np
import pytest
from safetensors.numpy import save

from veriground import VerigroundError
from veriground.runtime import hub
from veriground.runtime.cache import kept
from veriground.runtime.onnx_ops import export
from veriground.runtime.sessions import OnnxNetwork


@pytest.fixture
def folder(monkeypatch, tmp_path):
    monkeypatch.setenv("VERIGROUND_CACHE", str(tmp_path))
    return tmp_path / "networks"


def add_a_hundred():
    """Runs a tiny network through the cache."""
    weights = {"w": np.full(4, 100, np.float32)}
    graph = export(lambda ops: {"y": ops.add(ops.input("x", 3), ops.weight("w"))}, weights.get, {})
    return OnnxNetwork("tiny", lambda: graph, 1)(x=np.ones((1, 1, 4), np.float32))["y"].max()


def builder(body):
    """A process that asks for a file, which `body` builds."""
    program = f"""
import os, time
from veriground.runtime.cache import kept
def build():
    print("building", flush=True)
    {body}
    return b"whole"
assert kept("file", ".bin", build).read_bytes() == b"whole"
"""
    return subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9],
        lambda data: b"",
        lambda data: data.replace(np.float32(100).tobytes(), np.float32(7).tobytes()),
    ],
    ids=["cut off", "empty", "other weights"],
)
def test_a_damaged_export_is_built_again(folder, damage):
    assert add_a_hundred() == 101
    (path,) = folder.glob("*.onnx")
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    assert path.read_bytes() != whole
    assert add_a_hundred() == 101 and path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_only_costs_time(folder):
    folder.write_text("a file in the folder's place")
    assert add_a_hundred() == 101


def test_two_processes_build_once(folder):
    both = [builder("time.sleep(1)") for _ in range(2)]
    assert sorted(each.communicate()[0] for each in both) == ["", "building\n"]
    assert [each.returncode for each in both] == [0, 0]


def test_a_kill_while_writing_leaves_nothing_in_the_way(folder):
    with builder("os.replace = os.rename = lambda *_, **__: time.sleep(60)") as process:
        while process.poll() is None and not list(folder.glob(".*.part*")):
            time.sleep(0.01)
        process.kill()
    assert kept("file", ".bin", lambda: b"whole").read_bytes() == b"whole"
    assert not list(folder.glob(".*.part*"))


def test_a_damaged_download_is_fetched_again(monkeypatch, tmp_path):
    path, whole = tmp_path / "model.safetensors", save({"w": np.ones(3, np.float32)})
    path.write_bytes(whole[:-4])
    served = [whole[:-4], whole]

    def download(repository, filename, revision, force_download):
        assert force_download
        path.write_bytes(served.pop(0))
        return path

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: str(path))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    with pytest.raises(VerigroundError, match=r"model\.safetensors: damaged"):
        hub.open_checkpoint(hub.Source("some/model"))
    assert hub.open_checkpoint(hub.Source("some/model"))("w").sum() == 3
