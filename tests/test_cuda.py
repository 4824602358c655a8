"""The GPU path against the reference. These skip where PyTorch finds no CUDA."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from skimage import data

from veriground import Grounder
from veriground.grounding.grounder import device_of

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")

CASES = [
    (data.cat, "a cat"),
    (data.cat, "a dog"),
    (data.coffee, "a cup on the table"),
    (data.coffee, "a blue cup"),
    (data.astronaut, "a person in an orange suit"),
    (data.astronaut, "a person in a green suit"),
]


def test_auto_chooses_the_gpu():
    assert device_of(Grounder.load()) == "cuda"


@pytest.mark.parametrize("fast", [False, True])
def test_batches_in_half_precision_give_the_references_answers(fast):
    gpu, exact = (Grounder.load(device=device, fast=fast) for device in ("cuda", "reference"))
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda case: gpu.find(case[0](), case[1]), CASES * 4))
    expected = [exact.find(photo(), phrase) for photo, phrase in CASES] * 4
    assert {each.verdict for each in expected} == {"found", "absent"}
    for ours, theirs in zip(answers, expected, strict=True):
        assert (ours.verdict, ours.failed) == (theirs.verdict, theirs.failed)
        assert abs(ours.score - theirs.score) < 0.03
        assert not ours.box or np.abs(np.subtract(ours.box, theirs.box)).max() < 8
