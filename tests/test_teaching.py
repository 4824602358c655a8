import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from helpers import overlap

from veriground import Grounder
from veriground.core.boxes import areas, as_boxes
from veriground.datasets.annotations import Caption, Photo
from veriground.datasets.coco import read_coco
from veriground.datasets.flickr import read_flickr
from veriground.grounding.grounder import engine_of
from veriground.grounding.model import OPEN_PARTS, Model
from veriground.grounding.search import Searcher
from veriground.runtime.text import TextEncoder
from veriground.scorers.open.lessons import Lesson, Lessons
from veriground.training.teaching import student
from veriground.training.teaching.examples import find_examples


@pytest.fixture(scope="module")
def elephants(data):
    """Photos of one clear elephant or more, with its boxes."""
    found = [
        (photo.path, as_boxes([box for name, box in photo.objects if name == "elephant"]))
        for photo in read_coco(data / "coco", "train")
    ]
    found = [(path, boxes) for path, boxes in found if len(boxes) and areas(boxes).max() > 15_000]
    assert len(found) >= 12
    return found


def without_siglip(scene):
    """As the first release stored it."""
    return replace(scene, maps={k: v for k, v in scene.maps.items() if "siglip" not in k})


@pytest.fixture
def folder(elephants, tmp_path):
    (tmp_path / "photos" / "Zorblat").mkdir(parents=True)
    for path, _ in elephants[:8]:
        shutil.copy(path, tmp_path / "photos" / "Zorblat")
    return tmp_path / "photos"


def test_one_thing_with_a_meaningless_name_and_no_counter_examples(
    cli, folder, elephants, grounder, cat, astronaut
):
    (folder / "Zorblat" / "broken.jpg").write_bytes(b"not a photo")
    done = cli("train", folder, "--out", "my-model")
    assert done.status == 0 and "zorblat (entity)" in done.out and "counter-examples" in done.out
    assert "broken.jpg" in done.err and "Read 8 photos, skipped 1" in done.err
    assert "only 8 photos" in done.err
    model = folder.with_name("my-model")
    assert {path.suffix for path in model.iterdir()} == {".json", ".safetensors"}
    assert all(json.loads(path.read_text())["version"] == 1 for path in model.glob("*.json"))
    assert not any((model / f"{part.name}.json").exists() for part in OPEN_PARTS)
    taught = Grounder.load(model)
    unseen = [(taught.encode(path), boxes) for path, boxes in elephants[8:12]]
    for view in (lambda scene: scene, without_siglip):
        found = [(taught.find(view(scene), "a zorblat").box, boxes) for scene, boxes in unseen]
        assert sum(bool(box) and overlap(box, boxes) > 0.4 for box, boxes in found) >= 3
    assert taught.find(cat, "two zorblats").failed == ("zorblats",)
    for phrase in ("a woman in an orange suit", "an elephant", "a smiling man"):
        assert taught.find(astronaut, phrase) == grounder.find(astronaut, phrase)
    assert "zorblat" in json.loads(cli("words", "--json", "--weights", model).out)["entities"]


def test_an_attribute_is_taught_beside_an_entity_and_a_stopped_run_continues(
    cli, data, elephants, tmp_path, monkeypatch
):
    def saying(words, but):
        texts = {
            p.path: " ".join(c.text for c in p.captions)
            for p in read_flickr(data / "flickr30k", "val")
        }
        return [
            path
            for path, text in texts.items()
            if text.count(words) > 1 and but not in text and "dogs" not in text
        ]

    dark, plain = saying("black dog", but="brown")[:6], saying("brown dog", but="black")[:6]
    rows = [f"{path},sooty dog" for path in dark] + [f"{path},dog" for path in plain]
    rows += [f"{path},zorblat" for path, _ in elephants[:5]]
    (tmp_path / "tags.csv").write_text("\n".join(["image,tags", *rows]))
    whole = cli("train", "tags.csv", "--out", "a", "--json")
    assert [(row["word"], row["role"]) for row in whole.rows] == [
        ("sooty", "attribute"),
        ("zorblat", "entity"),
    ]
    assert min(row["auc"] for row in whole.rows) > 0.8
    taught = Grounder.load(tmp_path / "a")
    true, false = (taught.find(each[0], "a sooty dog") for each in (dark, plain))
    assert (true.verdict, true.unchecked, false.failed) == ("found", (), ("sooty",))

    learn, learnt = student.Student.learn, []

    def stopping(self, *scenes):
        learnt.append(self._examples.word)
        if len(learnt) == 2:
            raise KeyboardInterrupt
        return learn(self, *scenes)

    monkeypatch.setattr(student.Student, "learn", stopping)
    assert cli("train", "tags.csv", "--out", "b").status == 130
    assert cli("train", "tags.csv", "--out", "b", "--json").out == whole.out
    assert learnt == ["sooty", "zorblat", "zorblat"]
    assert all(
        path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()
        for path in (tmp_path / "a").iterdir()
    )


