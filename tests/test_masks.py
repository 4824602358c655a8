"""Masks: their encoding and polygons, and the network that draws them."""

import json
import pickle

import numpy as np
import pytest
from pycocotools import mask as coco

from veriground import Match
from veriground.core.masks import Mask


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
