import argparse
import json
import os
import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from veriground import InputError, open_model
from veriground.core.boxes import as_boxes
from veriground.research.regressors import files, swimvg, swimvg_text, training, transvg
from veriground.research.regressors.augmentation import augmented
from veriground.research.regressors.canvas import place
from veriground.runtime import hub, manifest

MINILM = manifest.MINILM.repository
TINY = replace(swimvg.Config(), size=56, width=32, heads=2, text_width=16, text_heads=2)


def shapes(kind, config):
    with torch.device("meta"):
        network = kind(config)
    return network, {key: tuple(value.shape) for key, value in network.state_dict().items()}


def test_the_full_transvg_has_the_published_layout():
    _, found = shapes(transvg.TransVG, transvg.Config())
    assert {
        "visumodel.backbone.0.body.conv1.weight": (64, 3, 7, 7),
        "visumodel.backbone.0.body.layer4.0.downsample.1.running_var": (2048,),
        "visumodel.input_proj.weight": (256, 2048, 1, 1),
        "visumodel.transformer.encoder.layers.5.self_attn.in_proj_weight": (768, 256),
        "textmodel.bert.encoder.layer.11.attention.self.query.weight": (768, 768),
        "textmodel.bert.pooler.dense.bias": (768,),
        "text_proj.weight": (256, 768),
        "visu_proj.weight": (256, 256),
        "reg_token.weight": (1, 256),
        "vl_pos_embed.weight": (421, 256),
        "vl_transformer.encoder.layers.5.linear1.weight": (2048, 256),
        "bbox_embed.layers.2.weight": (4, 256),
    }.items() <= found.items()
    # ResNet-50, a convolution, twelve layers, BERT, two maps, two tables and the head.
    assert len(found) == 265 + 2 + 12 * 12 + 199 + 4 + 2 + 6


def test_the_full_swimvg_has_the_published_layout_and_counts():
    network, found = shapes(swimvg.SwimVG, swimvg.Config())
    assert {
        "backbone.positional_embedding": (77, 512),
        "backbone.logit_scale": (),
        "backbone.transformer.resblocks.11.adapter.D_fc1.weight": (56, 512),
        "backbone.transformer.resblocks.0.mlp.c_fc.weight": (2048, 512),
        "dinov2.pos_embed": (1, 1370, 1024),
        "dinov2.blocks.23.ls2.gamma": (1024,),
        "dinov2.blocks.11.adapter_proj.weight": (1024, 512),
        "dinov2.blocks.18.adapter.cross.multihead_attn.in_proj_weight": (168, 56),
        "txt_token.weight": (1, 512),
    }.items() <= found.items()
    counts = {"frozen": 0, "adapters": 0, "head": 0}
    for name, value in network.named_parameters():
        trained = "adapters" if "adapter" in name else "head"
        counts[trained if value.requires_grad else "frozen"] += value.numel()
    assert counts == {"frozen": 367_796_737, "adapters": 7_652_256, "head": 2_104_836}


@torch.no_grad()
def test_the_backbones_are_the_published_networks(photos, monkeypatch):
    from transformers import Dinov2Model, OwlViTModel

    monkeypatch.setattr(swimvg_text, "_CLIP_PLACES", 16)  # OWL-ViT's tower stands in for CLIP's.

    config = replace(swimvg.Config(), width=384, heads=6, depth=12, adapted=(11,), text_length=16)
    config = replace(config, dinov2="facebook/dinov2-small", text=manifest.OWL.repository)
    network = files.build("swimvg", config).eval()
    x = tokens = network.dinov2.tokens(
        torch.tensor(place(Image.open(photos / "cat.png"), 224).pixels[None])
    )
    theirs = Dinov2Model.from_pretrained(config.dinov2).encoder(tokens).last_hidden_state
    for block in network.dinov2.blocks:
        block.adapter = None
        x = block(x)
    assert torch.allclose(x, theirs, atol=1e-2)
    for name, value in network.named_parameters():
        value *= "adapter" not in name
    ids, clip = network.ids(["a cat on a mat"]), OwlViTModel.from_pretrained(config.text)
    theirs = clip.text_projection(clip.text_model(ids).pooler_output)
    assert torch.allclose(network.embed(ids, "sentence"), theirs, atol=1e-3)


@torch.no_grad()
def test_transvgs_image_branch_is_detrs_encoder(photos):
    from veriground.runtime import architectures, torch_ops
    from veriground.vision.detector import detector_inputs

    network = files.build("transvg", replace(transvg.SMALL, bert=MINILM)).eval()
    inputs, memory = detector_inputs(Image.open(photos / "cat.png"), 24), []

    def watched(ops):
        norm = ops.norm
        ops.norm = lambda x, name: (memory.append(norm(x, name)), memory[-1])[1]
        return architectures.detr(ops)

    torch_ops.TorchNetwork(watched, hub.open_checkpoint(manifest.DETR), "cpu")(**inputs)
    pixels = torch.tensor(inputs["pixels"])
    assert torch.allclose(network.see(pixels, pixels[:, 0] > 99)[..., :-1], memory[11], atol=2e-3)


