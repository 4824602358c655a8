"""What the captions and boxes of a photo say, in the parser's own terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from veriground.core.boxes import Array, as_boxes
from veriground.datasets.annotations import Caption, Mention, Photo
from veriground.language.parser import parse
from veriground.language.query import GENERIC_NOUN, Thing
from veriground.language.words import PERSON_WORDS, WORN
from veriground.training.data.nouns import EVERYDAY_NAMES, has_words
from veriground.vision.scene import Scene

Kinds = Mapping[str, str]
"""Each known noun to its kind, such as person, animal or clothing."""


@dataclass(eq=False)
class Subject:
    """Something with boxes, and every word that any caption uses of it."""

    boxes: Array
    kind: str = ""
    plural: bool = False
    nouns: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    colours: set[str] = field(default_factory=set)

    def add(self, thing: Thing) -> None:
        self.kind, self.plural = self.kind or thing.kind, self.plural or thing.plural
        self.nouns.add(noun_of(thing))
        self.attributes |= attributes_of(thing)
        self.colours |= {term.word for term in thing.colours if not term.negated}


@dataclass
class Labels:
    photo: Photo
    subjects: list[Subject] = field(default_factory=list)
    relations: list[tuple[Subject, str, Subject]] = field(default_factory=list)
    nouns: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    colours: set[str] = field(default_factory=set)
    """These three hold the words of the whole photo, with or without a box."""

    def note(self, thing: Thing) -> None:
        self.nouns.add(noun_of(thing))
        self.attributes |= attributes_of(thing)
        self.colours |= {term.word for term in thing.colours}


Example = tuple[Labels, Scene]
"""One training photo: what is said of it, and its encoding."""


def noun_of(thing: Thing) -> str:
    return "person" if thing.noun.word in PERSON_WORDS else thing.noun.word


def attributes_of(thing: Thing) -> set[str]:
    said = {term.word for term in thing.attributes if not term.negated}
    return said | ({thing.noun.word} & PERSON_WORDS)


def label(photo: Photo, kinds: Kinds) -> Labels:
    labels, chains = Labels(photo), dict[str, Subject]()
    said: list[Thing] = []
    for caption in (each for each in photo.captions if has_words(each.text)):
        things = list(parse(caption.text, kinds).head.things())
        said += things
        _align(caption, things, kinds, chains, labels)
    for expression in (each for each in photo.expressions if has_words(each.phrase)):
        head = parse(expression.phrase, kinds).head
        said += head.things()
        if head.kind not in WORN:  # There, "blue shirt" means the one who wears it.
            chains.setdefault(expression.chain, Subject(as_boxes(expression.boxes))).add(head)
    for thing in said:
        labels.note(thing)
    labels.subjects = list(chains.values())
    labels.nouns |= photo.tags or set()
    for name, boxes in sorted(photo.boxes_by_class().items()):
        subject = Subject(boxes, kinds.get(name, ""), nouns={name, EVERYDAY_NAMES.get(name, name)})
        if len(boxes) == 1 and name not in photo.crowds and photo.captions:
            for thing in said:  # With one of its kind in the photo, captions can only mean that.
                if noun_of(thing) in subject.nouns and not thing.plural:
                    subject.add(thing)
        labels.subjects.append(subject)
        labels.nouns |= subject.nouns
    return labels


def labelled(photos: list[Photo], scenes: dict[Path, Scene], kinds: Kinds) -> list[Example]:
    return [(label(each, kinds), scenes[each.path]) for each in photos if each.path in scenes]


def _align(
    caption: Caption, things: list[Thing], kinds: Kinds, chains: dict[str, Subject], labels: Labels
) -> None:
    """Match the parser's things to the annotated mentions by their place in the caption."""

    def covers(mention: Mention, thing: Thing) -> bool:
        term = thing.noun if thing.noun.text or not thing.colours else thing.colours[0]
        dressed = not thing.noun.text and thing.kind == "clothing"
        inside = mention.start <= term.span[0] < mention.start + len(mention.phrase)
        return inside and (not dressed or mention.type == "clothing")

    subject_of = {}
    for mention in (each for each in caption.mentions if has_words(each.phrase)):
        thing = next((thing for thing in things if covers(mention, thing)), None)
        thing = thing or parse(mention.phrase, kinds).head
        labels.note(thing)
        if mention.boxes and (thing.noun.text or thing.noun.word != GENERIC_NOUN):
            subject = chains.setdefault(mention.chain, Subject(as_boxes(mention.boxes)))
            subject.add(thing)
            subject_of[id(thing)] = subject
    for thing in things:
        for link in thing.links:
            first, second = subject_of.get(id(thing)), subject_of.get(id(link.thing))
            if first and second and first is not second and not link.relation.negated:
                labels.relations.append((first, link.relation.word, second))
