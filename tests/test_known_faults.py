"""Faults that people report of other grounding tools, each on real photos."""

import numpy as np
import pytest
from helpers import overlap, read_jsonl
from PIL import Image, ImageOps

from veriground.core.boxes import areas, as_boxes, centres, iou
from veriground.datasets.coco import read_coco


def boxes_of(photo, name):
    return as_boxes([box for each, box in photo.objects if each == name])


def test_a_blank_picture_holds_no_person(grounder):
    result = grounder.find(Image.new("RGB", (640, 480), "white"), "a person")
    assert (result.verdict, result.failed) == ("absent", ("person",))


def test_a_dog_is_no_bear(grounder, data):
    cases = read_jsonl(data / "flickr-locate-val.jsonl")
    images = sorted({case["image"] for case in cases if case["phrase"].lower() == "a brown dog"})
    assert len(images) >= 4
    for image in images[:4]:
        scene = grounder.encode(data / image)
        assert grounder.find(scene, "a dog").verdict == "found"
        assert grounder.find(scene, "a bear").failed == ("bear",)


def test_empty_hands_hold_no_umbrella(grounder, astronaut):
    result = grounder.find(astronaut, "person holding an umbrella")
    assert (result.verdict, result.failed) == ("absent", ("umbrella",))


def test_a_relation_gives_one_box_on_the_head_noun(grounder, coffee):
    result = grounder.find(coffee, "the cup on the table")
    assert len(result.matches) == 1
    assert overlap(result.box, grounder.find(coffee, "the cup").box) > 0.7
    assert overlap(result.box, [0, 0, coffee.width, coffee.height]) < 0.6


def test_left_follows_the_mirror(grounder, data):
    def two_clear_ones(photo, name):
        found = boxes_of(photo, name)
        return len(found) == 2 and areas(found).min() > 12_000 and iou(found, found)[0, 1] < 0.1

    pairs = [each for each in read_coco(data / "coco", "val") if two_clear_ones(each, "person")]
    assert len(pairs) >= 3
    for photo in pairs[:3]:
        image, people = Image.open(photo.path), boxes_of(photo, "person")
        left, right = people[np.argsort(centres(people)[:, 0])]
        mirrored = [image.width - right[2], right[1], image.width - right[0], right[3]]
        for picture, expected in ((image, left), (ImageOps.mirror(image), mirrored)):
            result = grounder.find(picture, "the person on the left")
            assert len(result.matches) == 1 and overlap(result.box, expected) > 0.5


@pytest.mark.parametrize(
    ("phrase", "failed"),
    [
        ("a person without an umbrella", ()),
        ("a person not wearing green", ()),
        ("a person not wearing orange", ("orange",)),
        ("a person without a face", ("face",)),
        ("a person without a suit", ("suit",)),
        ("no dogs", ()),
        ("no people", ("people",)),
    ],
)
def test_negation_is_honoured(grounder, astronaut, phrase, failed):
    result = grounder.find(astronaut, phrase)
    assert (result.verdict, result.failed) == ("absent" if failed else "found", failed)
    assert not result.unchecked


def test_a_person_in_a_space_suit_is_clearly_not_without_a_suit(grounder, astronaut):
    """The margin keeps a score near 0.5 from passing by the luck of one CPU's rounding."""
    result = grounder.find(astronaut, "a person without a suit")
    assert (result.verdict, result.failed, result.unchecked) == ("absent", ("suit",), ())
    assert min(item.score for item in result.evidence) < 0.3


def test_a_negation_that_cannot_be_checked_is_reported(fast, astronaut):
    assert "theodolite" in fast.find(astronaut, "a person without a theodolite").unchecked


def test_an_answer_does_not_depend_on_the_other_phrases(cli, photos):
    def answer(*phrases):
        rows = cli("find", photos / "astronaut.png", *phrases, "--json").rows
        return rows[phrases.index("a person in orange")]

    alone = answer("a person in orange")
    assert alone == answer("a person in orange", "a blue man")
    assert alone == answer("a blue man", "a person in orange")


def test_one_threshold_serves_common_and_rare_nouns(grounder, coffee):
    there = [grounder.find(coffee, f"a {noun}").score for noun in ("cup", "spoon", "saucer")]
    missing = [grounder.find(coffee, f"a {noun}").score for noun in ("man", "dog", "accordion")]
    assert min(there) > 0.5 > max(missing)


def test_results_carry_the_phrase_as_typed(grounder, cat):
    for phrase in ("shirt", "T-Shirt", " a  t-shirt "):
        result = grounder.find(cat, phrase)
        assert result.phrase == phrase and result.failed == (phrase.split()[-1],)


def test_the_sixtieth_word_decides(grounder, astronaut):
    start = "a person " + "who is really just there and " * 9 + "who is not wearing"
    assert len(start.split()) >= 60
    assert grounder.find(astronaut, f"{start} green").verdict == "found"
    assert grounder.find(astronaut, f"{start} orange").failed == ("orange",)


def test_a_phone_photo_is_boxed_and_drawn_upright(cli, grounder, astronaut, photos, tmp_path):
    upright, exif = Image.open(photos / "astronaut.png").crop((0, 0, 400, 512)), Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "PHONE.JPG", exif=exif, quality=95)
    (row,) = cli("find", "PHONE.JPG", "a person", "--json", "--draw", "out.jpg").rows
    assert (row["width"], row["height"]) == (400, 512)
    assert overlap(row["box"], grounder.find(astronaut, "a person").box) > 0.8
    drawn = ImageOps.exif_transpose(Image.open(tmp_path / "out.jpg"))
    assert drawn.width == 400 and 512 < drawn.height < 560  # The legend lies under the photo.
    assert np.median(np.abs(np.asarray(drawn, int)[:512] - np.asarray(upright))) < 5


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_colours_go_unchecked_on_a_grey_picture(grounder, photos, mode):
    grey = Image.open(photos / "cat.png").convert("L").convert(mode)
    result = grounder.find(grey, "a green cat")
    assert (result.verdict, result.unchecked) == ("found", ("green",))


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920)])
def test_a_box_in_a_corner_is_in_original_pixels(grounder, astronaut, photos, size):
    canvas, corner = Image.new("RGB", size, "gray"), (size[0] - 512, size[1] - 512)
    canvas.paste(Image.open(photos / "astronaut.png"), corner)
    expected = np.add(grounder.find(astronaut, "a person").box, corner * 2)
    assert overlap(grounder.find(canvas, "a person").box, expected) > 0.7


def test_a_fast_scene_does_not_lean_on_detrs_loose_boxes(fast, data):
    cases = [each for each in read_jsonl(data / "coco-counterfactual-val.jsonl") if each["present"]]
    boxes = ((fast.find(data / c["image"], c["phrase"]).closest, c["boxes"]) for c in cases[:60])
    assert sum(max(overlap(box, each) for each in truths) >= 0.5 for box, truths in boxes) >= 33


def test_a_loose_box_does_not_lend_a_neighbours_tie(grounder, data):
    scene = grounder.encode(data / "coco" / "train" / "000000151657.jpg")
    assert grounder.find(scene, "the person on the left is wearing a tie").found
    assert grounder.find(scene, "the person on the right is wearing a tie").failed == ("tie",)
