"""The classes that `label` is asked for, typed or in a file. Each has one phrase or several."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError, reported
from veriground.datasets.rows import read_rows
from veriground.datasets.text import EDGES, read_lines

Given = str | Path | Sequence[str | Path] | Mapping[str, str | Sequence[str]]
"""Texts, each PHRASE or NAME=PHRASE, and classes files; or each class's name to its phrases."""
_NAME = ("class", "name", "label")
_MOST_BYTES = 1_000_000


def _pair(text: str) -> tuple[str, str]:
    name, sign, phrase = text.partition("=")
    return name, phrase if sign else name.replace("_", " ")


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    classes: dict[str, list[str]] = {}
    for pair in pairs:
        name, phrase = (each.strip(EDGES) for each in pair)
        if not name or not phrase:
            raise InputError(f"{f'{name}={phrase}'!r}: each class needs a name and a phrase")
        if phrase not in classes.setdefault(name, []):
            classes[name].append(phrase)
    if not classes:
        raise InputError("names no class")
    return classes


def _pairs(given: Any) -> Iterator[tuple[str, str]]:
    named = isinstance(given, Mapping)
    for name, value in given.items() if named else [(None, given)]:
        texts = [value] if isinstance(value, str) else value or [""] * named
        if not isinstance(texts, list | tuple) or not all(isinstance(each, str) for each in texts):
            raise InputError("expected a list of classes, or each class's name with its phrases")
        if named:
            yield from ((str(name), each) if each else _pair(str(name)) for each in texts)
        else:
            yield from map(_pair, texts)


def classes_of(given: Given) -> dict[str, list[str]]:
    """Each class's name to its phrases, in the order given."""
    parts = [given] if isinstance(given, str | Path | Mapping) else given
    read = (read_classes(each) if isinstance(each, Path) else each for each in parts)
    pairs = [pair for each in read for pair in _pairs(each)]
    if not pairs:
        raise InputError("nothing to label: give a phrase, or --classes")
    return _grouped(pairs)


def _document(path: Path) -> Any:
    """JSON or YAML. Of a trainer's data.yaml it takes `names`, a list or a mapping by number."""
    import yaml

    text = "".join(read_lines(path))
    with reported(path, ValueError, RecursionError, yaml.YAMLError):
        is_json = path.suffix.lower() == ".json"
        found = json.loads(text) if is_json else yaml.load(text, yaml.BaseLoader)  # Only texts.
    if isinstance(found, dict):
        found = found.get("names", found.get("classes", found))
    if isinstance(found, dict) and all(map(str.isdecimal, found)):
        return [found[number] for number in sorted(found, key=int)]
    return found


def _table(path: Path) -> Iterator[tuple[str, str]]:
    for row in read_rows(path, (_NAME, "phrase")):
        if row.error:
            raise InputError(f"{path}: line {row.line}: {row.error}")
        name, phrase = (str(each or "") for each in (row.first(_NAME), row.fields.get("phrase")))
        yield (name, phrase) if name and phrase else _pair(name or phrase)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_classes(path: Path) -> dict[str, list[str]]:
    """By its suffix: YAML or JSON, a table of `class` and `phrase`, or a class on each line."""
    if path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path}: is over the limit of {_MOST_BYTES:,} bytes")
    if path.suffix.lower() in (".yaml", ".yml", ".json"):
        pairs = _pairs(_document(path))
    elif path.suffix.lower() in (".csv", ".tsv", ".jsonl"):
        pairs = iter(list(_table(path)))
    else:
        lines = [line.strip(EDGES) for line in read_lines(path)]
        pairs = map(_pair, (line for line in lines if line and not line.startswith("#")))
    with reported(path, InputError):
        classes = _grouped((_tidy(name), _tidy(phrase)) for name, phrase in pairs)
        spellings: dict[str, str] = {}
        for name in classes:
            key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
            if (other := spellings.setdefault(key, name)) != name:
                raise InputError(f"{other!r} and {name!r} would be two classes; spell them alike")
    return classes
