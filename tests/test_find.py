"""The answer and its format, on real photos with the shipped weights."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest
from helpers import overlap
from PIL import Image
from skimage import data as samples

import veriground
from veriground import Grounder, InputError, Scene
from veriground.grounding.model import Model
from veriground.runtime.text import TextEncoder

PERSON = [20, 15, 365, 512]
KEYS = (
    "image width height phrase verdict score box matches closest failed unchecked reason evidence"
)


def test_the_public_names():
    """A name that is added here must be kept for good."""
    expected = (
        "CaptionCheck CaptionClaim Evidence Fitted Grounder GroundingModel Guard Hit Hits Index "
        "IndexReport InputError LabelCheck LabelFlag LabelReport LabelReview Mask Match "
        "Outdated Prediction Result Scene VerigroundError align_captions build_index calibrate "
        "check_caption check_captions check_labels compare_audits draw_timeline evaluate "
        "find_all find_many label list_words measure_anisotropy open_model render_clip "
        "run_audit run_batch search_clip stated_encoding write_counterfactuals "
    ).split()
    assert sorted(veriground.__all__) == expected
    assert [getattr(veriground, name).__name__ for name in expected] == expected


def test_a_true_phrase_is_found(grounder, astronaut):
    result = grounder.find(astronaut, "a person in an orange suit")
    row = json.loads(json.dumps(result.to_dict()))
    assert list(row) == KEYS.split()
    assert (row["verdict"], row["failed"], row["unchecked"]) == ("found", [], [])
    assert overlap(row["box"], PERSON) > 0.8
    assert row["matches"] == [{"box": row["box"], "score": row["score"]}]
    assert [(item["words"], item["span"], item["module"]) for item in row["evidence"]] == [
        ("person", [2, 8], "entity"),
        ("orange", [15, 21], "colour"),
        ("suit", [22, 26], "entity"),
    ]


def test_a_false_person_word_is_named_with_the_one_seen(grounder):
    scene = grounder.encode(samples.camera())
    assert grounder.find(scene, "a man with a camera").verdict == "found"
    result = grounder.find(scene, "a girl with a camera")
    assert result.failed == ("girl",)
    assert (result.evidence[0].module, result.evidence[0].seen) == ("attribute", "man")


def test_a_false_colour_is_named_as_typed_with_the_one_seen(grounder, astronaut):
    result = grounder.find(astronaut, "a person in a GREEN suit")
    assert (result.verdict, result.failed) == ("absent", ("GREEN",))
    assert result.box is None and not result.matches and overlap(result.closest, PERSON) > 0.8
    assert [item.seen for item in result.evidence if not item.holds] == ["orange"]
    assert "orange" in result.reason


def test_of_a_missing_thing_only_the_noun_is_false(grounder, cat):
    assert grounder.find(cat, "a purple elephant").failed == ("elephant",)


def test_a_noun_that_fast_lacks_is_unsure_and_the_default_judges_it(grounder, fast, cat):
    assert grounder.find(cat, "a theodolite").failed == ("theodolite",)
    result = fast.find(cat, "a theodolite")
    assert (result.verdict, result.unchecked, result.box) == ("unsure", ("theodolite",), None)
    assert result.closest and "--fast" in result.reason


def test_other_unknown_words_are_listed_not_held_against_it(fast, cat):
    result = fast.find(cat, "a melancholic cat")
    assert (result.verdict, result.unchecked) == ("found", ("melancholic",))
    assert "melancholic" in str(result)


def test_only_a_really_close_word_stands_in():
    entity, text = Model.load().entity, TextEncoder()
    assert entity.stand_in("pony", text) == "horse"
    assert entity.stand_in("zebra", text) is None
    assert entity.stand_in("okapi", text) is None


def test_the_shipped_vocabulary():
    from veriground.core.coco import COCO_CLASSES

    model = Model.load()
    assert len(model.entity.nouns) > 500 and set(COCO_CLASSES) <= model.entity.nouns.keys()
    assert len(model.attribute.kinds) >= 34


def test_the_threshold_and_the_unsure_band(grounder, cat):
    score = grounder.find(cat, "a cat").score
    assert Grounder.load(threshold=1).find(cat, "a cat").verdict == "absent"
    assert Grounder.load(threshold=0).find(cat, "a bus").verdict == "found"
    assert Grounder.load(unsure=(score - 0.01, 1)).find(cat, "a cat").verdict == "unsure"
    with pytest.raises(InputError, match="threshold"):
        Grounder.load(threshold=50)


@pytest.mark.parametrize("fusion", ["paper", "product", "sum"])
def test_the_other_fusions_also_prefer_the_truth(astronaut, fusion):
    other = Grounder.load(fusion=fusion)
    true, false = (other.find(astronaut, f"a person in {each}") for each in ("orange", "green"))
    assert true.score > false.score


def test_a_scene_is_small_immutable_and_survives_storage(grounder, astronaut):
    stored = astronaut.to_bytes()
    assert len(stored) < 250_000
    assert grounder.find(Scene.from_bytes(stored), "a helmet") == grounder.find(
        astronaut, "a helmet"
    )
    with pytest.raises(FrozenInstanceError):
        astronaut.width = 1
    with pytest.raises(InputError, match="not a stored Scene"):
        Scene.from_bytes(stored[:500])
    with pytest.raises(InputError, match="another encoder"):
        grounder.find(replace(astronaut, fingerprint="other"), "a helmet")


def test_threads_get_the_same_answers(grounder, astronaut, cat):
    asked = [(scene, each) for scene in (astronaut, cat) for each in ("a red flag", "an eye")] * 4
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda pair: grounder.find(*pair), asked))
    assert together == [grounder.find(*pair) for pair in asked]


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 3000)])
def test_odd_shapes_are_answered(grounder, size):
    result = grounder.find(Image.new("RGB", size, "teal"), "a man in a red shirt")
    assert (result.verdict, result.image, result.width) == ("absent", None, size[0])


def test_fifty_megapixels_are_ordinary(grounder, photos):
    file = io.BytesIO()
    Image.open(photos / "astronaut.png").resize((7168, 7168)).save(file, "JPEG")
    assert overlap(grounder.find(file.getvalue(), "a person").box, np.multiply(PERSON, 14)) > 0.8


@pytest.mark.parametrize(
    ("phrase", "verdict", "failed"),
    [
        pytest.param("dog " * 250, "absent", {"dog"}, id="nouns"),
        pytest.param("a man with " * 90, "absent", {"man"}, id="relations"),
        pytest.param("red or " * 140 + "cat", "found", set(), id="alternatives"),
        pytest.param("cat's " * 160 + "ear", "found", set(), id="possessives"),
    ],
)
def test_the_longest_phrases_are_answered_and_longer_ones_refused(
    grounder, cat, phrase, verdict, failed
):
    result = grounder.find(cat, phrase)
    assert (result.phrase, result.verdict, set(result.failed)) == (phrase, verdict, failed)
    with pytest.raises(InputError, match="the limit is 1,000"):
        grounder.find(cat, phrase * 2)


def test_a_notebook_shows_the_phrase_as_text(grounder, cat):
    page = grounder.find(cat, 'a cat "><script>alert(1)</script>')._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page and "data:image/jpeg" in page


def test_conversion_to_supervision(grounder, cat):
    result = grounder.find(cat, "a cat")
    detections = result.to_supervision()
    assert detections.xyxy.tolist() == [list(result.box)]
    assert detections.data["class_name"].tolist() == ["a cat"]
    assert len(grounder.find(cat, "a bus").to_supervision()) == 0


def test_one_module_can_be_replaced_alone(grounder, astronaut, tmp_path):
    colour = Model.load().colour
    inverted = {
        k: -v if k.startswith(("all.1", "each.1")) else v for k, v in colour.weights.items()
    }
    type(colour)(inverted, colour.settings).save(tmp_path)
    other = Grounder.load(tmp_path)
    assert other.find(astronaut, "a helmet") == grounder.find(astronaut, "a helmet")
    phrase = "a person in an orange suit"
    assert other.find(astronaut, phrase).score < grounder.find(astronaut, phrase).score
    # Without SigLIP 2's second opinion, the module alone decides.
    assert Grounder.load(tmp_path, fast=True).find(astronaut, phrase).failed == ("orange",)


def test_bad_weights_are_named(tmp_path):
    with pytest.raises(InputError, match="holds no weights"):
        Grounder.load(tmp_path)
    Model.load().colour.save(tmp_path)
    (tmp_path / "colour.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"colour\.safetensors: damaged"):
        Grounder.load(tmp_path)
    (tmp_path / "colour.json").write_text('{"version": 99, "encoder": "", "arrays": []}')
    with pytest.raises(InputError, match="newer veriground"):
        Grounder.load(tmp_path)


def test_fast_scenes_are_smaller_and_any_grounder_reads_them(grounder, astronaut, photos):
    scene = Grounder.load(device="cpu", fast=True).encode(photos / "astronaut.png")
    assert scene.maps["patches"].size < astronaut.maps["patches"].size / 3
    assert overlap(grounder.find(scene, "a person in orange").box, PERSON) > 0.7
    assert grounder.find(scene, "a person in green").failed == ("green",)


def test_the_reference_path_gives_nearly_the_same_answer(grounder, cat, photos):
    exact = Grounder.load(device="reference").find(photos / "cat.png", "a cat")
    quick = grounder.find(cat, "a cat")
    assert abs(exact.score - quick.score) < 0.05 and overlap(exact.box, quick.box) > 0.8


def test_what_can_be_checked_of_a_phrase_is(fast, astronaut):
    unknown = fast.find(astronaut, "a person in a green dirndl")
    assert (unknown.failed, unknown.unchecked) == (("green",), ("dirndl",))
    assert [each.read_as for each in fast.find(astronaut, "a little boy").evidence] == [
        "child",
        None,
    ]
    assert [each.words for each in fast.find(astronaut, "winter clothing").evidence] == ["clothing"]
