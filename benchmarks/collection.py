"""Search against `find` on every photo, its time and size, and labels against COCO's truth.

usage: python benchmarks/collection.py DATA WORK recall|timing|labels [SPLIT]

`recall` also takes `open` as its split, for phrases beyond the trained words.
WORK keeps the indexes, which are filled from the cached Scenes that training also uses.
"""

import csv
import json
import os
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from veriground import Grounder
from veriground.cli.main import main
from veriground.collection.searching import search
from veriground.collection.sketches import sketch
from veriground.collection.store import FILE, Part, Stored, is_index, opened, packed
from veriground.collection.word_scores import word_scores
from veriground.core.boxes import as_boxes, iou
from veriground.core.coco import COCO_CLASSES
from veriground.datasets.coco import read_coco
from veriground.datasets.flickr import read_flickr
from veriground.grounding.grounder import encoder_of, find_all
from veriground.jobs.stamps import stamp_of
from veriground.jobs.strictness import STRICT
from veriground.media.folders import Listed
from veriground.runtime.cores import single_blas_thread
from veriground.training.data.corpus import read_corpus
from veriground.training.data.scenes import encode_all
from veriground.training.recipes import SETS

PHRASES = {
    "val": "a dog; a bicycle; an umbrella; a bench; a black dog; a red car; a man in a red shirt; "
    "a girl in pink; a dog with a ball; a person on a horse; two dogs; a man without a hat",
    "test": "a boat; a cat; a skateboard; a child; a brown dog; a white truck; a woman in a blue "
    "shirt; a boy in a hat; a man with a backpack; a person holding a camera; three people; "
    "a dog in the water; a yellow jacket; a woman without glasses",
    "open": "a snowy mountain; a rusty fire hydrant; a person surfing; an umbrella in the rain; "
    "a sandwich on a plate; a mirror; ein Zug; a sleeping cat; a child holding something; "
    "graffiti; a bathroom; two giraffes; a man with a beard; vegetables",
}
GROUNDER = Grounder.load(threshold=STRICT)


def build(index: Path, photos: list[Path]) -> Path:
    if not is_index(index):
        scenes = encode_all(photos, encoder_of(GROUNDER))
        with opened(index, create=True) as store, single_blas_thread:
            store.set_fact("root", b"/")
            for path, scene in scenes.items():
                status = path.stat()
                file = Listed(path.resolve().as_posix()[1:], status.st_size, status.st_mtime_ns)
                frames = [Stored(None, packed(scene), word_scores(scene), sketch(scene))]
                store.add(Part(file, 0, scene.fingerprint, None), frames)
    return index


def photos_of(data: Path, split: str) -> list[Path]:
    photos = read_flickr(data / "flickr30k", split) + read_coco(data / "coco", split)
    return [photo.path for photo in photos]


def corpus_index(data: Path, work: Path) -> Path:
    train = [photo.path for photo in read_corpus(data, SETS).sample(600, 0).train]
    return build(work / "corpus", train + photos_of(data, "val") + photos_of(data, "test"))


def recall(data: Path, work: Path, split: str) -> None:
    phrases, kept = PHRASES[split].split("; "), work / f"find-{split}-{stamp_of(GROUNDER)}.json"
    with opened(corpus_index(data, work)) as store:
        if not kept.exists():
            found = defaultdict(dict)
            for entry in store.entries():
                for each in find_all(GROUNDER, store.scene(entry.id), phrases):
                    if each.verdict == "found" and not each.unchecked:
                        found[each.phrase][entry.name] = each.score
            kept.write_text(json.dumps(found))
        found, shares, count = json.loads(kept.read_text()), [], len(store.ids())
        for phrase in filter(found.get, phrases):
            best = sorted(found[phrase].values(), reverse=True)[:20]
            hits = [hit.result.score >= best[-1] for hit in search(store, GROUNDER, phrase)]
            shares.append(sum(hits) / len(best))
            print(f"  {phrase}: {sum(hits)} of {len(best)}")
    size = (work / "corpus" / FILE).stat().st_size / count / 1000
    print(f"{count} photos, {size:.1f} kB each; {np.mean(shares):.3f} of find's top 20")


