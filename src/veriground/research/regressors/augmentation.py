"""The random changes under which TransVG and SwimVG see each training picture."""

import random
import re

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from veriground.core.boxes import Array, centres
from veriground.research.regressors.canvas import Canvas, place

_PLACING = re.compile("left|right|top|bottom|middle")
_SIDES = {"left": "right", "right": "left"}
_CROP_TRIES = 20


def _cropped(image: Image.Image, box: Array, rng: random.Random) -> tuple[Image.Image, Array]:
    """The window always holds the middle of the box."""
    ratio = rng.choice((400, 500, 600)) / min(image.size)
    image = image.resize((round(image.width * ratio), round(image.height * ratio)))
    box = box * ratio
    for _ in range(_CROP_TRIES):
        size = np.array([rng.randint(384, min(side, 600)) for side in image.size])
        corner = np.array([rng.randint(0, slack) for slack in image.size - size])
        middle = centres(box)[0] - corner
        if ((middle >= 0) & (middle <= size)).all():
            window = image.crop((*corner.tolist(), *(corner + size).tolist()))
            return window, (box - np.tile(corner, 2)).clip(0, np.tile(size, 2))
    return image, box


def augmented(
    image: Image.Image, phrase: str, box: Array, side: int, mirror: bool, rng: random.Random
) -> tuple[Canvas, str, Array]:
    """`box` is (1, 4) in the picture's pixels; it comes back as fractions of the canvas."""
    if rng.random() < 0.5 and not _PLACING.search(phrase):
        image, box = _cropped(image, box, rng)
    if rng.random() < 0.8:
        changes = [ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color]
        for change in rng.sample(changes, 3):
            image = change(image).enhance(rng.uniform(0.6, 1.4))
    if mirror and rng.random() < 0.5:
        image = ImageOps.mirror(image)
        box = box[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [image.width, 0, image.width, 0]
        # TransVG's own code also turns "bright" into "bleft".
        phrase = re.sub(r"\b(left|right)", lambda match: _SIDES[match[1]], phrase)
    long = rng.choice([each for each in range(side, side - 193, -32) if each > 0])
    canvas = place(image, side, long, (rng.random(), rng.random()))
    return canvas, phrase, canvas.to_fractions(box)
