"""Our SigLIP 2, in PyTorch and in 8 bits, against the transformers library."""

import random
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from tokenizers import Tokenizer
from transformers import SiglipModel

from veriground.core.maths import unit
from veriground.runtime import hub, manifest
from veriground.runtime.networks import reference_network
from veriground.runtime.siglip_text import (
    FULL,
    SiglipTextEncoder,
    layouts,
    siglip_ids,
    text_inputs,
)
from veriground.vision.siglip import CROP_GRID, GRID, WHOLE, RegionEmbedder, coverage

TEXTS = [
    "An astronaut",
    "a space helmet",
    "a photo of a red and white flag.",
    "a smiling woman in an orange suit stands next to a model of a space shuttle",
]
BOXES = np.array([[0, 0, 1, 1], [0.55, 0.67, 0.98, 1], [0, 0, 0.19, 0.55]])
"""The astronaut's photo, her helmet and the flag."""


@pytest.fixture(scope="module")
def photo(photos):
    return Image.open(photos / "astronaut.png")


@pytest.fixture(scope="module")
def tokenizer():
    return hub.read(manifest.SIGLIP, ("tokenizer.json",), Tokenizer.from_file)


@pytest.fixture(scope="module")
def published(photo, tokenizer):
    """transformers' vectors of the photo and of TEXTS, and its logit's scale and bias."""
    model = SiglipModel.from_pretrained(manifest.SIGLIP.repository)
    square = photo.resize((16 * GRID,) * 2, Image.Resampling.BILINEAR)
    pixels = torch.tensor(np.asarray(square)).permute(2, 0, 1)[None] / 127.5 - 1
    ids = torch.tensor([tokenizer.encode(text.lower()).ids for text in TEXTS])
    with torch.no_grad():
        whole = model.vision_model(pixels, interpolate_pos_encoding=True).pooler_output
        texts = model.text_model(ids).pooler_output
    logit = model.logit_scale.exp().item(), model.logit_bias.item()
    return unit(whole.numpy()), unit(texts.numpy()), logit


@pytest.fixture(scope="module")
def encoder():
    return SiglipTextEncoder()


@pytest.fixture(scope="module")
def embedder():
    return RegionEmbedder()


def cosines(a, b):
    return (np.asarray(a) * b).sum(axis=1)


def embed(embedder, picture, boxes, grid=GRID):
    with embedder.reading(picture, grid) as pooled:
        return pooled(boxes)


def test_the_reference_is_the_published_network(photo, published):
    whole, texts, logit = published
    assert cosines(embed(RegionEmbedder("reference"), photo, WHOLE), whole).min() > 0.9999
    inputs = text_inputs([siglip_ids(text) for text in TEXTS], FULL)
    ours = unit(reference_network("siglip-text")(**inputs)["embeddings"][:, 0])
    assert cosines(ours, texts).min() > 0.9999
    assert logit == pytest.approx(
        (SiglipTextEncoder.logit_scale, SiglipTextEncoder.logit_bias), 1e-4
    )


def test_the_exports_stay_close_and_tell_the_regions_apart(photo, published, encoder, embedder):
    (whole, texts, _), regions = published, embed(RegionEmbedder("reference"), photo, BOXES)
    assert cosines(regions[:1], whole).min() > 0.97
    our_regions, our_texts = embed(embedder, photo, BOXES), np.array(encoder.embed_all(TEXTS))
    assert our_regions.dtype == our_texts.dtype == np.float32
    assert cosines(our_regions, regions).min() > 0.97
    assert cosines(our_texts, texts).min() > 0.98
    logits = encoder.logit_scale * our_regions @ our_texts.T
    assert np.abs(logits - encoder.logit_scale * regions @ texts.T).mean() < 1
    assert logits[1:, 1:3].argmax(axis=1).tolist() == [0, 1]


def test_crops_are_told_apart(photos, encoder, embedder):
    crops = [Image.open(photos / "cat.png").convert("L"), Image.open(photos / "coffee.png")]
    vectors = np.vstack([embed(embedder, crop, WHOLE, CROP_GRID) for crop in crops])
    similarity = vectors @ np.transpose(encoder.embed_all(["a cat", "coffee"]))
    assert similarity.argmax(axis=1).tolist() == [0, 1]
    assert embed(embedder, crops[0], WHOLE[:0]).shape == (0, 768)


def test_a_text_has_one_vector_whatever_its_batch(encoder):
    texts = [*TEXTS, "", "dog " * 500]
    lengths = [layout.longest for layout in layouts()]
    assert {np.searchsorted(lengths, len(siglip_ids(text))) for text in texts} == {0, 1, 2}
    alone = [encoder._embed([text])[text] for text in texts]
    together = encoder._embed(texts)
    assert np.array_equal([together[text] for text in texts], alone)


def test_the_tokenizer_is_gemmas(tokenizer):
    rng = random.Random(0)
    pieces = [*"aeinorst  '-.,3é猫犬жлд🙂\U0010fffd\x00\x7f", "ing", " the ", "ball", "aaa"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(500)]
    for text in [*TEXTS, "Ein roter  Bus\n", "قطة سوداء", *texts]:
        theirs = tokenizer.encode(" ".join(text.lower().split())).ids
        assert siglip_ids(text) == theirs[: theirs.index(1) + 1]


def test_odd_texts_are_cut_or_read_as_plain_text():
    assert siglip_ids("a " * 10**5)[62:] == [siglip_ids("a a")[1], 1]
    assert siglip_ids("a <eos> <pad>").count(1) == 1 and 0 not in siglip_ids("<pad>")
    assert siglip_ids("\udcff") == siglip_ids("?")


@pytest.mark.parametrize(
    ("box", "shares"),
    [
        ([0, 0, 1, 1], [1, 1, 1, 1]),
        ([0.25, 0, 1, 0.5], [0.5, 1, 0, 0]),
        ([-1, 0.5, 0.5, 2], [0, 0, 1, 0]),
        ([0.7, 0.2, 0.7, 0.2], [0, 1e-6, 0, 0]),
        ([1, 1, 1, 1], [0, 0, 0, 1e-6]),
    ],
    ids=["whole", "part of a patch", "over the edge", "a point", "the far corner"],
)
def test_a_box_weighs_each_patch_by_the_share_that_it_covers(box, shares):
    assert coverage(np.array([box]), 2)[0] == pytest.approx(shares, rel=1e-3)


def test_a_later_run_needs_neither_pytorch_nor_the_hub_client_nor_tokenizers(encoder):
    encoder.embed("a cat")
    program = """
import sys
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.vision.siglip import RegionEmbedder
RegionEmbedder(), SiglipTextEncoder()
assert "onnxruntime" not in sys.modules
SiglipTextEncoder().embed("a cat")
assert not {"torch", "huggingface_hub", "tokenizers"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
