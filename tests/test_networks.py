"""Our own descriptions of the networks, against the transformers library and against the export."""

import numpy as np
import onnx
import pytest
import torch
from onnxruntime import InferenceSession
from PIL import Image
from transformers import CLIPTokenizer, OwlViTForObjectDetection, OwlViTImageProcessor

from veriground.core.boxes import cxcywh_to_xyxy, iou
from veriground.core.maths import unit
from veriground.runtime import architectures, hub, manifest, text
from veriground.runtime.adapters import adapted
from veriground.runtime.manifest import LATE_TOKENS
from veriground.runtime.networks import Blueprint, load_network, reference_network
from veriground.runtime.onnx_ops import export
from veriground.vision import owl
from veriground.vision.detector import detector_inputs, read_detections


@pytest.fixture(scope="module")
def photo(photos):
    return Image.open(photos / "astronaut.png")


@pytest.fixture(scope="module")
def published():
    checkpoint = hub.open_checkpoint(manifest.OWL)
    return reference_network(Blueprint("owl", architectures.owl_image, lambda: checkpoint, {}))


def test_the_tokenizer_is_clips():
    theirs = CLIPTokenizer.from_pretrained(manifest.OWL.repository)
    for phrase in ("A man's T-shirt", "3 dogs, 12 cats?", "crème brûlée", "theodolite"):
        assert text.clip_tokenizer().encode(phrase).ids == theirs(phrase)["input_ids"][1:-1]


def test_owl_vit_is_the_published_network(photo, published):
    square, ids = photo.resize((768, 768)), np.array([[49406, 320, 2308, 49407]])
    scaled = (
        np.asarray(square) / 255 - OwlViTImageProcessor.image_mean
    ) / OwlViTImageProcessor.image_std
    with torch.no_grad():
        theirs = OwlViTForObjectDetection.from_pretrained(manifest.OWL.repository)(
            input_ids=torch.tensor(ids),
            pixel_values=torch.tensor(scaled).permute(2, 0, 1)[None].float(),
        )
    tokens, _ = owl.run(published, square, stretched=True)
    word = reference_network("owl-text")(ids=ids, places=np.arange(4)[None])["tokens"]
    logits = (tokens.embeddings @ unit(word[0, -1]) + tokens.shift) * tokens.scale
    assert np.abs(logits - theirs.logits[0, :, 0].numpy()).max() < 0.02
    assert (
        np.abs(tokens.boxes - cxcywh_to_xyxy(theirs.pred_boxes[0].numpy()).clip(0, 1)).max() < 0.01
    )


def test_an_adapter_keeps_rows_and_columns_and_then_adds():
    checkpoint = {"a": np.arange(12.0).reshape(3, 4), "b": np.ones(2)}
    adapter = {
        "a.rows": np.array([0, 2]),
        "a.columns": np.array([1, 3]),
        "a.up": np.array([[1.0], [2.0]]),
        "a.down": np.array([[10.0, 20.0]]),
        "a.change": np.full((2, 2), 0.5),
        "c": np.zeros(1),
    }
    weight = adapted(checkpoint.__getitem__, adapter)
    assert weight("a").tolist() == [[11.5, 23.5], [29.5, 51.5]]
    assert (weight("b").tolist(), weight("c").tolist()) == ([1, 1], [0])
    with pytest.raises(KeyError):
        weight("d")


def test_the_slim_owl_vit_finds_what_the_published_one_does(photo, published):
    words = np.stack([text.TextEncoder().word(word) for word in ("person", "helmet", "flag")])

    def best(tokens):
        logits = (words @ tokens.embeddings.T + tokens.shift) * tokens.scale
        return tokens.boxes[logits.argmax(axis=1)]

    theirs, _ = owl.look(published, photo, 432)
    ours, patches = owl.look(load_network("owl-image", "cpu"), photo)
    assert len(set(ours.cells)) == LATE_TOKENS < patches[..., 0].size
    assert iou(best(theirs), best(ours)).diagonal().min() > 0.6


