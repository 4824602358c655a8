"""The stages that need no photos: anisotropy, and the false captions."""

import logging
import random
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from veriground.adapters.protocol import Embed
from veriground.audit import geometry
from veriground.audit.captions import SETS, Settings, Writer
from veriground.audit.heads import Split, plain, split_all
from veriground.audit.objects import category_of
from veriground.audit.spacy_pipeline import load_pipeline
from veriground.audit.store import Row, Run
from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.core.files import replacing
from veriground.datasets.expressions import Expression
from veriground.jobs.journal import stage
from veriground.jobs.stamps import digest

log = logging.getLogger(__name__)

_FILES = (*(f"{name}.jsonl" for name in (*SETS, "samples")), "anisotropy.json", "captions.json")


def digest_of(expressions: Sequence[Expression]) -> str:
    """The same wherever the photos lie."""
    return digest([(Path(each.image).name, each.phrase, each.boxes) for each in expressions])


def _shuffled(expressions: Sequence[Expression], index: int, seed: int) -> str | None:
    """Another photo's caption, if possible about something that this one does not have."""
    own, rng = expressions[index], random.Random(f"{seed} {index}")
    others = [each for each in rng.choices(expressions, k=50) if each.image != own.image]
    present = {name for name, _ in own.objects}
    return next((e.phrase for e in sorted(others, key=lambda e: e.category in present)), None)


@dataclass
class Preparation:
    run: Run
    expressions: Sequence[Expression]
    settings: Settings
    embeddings: Mapping[str, Embed]

    @cached_property
    def _captions(self) -> list[str]:
        return geometry.distinct([plain(each.phrase) for each in self.expressions])

    @cached_property
    def _vectors(self) -> Array:
        return geometry.embedded(next(iter(self.embeddings.values())), self._captions)

    @cached_property
    def _stamp(self) -> Row:
        return {"settings": asdict(self.settings), "data": digest_of(self.expressions)}

    def anisotropy(self) -> Row:
        stored = stage(lambda: self.run.read("anisotropy"), self._measure)
        check_same(self.run, stored, self._stamp)
        return stored

    def _measure(self) -> Row:
        log.info("Embedding %d captions with %s", len(self._captions), self.settings.embedding)

        def measure(vectors: Array) -> Row:
            return geometry.anisotropy(vectors, self.settings.seed, bins=self.settings.bins)

        others = {
            name: measure(geometry.embedded(embed, self._captions))
            for name, embed in list(self.embeddings.items())[1:]
        }
        facts = measure(self._vectors) | {"others": others}
        return self.run.write("anisotropy", self._stamp | facts)

    def _set(self, writer: Writer, name: str) -> list[Row]:
        def load() -> list[Row] | None:
            rows = self.run.rows(name) if self.run.has(f"{name}.jsonl") else []
            return rows if [row["sample"] for row in rows] == list(writer.chosen) else None

        def write() -> list[Row]:
            rows, passes = writer.write(name)
            self.run.write_rows(name, rows)
            kept = sum("captions" in row for row in rows)
            log.info("%s: %d of %d captions kept; %d tried", SETS[name], kept, len(rows), passes)
            return rows

        return stage(load, write)

    def captions(self, chosen: Sequence[int], spacy: str | None) -> None:
        """A stop loses only the set that was being written."""
        started, edges = time.monotonic(), self.anisotropy()["edges"]
        settings, pipeline = self.settings, load_pipeline(spacy)
        splits = split_all(pipeline, [each.phrase for each in self.expressions], settings.heads)
        space = geometry.Space(self._vectors, settings.seed)
        writer = Writer(self.expressions, splits, chosen, self.embeddings, space, edges, settings)
        rows = [row for name in SETS for row in self._set(writer, name)]
        written = [each["phrase"] for row in rows for each in row.get("captions", ())]
        self.run.write_rows("samples", (self._sample(index, splits[index]) for index in chosen))
        facts = {
            "digest": digest((self._stamp["data"], list(chosen), written)),
            "spacy": "{lang}_{name} {version}".format(**pipeline.meta),
            "heads": _heads(self.expressions, splits),
            "seconds": round(time.monotonic() - started),
        }
        self.run.write("captions", self._stamp | facts)

    def _sample(self, index: int, split: Split | None) -> Row:
        shuffled = _shuffled(self.expressions, index, self.settings.seed)
        facts = asdict(self.expressions[index])
        return {"sample": index, **facts, "split": split, "shuffled": shuffled}


def _heads(expressions: Sequence[Expression], splits: Sequence[Split | None]) -> dict[str, Any]:
    """Over the whole data: the share lost, and of the others the share that name their category."""
    named = [
        category_of(split.object) == category_of(each.category)
        for each, split in zip(expressions, splits, strict=True)
        if split and category_of(each.category)
    ]
    right = sum(named) / len(named) if named else None
    return {"lost": splits.count(None) / len(splits), "right": right}


def check_same(run: Run, stored: Row, wanted: Row) -> None:
    earlier, settings = stored["settings"], wanted.get("settings", {})
    changed = [f"{key} {earlier[key]}" for key in settings if earlier[key] != settings[key]]
    changed += ["other data"] * (stored["data"] != wanted.get("data", stored["data"]))
    if changed:
        raise InputError(f"{run.folder}: was made with {changed[0]}; choose another folder")


def copy_captions(source: Run, run: Run) -> None:
    theirs, ours = source.read("captions"), run.read("captions")
    if theirs is None:
        raise InputError(f"{source.folder}: holds no captions; give the --out of an earlier audit")
    if ours and ours["digest"] != theirs["digest"]:
        raise InputError(f"{run.folder}: has other captions already; choose another folder")
    for name in () if ours else _FILES:
        with replacing(run.folder / name) as temporary:
            shutil.copyfile(source.folder / name, temporary)
