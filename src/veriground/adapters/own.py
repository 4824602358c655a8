"""Our own model behind the protocol, and two baselines that are made of it."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from veriground.adapters.protocol import Prediction
from veriground.core.boxes import Array
from veriground.core.errors import InputError
from veriground.core.result import Result
from veriground.grounding.grounder import Grounder, device_of, prepare
from veriground.language.parser import check_phrase, parse
from veriground.language.query import GENERIC_NOUN
from veriground.language.words import PERSON_WORDS
from veriground.runtime.text import TextEncoder
from veriground.vision.scene import Scene

_TEXTS_AT_ONCE = 256


def scene_for(grounder: Grounder, image: Image.Image) -> Scene:
    """A picture from `open_picture` is encoded once, even for a model and then its guard."""
    kept = image.info.setdefault("scenes", {}) if "path" in image.info else {}
    if grounder not in kept:
        kept[grounder] = grounder.encode(image)
    scene: Scene = kept[grounder]
    return scene


def is_phrase(text: str) -> bool:
    try:
        check_phrase(text)
    except InputError:
        return False
    return True


def prediction_of(result: Result) -> Prediction:
    """`unsure` gives no box, and so counts as a refusal."""
    return Prediction(result.box, result.score, closest=None if result.box else result.closest)


class Forced:
    """Gives the best candidate whatever the verdict, as most grounding models do."""

    embedding_name = "OWL-ViT's text tower"

    def __init__(self, grounder: Grounder) -> None:
        self._grounder, self._text = grounder, TextEncoder(device_of(grounder))

    def _asked(self, phrase: str) -> str:
        return phrase if is_phrase(phrase) else GENERIC_NOUN

    def _results(self, image: Image.Image, phrases: Sequence[str]) -> list[Result]:
        scene, asked = scene_for(self._grounder, image), [self._asked(each) for each in phrases]
        prepare(self._grounder, asked)
        found = {phrase: self._grounder.find(scene, phrase) for phrase in dict.fromkeys(asked)}
        return [found[phrase] for phrase in asked]

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        return [Prediction(each.closest, each.score) for each in self._results(image, phrases)]

    def embed(self, texts: Sequence[str]) -> Array:
        starts = range(0, len(texts), _TEXTS_AT_ONCE)
        return np.vstack([self._text.embed_all(texts[at : at + _TEXTS_AT_ONCE]) for at in starts])


class Ours(Forced):
    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        results = zip(phrases, self._results(image, phrases), strict=True)
        return [prediction_of(each) if is_phrase(text) else Prediction() for text, each in results]


class NounDetector(Forced):
    """Reads only the head noun, takes a man or a girl for any person, and always draws a box."""

    def _asked(self, phrase: str) -> str:
        noun = parse(super()._asked(phrase)).head.noun.word
        return "person" if noun in PERSON_WORDS else super()._asked(noun)
