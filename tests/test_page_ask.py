"""The Ask page, in a browser. The judging is real, but no picture is encoded again."""

import json
import re
import threading
import zipfile
from dataclasses import replace

import av
import httpx
import numpy as np
import pytest
from browsing import assert_accessible, served
from helpers import slideshow, write_clip
from PIL import Image, ImageOps
from playwright.sync_api import expect

from veriground.vision.encoder import Encoder
from veriground.web.app import create_app

CAPTION = "A cup of coffee stands on a table. There is an elephant."


@pytest.fixture
def encoders(monkeypatch, photos, cat, coffee, astronaut):
    """Each frame gets the Scene of the photo that it is most like. Lists the encoders asked."""
    asked, scenes = [], {"cat": cat, "coffee": coffee, "astronaut": astronaut}

    def sketch(image):
        return np.asarray(image.convert("RGB").crop(image.getbbox()).resize((4, 4)), float)

    sketches = {name: sketch(Image.open(photos / f"{name}.png")) for name in scenes}

    def encode(encoder, frame):
        asked.append(encoder)
        name = min(sketches, key=lambda name: abs(sketches[name] - sketch(frame.pixels)).sum())
        return replace(scenes[name], image=None)

    monkeypatch.setattr(Encoder, "encode", encode)
    return asked


@pytest.fixture
def site(grounder, encoders, ellipses):
    with served(create_app(grounder)) as site:
        yield site


def choose(page, file):
    page.set_input_files("#file", file)
    expect(page.locator("#file-name")).to_have_text(file.name)
    expect(page.locator("#ask-status")).not_to_contain_text("Reading")


def ask(page, phrase):
    page.fill("#phrase", phrase)
    page.keyboard.press("Enter")
    expect(page.locator(".chosen .phrase")).to_have_text(phrase)


def begin(page, site, file, *phrases):
    page.goto(site.address)
    choose(page, file)
    for phrase in phrases:
        ask(page, phrase)
    page.fill("#phrase", "")


