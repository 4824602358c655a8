"""Drops the neurons that DETR hardly uses. It needs no training."""

import torch
from photos import Photos, normalised
from student import Student, Tensors
from torch import Tensor

from veriground.runtime import architectures, manifest
from veriground.vision.detector import sine_places
from veriground.vision.inputs import IMAGENET

WIDTHS = {"encoder": (1536, 1664, 1536, 1280, 896, 384), "decoder": (896, 896, 896, 896, 640, 512)}
"""Of 2,048 neurons in each layer."""


def _inputs(pixels: Tensor) -> Tensors:
    count, _, height, width = pixels.shape
    return {
        "pixels": normalised(pixels, IMAGENET),
        "places": torch.tensor(sine_places(width // 32, height // 32)),
        "zeros": pixels.new_zeros(count, 100, 256),
    }


def distil(photos: Photos, device: str) -> Student:
    student = Student(manifest.DETR, architectures.detr, device)
    widths = {
        f"model.{part}.layers.{layer}": width
        for part, each in WIDTHS.items()
        for layer, width in enumerate(each)
    }
    student.prune(widths, (_inputs(photos.batch(8, 200)) for _ in range(10)))
    return student
