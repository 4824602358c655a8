"""Every recipe end to end, on a small part of the real data."""

import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import ResNetConfig, ResNetModel

from veriground import Grounder
from veriground.grounding.calibration import WHOLE_PHRASE
from veriground.grounding.model import OPEN_PARTS, Model
from veriground.research.heat.model import HeatModel
from veriground.training.data.corpus import read_corpus
from veriground.training.open.calibration import START, START_OF_FITS
from veriground.training.pipeline import RegionRun, Run
from veriground.training.recipes import SETS

QUICK = ["--set", "size=64", "--set", "sketch=64", "--set", "epochs=1"]


@pytest.fixture(scope="module")
def small(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    for name in ("Sentences", "Annotations", "flickr30k-images"):
        (folder / "flickr30k").mkdir(exist_ok=True)
        (folder / "flickr30k" / name).symlink_to(data / "flickr30k" / name)
    for split, count in (("train", 100), ("val", 12)):
        names = (data / "flickr30k" / f"{split}.txt").read_text().split()[:count]
        (folder / "flickr30k" / f"{split}.txt").write_text("\n".join(names))
        (folder / "coco" / "annotations").mkdir(parents=True, exist_ok=True)
        (folder / "coco" / split).symlink_to(data / "coco" / split)
        for name in (f"annotations/{kind}_{split}.json" for kind in ("instances", "captions")):
            whole = json.loads((data / "coco" / name).read_text())
            whole["images"] = sorted(whole["images"], key=lambda row: row["id"])[:count]
            kept = {row["id"] for row in whole["images"]}
            whole["annotations"] = [row for row in whole["annotations"] if row["image_id"] in kept]
            (folder / "coco" / name).write_text(json.dumps(whole))
    for path in (data / "colour" / "ebay").glob("*/*/001*"):
        target = folder / path.relative_to(data)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(path)
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Settings for a ResNet of a few untrained layers."""
    folder = tmp_path_factory.mktemp("resnet")
    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[16, 32, 32, 64], depths=[1, 1, 1, 1])
    ResNetModel(config).save_pretrained(folder)
    return ["--set", f"backbone={folder}", *QUICK]


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["default", "weak"])
def test_the_region_modules_are_trained_and_answer(cli, small, astronaut, tmp_path, recipe):
    assert cli("retrain", small, "--out", "w", "--recipe", recipe, "--photos", 100).status == 0
    assert {path.suffix for path in (tmp_path / "w").iterdir()} == {".json", ".safetensors"}
    trained = Grounder.load(tmp_path / "w")
    true, *false = (
        trained.find(astronaut, each).score for each in ("a person", "a dog", "a person in green")
    )
    assert true > max(false)


def test_the_open_calibration_starts_with_a_weight_for_each_shipped_feature():
    shipped = Model.load().open_calibration.settings["features"]
    starts = {k: v[-1] for k, v in START.items()} | {WHOLE_PHRASE: START_OF_FITS}
    assert {k: len(v) for k, v in starts.items()} == {k: len(v) for k, v in shipped.items()}


@pytest.mark.slow
def test_the_open_parts_are_trained_and_answer(cli, small, photos, tmp_path):
    assert cli("retrain", small, "--out", "w", "--recipe", "open", "--photos", 100).status == 0
    assert all((tmp_path / "w" / f"{part.name}.json").exists() for part in OPEN_PARTS)
    trained = Grounder.load(tmp_path / "w", thorough=True)
    scene, box = trained.encode(photos / "astronaut.png"), (355, 0, 470, 290)
    assert trained.find(scene, "a smiling woman").score > trained.find(scene, "a forklift").score
    true, false = (trained.verify(scene, each, box) for each in ("a space shuttle", "a dog"))
    assert true.score > false.score


def test_weak_recipes_cannot_see_a_box(small, tmp_path):
    moved = tmp_path / "moved"
    shutil.copytree(small, moved, symlinks=True)
    path = moved / "coco" / "annotations" / "instances_train.json"
    instances = json.loads(path.read_text())
    for row in instances["annotations"]:
        row["bbox"] = [0, 0, 1, 1]
    path.write_text(json.dumps(instances))

    def seen(folder):
        photos = read_corpus(folder, SETS).without_boxes().train
        assert not any(c.mentions for photo in photos for c in photo.captions)
        return [vars(photo) | {"path": photo.path.name} for photo in photos]

    assert seen(moved) == seen(small)


@pytest.mark.slow
def test_heat_maps_are_learnt_from_captions_with_no_detector(cli, small, photos, tmp_path):
    recipe = "--recipe", "weak-no-detector", "--set", "size=112"
    assert cli("retrain", small, "--out", "w", *recipe).status == 0
    asked = "a woman in an orange shirt", "a theodolite"
    done = cli(
        "find", photos / "astronaut.png", *asked, "--weights", "w", "--json", "--explain", "e.png"
    )
    known, unknown = done.rows
    assert [item["words"] for item in known["evidence"]] == ["woman", "orange"]
    assert known["unchecked"] == ["shirt"] and unknown["verdict"] == "unsure"
    assert Image.open(tmp_path / "e.png").width > 900
    scene = Grounder.load(tmp_path / "w").encode(photos / "cat.png")
    assert not any("detection" in name or "region" in name for name in scene.maps)


def test_training_is_seeded_and_continues(cli, small, tiny, tmp_path):
    def weights(out):
        assert cli("retrain", small, "--out", out, "--recipe", "paper", *tiny).status == 0
        return {path.name: path.read_bytes() for path in (tmp_path / out).iterdir()}

    first = weights("a")
    for name in ("attribute.json", "calibration.json"):
        (tmp_path / "a" / name).unlink()
    assert weights("a") == first
    other = cli("retrain", small, "--out", "a", "--recipe", "paper", "--seed", 1, *tiny)
    assert other.refused("something other than this run")


def test_joint_training_changes_the_backbone(cli, small, tiny, photos, tmp_path):
    options = "--recipe", "paper", "--set", "joint=0.5", "--set", "pooling=gating", *tiny
    assert cli("retrain", small, "--out", "w", *options).status == 0
    model = HeatModel.load(tmp_path / "w")
    published = type(model.backbone)(**model.backbone.settings).checkpoint()
    for name in ("conv1.weight", "layer4.0.conv2.weight"):
        change = np.abs(model.backbone.tuned[name] - published(name).astype(np.float16))
        assert (change > 0).mean() > 0.1 and change.max() < 0.5
    assert cli("find", photos / "cat.png", "a cat", "--weights", "w", "--json").rows[0]["closest"]


@pytest.mark.slow
def test_reproduce_writes_the_tables_and_the_figure(cli, small, tiny, tmp_path):
    done = cli("reproduce", "modular", small, "--out", "r", "--split", "val", *tiny)
    figures = json.loads((tmp_path / "r" / "modular.json").read_text())
    assert (
        done.status == 0 and done.out.strip() == (tmp_path / "r" / "modular.md").read_text().strip()
    )
    assert "0.487" in done.out and "stand-in" in done.out
    assert figures["paper-detector"]["located"]["entity"] > figures["paper"]["located"]["entity"]
    assert figures["figure_6"]["detector alone"] == 0.5
    assert figures["figure_6"]["box-trained, MattNet stand-in"] > 0.7
    assert figures["scorers"]["4"]["left_out"] and "left_out" not in figures["scorers"]["2"]
    assert Image.open(tmp_path / "r" / "figure-6.png").width > 500


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("depth=3", "no such setting"),
        ("size=big", "a number"),
        ("scorer=5", "2, 3, 4"),
        ("backbone=x", "boxes=false"),
    ],
)
def test_bad_settings_are_refused(cli, setting, cause):
    assert cli("retrain", "data", "--out", "w", "--set", setting).refused(cause)


def test_missing_data_is_named(cli, tmp_path):
    assert cli("retrain", tmp_path, "--out", "w").refused("flickr30k", "Sentences")


def test_a_recipe_is_recorded_with_the_fields_of_the_first_release(cli, monkeypatch):
    """Otherwise a run that it left half done would be refused as another run's."""
    recipes = []
    monkeypatch.setattr(Run, "__init__", lambda self, data, out, recipe, _: recipes.append(recipe))
    monkeypatch.setattr(RegionRun, "train", lambda self: None)
    assert cli("retrain", "data", "--out", "w", "--recipe", "weak").status == 0
    regions = {"seed": 0, "photos": None, "sets": SETS, "without": (), "boxes": False, "scorer": 4}
    heat = {"backbone": "", "size": 224, "detector": False, "nouns": "tags", "pooling": "bilinear"}
    heat |= {"sketch": 1024, "optimiser": "sgd", "epochs": 4.0, "joint": 0.0}
    assert [vars(each) for each in recipes] == [regions | heat]
