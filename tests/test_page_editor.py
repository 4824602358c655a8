"""The editor of labels, in a browser: what is exported is what was on the screen."""

import json
from contextlib import ExitStack

import pytest
from browsing import assert_accessible, served
from playwright.sync_api import expect
from pycocotools import mask as coco

from veriground import LabelReview, Match
from veriground.datasets.flagged import Existing, write_flagged
from veriground.datasets.labelled import Export, Finding
from veriground.datasets.proposals import Proposal, Setup, proposals_beside, write_proposals
from veriground.web.app import create_app

CUP, SAUCER, SPOON, CAT = (
    (170, 15, 410, 300),
    (75, 90, 480, 390),
    (320, 60, 430, 330),
    (9, 9, 400, 290),
)
ODD = "<b>spoon</b>"
SIZES = {"coffee.png": (600, 400), "cat.png": (451, 300)}


def propose(review, photos, masks=False):
    """Three plates of which the model is unsure, and a cat of which it is sure."""
    plates = Finding("unsure", 0.6, [Match(box, 0.6) for box in (SAUCER, CUP, SPOON)])
    found = {
        "coffee.png": {"plate": plates},
        "cat.png": {"cat": Finding("found", 1, [Match(CAT, 1)])},
    }
    classes = {name: [name] for name in ("plate", "cup", ODD, "cat")}
    setup = Setup(photos, classes, 0.8, (0.5, 0.8), masks, Export(review.with_name("set.json")))
    proposals = [Proposal(name, SIZES[name], findings) for name, findings in found.items()]
    write_proposals(proposals_beside(review), setup, proposals)
    return review


@pytest.fixture
def review(tmp_path, photos):
    return propose(tmp_path / "set-review.jsonl", photos)


@pytest.fixture
def visit(grounder):
    with ExitStack() as stack:

        def go(page, review):
            site = stack.enter_context(served(create_app(grounder, review_files=[review])))
            page.goto(site.address)
            expect(page.locator("#review-name")).to_have_text("coffee.png")
            return site

        yield go


def press(page, name):
    page.get_by_role("button", name=name).click()


def spot(page, x, y):
    """Where a pixel of coffee.png is on the screen."""
    frame = page.locator(".sheet").bounding_box()
    return frame["x"] + x * frame["width"] / 600, frame["y"] + y * frame["height"] / 400


def drag(page, *points):
    page.mouse.move(*spot(page, *points[0]))
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*spot(page, *point), steps=2)
    page.mouse.up()


