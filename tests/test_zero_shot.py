import pytest
import torch
import transformers as library
from helpers import overlap
from PIL import Image

from veriground import Grounder, open_model
from veriground.runtime import manifest

TOWER = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


def tiny(kind, folder, dtype=torch.float32):
    """Random weights in the real classes, with the real processors."""
    if kind == "GroundingDino":
        tokenizer = library.AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
        swin = library.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]
        )
        sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 2, "num_queries": 8}
        config = library.GroundingDinoConfig(backbone_config=swin, text_config=TOWER, **sizes)
        size = {"shortest_edge": 224, "longest_edge": 448}
    else:
        tokenizer = library.AutoTokenizer.from_pretrained(manifest.OWL.repository)
        vision = TOWER | {"image_size": 64, "patch_size": 16}
        config = getattr(library, f"{kind}Config")(
            text_config=TOWER, vision_config=vision, projection_dim=16
        )
        size = {"height": 64, "width": 64}
    images = getattr(library, f"{kind}ImageProcessorPil")(size=size)
    getattr(library, f"{kind}Processor")(images, tokenizer).save_pretrained(folder)
    getattr(library, f"{kind}ForObjectDetection")(config).to(dtype).save_pretrained(folder)
    return open_model(str(folder), threshold=0)


def box_the_red(model, arguments, inputs, output):
    """Stands in for training: boxes the red patch where it lies in the network's own input."""
    pixels = inputs["pixel_values"][0]
    rows, columns = torch.nonzero(pixels[0] - pixels[1] > 1.5).T.float()
    low, high = (
        torch.stack([columns.min(), rows.min()]),
        torch.stack([columns.max(), rows.max()]) + 1,
    )
    extent = torch.tensor(pixels.shape[:0:-1]).repeat(2)
    output.pred_boxes[:] = torch.cat([(low + high) / 2, high - low]) / extent
    return output


@pytest.mark.parametrize("kind", ["OwlViT", "Owlv2", "GroundingDino"])
def test_boxes_come_back_in_original_pixels(kind, tmp_path):
    model = tiny(kind, tmp_path)
    model._detector.model.register_forward_hook(box_the_red, with_kwargs=True)
    for size, box in {(960, 540): (600, 240, 960, 540), (540, 960): (240, 600, 540, 960)}.items():
        image = Image.new("RGB", size, "gray")
        image.paste("red", box)
        alone, together = (
            model.ground(image, ["a red box", *more]) for more in ([], ["a dog. A cat"])
        )
        assert overlap(alone[0].box, box) > 0.85 and alone[0] == together[0]
    assert "limit" in model.ground(image, ["a " * 300])[0].unreadable
    assert model.embed(["a dog", "two small cats"]).shape == (2, 16)


@pytest.mark.parametrize(("kind", "dtype"), [("GroundingDino", "float16"), ("OwlViT", "bfloat16")])
def test_a_checkpoint_in_half_precision_runs(kind, dtype, tmp_path):
    model = tiny(kind, tmp_path, getattr(torch, dtype))
    assert model.ground(Image.new("RGB", (64, 48), "gray"), ["a dog"])[0].box
    assert model._detector.model.dtype == torch.float32


def test_a_real_detector_opens_the_vocabulary(fast, photos):
    photo, phrase = photos / "astronaut.png", "a rocket"
    assert fast.find(photo, "a theodolite").verdict == "unsure"
    wide = Grounder.load(entity=manifest.OWL.repository)
    scene = wide.encode(photo)
    assert wide.find(scene, "a theodolite").failed == ("theodolite",)
    assert overlap(wide.find(scene, phrase).box, (350, 0, 470, 290)) > 0.5
