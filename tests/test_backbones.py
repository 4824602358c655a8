import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AutoModel, AutoTokenizer, ResNetConfig, ResNetModel

from veriground import InputError
from veriground.core.maths import unit
from veriground.media.images import read_frame
from veriground.research.heat.backbones import Backbone, BackboneEncoder, unpacked
from veriground.runtime import manifest
from veriground.runtime.networks import reference_network
from veriground.runtime.text import PlainTextEncoder
from veriground.vision.inputs import planes


@pytest.fixture(scope="module")
def photo(photos):
    return Image.open(photos / "astronaut.png")


def features(backbone, photo):
    return reference_network(backbone.blueprint())(**backbone.inputs(photo))["features"][0]


@pytest.mark.parametrize("blocks", ["basic", "bottleneck", "microsoft/resnet-50"])
def test_dilation_gives_an_eighth_and_keeps_the_plain_networks_values(photo, tmp_path, blocks):
    source = blocks if "/" in blocks else str(tmp_path)
    if source != blocks:
        torch.manual_seed(0)
        widths = [8, 16, 24, 32] if blocks == "basic" else [16, 32, 48, 64]
        shape = {"embedding_size": 8, "hidden_sizes": widths, "depths": [1, 2, 3, 2]}
        ResNetModel(ResNetConfig(layer_type=blocks, **shape)).save_pretrained(source)
    backbone = Backbone.open(source, 96)
    with torch.no_grad():
        plain = ResNetModel.from_pretrained(source)(torch.tensor(backbone.inputs(photo)["pixels"]))
    ours = features(backbone, photo).reshape(12, 12, -1)
    assert np.allclose(ours[::4, ::4], plain.last_hidden_state[0].permute(1, 2, 0), atol=2e-3)
    assert not np.allclose(ours[0, 0], ours[1, 1])


def test_dinov2_is_the_published_network(photo):
    backbone, square = Backbone.open("facebook/dinov2-small", 518), photo.resize((518, 518))
    with torch.no_grad():
        theirs = AutoModel.from_pretrained(backbone.source)(torch.tensor(planes(square)))
    assert np.allclose(features(backbone, square), theirs.last_hidden_state[0, 1:], atol=0.02)


@pytest.mark.parametrize(
    "source", ["microsoft/resnet-50", manifest.DETR.repository, "facebook/dinov2-small"]
)
def test_the_export_agrees_with_pytorch(photo, photos, source):
    backbone = Backbone.open(source, 168).measured([photo, Image.open(photos / "coffee.png")])
    quick = unpacked(BackboneEncoder(backbone, False).encode(read_frame(photo)), "features")
    assert (unit(quick) * unit(features(backbone, photo))).sum(axis=1).mean() > 0.9


def test_minilm_is_the_published_network():
    name = manifest.MINILM.repository
    with torch.no_grad():
        ids = AutoTokenizer.from_pretrained(name)("A teddy bear", return_tensors="pt")
        theirs = AutoModel.from_pretrained(name)(**ids).last_hidden_state[0].mean(0).numpy()
    assert PlainTextEncoder().word("A teddy bear") @ unit(theirs) > 0.99


def test_other_networks_are_refused():
    with pytest.raises(InputError, match="must be a ResNet"):
        Backbone.open(manifest.MINILM.repository, 224)