def test_the_exported_owl_vit_agrees_with_pytorch(photo):
    exact, _ = owl.look(reference_network("owl-image"), photo)
    quick, _ = owl.look(load_network("owl-image", "cpu"), photo)
    shared, ours, theirs = np.intersect1d(quick.cells, exact.cells, return_indices=True)
    assert len(shared) > 0.85 * LATE_TOKENS
    assert (exact.embeddings[theirs] * quick.embeddings[ours]).sum(axis=1).mean() > 0.975


def test_the_exported_detr_agrees_with_pytorch(photo):
    inputs, people = detector_inputs(photo), []
    for network in (reference_network("detr"), load_network("detr", "cpu")):
        boxes, classes = read_detections(network(**inputs))
        assert classes[:, 0].max() > 0.9
        people.append(boxes[classes[:, 0].argmax()])
    assert np.abs(people[0] - people[1]).max() < 0.02


def test_a_text_has_one_vector_whatever_its_company():
    texts = ["cat", "a red car", "a dog", "the tall man on the left of a very long bus", "a dog"]
    alone = [text.TextEncoder().embed(texts[1]), *map(text.TextEncoder().embed, texts)]
    assert np.array_equal(text.TextEncoder().embed_all([texts[1], *texts]), alone)
    ids = np.array([[49406, *text.clip_tokenizer().encode(texts[1]).ids, 49407]])
    unpadded = reference_network("owl-text")(ids=ids, places=np.arange(ids.size)[None])["tokens"]
    assert alone[0] @ unit(unpadded[0, -1]) > 0.99


@pytest.mark.parametrize("name", ["detr", "owl-image"])
def test_half_precision_in_a_batch_agrees_with_full_precision_alone(name, photo):
    """What CUDA runs, here on the CPU.

    A value is rounded to 16 bits a few hundred times on its way, and the errors add as a random
    walk does. Mixing up the batch's two pictures would give at least six times this bound.
    """
    bound = np.sqrt(400) * np.finfo(np.float16).eps.item() / 2
    pair = [photo.resize((96, 96)), photo.rotate(90).resize((96, 96))]
    each = [
        detector_inputs(one, 9) if name == "detr" else owl.owl_inputs(one, True) for one in pair
    ]
    batch = {key: np.concatenate([one[key] for one in each]) for key in each[0]}
    half, full = reference_network(name, half=True)(**batch), reference_network(name)
    for row, one in enumerate(each):
        for key, exact in full(**one).items():
            assert half[key].dtype == np.float32 and np.isfinite(half[key]).all()
            assert np.median(np.abs(half[key][row] - exact[0])) < bound * np.abs(exact).mean()


def test_large_neighbouring_weights_do_not_saturate():
    """x86 without VNNI adds two neighbouring 8-bit products in 16 bits. Other CPUs would never show
    an overflow, so the sums are also worked out here from the exported weights."""

    def layer(ops):
        return {"y": ops.linear(ops.input("x", 3), "layer")}

    largest_safe_byte, zero_byte, input_step = 204, 128, 2 / 255
    weight = np.random.default_rng(0).uniform(0.5, 1, (16, 64)).astype(np.float32)
    weight[::2] *= -1
    graph = export(layer, {"layer.weight": weight}.__getitem__, {"layer": [-1, 1]})
    constants = map(onnx.numpy_helper.to_array, onnx.load_from_string(graph).graph.initializer)
    (stored,) = (each.astype(int) for each in constants if each.dtype == np.int8)  # (64, 16)
    assert np.abs(stored[::2] + stored[1::2]).max() * largest_safe_byte < 2**15

    # The input is a whole number of steps, so only the weights are rounded, each by at most half
    # a step. Two weights of 1 must fit the 16 bits, and no coarser step is needed than that.
    x = np.full((1, 8, 64), (largest_safe_byte - zero_byte) * input_step, np.float32)
    weight_step = 2 / (2**15 // largest_safe_byte)
    (y,) = InferenceSession(graph).run(None, {"x": x})
    assert np.abs(y - x @ weight.T).max() < x[0, 0].sum() * weight_step / 2
