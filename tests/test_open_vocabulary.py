"""Words that no part was trained on, judged on real photos with the shipped weights."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import overlap
from PIL import Image, ImageFilter
from skimage import data as samples

from veriground import Grounder
from veriground.core.maths import logit
from veriground.grounding import whole_phrase
from veriground.grounding.calibration import WHOLE_PHRASE
from veriground.grounding.grounder import engine_of
from veriground.language.parser import parse
from veriground.language.words import RELATIONS
from veriground.scorers.open import rivals


@pytest.mark.parametrize(
    ("photo", "true", "false", "blamed"),
    [
        ("astronaut", "a space shuttle", "a forklift", "forklift"),
        ("astronaut", "a woman in an orange suit", "a boy in an orange suit", "boy"),
        ("astronaut", "a smiling woman", "a crying woman", "crying"),
        ("astronaut", "indoors", "underwater", "underwater"),
        ("cat", "a tabby cat", "a great dane", "great dane"),
        ("cat", "un gato", "un autobús", "un autobús"),
        ("coffee", "an espresso", "a traffic cone", "traffic cone"),
        ("coffee", "a ceramic cup", "a wicker cup", "wicker"),
        ("coffee", "a wooden table", "a glass table", "glass"),
        ("coffee", "a cup on a saucer", "a cup under a saucer", "under"),
        ("coffee", "a saucer under a cup", "a saucer on a cup", "on"),
        ("coffee", "a cup of coffee", "a cup of beer", "beer"),
        ("astronaut", "a hatless woman", "a bespectacled woman", "bespectacled"),
        ("coffee", "is there a spoon?", "is there a labtop?", "labtop"),
    ],
)
def test_the_true_phrase_is_found_and_its_twins_false_word_named(
    request, grounder, photo, true, false, blamed
):
    found, absent = (grounder.find(request.getfixturevalue(photo), p) for p in (true, false))
    assert (found.verdict, found.unchecked) == ("found", ())
    assert (absent.verdict, absent.failed, absent.unchecked) == ("absent", (blamed,), ())


@pytest.mark.parametrize(
    ("noun", "active", "passive", "holds"),
    [("suit", "wearing", "worn", True), ("space shuttle", "riding", "ridden", False)],
)
def test_a_passive_gets_the_verdict_of_its_active(
    grounder, astronaut, noun, active, passive, holds
):
    phrases = f"a woman {active} a {noun}", f"a {noun} {passive} by a woman"
    assert [grounder.find(astronaut, phrase).found for phrase in phrases] == [holds, holds]


@pytest.mark.parametrize(
    "link", sorted({link: typed for typed, link in RELATIONS.items()}.values())
)
def test_every_link_can_be_asked_from_its_other_end(grounder, astronaut, link):
    result = grounder.find(astronaut, f"the flag that the woman is {link}")
    assert result.verdict in ("found", "absent")
    assert "flag" in [each.words for each in result.evidence]


@pytest.mark.parametrize(
    ("photo", "noun", "said"),
    [
        ("coffee", "cup", "levitating"),
        ("astronaut", "woman", "juggling"),
        ("cat", "cat", "digging"),
    ],
)
def test_the_denial_of_a_false_word_with_no_rivals_is_found(request, grounder, photo, noun, said):
    assert not rivals.rivals_of(said, "thing")
    scene = request.getfixturevalue(photo)
    assert not grounder.find(scene, f"a {noun} that is {said}").found
    assert grounder.find(scene, f"a {noun} that is not {said}").found


@pytest.mark.parametrize("feature", ["beard", "tattoo", "mohawk"])
def test_a_feature_that_many_lack_is_not_presumed(grounder, astronaut, feature):
    assert grounder.find(astronaut, f"a person with a {feature}").failed == (feature,)


def test_the_reason_says_what_is_seen_instead(grounder, coffee):
    result = grounder.find(coffee, "a glass table")
    assert result.reason == "There is a table, but it looks wooden, not glass."
    assert [item.seen for item in result.evidence] == ["wooden", None]


def test_the_reason_names_a_pose_of_the_body(grounder, astronaut):
    reason = grounder.find(astronaut, "a woman with her eyes closed").reason
    assert reason == "There is a woman, but they seem to have their eyes open."


@pytest.mark.parametrize("side", ["left", "right"])
def test_which_way_an_object_faces_is_unchecked(grounder, coffee, side):
    result = grounder.find(coffee, f"a cup facing {side}")
    assert (result.verdict, result.unchecked) == ("found", (f"facing {side}",))
    assert "cannot be told" in result.reason


@pytest.mark.parametrize(("step", "true", "false"), [(1, "right", "left"), (-1, "left", "right")])
def test_which_way_a_person_faces_turns_with_the_picture(grounder, step, true, false):
    scene = grounder.encode(Image.fromarray(samples.camera()[:, ::step]))
    assert grounder.find(scene, f"a man facing {true}").found
    assert grounder.find(scene, "a man facing a tripod").found
    assert grounder.find(scene, "a man facing away from a tripod").failed == ("facing away from",)
    result = grounder.find(scene, f"a man looking to the {false}")
    assert result.failed == (f"looking to the {false}",) and f"facing {true}" in result.reason


def test_a_background_is_not_the_colour_of_the_thing(grounder):
    scene = grounder.encode(samples.coins())
    assert grounder.find(scene, "coins on a dark background").verdict == "found"
    assert grounder.find(scene, "coins on a white background").failed == ("on a white background",)


def test_a_noun_that_no_part_learnt_is_boxed(grounder):
    result = grounder.find(samples.camera(), "a camcorder")
    assert result.verdict == "found" and overlap(result.box, [235, 135, 330, 200]) > 0.4


def test_a_cat_is_not_counted_as_a_second_dog(grounder, data):
    scene = grounder.encode(data / "coco" / "test" / "000000022892.jpg")
    assert grounder.find(scene, "two dogs").failed == ("two",)
    assert grounder.find(scene, "only one dog").verdict == "found"


@pytest.mark.parametrize(
    ("photo", "true", "false", "blamed"),
    [
        (130579, "a man standing", "a man lying down", "lying down"),
        (224724, "a woman outside a building", "a woman inside a building", "inside"),
        (269316, "four men, one in a red cap", "four men, one in a green hoodie", "green"),
        (269316, "men playing frisbee", "men playing tennis", "playing tennis"),
        (439426, "a hand holding a donut", "a hand holding a banana", "banana"),
    ],
)
def test_poses_places_and_members_on_coco_photos(grounder, data, photo, true, false, blamed):
    scene = grounder.encode(data / "coco" / "val" / f"{photo:012}.jpg")
    assert grounder.find(scene, true).verdict == "found"
    assert blamed in grounder.find(scene, false).failed


def test_a_bare_chest_is_no_shirt(grounder, data):
    scene = grounder.encode(data / "flickr30k" / "flickr30k-images" / "1277185009.jpg")
    assert grounder.find(scene, "a man without a shirt").verdict == "found"
    assert grounder.find(scene, "a man wearing a shirt").failed == ("shirt",)


def test_a_withheld_word_has_no_say_in_the_answer(grounder, astronaut):
    first, second = (grounder.find(astronaut, f"a {w} woman") for w in ("muslim", "diabetic"))
    assert (first.score, first.box) == (second.score, second.box)
    assert (first.unchecked, second.unchecked) == (("muslim",), ("diabetic",))


def test_a_scene_without_embeddings_says_how_to_get_them(grounder, coffee):
    old = replace(coffee, maps={k: v for k, v in coffee.maps.items() if "siglip" not in k})
    result = grounder.find(old, "a wicker cup")
    assert (result.verdict, result.unchecked) == ("found", ("wicker",))
    assert "encode it again" in result.reason


def test_fast_never_touches_siglip(monkeypatch, photos, coffee):
    from veriground.runtime import networks

    loaded, load = [], networks.load_network
    monkeypatch.setattr(networks, "load_network", lambda *a: loaded.append(a[0]) or load(*a))
    fast = Grounder.load(device="cpu", fast=True)
    for picture in (photos / "coffee.png", coffee):
        result = fast.find(picture, "a wicker cup")
        assert result.unchecked == ("wicker",) and "--fast" in result.reason
    assert "detr" in loaded and not [name for name in loaded if "siglip" in name]


@pytest.mark.parametrize(
    ("word", "kind", "some", "none"),
    [
        ("closed", "thing", {"open"}, {"shut", "closed"}),
        ("steel", "thing", {"wooden", "plastic"}, {"metal"}),
        ("running", "animal", {"standing", "swimming"}, {"running", "crouching"}),
        ("standing", "person", {"sitting", "lying"}, {"fallen"}),
        ("sitting up", "person", {"standing"}, {"sitting", "riding"}),
        ("standing", "thing", {"fallen"}, {"sitting"}),
        ("dark red", "thing", {"light red"}, {"red"}),
        ("with a striped pattern", "thing", {"plain", "floral"}, {"striped"}),
        ("unsaddled", "animal", {"saddled"}, {"unsaddled"}),
        ("neatly folded", "thing", {"open"}, {"closed"}),
        ("with arms folded", "person", {"with arms raised"}, {"with arms crossed"}),
        ("at night", "setting", {"in daylight"}, {"indoors"}),
    ],
)
def test_rivals_exclude_the_word_and_not_its_synonyms(word, kind, some, none):
    found = set(rivals.rivals_of(word, kind))
    assert some <= found and not none & found


def test_a_word_is_helped_by_its_synonyms_but_not_by_its_sisters():
    (own, *others), (steel, *_) = (rivals.sides_of(word, "thing") for word in ("metal", "steel"))
    assert own[0] == "metal" and "steel" in own and ("wooden", "wood") in [x[:2] for x in others]
    assert steel == ("steel", "metal")


@pytest.mark.parametrize(
    ("noun", "broader", "expected"),
    [("poodle", "dog", True), ("wetsuit", "suit", True), ("hot dog", "dog", False)],
)
def test_a_sort_of_a_noun_is_not_its_rival(noun, broader, expected):
    assert rivals.is_sort_of(noun, broader) == expected


def test_what_is_said_of_a_surface_is_said_of_its_thing():
    head = parse("a bottle with a red plastic body and a white cap").head
    assert [term.word for term in (*head.colours, *head.attributes)] == ["red", "plastic"]
    assert [link.thing.noun.word for link in head.links] == ["cap"]
    assert [(term.text, term.word) for term in head.identities] == [("body", "bottle")]


@pytest.mark.parametrize(
    ("photo", "true", "false"),
    [
        ("cat", "eine Katze", "ein Hund"),
        ("cat", "кошка", "лошадь"),
        ("coffee", "une tasse de café", "une bouteille de vin"),
        ("coffee", "una taza roja", "una taza azul"),
        ("astronaut", "una mujer", "un niño"),
    ],
)
def test_another_language_is_judged_by_its_gloss(request, grounder, photo, true, false):
    scene = request.getfixturevalue(photo)
    assert grounder.find(scene, true).found
    assert grounder.find(scene, false).verdict == "absent"


@pytest.mark.parametrize(
    ("photo", "true", "false"),
    [
        ("cat", "a mammal", "a vehicle"),
        ("cat", "an eye", "a wheel"),
        ("cat", "a lovely cat", "a lovely bus"),
        ("rocket", "the sky", "grass"),
    ],
)
def test_backgrounds_categories_and_parts_are_found(grounder, photo, true, false):
    scene = grounder.encode(getattr(samples, photo)())
    assert grounder.find(scene, true).found
    assert grounder.find(scene, false).verdict == "absent"


def test_big_and_small_pick_between_two_of_a_kind(grounder):
    cat, both = Image.fromarray(samples.cat()), Image.new("RGB", (720, 320), "white")
    both.paste(cat, (10, 10))
    both.paste(cat.resize((210, 140)), (495, 120))
    scene = grounder.encode(both)
    assert (
        grounder.find(scene, "the big cat").box[2]
        < 480
        < grounder.find(scene, "the small cat").box[0]
    )


def test_a_degree_picks_one_of_two_of_a_kind(grounder, fast):
    cat, both = Image.fromarray(samples.cat()), Image.new("RGB", (930, 320), "white")
    both.paste(cat, (10, 10))
    both.paste(cat.filter(ImageFilter.GaussianBlur(5)), (470, 10))
    scene = grounder.encode(both)
    sharper, blurrier = (grounder.find(scene, f"the {w} cat") for w in ("least blurry", "blurrier"))
    assert len(sharper.matches) == len(blurrier.matches) == 1
    assert sharper.box[2] < 470 and blurrier.box[0] > 460
    wrong = grounder.find(scene, "the cat on the left is the blurriest")
    assert wrong.verdict == "absent"
    assert fast.find(scene, "the blurrier cat").unchecked == ("blurrier",)


def test_a_long_phrase_is_less_sure_but_keeps_its_verdict(grounder, astronaut):
    searcher, dressed = engine_of(grounder).searcher, "a smiling woman in an orange suit"
    for phrase, verdict in ((f"{dressed} by a flag", "found"), (f"{dressed} on a horse", "absent")):
        result, plain = grounder.find(astronaut, phrase), searcher.search(astronaut, phrase).logits
        assert result.verdict == verdict
        assert 0 < logit(result.score) / plain.max() < 0.8
        assert result.score <= min(item.score for item in result.evidence)


def test_a_phrase_fits_better_whole_than_without_a_word_only_if_it_is_true(grounder, coffee):
    searcher = engine_of(grounder).searcher
    true, false = (
        whole_phrase.word_fits(
            searcher.search(coffee, f"a cup of {word} on a saucer"), searcher.resources
        )[(9, 17), "noun"]
        for word in ("espresso", "lemonade")
    )
    assert false[0] < min(true[0], 0)
    gain = searcher.calibration(coffee).evidence
    assert gain(WHOLE_PHRASE, false) < min(gain(WHOLE_PHRASE, true), 0)


def test_a_noun_must_beat_the_nouns_that_are_most_like_it(grounder, coffee):
    assert grounder.find(coffee, "an espresso cup").found
    assert not grounder.find(coffee, "a paper cup").found
    assert not grounder.find(coffee, "a measuring cup").found


def test_the_whole_picture_speaks_for_the_right_number(grounder):
    scenes = (grounder.encode(np.hstack([samples.coffee()] * count)) for count in (1, 2))
    numbers = (
        engine_of(grounder).searcher.search(each, "two cups").head.claims[-1] for each in scenes
    )
    of_one, of_two = (number.features[0, :2].sum() for number in numbers)
    assert of_one < 0 < of_two


def test_facing_is_not_asked_of_a_thing_that_the_person_has(grounder):
    scene = grounder.encode(Image.fromarray(samples.camera()))
    assert grounder.find(scene, "a man with a camera facing away from a tripod").verdict == "absent"


def test_what_shows_against_the_sky_is_under_it(grounder):
    scene = grounder.encode(samples.rocket())
    assert grounder.find(scene, "a rocket under the sky").found
    assert not grounder.find(scene, "a horse under the sky").found


def test_a_grey_photo_is_black_and_white(grounder):
    grey = grounder.encode(Image.fromarray(samples.coffee()).convert("L"))
    assert grounder.find(grey, "black and white").score > 0.99
    assert grounder.find(grey, "a colour photo").verdict == "absent"
