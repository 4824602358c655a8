"""True phrases about a photo, each with a twin in which one word has been made false."""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from veriground.core.boxes import areas, centres, inside
from veriground.grounding.search import Searcher
from veriground.language import inflection, words
from veriground.language.query import Term, Thing
from veriground.training.data.adjectives import EXCLUDES, RIVALS
from veriground.training.data.labels import Example, Labels, noun_of
from veriground.training.data.nouns import Nouns, has_words
from veriground.vision.scene import Scene

_PEOPLE = ("man", "woman", "boy", "girl")
_NUMERALS = ("", "one", "two", "three", "four", "five")
_SIDES = ("left", "right")
_CARRIED = (
    *("backpack", "umbrella", "handbag", "tie", "frisbee", "skateboard", "surfboard"),
    *("tennis racket", "baseball bat", "cell phone", "snowboard", "kite"),
)


class Pair(NamedTuple):
    scene: Scene
    kind: str
    true: str
    false: str


class NearMisses:
    """False words are drawn as often as they are used truly, so the text gives nothing away."""

    def __init__(
        self, examples: list[Example], searcher: Searcher, nouns: Nouns, seed: int
    ) -> None:
        self._examples, self._searcher, self._nouns = examples, searcher, nouns
        self._chance = random.Random(seed)
        self._used: dict[str, list[str]] = defaultdict(list)
        for labels, _ in examples:
            self._used["colour"] += sorted(labels.colours & {*words.COLOURS})
            self._used["person"] += sorted(labels.attributes & {*_PEOPLE})
            for noun in sorted(labels.nouns & nouns.kinds.keys()):
                self._used[f"noun {nouns.kinds[noun]}"].append(noun)

    def pairs(self) -> Iterator[Pair]:
        for labels, scene in self._examples:
            found = [*self._from_captions(labels), *self._from_objects(labels, scene)]
            yield from (Pair(scene, *pair) for pair in found)

    def _from_captions(self, labels: Labels) -> Iterator[tuple[str, str, str]]:
        """One pair of each kind from short phrases, and one from a whole caption."""
        short = []
        for caption in labels.photo.captions:
            for first, second in zip(caption.mentions, (*caption.mentions[1:], None), strict=False):
                short += [first.phrase] * bool(first.boxes)
                if second and first.boxes and first.start == 0:
                    short.append(caption.text[first.start : second.start])
                    short += [caption.text[first.start : second.start + len(second.phrase)]] * 2
        self._chance.shuffle(short)
        possible, done = self._nouns.possible(labels.nouns), set()
        for phrase in filter(has_words, short[:20]):
            for kind, false in self._variants(phrase, labels, possible):
                if kind not in done:
                    done.add(kind)
                    yield kind, phrase, false
        if short and self._chance.random() < 0.6:
            text = self._chance.choice(labels.photo.captions).text
            if variants := self._variants(text, labels, possible):
                yield "caption", text, self._chance.choice(variants)[1]

    def _variants(self, phrase: str, labels: Labels, possible: set[str]) -> list[tuple[str, str]]:
        plan, found = self._searcher.plan(phrase), []

        def swap(kind: str, term: Term, choices: list[str]) -> None:
            if choices and term.text:
                word = self._chance.choice(choices)
                found.append((kind, phrase[: term.span[0]] + word + phrase[term.span[1] :]))

        for thing in plan.head.things() if plan.known else ():
            if thing.plural:
                continue
            if thing.noun.word in _PEOPLE:
                said = labels.attributes & EXCLUDES.keys()
                vague = bool(said - {*_PEOPLE}) or ("person" in labels.nouns and len(said) > 2)
                unsaid = [word for word in self._used["person"] if word not in said]
                swap("person", thing.noun, [] if vague else unsaid)
            elif thing.kind not in ("person", "body"):
                role = "entity" if thing is plan.head else "linked"
                absent = [w for w in self._used[f"noun {thing.kind}"] if w not in possible]
                swap(role, thing.noun, absent)
            seen = {name for shade in labels.colours for name in words.SHADES.get(shade, ())}
            for term in thing.colours[:1]:
                swap("colour", term, [word for word in self._used["colour"] if word not in seen])
            for term in thing.attributes:
                rivals = set().union(*(group for group in RIVALS if term.word in group))
                known = self._searcher.model.attribute.knows
                unsaid = sorted(rivals - labels.attributes)
                swap("attribute", term, [word for word in unsaid if known(word, thing.kind)])
        return found + self._reversed(phrase, plan.head)

    def _reversed(self, phrase: str, head: Thing) -> list[tuple[str, str]]:
        """A man on a horse is not under it."""
        opposite = {"on": "under", "riding": "under", "under": "on"}
        return [
            ("relation", phrase[: term.span[0]] + opposite[term.word] + phrase[term.span[1] :])
            for term, other in ((link.relation, link.thing) for link in head.links)
            if term.word in opposite and term.text and other.kind in ("thing", "animal")
            if noun_of(other) != noun_of(head)
        ]

    def _from_objects(self, labels: Labels, scene: Scene) -> Iterator[tuple[str, ...]]:
        """Pairs that only a photo with every object boxed can vouch for."""
        boxes, chance = labels.photo.boxes_by_class(), self._chance
        least, crowds = scene.width * scene.height / 150, labels.photo.crowds
        clear = {n: b for n, b in boxes.items() if areas(b).min() > least and n not in crowds}
        others = [name for other, _ in self._examples for name, _ in other.photo.objects or ()]
        absent = [name for name in others if name not in labels.nouns]
        for name, found in clear.items():
            if absent:
                yield "object", f"a {name}", f"a {chance.choice(absent)}"
            if 1 < len(found) < 5:
                plural = inflection.plural(name)
                yield "number", *(f"{_NUMERALS[len(found) + more]} {plural}" for more in (0, 1))
            across = centres(found)[:, 0] / scene.width - 0.5
            if (abs(across) > 0.2).all() and (across * across[0] > 0).all():
                sides = _SIDES if across[0] < 0 else _SIDES[::-1]
                yield "position", *(f"the {name} on the {side}" for side in sides)
        lone = [name for name, found in clear.items() if len(found) == 1]
        if len(lone) > 1:
            middle = {name: centres(clear[name])[0, 0] for name in chance.sample(lone, 2)}
            first, second = sorted(middle, key=middle.__getitem__)
            if middle[second] > clear[first][0, 2]:
                yield "relation", *(f"a {first} to the {side} of a {second}" for side in _SIDES)
        if "person" in lone:
            carried = (name for name in _CARRIED if name in boxes)
            held = [name for name in carried if inside(boxes[name], boxes["person"]).max() > 0.1]
            lacking = chance.choice([name for name in _CARRIED if name not in boxes] or [""])
            for name in filter(None, [*held, lacking]):
                forms = ("with", "without") if name in held else ("without", "with")
                yield "negation", *(f"a person {form} a {name}" for form in forms)
