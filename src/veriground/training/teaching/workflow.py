"""Adds words to a model. Each is learnt alone, so the words that it had keep their scores."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.datasets.annotations import Photo, read_json
from veriground.grounding.engine import load_model
from veriground.grounding.model import Model
from veriground.grounding.search import Searcher
from veriground.jobs.stamps import digest
from veriground.runtime.networks import choose_device
from veriground.runtime.siglip_text import SiglipTextEncoder
from veriground.runtime.text import TextEncoder
from veriground.scorers.base import FORMAT_VERSION
from veriground.training.data.scenes import encode_all
from veriground.training.pipeline import reserve
from veriground.training.settings import check_seed
from veriground.training.teaching.examples import WordExamples, find_examples
from veriground.training.teaching.open_directions import Space
from veriground.training.teaching.student import LEAST_PHOTOS, STUDENTS, Report
from veriground.vision.encoder import Encoder
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

ENOUGH_PHOTOS = 10


def _digest(photos: list[Photo], model: Model) -> str:
    said = sorted((p.path.name, sorted(p.tags or ()), [c.text for c in p.captions]) for p in photos)
    return digest(json.dumps([said, list(model.entity.nouns), list(model.attribute.kinds)]))


def _is_teachable(examples: WordExamples, scenes: Mapping[Path, Scene]) -> bool:
    """Whether enough readable photos show the word. Warns of any shortage."""
    word, count = examples.word, len(examples.hosts.keys() & scenes.keys())
    if count < LEAST_PHOTOS:
        if examples.tagged:
            log.warning('Skipped "%s": it has %d photos, and needs %d', word, count, LEAST_PHOTOS)
        return False
    if count < ENOUGH_PHOTOS:
        advice = f"{ENOUGH_PHOTOS} or more teach it better"
        log.warning('"%s" has only %d photos; %s', word, count, advice)
    if examples.role == "attribute" and len(scenes) - count < LEAST_PHOTOS:
        log.warning('"%s" has no counter-examples, and may come to mean what it is seen on', word)
    return True


def teach(
    photos: list[Photo],
    out: Path,
    weights: Path | None,
    roles: Mapping[str, str],
    seed: int,
    device: str = "auto",
) -> Iterator[Report]:
    """`roles` overrules the guess whether a label is an entity or an attribute."""
    model, device = load_model(weights), choose_device(device)
    if not isinstance(model, Model):
        raise InputError(f"{weights}: a heat-map model learns new words only by retrain")
    check_seed(seed)
    searcher = Searcher(model, TextEncoder(device), siglip=SiglipTextEncoder(device))
    new_words = find_examples(photos, searcher, roles)
    if not any(len(each.hosts) >= LEAST_PHOTOS for each in new_words):
        raise InputError(
            f"nothing to teach: no new word has {LEAST_PHOTOS} photos "
            "(veriground words lists the known ones)"
        )
    record = {"seed": seed, "roles": dict(roles), "data": _digest(photos, model)}
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        reserve(out / "lesson.json", record)
    scenes = encode_all((photo.path for photo in photos), Encoder(device))
    log.info("Read %d photos, skipped %d", len(scenes), len(photos) - len(scenes))
    if not (new_words := [each for each in new_words if _is_teachable(each, scenes)]):
        raise InputError(f"nothing to teach: no new word has {LEAST_PHOTOS} readable photos")
    reserve(out / "lesson.json", record)
    yield from _learn_all(new_words, scenes, searcher, out, seed)
    log.info("Use the new words with --weights %s", out)


def _learn_all(
    words: list[WordExamples], scenes: Mapping[Path, Scene], base: Searcher, out: Path, seed: int
) -> Iterator[Report]:
    """The report is written after each word's weights, so a word that it lists is learnt."""
    path, model, done = out / "report.json", base.model, {}
    with suppress(InputError):  # Nothing was finished, or the stop came between a part's two files.
        listed = {(row["word"], row["role"]): Report(**row) for row in read_json(path)["words"]}
        stored = Model.load(out)
        if _sizes(stored) == [size + len(listed) for size in _sizes(model)]:
            model, done = stored, listed
    assert base.model.text_vectors
    space = Space(base.model.text_vectors)
    for examples in words:
        if (key := (examples.word, examples.role)) not in done:
            true = [scenes[each] for each in sorted(scenes) if each in examples.hosts]
            false = [scenes[each] for each in sorted(scenes) if each not in examples.hosts]
            searcher = Searcher(model, base.text, siglip=base.resources.siglip)
            student = STUDENTS[examples.role](searcher, space, examples, seed)
            model, done[key] = student.learn(true, false)
            model.save(out)
            rows = [report._asdict() for report in done.values()]
            write_atomically(path, json.dumps({"version": FORMAT_VERSION, "words": rows}, indent=1))
        yield done[key]


def _sizes(model: Model) -> list[int]:
    """Each word that is taught adds one to both."""
    lessons = model.lessons.words if model.lessons else ()
    return [len(model.entity.nouns) + len(model.attribute.kinds), len(lessons)]