@given(st.integers(20, 900), st.integers(20, 900))
def test_boxes_go_to_the_canvas_and_back(width, height):
    canvas, box = (
        place(Image.new("RGB", (width, height)), 64),
        as_boxes([2, 3, width - 9, height - 5]),
    )
    assert canvas.to_corners(canvas.to_fractions(box)) == pytest.approx(box, abs=0.01)
    assert not canvas.pixels[:, canvas.padding].any() and not canvas.padding[31, 31]


def test_augmentation_moves_the_box_with_the_picture():
    image = Image.new("RGB", (600, 400))
    image.paste("white", (60, 100, 260, 300))
    phrases = set()
    for seed in range(16):
        asked = "bright one" + " on the left" * (seed % 2)
        changed = augmented(
            image, asked, as_boxes([60, 100, 260, 300]), 320, True, random.Random(seed)
        )
        canvas, phrase, box = changed
        rows, columns = np.nonzero((canvas.pixels[0] > 0) & ~canvas.padding)
        middle = np.array([columns.min() + columns.max(), rows.min() + rows.max()]) / 2 / 320
        assert box[0, :2] == pytest.approx(middle, abs=0.01)
        phrases.add(phrase)
    assert phrases == {"bright one", "bright one on the left", "bright one on the right"}


def test_the_loss_is_l1_and_giou():
    a, b = torch.tensor([[0.2, 0.5, 0.2, 0.2]]), torch.tensor([[0.6, 0.5, 0.2, 0.2]])
    assert training.box_loss(a, b) == pytest.approx(0.4 + 1 + 1 / 3, abs=1e-5)
    assert training.box_loss(a, a) == pytest.approx(0, abs=1e-5)


class Runs:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_published_checkpoints_load_strictly_and_run_no_code(tmp_path, monkeypatch, photos):
    monkeypatch.chdir(tmp_path)
    weights = {f"module.{key}": value for key, value in swimvg.SwimVG(TINY).state_dict().items()}
    torch.save({"state_dict": weights, "best_accu": np.float64(0.7)}, "best_model.pth")
    loaded = files.load_published("swimvg", tmp_path / "best_model.pth", TINY)
    assert torch.equal(loaded.reg_token.weight, weights["module.reg_token.weight"])
    with pytest.raises(InputError, match="not a checkpoint of transvg: it lacks"):
        open_model("transvg:best_model.pth")
    torch.save({"model": Runs()}, "bad.pth")
    with pytest.raises(InputError, match="more than tensors"):
        open_model("transvg:bad.pth")
    assert not (tmp_path / "ran").exists()

    halves = transvg.TransVG(transvg.Config(text_length=40)).half().state_dict()
    torch.save({"model": halves, "args": argparse.Namespace(lr=1)}, "TransVG_gref.pth")
    (answer,) = open_model("transvg:TransVG_gref.pth").ground(
        Image.open(photos / "cat.png"), ["a cat"]
    )
    assert len(answer.box) == 4 and [piece[:2] for piece in answer.attention] == [(0, 1), (2, 5)]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("transvg", ["--set", f"bert={MINILM}", "--set", "size=96", "--set", "epochs=60"]),
        ("swimvg", ["--set", "size=56", "--set", "epochs=60"]),
    ],
)
def test_the_trainer_learns_to_tell_two_phrases_apart(cli, photos, tmp_path, kind, options):
    rows = [("astronaut.png", None, np.array([20.0, 15, 340, 495]), "the person", [])]
    rows += [("astronaut.png", None, [350, 0, 120, 290], "the shuttle", [])]
    for split in ("train", "val"):
        torch.save(rows * 2, tmp_path / f"unc_{split}.pth")
    data = "unc_train.pth", "--images", photos, "--out", "small"
    (figures,) = cli("baseline", kind, *data, *options, "--set", "batch=2").rows
    assert figures["accuracy"] == 1 > figures["empty_caption"]
    (found,) = cli(
        "find", photos / "astronaut.png", "the shuttle", "--model", "small", "--json"
    ).rows
    assert found["box"][0] > 280 and found["score"] is None
    assert json.loads((tmp_path / "small" / "regressor.json").read_text())["version"] == 1


@pytest.mark.slow
def test_full_training_reaches_the_backbones_and_continues_after_a_stop(
    photos, tmp_path, monkeypatch
):
    config = transvg.Config(size=64, image_layers=1, layers=1, bert=MINILM)
    examples = ([(photos / "cat.png", "the cat", (10, 10, 300, 280))] * 2,) * 2
    arguments = "transvg", config, training.Schedule(2, 2, 1e-4), examples, tmp_path
    loss, calls = training.box_loss, []

    def stopping(*boxes):
        calls.append(1)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return loss(*boxes)

    monkeypatch.setattr(training, "box_loss", stopping)
    with pytest.raises(KeyboardInterrupt):
        training.train(*arguments)
    training.train(*arguments)
    assert len(calls) == 3
    body, published = (
        each.visumodel.backbone[0].body
        for each in (files.load_folder(tmp_path), files.build("transvg", config))
    )
    assert torch.equal(body.layer1[0].conv1.weight, published.layer1[0].conv1.weight)
    assert not torch.equal(body.layer2[0].conv1.weight, published.layer2[0].conv1.weight)
