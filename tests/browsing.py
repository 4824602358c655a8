"""A real browser, and a server on a thread of the tests' own process."""

import os
import re
import shutil
import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
import uvicorn
from PIL import Image, ImageDraw

from veriground import Mask
from veriground.vision.segmenter import Segmenter

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}

_FAINT_TEXT = r"""() => {
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const linear = (c) => (c <= 10 ? c / 3294 : ((c / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const styles = (each) => (each ? [getComputedStyle(each), ...styles(each.parentElement)] : []);
  const hasText = (each) => [...each.childNodes].some((node) => node.data?.trim());
  const shown = [...document.querySelectorAll("body *")].filter((each) => each.checkVisibility());
  return shown.filter((each) => hasText(each) || each.placeholder).filter((each) => {
    const ink = channels(getComputedStyle(each, each.placeholder && "::placeholder").color);
    const grounds = styles(each).map((style) => channels(style.backgroundColor));
    const ratio = light(ink) / light(grounds.find((ground) => ground[3] !== 0));
    return styles(each).some((style) => style.opacity < 1) || Math.max(ratio, 1 / ratio) < 4.5;
  }).map((each) => each.outerHTML);
}"""
_FOCUS = """() => {
  const each = document.activeElement, { x, y, width, height } = each.getClientRects()[0];
  const isOnTop = each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  const isRinged = getComputedStyle(each).outlineStyle !== "none" && width > 8;
  const shows = isRinged && (isOnTop || each.matches(".box"));
  return each === document.body ? null : [each.outerHTML, shows];
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright  # `make test-oldest` has none.

    expect.set_options(timeout=60_000)
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    flags = "gpu quic background-networking component-update sync".split()
    with sync_playwright() as driver:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        options = {"args": [f"--disable-{flag}" for flag in flags], "chromium_sandbox": not is_root}
        yield driver.chromium.launch(executable_path=program, **options)


@contextmanager
def _tab(browser, device):
    """Fails if a tab throws, opens a dialog or asks another host for anything."""
    context, faults = browser.new_context(**device), []
    for event in ("weberror", "dialog"):
        context.on(event, lambda fault: faults.append(getattr(fault, "error", fault)))
    ours = re.compile(r"(blob:)?http://127\.0\.0\.1:|data:")
    context.on("request", lambda request: ours.match(request.url) or faults.append(request.url))
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture
def page(browser):
    with _tab(browser, DESKTOP) as tab:
        yield tab


@pytest.fixture
def phone(browser):
    with _tab(browser, PHONE) as tab:
        yield tab


@contextmanager
def served(app):
    """Yields its `address` and `app`. To the browser, setting another `app` is a restart."""

    async def latest(scope, receive, send):
        await site.app(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listening:
        site = SimpleNamespace(app=app, address=f"http://127.0.0.1:{listening.getsockname()[1]}")
        quiet = {"log_config": None, "lifespan": "off", "ws": "none"}
        server = uvicorn.Server(uvicorn.Config(latest, timeout_graceful_shutdown=1, **quiet))
        (thread := threading.Thread(target=server.run, args=([listening],))).start()
        try:
            yield site
        finally:
            server.should_exit = True
            thread.join()


def assert_accessible(page, stops):
    """All text has a contrast of 4.5:1, and the focus shows at each of so many presses of Tab."""
    assert page.evaluate(_FAINT_TEXT) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    for _ in range(stops):
        page.keyboard.press("Tab")
        element, shows = page.evaluate(_FOCUS) or ("the browser's own controls", True)
        assert shows, element


@pytest.fixture
def ellipses(monkeypatch):
    """In place of the segmenter's network, each mask is the ellipse that fills its box."""

    def outline(segmenter, picture, size, box):
        pixels = Image.new("1", size)
        ImageDraw.Draw(pixels).ellipse((box[0], box[1], box[2] - 1, box[3] - 1), 1)
        return Mask.from_array(np.asarray(pixels))

    monkeypatch.setattr(Segmenter, "outline", outline)
