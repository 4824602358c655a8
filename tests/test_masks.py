"""Masks: their encoding and polygons, and the network that draws them."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import read_jsonl
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools import mask as coco

from veriground import InputError, Mask, Match, Scene
from veriground.core.boxes import to_pixels
from veriground.grounding import outlining
from veriground.media.images import read_frame, rereader
from veriground.runtime import manifest
from veriground.runtime.networks import load_network
from veriground.vision import sam, segmenter
from veriground.vision.inputs import planes


def filled(polygons, height, width):
    rings = coco.frPyObjects([ring.ravel().tolist() for ring in polygons], height, width)
    return Mask(height, width, coco.merge(rings)["counts"].decode()).to_array()


@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.98, 1])
def test_the_encoding_is_cocos_and_loses_nothing(share):
    random = np.random.default_rng(0)
    for _ in range(60):
        height, width = random.integers(1, 70, 2).tolist()
        (x1, x2), (y1, y2) = (np.sort(random.choice(n + 1, 2, False)) for n in (width, height))
        y1, y2 = (0, height) if random.random() < 0.3 else (y1, y2)
        pixels = np.zeros((height, width), bool)
        pixels[y1:y2, x1:x2] = patch = random.random((y2 - y1, x2 - x1)) < share
        mask = Mask.from_array(pixels)
        assert mask.counts == coco.encode(np.asfortranarray(pixels))["counts"].decode()
        assert mask == Mask.from_array(patch, (x1, y1), (width, height))
        assert mask == Mask.from_dict(json.loads(json.dumps(mask.to_dict())))
        assert np.array_equal(mask.to_array(), pixels) and mask.area == pixels.sum()
        assert np.array_equal(mask.patch((x1, y1, x2, y2)), patch)
        assert all(len(ring) >= 3 for ring in mask.polygons())


def test_polygons_follow_each_piece_with_few_points():
    y, x = np.mgrid[:300, :400]
    disc, bar = np.hypot(x - 250, y - 150) < 90, (x < 30) & (y > 200)
    polygons = Mask.from_array((disc & (np.hypot(x - 250, y - 150) > 9)) | bar).polygons()
    assert len(polygons) == 2 and sum(map(len, polygons)) < 60
    for ring, truth in zip(polygons, (disc, bar), strict=True):
        assert (filled([ring], 300, 400) ^ truth).sum() < 0.03 * truth.sum()
    assert np.concatenate(polygons).min() == 0 and np.concatenate(polygons)[:, 1].max() == 300


def test_a_match_holds_its_mask_compactly():
    mask = Mask.from_array(np.ones((200, 300), bool), (1000, 2000), (6000, 4000))
    match, bare = Match(mask.box, 0.9, mask), Match(mask.box, 0.9)
    assert match.box == (1000, 2000, 1300, 2200)
    assert match.mask.shape == (4000, 6000) and match.mask.dtype == bool and bare.mask is None
    assert (
        len(stored := pickle.dumps(match)) < 2000 and len({match, pickle.loads(stored), bare}) == 2
    )
    assert match.to_dict()["mask"]["size"] == [4000, 6000] and "mask" not in bare.to_dict()


@given(
    size=st.tuples(st.integers(1, 6000), st.integers(1, 6000)),
    shares=st.tuples(*[st.floats(0, 1)] * 4),
)
def test_every_box_lies_in_its_view(size, shares):
    corners = np.sort(np.reshape(shares, (2, 2)), axis=0) * size
    x1, y1, x2, y2 = box = to_pixels(corners.ravel(), *size)
    (left, top, right, bottom), side, span = segmenter.view_for(np.array(box, float), size)
    assert 0 <= left <= x1 < x2 <= right <= size[0] and 0 <= top <= y1 < y2 <= bottom <= size[1]
    assert side % 224 == 0 and 0 < span <= 1


def test_large_things_share_a_view_and_small_ones_have_their_own():
    def window(*box, size=(640, 480)):
        return segmenter.view_for(np.array(box, float), size).window

    assert window(0, 0, 200, 100) == window(300, 100, 400, 470) == (0, 0, 640, 480)
    assert window(300, 200, 330, 230) == (264, 164, 366, 266)
    assert window(2000, 50, 2400, 450, size=(4000, 500)) == (1700, 0, 2700, 500)


def test_specks_go_and_real_holes_and_pieces_stay():
    logits = -np.ones((60, 60))
    logits[5:35, 5:35] = logits[45:55, 45:55] = 1
    logits[10:20, 10:20] = -1
    noisy = logits.copy()
    noisy[30, 30], noisy[50, 5] = -1, 1
    assert np.array_equal(segmenter.without_specks(noisy), logits)


@pytest.mark.slow
def test_the_network_is_the_published_one(photos):
    import torch
    from transformers import Sam2Config, Sam2Model

    square, box = Image.open(photos / "astronaut.png").resize((448, 448)), [18, 12, 322, 446]
    config = Sam2Config.from_pretrained(manifest.SAM.repository)
    config.vision_config.backbone_feature_sizes = [[112, 112], [56, 56], [28, 28]]
    config.prompt_encoder_config.image_size = 448
    with torch.no_grad():
        theirs = Sam2Model.from_pretrained(manifest.SAM.repository, config=config)(
            pixel_values=torch.tensor(planes(square)), input_boxes=torch.tensor([[box]]) - 0.5
        ).pred_masks[0, 0, 2]
    for device, error in {"reference": 0.005, "cpu": 0.6}.items():
        features = load_network("sam-image", device)(**sam.image_inputs(square, 1))
        ours = sam.decode(load_network("sam-mask", device), features, np.divide(box, 448), 1)
        assert np.abs(ours - theirs.numpy()).mean() < error
        assert ((ours > 0) == (theirs.numpy() > 0)).mean() > 0.98


def test_masks_follow_real_outlines_small_ones_included(grounder, data):
    """LVIS's outlines, from its own boxes."""
    cases = [case for case in read_jsonl(data / "open-nouns-val.jsonl") if case["present"]]
    for kind, count in {"noun": 3, "small": 12}.items():
        overlaps = []
        for case in [case for case in cases if case["kind"] == kind][:count]:
            (mask,) = grounder.outline(data / case["image"], case["boxes"][:1])
            truth = coco.merge(coco.frPyObjects(case["polygons"][0], mask.height, mask.width))
            overlaps.append(coco.iou([mask.to_dict()], [truth], [0])[0, 0])
        assert np.mean(overlaps) > 0.7


