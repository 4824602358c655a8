"""Search: its precision, its shortlist against `find` on every photo, and its time and memory.

usage: python benchmarks/collection.py DATA WORK classes|captions|shortlist|scale [SPLIT]

WORK keeps the indexes, which are filled from the cached Scenes that training also uses.
"""

import logging
import random
import resource
import sys
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np

from veriground import Grounder, Index
from veriground.collection.sketches import sketch
from veriground.collection.store import FILE, Part, Store, Stored, is_index, opened, packed
from veriground.collection.word_scores import word_scores
from veriground.datasets.coco import read_coco
from veriground.datasets.flickr import read_flickr
from veriground.grounding.grounder import encoder_of
from veriground.media.folders import Listed
from veriground.runtime.cores import single_blas_thread
from veriground.training.data.scenes import encode_all

PHRASES = (
    "a boat; a cat; a skateboard; a brown dog; a woman in a blue shirt; a man with a backpack; "
    "three people; a woman without glasses; a sandwich on a plate; ein Zug; a bathroom; "
    "a rusty fire hydrant; people laughing; in the rain"
).split("; ")
ENTRIES = 100_000
GROUNDER = Grounder.load()


def build(index: Path, photos: list) -> Index:
    with opened(index, create=True) as store, single_blas_thread:
        store._db.execute("PRAGMA synchronous = OFF")
        store.set_fact("root", bytes(photos[0].path.parent.absolute()))
        done = {entry.name for entry in store.entries()}
        paths = [photo.path for photo in photos if photo.path.name not in done]
        for path, scene in encode_all(paths, encoder_of(GROUNDER)).items():
            frames = [Stored(None, packed(scene), word_scores(scene), sketch(scene))]
            store.add(Part(Listed(path.name, 0, 0), 0, scene.fingerprint, None), frames)
    return Index(GROUNDER, index)


def classes(data: Path, work: Path, split: str) -> None:
    """For each class that ten photos or more have."""
    photos = read_coco(data / "coco", split)
    index = build(work / f"coco-{split}", photos)
    truths = {(photo.path.name, name) for photo in photos for name, _ in photo.objects}
    common = [name for name, count in Counter(name for _, name in truths).items() if count >= 10]
    for nearest in (False, True):
        hits = [(hit.name, n) for n in common for hit in index.search(n, 10, nearest=nearest)]
        right = sum(hit in truths for hit in hits)
        print(
            f"nearest={nearest}, {len(common)} classes: {right / len(hits):.3f} of {len(hits)} "
            f"hits are right, and {right / len(common) / 10:.3f} of the ten places"
        )


def captions(data: Path, work: Path, split: str) -> None:
    photos = read_flickr(data / "flickr30k", split)
    index, places = build(work / f"flickr-{split}", photos), []
    for photo in random.Random(0).sample(photos, len(photos)):
        names = [hit.name for hit in index.search(photo.captions[0].text, 5, nearest=True)]
        places.append(names.index(photo.path.name) if photo.path.name in names else 5)
        if len(places) % 25 == 0 or len(places) == len(photos):
            first, listed = np.mean(np.equal(places, 0)), np.mean(np.less(places, 5))
            print(f"{len(places)} queries: {first:.3f} first, {listed:.3f} in five", flush=True)


def shortlist(data: Path, work: Path, split: str) -> None:
    index, kept = build(work / f"coco-{split}", read_coco(data / "coco", split)), []
    for phrase in PHRASES:
        if best := index.search(phrase, None)[:20]:
            count = sum(hit.score >= best[-1].score for hit in index.search(phrase))
            kept.append(count / len(best))
            print(f"  {phrase}: {count} of {len(best)}")
    print(f"{np.mean(kept):.3f} of the top 20 that --all gives")


def _replicated(index: Path, larger: Path) -> None:
    """Copies of every entry. To save 19 GB, a copy reads its Scene from the original's row, and
    has only the word scores that the `PHRASES` read."""
    with patch.object(Store, "column", autospec=True, side_effect=Store.column) as column:
        for phrase in PHRASES:
            Index(GROUNDER, index).search(phrase, 1)
    keys = [(call.args[1],) for call in column.call_args_list]
    with opened(index) as source, opened(larger, create=True) as store:
        count, db = len(source.ids()), store._db
        db.execute("ATTACH ? AS small", (str(index / FILE),))
        db.executemany("REPLACE INTO words SELECT * FROM small.words WHERE word = ?", keys)
        db.executescript(f"""
            PRAGMA journal_mode = OFF;
            CREATE TEMP TABLE copies AS WITH RECURSIVE n(id) AS
                (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < {ENTRIES})
                SELECT id, (id - 1) % {count} + 1 AS original FROM n;
            CREATE INDEX temp.of_original ON copies (original);
            INSERT INTO facts SELECT * FROM small.facts;
            INSERT INTO parts (id, name, number) SELECT id, CAST(id AS BLOB), 0 FROM copies;
            INSERT INTO entries SELECT id, id, NULL FROM copies;
            INSERT INTO sketches SELECT id, sketch FROM copies JOIN small.sketches
                ON entry = original ORDER BY id;
            INSERT INTO scores SELECT word, id, score FROM small.scores JOIN copies
                ON entry = original WHERE word IN (SELECT id FROM main.words) ORDER BY word, id;
            DROP TABLE main.scenes;
            CREATE TABLE originals (entry INTEGER PRIMARY KEY, scene BLOB);
            INSERT INTO originals SELECT * FROM small.scenes;
            CREATE VIEW scenes AS SELECT id AS entry, scene FROM entries
                JOIN originals ON originals.entry = (id - 1) % {count} + 1;
        """)


def scale(data: Path, work: Path, split: str) -> None:
    """In CPU time of all threads."""
    photos = read_coco(data / "coco", split)
    build(work / f"coco-{split}", photos)
    if not is_index(larger := work / f"coco-{split}-{ENTRIES}"):
        _replicated(work / f"coco-{split}", larger)

        print("Made the index. Run it again to measure.")
        return

    def seconds(call, *arguments) -> float:
        start = time.process_time()
        call(*arguments)
        return time.process_time() - start

    index = Index(GROUNDER, larger)
    print(f"the first query: {seconds(index.search, 'a zorbing ball'):.1f} s")
    times = [seconds(index.search, phrase) for phrase in PHRASES]
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    encoding = np.mean([seconds(GROUNDER.encode, photo.path) for photo in photos[:11]][1:])
    example = seconds(index.search_like, photos[0].path)
    for phrase, each in zip([*PHRASES, "--like"], [*times, example], strict=True):
        print(f"  {phrase}: {each / encoding:.1f}")
    print(f"a photo: {encoding:.2f} s; a warm query: {np.mean(times) / encoding:.1f} photos")
    with_example = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"peak memory: {memory:.0f} MB, and {with_example:.0f} MB after --like")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    part = {"classes": classes, "captions": captions, "shortlist": shortlist, "scale": scale}
    part[sys.argv[3]](Path(sys.argv[1]), Path(sys.argv[2]), (*sys.argv, "test")[4])