def _repeated(index: Path, larger: Path) -> Path:
    if not is_index(larger):
        with opened(index) as source, opened(larger, create=True) as store:
            store.set_fact("root", b"/")
            scores = defaultdict(dict)
            query = "SELECT entry, words.word, score FROM scores JOIN words ON id = scores.word"
            for entry, word, score in source._db.execute(query):
                scores[entry][word] = score / 100
            for entry in source.entries():
                scene = source.scene(entry.id)
                frame = Stored(None, packed(scene), scores[entry.id], sketch(scene))
                for copy in range(10):
                    store.add(Part(Listed(f"{copy}/{entry.name}", 0, 0), 0, "", None), [frame])
    return larger


def timing(data: Path, work: Path, split: str) -> None:
    index = build(work / split, photos_of(data, split))
    indexes = index, _repeated(index, work / f"{split}-tenfold")
    photos, phrases = sorted((data / "coco" / "test").iterdir())[:11], PHRASES[split].split("; ")
    find_all(GROUNDER, photos[0], ["a cup"])
    start = time.perf_counter()
    for photo in photos[1:]:
        GROUNDER.encode(photo)
    encoding = (time.perf_counter() - start) / 10
    print(f"encoding a photo: {encoding:.2f} s")
    for index in indexes:
        with opened(index) as store:
            times = []
            for phrase in phrases:
                start = time.perf_counter()
                search(store, GROUNDER, phrase)
                times.append((time.perf_counter() - start) / encoding)
            command = sys.executable, "-m", "veriground", "search", index, phrases[-1]
            memory = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
            print(
                f"{len(store.ids())} entries: a query takes as long as {np.mean(times):.1f} photos "
                f"(at most {max(times):.1f}); the process {memory.ru_maxrss / 1000:.0f} MB"
            )


def _right(boxes: list, truths: list) -> int:
    overlaps, count = iou(as_boxes(boxes), as_boxes(truths)), 0
    for row in overlaps if truths else ():
        if row.max() >= 0.5:
            overlaps[:, row.argmax()], count = 0, count + 1
    return count


def labels(data: Path, work: Path, split: str) -> None:
    """An instance on a photo that is unsure counts as missed."""
    photos = {photo.path.name: photo for photo in read_coco(data / "coco", split)}
    index = build(work / f"coco-{split}", [photo.path for photo in photos.values()])
    main(["label", str(index), *COCO_CLASSES, "--format", "csv", "--out", str(work / "labels.csv")])
    found, unsure, truths = defaultdict(list), set(), defaultdict(list)
    for row in csv.DictReader((work / "labels.csv").read_text().splitlines()):
        key = Path(row["image"]).name, row["class"]
        if row["verdict"] == "found":
            found[key].append([float(row[side]) for side in ("x1", "y1", "x2", "y2")])
        unsure |= {key} if row["verdict"] == "unsure" else set()
    for photo, name, box in ((n, *each) for n, p in photos.items() for each in p.objects):
        truths[photo, name].append(box)
    answers, holders = len(photos) * len(COCO_CLASSES), Counter(name for _, name in truths)
    right = sum(_right(boxes, truths.get(key, [])) for key, boxes in found.items())
    wrong = Counter(name for _, name in found.keys() - truths.keys())
    worst = max((count / (len(photos) - holders[name]), name) for name, count in wrong.items())
    print(f"an absent class hits {wrong.total() / (answers - len(truths)):.4f}; at most {worst}")
    print(f"unsure: {len(unsure) / answers:.4f} of the answers")
    print(f"by instance: precision {right / sum(map(len, found.values())):.3f}", end=", ")
    print(f"recall {right / (count := sum(map(len, truths.values()))):.3f} of {count}")
    with opened(index) as store:
        common = [name for name, count in holders.items() if count >= 10]
        hits = [
            (Path(hit.entry.name).name, name) in truths
            for name in common
            for hit in search(store, GROUNDER, name, 10)
        ]
    print(f"search precision at 10, over {len(common)} classes: {sum(hits) / len(common) / 10:.3f}")
    print(f"of the {len(hits)} pictures that it gave, {np.mean(hits):.3f} are right")


if __name__ == "__main__":
    part = {"recall": recall, "timing": timing, "labels": labels}[sys.argv[3]]
    part(Path(sys.argv[1]), Path(sys.argv[2]), (*sys.argv, "test")[4])