def save(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save {label}").click()
    path = download.value.path()
    return path.rename(path.with_name(download.value.suggested_filename))


def test_an_answer_is_saved_as_a_picture_json_crops_and_masks(page, site, photos, grounder, cat):
    begin(page, site, photos / "cat.png", "a cat", "a dog")
    expect(page.locator("#saves button")).to_have_text(["Picture", "JSON"])
    page.locator("#answers .verdict").last.click()
    result = grounder.find(cat, "a cat")
    assert (saved := save(page, "JSON")).name == "cat-a-cat.json"
    assert json.loads(saved.read_text()) == result.to_dict() | {"image": "cat.png"}
    photo, drawn = Image.open(photos / "cat.png"), Image.open(save(page, "Picture"))
    x1, y1, x2, y2 = box = result.matches[0].box
    red, green, _ = drawn.getpixel((x1 + 1, (y1 + y2) // 2))
    assert drawn.width == photo.width and drawn.height > photo.height and green > red + 60
    assert Image.open(save(page, "Crops")).tobytes() == photo.crop(box).tobytes()
    with zipfile.ZipFile(save(page, "Masks")) as masks:
        mask, cutout = (Image.open(masks.open(name)) for name in masks.namelist())
        assert (mask.size, mask.getbbox(), cutout.mode) == (photo.size, box, "RGBA")
        assert cutout.getpixel((0, 0))[3] == 0 and cutout.size == (x2 - x1, y2 - y1)


def test_a_reload_and_back_keep_the_photo_and_its_answers(page, site, photos, grounder):
    begin(page, site, photos / "cat.png", "a cat", "a dog")
    choose(page, photos / "coffee.png")
    ask(page, "a cup")
    site.app = create_app(grounder)
    page.reload()
    expect(page.locator("#answers .phrase")).to_have_text(["a cup"])
    expect(page.locator("#ask-stage .box")).to_be_visible()
    page.go_back()
    expect(page.locator("#answers .phrase")).to_have_text(["a dog", "a cat"])
    page.goto(f"{site.address}/openapi.json")
    page.go_back()
    expect(page.locator("#file-name")).to_have_text("cat.png")
    assert page.locator("#ask-stage img").evaluate("img => img.decode().then(() => img.width)")
    ask(page, "an animal")
    page.click("#close")
    expect(page.locator("#drop")).to_be_visible()
    page.reload()
    expect(page.locator("#drop")).to_be_visible()


def test_masks_a_closer_look_and_a_caption(page, site, photos, grounder, coffee, monkeypatch):
    begin(page, site, photos / "coffee.png")
    page.check("#masks")
    ask(page, "a cup")
    x1, y1, x2, y2 = grounder.find(coffee, "a cup").matches[0].box
    corners = "path => ['x', 'y', 'width', 'height'].map((side) => path.getBBox()[side])"
    assert page.locator("#ask-stage .mask path").evaluate(corners) == [x1, y1, x2 - x1, y2 - y1]
    tiled = []
    monkeypatch.setattr(Encoder, "tiled", lambda _, scene, *rest: tiled.append(rest) or scene)
    page.check("#thorough")
    ask(page, "a spoon")
    expect(page.locator(".chosen .verdict")).to_contain_text("closer look")
    assert len(tiled) == 1
    page.check("#caption")
    ask(page, CAPTION)
    expect(page.locator(".chosen .verdict")).to_contain_text("False")
    expect(page.locator(".chosen .word.false")).to_contain_text("elephant")
    page.locator(".chosen .word.holds").first.focus()
    expect(page.locator("#ask-stage .box").first).to_be_visible()
    assert json.loads(save(page, "JSON").read_text())["claims"][-1]["verdict"] == "absent"
    assert Image.open(save(page, "Picture")).width == coffee.width


def test_the_api_checks_a_caption_and_gives_masks(site, photos):
    def post(route, **data):
        files = {"image": ("c.png", (photos / "coffee.png").read_bytes())}
        return httpx.post(f"{site.address}/v1/{route}", files=files, data=data, timeout=120)

    assert "mask" not in post("find", phrase="a cup").json()[0]["matches"][0]
    assert post("find", phrase="a cup", masks="true").json()[0]["matches"][0]["mask"]["counts"]
    first, *_, last = post("check", caption=CAPTION, masks="true").json()["claims"]
    assert first["verdict"] == "found" and "mask" in first["matches"][0]
    assert last["verdict"] == "absent" and "elephant" in CAPTION[slice(*last["span"])]
    assert [post("check", caption=" . ").status_code, post("check").status_code] == [400, 422]


def test_a_401_asks_for_the_token_and_keeps_the_work(page, site, photos, grounder):
    begin(page, site, photos / "cat.png", "a cat")
    site.app = create_app(grounder, token="s3cret")
    page.fill("#phrase", "a dog")
    page.keyboard.press("Enter")
    expect(page.locator("#login")).to_contain_text("VERIGROUND_TOKEN")
    for wrong in ("secret", "sécret😀"):
        page.fill("#token", wrong)
        with page.expect_response("**/about"):
            page.keyboard.press("Enter")
        expect(page.locator("#login-fault")).to_have_text("That token is wrong.")
    page.keyboard.press("Escape")
    page.fill("#token", " s3cret ")
    page.press("#token", "Enter")
    expect(page.locator("#answers .phrase")).to_have_text(["a dog", "a cat"])
    for header, status, says in [("bearer s3cret", 200, "index"), ("Bearer x", 401, "is wrong")]:
        reply = httpx.get(f"{site.address}/v1/about", headers={"Authorization": header})
        assert reply.status_code == status and says in reply.text


@pytest.mark.parametrize("device", ["page", "phone"])
def test_the_picture_stays_in_view_beside_ten_answers(device, request, site, photos):
    page = request.getfixturevalue(device)
    nouns = "cup dog cat car bus table spoon bird horse".split()
    begin(page, site, photos / "coffee.png", *(f"a {noun}" for noun in nouns), "no people")
    expect(page.locator(".chosen .verdict")).to_contain_text("True")
    page.locator("#answers .word").last.click()
    for each in (".chosen .phrase", "#ask-stage", "#ask-stage .box", ".legend", "#saves"):
        expect(page.locator(each)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".legend")).to_have_text(re.compile("cup.*unlikely.*likely"))
    page.focus("#another")
    assert_accessible(page, stops=36)


def test_a_double_click_asks_once_and_an_error_stays_on_its_page(page, site, photos):
    begin(page, site, photos / "cat.png")
    asked = []
    page.on("request", lambda request: request.url.endswith("/find") and asked.append(request))
    page.fill("#phrase", "a cat")
    page.dblclick("#ask-form button")
    expect(page.locator(".chosen")).to_be_visible()
    page.click("#ask-form button")
    page.fill("#phrase", "x" * 2000)
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("1,000")
    assert len(asked) == 2 and page.locator("#answers .card").count() == 1
    page.get_by_role("link", name="Search").click()
    expect(page.locator("#search")).to_be_visible()
    expect(page.locator("#error")).to_be_hidden()


@pytest.fixture
def short_clip(photos, tmp_path):
    slides = slideshow(photos, ("coffee", 3), ("cat", 3))
    return write_clip(tmp_path / "two.mp4", slides, (600, 400), options={"movflags": "faststart"})


def test_a_clip_outlives_a_restart_and_its_older_answers_show(page, site, short_clip, grounder):
    begin(page, site, short_clip, "a cat")
    site.app = create_app(grounder)
    ask(page, "a cup")
    page.reload()
    expect(page.locator("#answers .phrase")).to_have_text(["a cup", "a cat"])
    older, newer = page.locator("#answers .card").last, page.locator("#answers .card").first
    for pick, times in [(older.locator(".verdict").click, (3, 6)), (newer.focus, (0, 3))]:
        pick()
        page.wait_for_selector("video")
        assert times[0] < page.locator("video").evaluate("video => video.currentTime") < times[1]
        expect(page.locator("#ask-stage .box")).to_have_count(1)
    (interval,) = json.loads(save(page, "JSON").read_text())["intervals"]
    header, row = save(page, "Intervals").read_text().split()
    assert header == "start,end" and list(map(float, row.split(","))) == interval
    choose(page, short_clip)
    page.set_input_files("#file", short_clip)
    expect(page.locator("#answers .card")).to_have_count(0)
    assert page.input_value("#file") == ""


def test_a_replaced_clips_search_stops(page, site, short_clip, photos, encoders, monkeypatch):
    real, began, may_go_on = Encoder.encode, threading.Event(), threading.Event()

    def encode_slowly(encoder, frame):
        began.set()
        may_go_on.wait(60)
        return real(encoder, frame)

    monkeypatch.setattr(Encoder, "encode", encode_slowly)
    other = write_clip(short_clip.with_name("one.mp4"), slideshow(photos, ("cat", 2)), (600, 400))
    begin(page, site, short_clip)
    page.fill("#phrase", "a cat")
    page.keyboard.press("Enter")
    page.fill("#phrase", "")
    assert began.wait(60)
    with page.expect_event("requestfailed"):
        choose(page, other)
    may_go_on.set()
    ask(page, "a cat")
    assert len(encoders) == 2  # The first clip's second slide was never reached.
    expect(page.locator("#error")).to_be_hidden()


def test_an_unplayable_clip_and_a_cut_off_one_say_so(page, site, short_clip, photos):
    with av.open(str(old := short_clip.with_name("old.mpg")), "w") as container:
        stream = container.add_stream("mpeg2video", 25)
        picture = ImageOps.pad(Image.open(photos / "cat.png"), (640, 480))
        for frame in [av.VideoFrame.from_image(picture) for _ in range(50)] + [None]:
            container.mux(stream.encode(frame))
    begin(page, site, old, "a cat")
    expect(page.locator("#ask-notice")).to_contain_text("cannot play")
    expect(page.locator("#ask-stage .box")).to_have_count(1)
    whole = short_clip.read_bytes()
    short_clip.write_bytes(whole[: len(whole) // 2])
    choose(page, short_clip)
    ask(page, "a dog")
    expect(page.locator(".chosen .warning")).to_contain_text(re.compile(r"first 0:0\d.* of 0:06"))
