import http.client
import re
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
from helpers import COMMAND, write_jsonl
from playwright.sync_api import expect

from veriground.cli.main import main
from veriground.datasets.reviews import read_items, read_review
from veriground.web.cache import Cache
from veriground.web.gate import MOST_AT_ONCE

HTML = "<img src=x onerror=alert(1)>"
PORT = re.compile(r"Open (http://\S+)")


@contextmanager
def serving(*options):
    command = *COMMAND, "serve", "--port", "0", *options
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(found[1] for line in process.stderr if (found := PORT.search(line)))
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="module")
def folder(photos, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(photos, folder / "photos")
    (folder / "photos" / "cat.png").rename(folder / "photos" / f"{HTML}.png")
    assert main(["index", str(folder / "photos"), "--out", str(folder / "index")]) == 0
    phrases = [
        {"image": "photos/coffee.png", "phrase": "a cup", "box": [170, 15, 410, 300]},
        {"image": "photos/astronaut.png", "phrase": f"a {HTML}", "original": "a person"},
    ]
    write_jsonl(
        folder / "phrases.jsonl", [{"version": 1, "present": None} | each for each in phrases]
    )
    write_jsonl(
        folder / "words.jsonl", [{"image": "photos/astronaut.png", "word": "man", "present": True}]
    )
    return folder


@pytest.fixture(scope="module")
def address(folder):
    reviews = folder / "phrases.jsonl", folder / "words.jsonl"
    with serving("--index", folder / "index", "--review", *reviews) as found:
        yield found


def find(address, image, *phrases, **options):
    files = {"image": (image.name, image.read_bytes())}
    return httpx.post(
        f"{address}/v1/find", files=files, data={"phrase": phrases}, timeout=120, **options
    )


def test_twenty_clients_get_the_answers_of_one(address, photos, grounder, cat, astronaut):
    scenes, phrases = {"cat.png": cat, "astronaut.png": astronaut}, ["a cat", "a person in green"]
    with ThreadPoolExecutor(20) as pool:
        names = list(scenes) * 10
        replies = pool.map(lambda name: find(address, photos / name, *phrases).json(), names)
        for name, reply in zip(names, replies, strict=True):
            assert reply == [
                grounder.find(scenes[name], p).to_dict() | {"image": name} for p in phrases
            ]


def test_bad_requests_get_their_cause(address, photos, tmp_path):
    (text := tmp_path / "notes.jpg").write_text("hello")
    cat, path = photos / "cat.png", {"image": str(photos / "cat.png"), "phrase": "a cat"}
    for reply, status, cause in [
        (find(address, text, "a cat"), 400, "notes.jpg: not a picture"),
        (find(address, cat), 422, "phrase"),
        (find(address, cat, "x" * 2000), 400, "1,000"),
        (httpx.post(f"{address}/v1/find", data=path), 422, "image"),
        (
            httpx.post(f"{address}/v1/clips", files={"clip": ("a.mp4", b"x")}),
            400,
            "a.mp4: not a clip",
        ),
        (
            httpx.post(f"{address}/v1/scenes/gone/find", json={"phrase": "a cat"}),
            404,
            "send it again",
        ),
        (httpx.put(f"{address}/v1/reviews/0/0", json={"present": {"a dog": True}}), 400, "a dog"),
        (find(address, cat, "a cat", headers={"Host": "elsewhere.example"}), 403, "Host"),
        (
            find(address, cat, "a cat", headers={"Origin": "http://elsewhere.example"}),
            403,
            "other sites",
        ),
    ]:
        assert reply.status_code == status and cause in reply.json()["detail"]


def begin(address, length):
    """A request whose body never comes."""
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=20)
    headers = {"Content-Length": str(length), "Content-Type": "multipart/form-data; boundary=b"}
    connection.request("POST", "/v1/find", headers=headers)
    return connection


def test_too_much_is_refused_before_it_is_read(address, photos):
    assert begin(address, 10**9).getresponse().status == 413
    endless = (b" " * 50_000 for _ in range(3))
    assert httpx.post(f"{address}/v1/scenes/x/find", content=endless).status_code == 413
    waiting = [begin(address, 1000) for _ in range(MOST_AT_ONCE)]
    time.sleep(0.5)
    refusal = begin(address, 1000).getresponse()
    assert refusal.status == 503 and refusal.headers["Retry-After"]
    for each in waiting:
        each.close()
    time.sleep(0.5)
    assert find(address, photos / "cat.png", "a cat").status_code == 200


