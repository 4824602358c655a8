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
from veriground.language.tokens import TAUGHT_ATTRIBUTE
from veriground.training.data.nouns import has_words

log = logging.getLogger(__name__)

Use = tuple[str, str, str]
"""A new word, its role, and its host: the known noun that an attribute is said of, or ""."""


@dataclass
class WordExamples:
    """A word to be taught, with the photos that show it."""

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
    """Whether the word is mostly an adjective, or is a participle such as "rusted"."""
    participle = word.endswith(("ing", "ed")) and lexicon.verb_form(word) and not lexicon.kind(word)
    return bool(lexicon.classes(word)[:1] == "a" or participle)


class _Reader:
    """Picks the words that the model lacks out of captions and tags."""

    def __init__(self, searcher: Searcher, roles: Mapping[str, str]) -> None:
        self._entity, self._attribute = searcher.model.entity, searcher.model.attribute
        self._screen = searcher.screen()
        self._roles = {tag_name(label): role for label, role in roles.items()}
        named = {label: TAUGHT_ATTRIBUTE for label, role in self._roles.items() if role != "entity"}
        self._words = named | searcher.model.own_words
        """What the parser must not take for misspellings."""

    def _host(self, thing: Thing) -> str:
        if thing.kind == "person":
            return "person"
        return thing.noun.word if self._entity.knows(thing.noun.word) else ""

    def _new_attributes(self, thing: Thing) -> list[str]:
        stated = [term.word for term in thing.attributes if not term.negated]
        return [word for word in stated if word not in self._attribute.kinds]

    def _describes(self, word: str) -> bool:
        return self._roles.get(word) == "attribute" or _describes(word)

    def _is_known(self, noun: str) -> bool:
        return self._entity.knows(noun) or noun in words.PEOPLE

    def caption(self, text: str) -> Iterator[Use]:
        for thing in parse(text, self._words, self._screen).head.things():
            word, host = thing.noun.word, self._host(thing)
            visible = thing.kind not in ("", "sensitive") or lexicon.entry(word) is None
            known = word in self._entity.nouns or word in words.PEOPLE
            if visible and not thing.noun.negated and not known:
                yield word, "entity", ""
            for word in self._new_attributes(thing):
                if self._describes(word):
                    yield word, "attribute", host

    def tag(self, tag: str) -> Iterator[Use]:
        role, query = self._roles.get(tag), parse(tag, self._words)
        head, parts = query.head, tag.split()
        judged = {tag, parts[-1]} if role == "attribute" else {tag}
        if lexicon.kind(tag) == "sensitive" or judged & words.SENSITIVE:
            reason = "ethnicity, religion, health and the like are never checked"
            log.warning('Skipped "%s": %s', tag, reason)
            return
        if self._screen and not lexicon.knows(tag) and self._screen(tag, False):
            reason = "it reads as a person's name, or their ethnicity, religion or the like"
            log.warning('Skipped "%s": %s; if it is a thing, give it another label', tag, reason)
            return
        new = self._new_attributes(head)
        plain = len(head.terms()) == len(parts) and not query.unchecked
        known_head = bool(head.noun.text) and self._is_known(head.noun.word)
        adjective = len(parts) == 1 and _describes(tag) and not known_head
        if role != "entity" and known_head and new and plain and all(map(self._describes, new)):
            yield from ((word, "attribute", self._host(head)) for word in new)  # "rusty car"
        elif role == "attribute" or (not role and adjective):
            word = attribute_name(tag)
            if word not in self._attribute.kinds and word not in words.SHADES:
                yield word, "attribute", ""
        elif role == "entity" or not (known_head and not new and not query.unchecked):
            form = lexicon.noun_form(tag)
            word = words.SYNONYMS.get(form[0], form[0]) if form else tag
            if not self._is_known(word):
                yield word, "entity", ""


def _check_readable(examples: WordExamples) -> None:
    """A word that the parser would take apart could never be asked for."""
    if examples.role == "entity":
        read = parse(f"a {examples.word}", {examples.word: kind_of(examples.word)}).head.noun.word
    else:
        dog = parse(f"a {examples.word} dog", {examples.word: TAUGHT_ATTRIBUTE}).head
        read = " ".join(term.word for term in dog.attributes[:1])
    if read != examples.word:
        raise InputError(
            f'"{examples.word}" cannot be read as one {examples.role} in a phrase; '
            "rename the label, or join its words with hyphens"
        )


def find_examples(
    photos: list[Photo], searcher: Searcher, roles: Mapping[str, str]
) -> list[WordExamples]:
    reader, new_words = _Reader(searcher, roles), dict[tuple[str, str], WordExamples]()
    tags = sorted({tag for photo in photos for tag in photo.tags or () if has_words(tag)})
    meaning = {tag: list(reader.tag(tag)) for tag in tags}
    if known := [tag for tag in tags if not meaning[tag]]:
        log.info("Not taught, but used as counter-examples: %s", ", ".join(known))
    for photo in photos:
        tagged = [each for tag in sorted(photo.tags or ()) for each in meaning.get(tag, ())]
        texts = filter(has_words, (caption.text for caption in photo.captions))
        said = [use for text in texts for use in reader.caption(text)]
        for word, role, host in tagged + said:
            examples = new_words.setdefault((word, role), WordExamples(word, role))
            examples.tagged |= (word, role, host) in tagged
            examples.hosts[photo.path] = examples.hosts.get(photo.path) or host
    for examples in new_words.values():
        if examples.tagged:
            _check_readable(examples)
    return [new_words[key] for key in sorted(new_words)]
