"""Answers on a picture, with no network."""

import numpy as np
import pytest
from PIL import Image, ImageColor

from veriground import Evidence, Mask, Match, Result
from veriground.core.drawing import FALSE, PALETTE
from veriground.core.result import draw

GRAY = (128, 128, 128)


def answer(phrase, *matches, false=None, size=(400, 300)):
    span = (phrase.index(false), phrase.index(false) + len(false)) if false else None
    evidence = (Evidence(false, span, "colour", False, 0.1),) * bool(false)
    verdict, box = ("found", matches[0].box) if matches else ("absent", None)
    failed = (false,) * bool(false)
    return Result(None, *size, phrase, verdict, 0.5, box, matches, box, failed, (), "", evidence)


def has(pixels, colour):
    return (np.asarray(pixels) == ImageColor.getrgb(colour)).all(axis=-1)


@pytest.mark.parametrize("size", [(1, 1), (40, 30), (400, 300), (3000, 100), (100, 3000)])
@pytest.mark.parametrize("count", [1, 40])
def test_the_legend_hides_nothing(size, count):
    results = [answer("a green café", false="green", size=size)] * count
    drawn = np.asarray(draw(results, Image.new("RGB", size, GRAY)))
    assert (drawn[: size[1], : size[0]] == GRAY).all() and len(drawn) > size[1] + 12 * count
    assert has(drawn[size[1] :], FALSE).any()


def test_a_false_word_at_the_end_of_a_long_phrase_shows():
    result = answer("a man " + "next to a very large tree " * 12 + "in green", false="green")
    legend = np.asarray(result.draw(Image.new("RGB", (400, 300))))[300:]
    assert has(legend[-30:], FALSE).any() and not has(legend[30:-30], FALSE).any()


def test_phrases_that_find_one_box_all_show():
    results = [answer(phrase, Match((50, 50, 200, 200), 0.9)) for phrase in ("a", "b", "c")]
    row = np.asarray(draw(results, Image.new("RGB", (400, 300), GRAY)))[120]
    assert all(has(row, ink).sum() >= 2 for ink in PALETTE[:3])


@pytest.mark.parametrize("scale", [1, 2])
def test_a_mask_is_tinted_and_cut_out_on_a_picture_of_any_size(scale):
    y, x = np.mgrid[:300, :400]
    disc = Mask.from_array(np.hypot(x - 200, y - 150) < 60)
    result = answer("a disc", Match((145, 85, 265, 215), 0.9, disc))
    photo = Image.new("RGB", (400 * scale, 300 * scale), GRAY)
    drawn = result.draw(photo, legend=False)
    red, green, _ = drawn.getpixel((200 * scale, 150 * scale))
    assert drawn.size == photo.size and green > red + 30
    assert drawn.getpixel((255 * scale, 95 * scale)) == GRAY
    (crop,) = result.crops(photo)
    assert crop.size == (124 * scale, 130 * scale) and crop.getpixel((0, 0))[3] == 0
    assert np.asarray(crop)[..., 3].sum() / 255 == pytest.approx(disc.area * scale**2, rel=0.01)
