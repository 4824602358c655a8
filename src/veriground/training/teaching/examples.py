"""Which new words a user's tags and captions hold, and which photos show each."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from veriground.core.errors import InputError
from veriground.datasets.annotations import Photo
from veriground.datasets.tags import tag_name
from veriground.grounding.search import Searcher
from veriground.language import lexicon, words
from veriground.language.parser import parse
from veriground.language.phrases import attribute_name
from veriground.language.query import Thing
from veriground.training.data.nouns import has_words

log = logging.getLogger(__name__)


@dataclass
class Lesson:
    word: str
    role: str
    """entity or attribute"""
    tagged: bool = False
    """Whether the user named it as a label, rather than only using it in captions."""
    hosts: dict[Path, str] = field(default_factory=dict)
    """The photos that show it, each to the known noun that an attribute is said of, if any."""


def kind_of(noun: str) -> str:
    """An unfamiliar name is of the kind of its last word, or else a thing."""
    kind = lexicon.kind(noun) or lexicon.kind(noun.split()[-1])
    return "thing" if kind in ("", "sensitive") else kind


def _describes(word: str) -> bool:
    acts = word.endswith("ing") and lexicon.verb_form(word) and not lexicon.kind(word)
    made = word.endswith("ed") and lexicon.verb_form(word) and not lexicon.kind(word)
    return bool(lexicon.classes(word)[:1] == "a" or acts or made)


class _Reader:
    """Each method yields the word, its role and its host."""

    def __init__(self, searcher: Searcher, roles: Mapping[str, str]) -> None:
        self._entity, self._attribute = searcher.model.entity, searcher.model.attribute
        self._searcher, self._roles = searcher, {tag_name(k): v for k, v in roles.items()}

    def _host(self, thing: Thing) -> str:
        return (
            "person"
            if thing.kind == "person"
            else thing.noun.word * self._entity.knows(thing.noun.word)
        )

    def _new_attributes(self, thing: Thing) -> list[str]:
        return [
            t.word
            for t in thing.attributes
            if not t.negated and t.word not in self._attribute.kinds
        ]

    def caption(self, text: str) -> Iterator[tuple[str, str, str]]:
        for thing in parse(text, self._entity.kinds).head.things():
            word, host = thing.noun.word, self._host(thing)
            visible = thing.kind not in ("", "sensitive") or lexicon.entry(word) is None
            if (
                visible
                and not thing.noun.negated
                and word not in (*self._entity.nouns, *words.PEOPLE)
            ):
                yield word, "entity", ""
            for word in self._new_attributes(thing):
                if self._roles.get(word) == "attribute" or _describes(word):
                    yield word, "attribute", host

    def tag(self, tag: str) -> Iterator[tuple[str, str, str]]:
        role, query = self._roles.get(tag), parse(tag, self._entity.kinds)
        head, parts = query.head, tag.split()
        if lexicon.kind(tag) == "sensitive" or words.SENSITIVE.intersection(
            [tag, parts[-1] if role == "attribute" else tag]
        ):
            log.warning(
                'Skipped "%s": ethnicity, religion, health and the like are never checked', tag
            )
            return
        new, plain = (
            self._new_attributes(head),
            len(head.terms()) == len(parts) and not query.unchecked,
        )
        known_head = bool(head.noun.text) and (
            self._entity.knows(head.noun.word) or head.noun.word in words.PEOPLE
        )
        if role != "entity" and known_head and new and plain and all(map(_describes, new)):
            yield from ((word, "attribute", self._host(head)) for word in new)  # "rusty car"
        elif role == "attribute" or (
            not role and len(parts) == 1 and _describes(tag) and not known_head
        ):
            word = attribute_name(tag)
            if word not in self._attribute.kinds and word not in words.SHADES:
                yield word, "attribute", ""
        elif role == "entity" or not (known_head and not new and not query.unchecked):
            form = lexicon.noun_form(tag)
            word = words.SYNONYMS.get(form[0], form[0]) if form else tag
            if not self._entity.knows(word) and word not in words.PEOPLE:
                yield word, "entity", ""


def _check_readable(lesson: Lesson) -> None:
    """A word that the parser would take apart could never be asked for."""
    if lesson.role == "entity":
        read = parse(f"a {lesson.word}", {lesson.word: kind_of(lesson.word)}).head.noun.word
    else:
        read = " ".join(term.word for term in parse(f"a {lesson.word} dog").head.attributes[:1])
    if read != lesson.word:
        raise InputError(
            f'"{lesson.word}" cannot be read as one {lesson.role} in a phrase; '
            "rename the label, or join its words with hyphens"
        )


def find_lessons(photos: list[Photo], searcher: Searcher, roles: Mapping[str, str]) -> list[Lesson]:
    reader, lessons = _Reader(searcher, roles), dict[tuple[str, str], Lesson]()
    tags = sorted({tag for photo in photos for tag in photo.tags or () if has_words(tag)})
    meaning = {tag: list(reader.tag(tag)) for tag in tags}
    if known := [tag for tag in tags if not meaning[tag]]:
        log.info("Not taught, but used as counter-examples: %s", ", ".join(known))
    for photo in photos:
        tagged = [each for tag in sorted(photo.tags or ()) for each in meaning.get(tag, ())]
        said = [
            each for c in photo.captions if has_words(c.text) for each in reader.caption(c.text)
        ]
        for word, role, host in tagged + said:
            lesson = lessons.setdefault((word, role), Lesson(word, role))
            lesson.tagged |= (word, role, host) in tagged
            lesson.hosts[photo.path] = lesson.hosts.get(photo.path) or host
    for lesson in lessons.values():
        if lesson.tagged:
            _check_readable(lesson)
    return [lessons[key] for key in sorted(lessons)]
