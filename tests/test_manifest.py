"""Pinned downloads, against a fake hub, and the stamps that derive from the manifest."""

import hashlib
import re
from pathlib import Path

import pytest

from veriground import VerigroundError
from veriground.runtime import hub, manifest
from veriground.runtime.networks import LazyNetwork
from veriground.vision.encoder import Encoder

PIN, GOOD = "a" * 40, b"the published file"
SOURCE = hub.Source("some/model", PIN, sha256={"file": hashlib.sha256(GOOD).hexdigest()})


@pytest.fixture
def fake_hub(monkeypatch, tmp_path):
    """Sets what is cached and what is served, by revision. Returns the revisions asked for."""
    monkeypatch.setenv("VERIGROUND_CACHE", str(tmp_path / "ours"))

    def set_up(cached, served):
        asked = []
        for revision, data in cached.items():
            (tmp_path / revision).write_bytes(data)

        def look_up(repository, filename, revision):
            return str(tmp_path / revision) if (tmp_path / revision).exists() else None

        def download(repository, filename, revision, force_download, **_):
            asked.append(revision)
            if force_download or not (tmp_path / revision).exists():
                (tmp_path / revision).write_bytes(served[revision])
            return tmp_path / revision

        monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", look_up)
        monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
        return asked

    return set_up


def read():
    return hub.read(SOURCE, ("file",), lambda path: Path(path).read_bytes())


@pytest.mark.parametrize(
    ("cached", "served", "expected"),
    [
        ({}, {PIN: GOOD, "main": b"newer"}, [PIN]),
        ({}, {"main": GOOD}, [PIN, "main"]),
        ({PIN: GOOD}, {}, []),
        ({"main": GOOD}, {}, []),
        ({"main": b"newer"}, {PIN: GOOD}, [PIN]),
        ({PIN: b"damaged"}, {PIN: GOOD}, [PIN]),
    ],
    ids=["first run", "mirror", "offline", "unpinned cache", "main moved on", "damaged"],
)
def test_the_pinned_file_is_read_and_downloaded_at_most_once(fake_hub, cached, served, expected):
    asked = fake_hub(cached, served)
    assert [read(), read()] == [GOOD, GOOD]
    assert asked == expected


def test_other_contents_are_refused_on_every_run(fake_hub):
    fake_hub({}, {"main": b"newer"})
    for _ in range(2):
        with pytest.raises(VerigroundError, match=f"some/model at revision {PIN}: its SHA-256"):
            read()


def test_a_file_is_hashed_once(fake_hub, monkeypatch):
    fake_hub({"main": GOOD}, {})
    read()
    monkeypatch.setattr("hashlib.sha256", None)
    assert read() == GOOD


def test_a_verified_file_is_found_without_the_hub_until_it_changes(fake_hub, monkeypatch, tmp_path):
    asked = fake_hub({PIN: GOOD}, {PIN: GOOD})
    read()
    with monkeypatch.context() as patch:
        patch.setattr("huggingface_hub.try_to_load_from_cache", None)
        assert read() == GOOD
    (tmp_path / PIN).write_bytes(b"damaged")
    assert (read(), asked) == (GOOD, [PIN])


def test_the_first_download_states_the_total_once(fake_hub, monkeypatch):
    asked, said = fake_hub({}, {PIN: GOOD}), []
    monkeypatch.setattr(hub, "_expected", {})
    monkeypatch.setattr(hub.log, "info", lambda text, *values: said.append(text % values))
    for name in ("detr", "owl-image", "owl-text", "siglip-image", "siglip-text"):
        LazyNetwork(name, "cpu")
    assert asked == said == []
    read()
    hub._download(SOURCE, "file", force=True)
    assert said == ["The first run downloads up to 3 networks, 2,316 MB in all"]


@pytest.mark.parametrize("name", manifest.NETWORKS)
def test_every_network_is_pinned(name):
    source = manifest.NETWORKS[name].source
    assert re.fullmatch("[0-9a-f]{40}", source.revision) and source.megabytes and source.licence
    assert re.fullmatch("[0-9a-f]{64}", source.sha256[hub.WEIGHTS])


def test_a_new_checkpoint_takes_a_new_export_version():
    """Cached exports are named after the version, so the two must change together."""
    pins = {entry.source.sha256[hub.WEIGHTS][:8] for entry in manifest.NETWORKS.values()}
    known = {"4dbe0399", "830f5e2e", "53aa5117", "ed72c0ac", "48c14467"}
    assert (manifest.EXPORT_VERSION, pins) == (5, known)


def test_the_stamp_follows_all_that_makes_a_scene_and_the_fingerprint_does_not(
    monkeypatch, tmp_path
):
    monkeypatch.setattr(manifest, "tuned_name", manifest.tuned_name.__wrapped__)
    assert Encoder().stamp == Encoder().stamp != Encoder(fast=True).stamp
    encoders = [Encoder()]
    monkeypatch.setattr(manifest, "EXPORT_VERSION", 0)
    encoders.append(Encoder())
    other = manifest.NETWORKS["detr-whole"]._replace(source=SOURCE)
    monkeypatch.setitem(manifest.NETWORKS, "detr-whole", other)
    encoders.append(Encoder())
    monkeypatch.setattr(manifest, "TUNING", tmp_path)
    for part in ("adapter", "ranges"):
        encoders.append(Encoder())
        (tmp_path / f"owl-image.{part}.safetensors").write_bytes(b"refitted")
    encoders.append(Encoder())
    assert len({encoder.stamp for encoder in encoders}) == len(encoders)
    assert len({encoder.fingerprint for encoder in encoders}) == 1
