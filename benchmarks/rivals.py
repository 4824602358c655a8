"""Other grounding models, as transformers runs them, at their own default input sizes."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

from veriground.runtime import manifest, text
from veriground.runtime.cores import usable_cores
from veriground.vision.inputs import planes

Ask = Callable[[Path, str], object]


def _load(kind: Any, repository: str, config: Any) -> tuple[Any, str]:
    """Random weights take the same time as real ones."""
    try:
        return kind.from_pretrained(repository, use_safetensors=True).eval(), "real weights"
    except OSError:
        return kind(config).eval(), "built from its config"


def _ask(
    model: Any, device: str, size: Callable[[int, int], tuple[int, int]], ids: Callable[[str], Any]
) -> Ask:
    model.to(device)

    def ask(photo: Path, phrase: str) -> object:
        image = Image.open(photo).convert("RGB")
        pixels = torch.tensor(planes(image.resize(size(*image.size))), device=device)
        tokens = torch.tensor([ids(phrase)], device=device)
        with torch.inference_mode():
            return model(pixel_values=pixels, input_ids=tokens).pred_boxes.cpu()

    return ask


def _bert_ids(phrase: str) -> list[int]:
    return list(text._minilm_tokenizer().encode(f"{phrase}.").ids)


def _dino_size(width: int, height: int) -> tuple[int, int]:
    scale = min(800 / min(width, height), 1333 / max(width, height))
    return round(width * scale), round(height * scale)


def rivals(device: str = "cpu") -> dict[str, Ask]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    dino, dino_note = _load(
        transformers.GroundingDinoForObjectDetection,
        "IDEA-Research/grounding-dino-tiny",
        transformers.GroundingDinoConfig(),
    )
    second, second_note = _load(
        transformers.Owlv2ForObjectDetection,
        "google/owlv2-base-patch16-ensemble",
        transformers.Owlv2Config(vision_config={"image_size": 960, "patch_size": 16}),
    )
    first, first_note = _load(
        transformers.OwlViTForObjectDetection, manifest.OWL.repository, transformers.OwlViTConfig()
    )
    return {
        f"Grounding DINO-T ({dino_note})": _ask(dino, device, _dino_size, _bert_ids),
        f"OWLv2-B/16 ({second_note})": _ask(second, device, lambda *_: (960, 960), text.clip_ids),
        f"OWL-ViT-B/32 ({first_note})": _ask(first, device, lambda *_: (768, 768), text.clip_ids),
    }


def segmenter() -> Ask:
    """SAM 2.1 tiny on one box, which would follow a detector."""
    model = transformers.Sam2Model.from_pretrained(manifest.SAM.repository).eval()
    box = torch.tensor([[[256.0, 256, 768, 768]]])

    def ask(photo: Path, phrase: str) -> object:
        pixels = torch.tensor(planes(Image.open(photo).convert("RGB").resize((1024, 1024))))
        with torch.inference_mode():
            return model(pixel_values=pixels, input_boxes=box).pred_masks

    return ask


@contextmanager
def yoloe(python: Path, settings: Path) -> Iterator[dict[str, Ask]]:
    """Ultralytics needs torchvision and is AGPL, so it runs in the `python` of its own environment.
    It keeps its settings in the folder `settings`."""
    command = [python, Path(__file__).with_name("yoloe.py"), str(usable_cores())]
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "0", "YOLO_CONFIG_DIR": str(settings)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | offline, **pipes) as worker:

        def ask(name: str, photo: Path, phrase: str) -> object:
            print(name, file=worker.stdin, flush=True)
            return next(worker.stdout)

        yield {name: partial(ask, name) for name in json.loads(next(worker.stdout))}
