"""Adds words to a model. Each is learnt alone, so the words that it had keep their scores."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from veriground.core.errors import InputError
from veriground.core.files import write_atomically
from veriground.datasets.annotations import Photo, read_json
from veriground.grounding.engines import load_model
from veriground.grounding.model import Model
from veriground.grounding.search import Searcher
from veriground.runtime.networks import choose_device
from veriground.runtime.text import TextEncoder
from veriground.scorers.base import FORMAT_VERSION
from veriground.training.data.scenes import encode_all
from veriground.training.pipeline import claim
from veriground.training.teaching.examples import Lesson, find_lessons
from veriground.training.teaching.student import LEAST_PHOTOS, PUPILS, Report
from veriground.vision.encoder import Encoder
from veriground.vision.scene import Scene

log = logging.getLogger(__name__)

ENOUGH_PHOTOS = 15


def _digest(photos: list[Photo], model: Model) -> str:
    said = sorted(
        (p.path.name, sorted(p.tags or ()), [each.text for each in p.captions]) for p in photos
    )
    return hashlib.sha256(
        json.dumps([said, list(model.entity.nouns), list(model.attribute.kinds)]).encode()
    ).hexdigest()[:16]


def _teachable(lessons: list[Lesson], scenes: Mapping[Path, Scene]) -> Iterator[Lesson]:
    for lesson in lessons:
        count = len(lesson.hosts.keys() & scenes.keys())
        if count >= LEAST_PHOTOS:
            if count < ENOUGH_PHOTOS:
                log.warning(
                    '"%s" has only %d photos; %d or more teach it better',
                    lesson.word,
                    count,
                    ENOUGH_PHOTOS,
                )
            if lesson.role == "attribute" and len(scenes) - count < LEAST_PHOTOS:
                log.warning(
                    '"%s" has no counter-examples, and may come to mean what it is seen on',
                    lesson.word,
                )
            yield lesson
        elif lesson.tagged:
            log.warning(
                'Skipped "%s": it has %d photos, and needs %d', lesson.word, count, LEAST_PHOTOS
            )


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
    if not 0 <= seed < 2**32:
        raise InputError(f"the seed must be a whole number from 0, not {seed}")
    text = TextEncoder(device)
    lessons = find_lessons(photos, Searcher(model, text), roles)
    if not any(len(each.hosts) >= LEAST_PHOTOS for each in lessons):
        raise InputError(
            f"nothing to teach: no new word has {LEAST_PHOTOS} photos "
            "(veriground words lists the known ones)"
        )
    record = {"seed": seed, "roles": dict(roles), "data": _digest(photos, model)}
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        claim(out / "lesson.json", record)
    scenes = encode_all((photo.path for photo in photos), Encoder(device))
    log.info("Read %d photos, skipped %d", len(scenes), len(photos) - len(scenes))
    if not (lessons := list(_teachable(lessons, scenes))):
        raise InputError(f"nothing to teach: no new word has {LEAST_PHOTOS} readable photos")
    claim(out / "lesson.json", record)
    yield from _learn_all(lessons, scenes, Searcher(model, text), out, seed)
    log.info("Use the new words with --weights %s", out)


def _learn_all(
    lessons: list[Lesson], scenes: Mapping[Path, Scene], base: Searcher, out: Path, seed: int
) -> Iterator[Report]:
    """The report is written after each word's weights, so a word that it lists is learnt."""
    path, model, done = out / "report.json", base.model, {}
    with suppress(InputError):  # Nothing was finished, or the stop came between a part's two files.
        listed = {(row["word"], row["role"]): Report(**row) for row in read_json(path)["words"]}
        stored = Model.load(out)
        if _size(stored) == _size(model) + len(listed):
            model, done = stored, listed
    for lesson in lessons:
        if (key := (lesson.word, lesson.role)) not in done:
            true, false = (
                [scenes[each] for each in sorted(scenes) if (each in lesson.hosts) == side]
                for side in (True, False)
            )
            pupil = PUPILS[lesson.role](Searcher(model, base.text), lesson, seed)
            model, done[key] = pupil.learn(true, false)
            model.save(out)
            rows = [report._asdict() for report in done.values()]
            write_atomically(path, json.dumps({"version": FORMAT_VERSION, "words": rows}, indent=1))
        yield done[key]


def _size(model: Model) -> int:
    return len(model.entity.nouns) + len(model.attribute.kinds)