@pytest.mark.parametrize(
    ("tags", "caption", "roles", "expected"),
    [
        ({"theodolites"}, "", {}, [("theodolite", "entity")]),
        ({"acme widget", "dog", "red car"}, "", {}, [("acme widget", "entity")]),
        ({"red panda"}, "", {}, [("red panda", "entity")]),
        ({"rusty"}, "", {}, [("rusty", "attribute")]),
        ({"rusty car"}, "", {}, [("rusty", "attribute")]),
        ({"rusty"}, "", {"Rusty": "entity"}, [("rusty", "entity")]),
        ({"quexil dog"}, "", {"quexil": "attribute"}, [("quexil", "attribute")]),
        (set(), "A quexil man", {"quexil": "attribute"}, [("quexil", "attribute")]),
        ({"muslim", "pregnant"}, "", {}, []),
        (
            set(),
            "A man with a rusty theodolite",
            {},
            [("rusty", "attribute"), ("theodolite", "entity")],
        ),
    ],
)
def test_which_words_are_new(tmp_path, tags, caption, roles, expected):
    photo = Photo(tmp_path, (Caption(caption),), tags=frozenset(tags))
    new_words = find_examples([photo], Searcher(Model.load(), TextEncoder()), roles)
    assert [(each.word, each.role) for each in new_words] == expected


def test_names_for_people_that_no_list_has_cannot_be_taught(grounder, tmp_path):
    photo = Photo(tmp_path, tags=frozenset({"rohingya", "yazidi", "zorblat", "quexil"}))
    new_words = find_examples([photo], engine_of(grounder).searcher, {"yazidi": "attribute"})
    assert [each.word for each in new_words] == ["quexil", "zorblat"]


def test_a_taught_attribute_is_no_misspelling_and_may_be_said_of_a_person():
    model = Model.load()
    attribute = model.attribute.taught("smilng", ["person"], np.ones(512), 0)
    plan = Searcher(replace(model, attribute=attribute), TextEncoder()).plan("a smilng man")
    assert [term.word for term in plan.head.attributes] == ["smilng"] and not plan.unchecked


def test_a_real_word_can_keep_the_score_that_it_had(grounder, astronaut, tmp_path):
    """Teaching settles for that where the photos show nothing better."""
    entity, word = Model.load().entity, "theodolite"
    entity.taught(word, "thing", entity.nouns["cat"]._replace(offset=5)).save(tmp_path)
    Lessons.of({(word, "entity"): Lesson(np.ones(768), 5, share=1)}).save(tmp_path)
    box = (20, 15, 365, 510)
    taught, untaught = (g.verify(astronaut, word, box) for g in (Grounder.load(tmp_path), grounder))
    assert taught.score == untaught.score


def test_nothing_to_learn_and_a_folder_in_use_are_refused(cli, folder, tmp_path):
    (tmp_path / "empty").mkdir()
    assert cli("train", "empty", "--out", "m").refused("empty", "no photos")
    assert cli("train", folder, "--out", folder).refused("choose another folder")
    (folder / "Zorblat").rename(folder / "zebra")
    done = cli("train", folder, "--out", "m")
    assert done.status == 2 and "nothing to teach" in done.err and not (tmp_path / "m").exists()


def test_words_lists_what_can_be_checked(cli):
    printed = cli("words").out
    assert all(each in printed for each in ("entities (", "teddy bear", "woman", "navy", "holding"))
