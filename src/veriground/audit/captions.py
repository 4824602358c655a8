"""The three sets of false captions: the object changed, by two similarities, or the context."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from veriground.adapters.protocol import Embed
from veriground.audit.geometry import BINS, Space, embedded
from veriground.audit.heads import Split
from veriground.audit.objects import category_of, inflected, joined, vocabulary
from veriground.audit.search import Group, Seeker, search
from veriground.core.boxes import Array
from veriground.datasets.expressions import Expression

SETS = {
    "object-word": "Object, by word similarity",
    "object-sentence": "Object, by sentence similarity",
    "context": "Context",
}
REASONS = {
    "no-head": "No clear head",
    "no-candidate": "No candidate for a bin",
    "budget": "Search budget spent",
}
BUDGET = 64

Context = tuple[str, str]


@dataclass(frozen=True)
class Settings:
    """Everything that the captions depend on, beside the data."""

    embedding: str
    seed: int = 0
    bins: int = BINS
    heads: str = "default"
    budget: int | None = BUDGET


@dataclass
class Writer:
    """`expressions` and `splits` are the whole data; captions are written for `chosen` of them."""

    expressions: Sequence[Expression]
    splits: Sequence[Split | None]
    chosen: Sequence[int]
    embeddings: Mapping[str, Embed]
    """The first makes the bins."""
    space: Space
    edges: Sequence[float]
    settings: Settings

    def _embed(self, texts: Sequence[str]) -> Array:
        return embedded(next(iter(self.embeddings.values())), texts)

    @cached_property
    def _headed(self) -> dict[int, Split]:
        return {index: split for index in self.chosen if (split := self.splits[index])}

    @cached_property
    def _originals(self) -> dict[int, Array]:
        texts = ["".join(split[:3]) for split in self._headed.values()]
        return dict(zip(self._headed, self._embed(texts) if texts else (), strict=True))

    @cached_property
    def _by_photo(self) -> dict[str, tuple[set[str], set[Context]]]:
        """The categories and the contexts that are known to be true of something in each photo."""
        found: dict[str, tuple[set[str], set[Context]]] = defaultdict(lambda: (set(), set()))
        for expression, split in zip(self.expressions, self.splits, strict=True):
            categories, contexts = found[expression.image]
            names = {name for name, _ in expression.objects} | {split.object if split else ""}
            categories |= {category_of(name) for name in names if name}
            contexts |= {_context(split)} if split else set()
        return found

    def _allows(self, name: str, index: int) -> Callable[[Any], bool]:
        categories, contexts = self._by_photo[self.expressions[index].image]
        if name == "context":
            return lambda context: context not in contexts
        return lambda noun: vocabulary()[noun] not in categories

    def _groups(self, name: str, seekers: Mapping[int, Seeker]) -> list[Group]:
        members, contexts = defaultdict(list), defaultdict[bool, set[Context]](set)
        for index, split in self._headed.items():
            parts = {"context": ("", split.object, ""), "object-word": ("", "", "")}
            half = parts.get(name, (split.before, "", split.after))
            members[Split(*half, split.plural)].append(index)
        for split in filter(None, self.splits):
            contexts[split.plural] |= {_context(split)} - {("", "")}
        # A context fits only an object of the same number: "two ... that are".
        listed = {plural: sorted(contexts[plural]) for plural in (False, True)}
        return [
            Group(
                f"{name} {tuple(kept)}",
                [seekers[index] for index in indices],
                listed[kept.plural] if name == "context" else list(vocabulary()),
                lambda candidate, kept=kept: _changed(kept, candidate)[0],  # type: ignore[misc]
            )
            for kept, indices in members.items()
        ]

    def write(self, name: str) -> tuple[list[dict[str, Any]], int]:
        """A row for each chosen caption, with `discarded` or `captions`; and the texts embedded."""
        vectors, budget, seed = self._originals, self.settings.budget, self.settings.seed
        if name == "object-word" and self._headed:
            nouns = sorted({split.object for split in self._headed.values()})
            table = dict(zip(nouns, self._embed(nouns), strict=True))
            vectors = {index: table[split.object] for index, split in self._headed.items()}
            budget = None
        seekers = {i: Seeker(vectors[i], self._allows(name, i), {}) for i in self._headed}
        passes = search(self._groups(name, seekers), self._embed, self.edges, budget, seed)
        rows = [{"sample": i, **self._outcome(i, seekers.get(i))} for i in self.chosen]
        self._measure([(row["sample"], each) for row in rows for each in row.get("captions", ())])
        return rows, passes

    def _outcome(self, index: int, seeker: Seeker | None) -> dict[str, Any]:
        if seeker is None:
            return {"discarded": "no-head"}
        if len(seeker.found) <= len(self.edges):
            return {"discarded": "budget" if seeker.spent else "no-candidate"}
        captions = []
        for n, (_, candidate, cosine) in sorted(seeker.found.items()):
            phrase, span = _changed(self._headed[index], candidate)
            captions.append({"bin": n + 1, "phrase": phrase, "object": span, "similarity": cosine})
        return {"captions": captions}

    def _measure(self, captions: list[tuple[int, dict[str, Any]]]) -> None:
        """Adds `geometry` to each."""
        if not captions:
            return
        texts = [each["phrase"] for _, each in captions]
        originals = np.stack([self._originals[index] for index, _ in captions])
        measures = self.space.measures(originals, self._embed(texts))
        for name, embed in list(self.embeddings.items())[1:]:
            before = ["".join(self._headed[index][:3]) for index, _ in captions]
            pair = map(partial(_each_once, embed), (before, texts))
            measures[f"{name}-pooled cosine"] = np.prod(list(pair), axis=0).sum(axis=1)
        for row, (_, caption) in enumerate(captions):
            caption["geometry"] = {k: float(f"{v[row]:.5g}") for k, v in measures.items()}


def _each_once(embed: Embed, texts: list[str]) -> Array:
    different, rows = np.unique(texts, return_inverse=True)
    return np.asarray(embedded(embed, different.tolist())[rows])


def _context(split: Split) -> Context:
    """A caption that is only "the man" has no context."""
    bare = not split.after and split.before.strip() in ("a", "an", "the")
    return ("", "") if bare else (split.before, split.after)


def _changed(split: Split, candidate: str | Context) -> tuple[str, tuple[int, int]]:
    if isinstance(candidate, str):
        return joined(split.before, inflected(candidate, split.plural), split.after)
    return joined(candidate[0], split.object, candidate[1])