def swipe(page, start, end):
    touch = page.context.new_cdp_session(page)
    for kind, points in [("Start", [start]), ("Move", [end]), ("End", [])]:
        fingers = [dict(zip("xy", spot(page, *each), strict=True)) for each in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    page.evaluate("new Promise(requestAnimationFrame)")


def exported(page, review, name="coffee.png"):
    """The annotations of one photo, as (class, xyxy box, segmentation); None if it is left out."""
    press(page, "Export the data set")
    expect(page.locator("#export-report")).to_contain_text("Written to")
    data = json.loads(review.with_name("set.json").read_text())
    names = {each["id"]: each["name"] for each in data["categories"]}
    for image in (each for each in data["images"] if each["file_name"] == name):
        return [
            (names[row["category_id"]], (x, y, x + width, y + height), row.get("segmentation"))
            for row in data["annotations"]
            if row["image_id"] == image["id"]
            for x, y, width, height in [row["bbox"]]
        ]
    return None


def assert_objects(found, expected, slack=2):
    assert [each[0] for each in found] == [name for name, _ in expected]
    for (_, box, _), (_, wanted) in zip(found, expected, strict=True):
        assert box == pytest.approx(wanted, abs=slack)


def test_every_box_shows_and_the_mouse_corrects_each(page, visit, review):
    visit(page, review)
    expect(page.locator(".sheet .box")).to_have_count(3)
    assert exported(page, review) is None
    drag(page, (120, 300), (130, 290))
    drag(page, (490, 380), (500, 340))
    page.get_by_label("Class of 2").select_option("cup")
    press(page, "Delete 3")
    page.get_by_label("Class of new boxes").select_option(ODD)
    drag(page, (590, 10), (520, 60))
    page.reload()
    expect(page.locator(".sheet .box")).to_have_text(["1 plate", "2 cup", f"3 {ODD}"])
    press(page, "Save all 3 objects")
    expect(page.locator("#review-status")).to_contain_text("all answered")
    expected = [("plate", (85, 80, 500, 340)), ("cup", CUP), (ODD, (520, 10, 590, 60))]
    assert_objects(exported(page, review), expected)


def test_the_keyboard_corrects_and_undo_comes_back(page, visit, review):
    visit(page, review)
    page.get_by_label("Box 1").focus()
    for key in "a Tab 2 ArrowRight Shift+ArrowDown b 3 ArrowUp Delete u".split():
        page.keyboard.press(key)
    assert_accessible(page, stops=32)
    page.focus("#question")
    page.keyboard.press("n")
    expect(page.locator("#review-status")).to_contain_text("all answered")
    expected = [("plate", SAUCER), ("cup", (173, 15, 413, 303)), (ODD, (240, 157, 361, 238))]
    assert_objects(exported(page, review), expected, slack=0)
    page.keyboard.press("u")
    expect(page.locator("#unsaved")).to_contain_text("not saved")
    expect(page.locator(".sheet .box")).to_have_count(4)
    assert LabelReview(review).states()["coffee.png"] == "unsure"


def test_a_finger_moves_resizes_and_draws(phone, visit, review):
    visit(phone, review)
    swipe(phone, (120, 300), (160, 280))
    swipe(phone, (520, 370), (560, 340))
    phone.get_by_role("button", name="New box").tap()
    swipe(phone, (200, 100), (300, 200))
    phone.get_by_role("button", name="Save without the 2 unsure").tap()
    expect(phone.locator("#review-status")).to_contain_text("all answered")
    expected = [("plate", (115, 70, 560, 340)), ("plate", (200, 100, 300, 200))]
    assert_objects(exported(phone, review), expected, slack=3)
    expect(phone.locator("#review-stage")).to_be_in_viewport(ratio=0.99)
    assert_accessible(phone, stops=0)


def test_sure_labels_can_be_corrected_and_a_photo_left_out(page, visit, review):
    visit(page, review)
    page.keyboard.press("x")
    expect(page.locator("#question")).to_contain_text("Left out")
    page.select_option("#review-filter", "sure")
    expect(page.locator(".sheet .box")).to_have_text(["1 cat"])
    press(page, "Delete 1")
    press(page, "Save as empty")
    assert exported(page, review, "cat.png") == []
    assert LabelReview(review).states() == {"cat.png": "decided", "coffee.png": "excluded"}


def test_a_tab_that_is_out_of_date_saves_nothing(page, visit, review, photos, grounder):
    site = visit(page, review)
    (second := page.context.new_page()).goto(site.address)
    expect(second.locator(".sheet .box")).to_have_count(3)
    press(page, "Accept 2")
    press(page, "Save without the 2 unsure")
    expect(page.locator(".sheet .box")).to_have_count(1)
    press(second, "Save all 3 objects")
    expect(second.locator("#error")).to_contain_text("changed elsewhere")
    expect(second.locator(".sheet .box")).to_have_count(1)
    assert_objects(exported(second, review), [("plate", CUP)], slack=0)
    other = propose(review.with_name("other.jsonl"), photos)
    site.app = create_app(grounder, review_files=[other])
    press(page, "Leave photo out")
    expect(page.locator("#error")).to_contain_text("out of date")
    assert not other.exists()


def test_a_new_box_is_outlined_and_its_mask_can_be_cut(page, visit, review, photos, ellipses):
    visit(page, propose(review, photos, masks=True))
    drag(page, (500, 20), (580, 120))
    expect(page.locator(".sheet .mask")).to_have_count(1)
    press(page, "Cut from mask")
    with page.expect_response("**/mask"):
        drag(page, (490, 70), (595, 70), (595, 130), (490, 130))
    expect(page.locator(".sheet .ring")).to_have_count(0)
    press(page, "Save without the 3 unsure")
    ((_, box, outline),) = exported(page, review)
    rle = outline if isinstance(outline, dict) else coco.merge(coco.frPyObjects(outline, 400, 600))
    assert box == pytest.approx((500, 20, 580, 70), abs=2)
    assert coco.area(rle) == pytest.approx(3.14 * 40 * 50 / 2, rel=0.1)


def test_flags_show_and_their_suggestions_apply(page, visit, tmp_path, photos):
    objects = [{"class": "plate", "box": SAUCER}, {"class": "cat", "box": CUP}]
    wrong = {"kind": "class", **objects[1], "suggestion": {"class": "cup", "box": CUP}}
    missing = {"kind": "missing", "suggestion": {"class": ODD, "box": SPOON}}
    flags = [
        {"image": "coffee.png", "score": 0.9, "reason": "<i>Why"} | f for f in (wrong, missing)
    ]
    labelled = [Existing("cat.png", (451, 300), []), Existing("coffee.png", (600, 400), objects)]
    review, names = tmp_path / "flags.jsonl", ["plate", "cup", ODD, "cat"]
    write_flagged(review, photos, names, labelled, flags, Export(tmp_path / "set.json"))
    visit(page, review)
    expect(page.locator(".flags li")).to_contain_text(["<i>Why"] * 2)
    expect(page.locator(".box.suggested")).to_have_text(f"{ODD}?")
    press(page, "Make it cup")
    page.keyboard.type("fy")
    assert_objects(exported(page, review), [("plate", SAUCER), ("cup", CUP), (ODD, SPOON)], slack=0)