def test_masks_change_nothing_else_in_an_answer(grounder, astronaut, photos):
    plain, masked = (g.find(astronaut, "a person") for g in (grounder, grounder.with_masks()))
    assert masked == grounder.add_masks(photos / "astronaut.png", plain) != plain
    assert replace(masked, matches=tuple(replace(m, rle=None) for m in masked.matches)) == plain
    mask = masked.matches[0].mask
    assert mask.shape == (512, 512) and mask[110, 225] and mask[330, 200] and not mask[40, 330]
    assert np.array_equal(masked.to_supervision().mask[0], mask)
    assert grounder.with_masks().find(astronaut, "no dogs").matches[0].mask.all()
    with pytest.raises(InputError, match="512x512 pixels, not one of 451x300"):
        grounder.add_masks(photos / "cat.png", plain)


def test_a_large_sideways_photos_mask_is_upright_and_full_size(grounder, photos, tmp_path):
    upright, exif = Image.open(photos / "astronaut.png").crop((0, 0, 400, 512)), Image.Exif()
    exif[0x0112], face = 6, np.array([150, 15, 300, 185])
    upright.resize((2400, 3072)).rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    (large,), (small,) = (
        grounder.outline(tmp_path / "a.jpg", [face * 6]),
        grounder.outline(upright, [face]),
    )
    ours, expected = large.to_array()[3::6, 3::6], small.to_array()
    assert (large.width, large.height) == (2400, 3072)
    assert (ours & expected).sum() > 0.85 * (ours | expected).sum()


def test_odd_boxes_get_a_mask_or_a_message(grounder, photos):
    boxes = [(0, 0, 1, 1), (450, 299, 460, 310), (20.4, 20.6, 20.4, 60)]
    assert all(mask.area for mask in grounder.outline(photos / "cat.png", boxes))
    assert grounder.outline(Image.new("RGB", (1, 1)), [(0, 0, 1, 1)])[0].area == 1
    with pytest.raises(InputError, match="outside the picture"):
        grounder.outline(photos / "cat.png", [(500, 0, 600, 10)])


def test_masks_without_the_picture_are_refused(grounder, cat, photos, tmp_path):
    for phrase in ("a cat", "a dog"):
        with pytest.raises(InputError, match="a stored Scene does not hold"):
            grounder.with_masks().find(Scene.from_bytes(cat.to_bytes()), phrase)
    path = Path(shutil.copy(photos / "cat.png", tmp_path))
    gone = replace(cat, image=str(path), picture=rereader(path, read_frame(path)))
    path.unlink()
    with pytest.raises(InputError, match=r"cat\.png: has changed or gone"):
        grounder.with_masks().find(gone, "a cat")


def test_without_masks_the_network_is_never_touched(grounder, cat, monkeypatch):
    monkeypatch.setattr(outlining, "_segmenter_on", None)
    assert grounder.with_masks().with_masks(False).find(cat, "a cat").matches[0].mask is None


def test_find_saves_crops_and_cuts_them_out_with_masks(cli, photos, tmp_path):
    command = "find", photos / "astronaut.png", "A person!", "a dog", "--fast", "--json", "--crops"
    photo, name = Image.open(photos / "astronaut.png"), "astronaut-a-person-1.png"
    match = cli(*command, "plain").rows[0]["matches"][0]
    assert Image.open(tmp_path / "plain" / name).tobytes() == photo.crop(match["box"]).tobytes()
    mask = Mask.from_dict(cli(*command, "cut", "--masks").rows[0]["matches"][0]["mask"])
    cut = np.asarray(Image.open(tmp_path / "cut" / name))
    assert np.array_equal(cut[cut[..., 3] == 255][:, :3], np.asarray(photo)[mask.to_array()])
    assert (cut[..., 3] == 0).mean() > 0.1 and not list((tmp_path / "cut").glob("*dog*"))
    assert cli(*command, f"cut/{name}").refused("is a file")
