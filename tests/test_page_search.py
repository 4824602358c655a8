"""The Search page, in a real browser."""

import os
import shutil

import httpx
import pytest
from browsing import assert_accessible, served
from playwright.sync_api import expect

from veriground.collection.sketches import sketch
from veriground.collection.store import Part, Stored, opened, packed
from veriground.collection.word_scores import word_scores
from veriground.media.folders import Listed
from veriground.web.app import create_app

CATS = 23


@pytest.fixture(scope="module")
def index(photos, cat, coffee, tmp_path_factory):
    """Of many cats and one cup."""
    album, index = map(tmp_path_factory.mktemp, ("album", "index"))
    with opened(index, create=True) as store:
        store.set_fact("root", os.fsencode(album))
        for kind, scene, count in (("cat", cat, CATS), ("coffee", coffee, 1)):
            frame = Stored(None, packed(scene), word_scores(scene), sketch(scene))
            for name in (f"{kind}-{number:02}.png" for number in range(count)):
                shutil.copy(photos / f"{kind}.png", album / name)
                store.add(Part(Listed(name, 0, 0), 0, "", None), [frame])
    return index


@pytest.fixture(scope="module")
def site(grounder, index):
    with served(create_app(grounder, index)) as site:
        reply = httpx.get(f"{site.address}/v1/search?phrase=a+cat&top=1", timeout=120)
        assert reply.headers["Searched-Pictures"] == str(CATS + 1)  # It is warm now.
        yield site


def search(page, phrase):
    page.fill("#query", phrase)
    page.press("#query", "Enter")


def test_the_address_holds_the_query_its_pages_and_the_scroll(page, site):
    page.goto(f"{site.address}/#search")
    search(page, "a cat")
    hits = page.locator("#grid .hit")
    expect(hits).to_have_count(20)
    first = hits.all_inner_texts()
    page.get_by_role("button", name="Show more").click()
    expect(hits).to_have_count(CATS)
    assert hits.all_inner_texts()[:20] == first and page.url.endswith("#search?q=a+cat&top=40")
    expect(page.locator("#search-status")).to_have_text(f"{CATS} pictures found.")
    last = hits.last.get_by_role("button")
    scroll = page.evaluate("scrollTo(0, 9999), scrollY")
    assert scroll > 200
    for leave in (last, hits.last.get_by_role("link")):
        leave.click()
        page.wait_for_url(lambda url: "q=a+cat" not in url)
        page.go_back()
        page.wait_for_function(f"() => Math.abs(scrollY - {scroll}) < 40")
        expect(hits).to_have_count(CATS)
    page.reload()
    expect(hits).to_have_count(CATS)
    expect(page.locator("#query")).to_have_value("a cat")
    page.wait_for_function(f"() => Math.abs(scrollY - {scroll}) < 40")


def test_the_nearest_are_marked_and_a_hit_offers_more_like_it(phone, site):
    phone.goto(f"{site.address}/#search?q=a+cup&top=3")
    hits = phone.locator("#grid .hit")
    expect(hits).to_have_count(1)
    phone.get_by_role("button", name="Show the nearest").click()
    expect(hits).to_contain_text(["coffee-00", "Unverified", "Unverified"])
    expect(phone.locator("#nearest")).to_be_checked()
    expect(hits.last.locator(".box")).to_have_count(0)
    assert_accessible(phone, 4)
    hits.last.get_by_role("link", name="More like this").click()
    expect(phone.locator("#search-status")).to_contain_text("Like cat-")
    expect(hits).to_contain_text(["cat-"] * 20)


def test_search_without_says_what_was_ignored_or_that_nothing_was_searched(page, fast, index):
    with served(create_app(fast, index)) as site:
        page.goto(f"{site.address}/#search")
        status = page.locator("#search-status")
        for phrase, outcome in [
            ("a zorblat", 'Nothing was searched: "zorblat" cannot be checked.'),
            ("a whimsical cup", '1 picture found. Searched without "whimsical".'),
        ]:
            search(page, phrase)
            expect(status).to_contain_text("The model cannot check")
            page.get_by_role("button", name="Search without").click()
            expect(status).to_have_text(outcome)


def test_an_error_stays_on_the_search_page(page, site):
    page.goto(f"{site.address}/#search?like=999")
    expect(page.locator("#error")).to_contain_text("no such entry")
    page.get_by_role("link", name="Ask").click()
    expect(page.locator("#error")).to_be_hidden()