def test_the_cache_is_bounded():
    kept = Cache(2)
    for key in "abac":
        kept.get(key, key.upper)
    assert [kept.get(key, lambda: "anew") for key in "acb"] == ["A", "C", "anew"]


def test_serve_refuses_what_it_cannot_do_safely(cli):
    assert cli("serve", "--host", "0.0.0.0").refused("needs a token")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert cli("serve", "--port", taken.getsockname()[1]).refused("cannot listen")


def ask(page, phrase):
    page.fill("#phrase", phrase)
    page.keyboard.press("Enter")
    expect(page.locator(".chosen .phrase")).to_have_text(phrase)


def test_asking_about_a_photo(page, address, folder):
    page.goto(f"{address}/#ask")
    page.set_input_files("#file", folder / "photos" / f"{HTML}.png")
    expect(page.locator("#file-name")).to_have_text(f"{HTML}.png")
    ask(page, "a cat")
    expect(page.locator("#ask-stage .box:not(.closest)")).to_have_count(1)
    ask(page, f"a 🐈 green cat {HTML}")
    expect(page.locator(".chosen .word.false").first).to_have_text("green")
    expect(page.locator(".chosen .verdict")).to_contain_text("Not there")
    page.locator(".chosen .word.false").first.hover()
    expect(page.locator("#ask-stage .heat")).to_be_visible()
    ask(page, "a balck cat underwater")
    page.locator(".chosen .word").first.hover()
    expect(page.locator(".chosen .quiet")).to_contain_text("“balck”, read as “black”,")
    expect(page.locator(".chosen .word:not(.unchecked)")).to_have_count(3)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.set_input_files("#file", folder / "words.jsonl")
    expect(page.locator("#error")).to_contain_text("words.jsonl: not a picture")


def test_a_clips_timeline_seeks(page, address, clip):
    page.goto(f"{address}/#ask")
    page.set_input_files("#file", clip)
    expect(page.locator("#file-name")).to_have_text(clip.name)
    ask(page, "a cat")
    bar = page.locator(".timeline")
    for share, boxes in ((0.1, 0), (0.4, 1), (0.9, 0)):
        bar.click(position={"x": bar.bounding_box()["width"] * share, "y": 5})
        expect(page.locator("#ask-stage .box")).to_have_count(boxes)


def test_searching_and_the_api_page(page, address):
    page.goto(f"{address}/#search")
    page.fill("#query", "a gay person")
    page.keyboard.press("Enter")
    expect(page.locator("#search-status")).to_contain_text("never judged of a person")
    page.get_by_text("Search without").click()
    expect(page.locator("#grid button")).to_contain_text(["astronaut.png"])
    page.fill("#query", "a cat indoors")
    page.press("#query", "Enter")
    expect(page.locator("#grid button")).to_contain_text([f"{HTML}.png"])
    page.click("#grid button")
    expect(page.locator(".chosen .verdict")).to_contain_text("Found")
    page.goto(f"{address}/docs")
    expect(page.get_by_text("/v1/find").first).to_be_visible()


def test_a_review_by_keyboard_survives_a_restart(page, address, folder):
    page.goto(address)
    expect(page.locator("#review-stage .box")).to_be_visible()
    page.keyboard.press("y")
    expect(page.locator("#question .phrase")).to_have_text(f"a {HTML}")
    assert [each.present for each in read_items(folder / "phrases.jsonl")] == [True, None]
    page.select_option("#review-file", "1")
    expect(page.get_by_role("button", pressed=True)).to_have_text("Qman")
    for key in ("q", "w", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", pressed=True)).to_have_text("Wwoman")
    expect(page.locator("#review-status")).to_contain_text("all answered and saved")
    assert list(read_review(folder / "words.jsonl").values()) == [{"man": False, "woman": True}]

    with serving("--review", folder / "phrases.jsonl", "--token", "s3cret") as again:
        assert find(again, Path(__file__), "a cat").status_code == 401
        page.goto(again)
        page.fill("#token", "s3cret")
        page.keyboard.press("Enter")
        expect(page.locator("#review-status")).to_have_text("2 of 2; 1 answered and saved")
        page.keyboard.press("n")
        expect(page.locator("#review-status")).to_contain_text("all answered")
    assert [each.present for each in read_items(folder / "phrases.jsonl")] == [True, False]
