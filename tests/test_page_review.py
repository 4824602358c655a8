"""The Review page's cards, in a browser. No model is used."""

import pytest
from browsing import assert_accessible, served
from helpers import read_jsonl, write_jsonl
from playwright.sync_api import expect

from veriground.datasets.reviews import read_items, read_review
from veriground.web.app import create_app

LOOK = 350
"""Milliseconds for which a reviewer looks at a card."""


def questions(path, photos, *names):
    rows = [{"image": photos / f"{name}.png", "phrase": f"a {name}"} for name in names]
    return write_jsonl(path, [{"version": 1, "present": None} | row for row in rows])


def verdicts(path):
    return [item.present for item in read_items(path)]


def shows(page, phrase):
    expect(page.locator("#question .phrase")).to_have_text(phrase)


@pytest.fixture
def review(photos, tmp_path):
    return questions(tmp_path / "review.jsonl", photos, "cat", "coffee", "astronaut")


@pytest.fixture
def site(page, grounder, review):
    with served(create_app(grounder, review_files=[review])) as site:
        page.goto(site.address)
        shows(page, "a cat")
        yield site


def test_a_double_click_or_a_bouncing_key_answers_one_card(page, site, review):
    page.get_by_role("button", name="Still plausible").hover()
    for count, phrase in [(1, "a coffee"), (2, "a coffee")]:
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        shows(page, phrase)
        page.wait_for_timeout(LOOK)
    assert verdicts(review) == [True, None, None]
    page.keyboard.type("nn")
    shows(page, "a astronaut")
    page.wait_for_timeout(LOOK)
    assert verdicts(review) == [True, False, None]


def test_undo_takes_back_the_card_just_answered(page, site, review):
    for key, phrase in [("y", "a coffee"), ("n", "a astronaut")]:
        page.keyboard.press(key)
        shows(page, phrase)
        page.wait_for_timeout(LOOK)
    for phrase, left in [("a coffee", [True, None, None]), ("a cat", [None] * 3)]:
        page.keyboard.press("u")
        shows(page, phrase)
        assert verdicts(review) == left


def test_a_tab_left_open_over_a_restart_saves_nothing(page, site, review, photos, grounder):
    other = questions(review.with_name("other.jsonl"), photos, "astronaut", "cat")
    site.app = create_app(grounder, review_files=[other])
    page.keyboard.press("y")
    expect(page.locator("#error")).to_contain_text("out of date")
    shows(page, "a astronaut")
    assert verdicts(other) == [None] * 2 and verdicts(review) == [None] * 3


def test_a_cases_file_is_never_written_to(page, photos, tmp_path, grounder):
    case = {"image": photos / "cat.png", "phrase": "a cat", "present": True, "boxes": []}
    before = (cases := write_jsonl(tmp_path / "cases.jsonl", [case])).read_bytes()
    with served(create_app(grounder, review_files=[cases])) as site:
        page.goto(site.address)
        shows(page, "a cat")
        page.keyboard.press("n")
        expect(page.get_by_role("button", pressed=True)).to_contain_text("Truly false")
    assert cases.read_bytes() == before and verdicts(tmp_path / "cases.review.jsonl") == [False]


@pytest.fixture
def mined(page, cli, photos, tmp_path, grounder):
    captions = [("astronaut", "A young woman holds red ropes"), ("cat", "A boy in a blue hat")]
    rows = [{"image": photos / f"{name}.png", "caption": text} for name, text in captions]
    write_jsonl(tmp_path / "captions.jsonl", rows)
    cli("counterfactuals", "captions.jsonl", "--out", "cases.jsonl", "--mined", "mined.jsonl")
    with served(create_app(grounder, review_files=[tmp_path / "mined.jsonl"])) as site:
        page.goto(site.address)
        expect(page.locator(".captions")).to_have_text("A young woman holds red ropes")
        yield tmp_path / "mined.jsonl"


def word(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_word_card_is_finished_only_when_it_is_confirmed(page, mined, cli):
    status = page.locator("#review-status")
    word(page, "red").focus()
    page.keyboard.press("Enter")  # It presses the focused word, and confirms nothing.
    expect(word(page, "red")).to_have_attribute("aria-pressed", "false")
    page.reload()
    expect(page.locator("#unsaved")).to_contain_text("not saved")
    expect(status).to_have_text("1 of 2; 0 answered and saved")
    page.keyboard.press("Enter")
    expect(status).to_have_text("2 of 2; 1 answered and saved")
    cli("counterfactuals", "captions.jsonl", "--out", "cases.jsonl", "--review", mined)
    assert read_jsonl(mined.with_name("cases.jsonl"))[0]["phrase"].endswith("red ropes")
    page.keyboard.press("u")
    expect(status).to_have_text("1 of 2; 0 answered and saved")
    assert next(iter(read_review(mined).values()))["red"]
    assert_accessible(page, stops=36)


def test_a_second_tab_cannot_revert_the_first(page, mined):
    (second := page.context.new_page()).goto(page.url)
    word(second, "green").click()
    word(page, "red").click()
    word(page, "These are all").click()
    expect(page.locator("#review-status")).to_contain_text("1 answered")
    word(second, "These are all").click()
    expect(second.locator("#error")).to_contain_text("changed elsewhere")
    expect(word(second, "red")).to_have_attribute("aria-pressed", "false")
    words = next(iter(read_review(mined).values()))
    assert words == {"red": False, "woman": True, "young": True}
    second.keyboard.press("u")
    expect(word(second, "green")).to_have_attribute("aria-pressed", "true")
