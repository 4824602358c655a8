"""Gives any grounding model the power to say no."""

from collections.abc import Sequence
from dataclasses import replace

from PIL import Image

from veriground.adapters.own import is_phrase, prediction_of, scene_for
from veriground.adapters.protocol import (
    GroundingModel,
    Prediction,
    ask,
    embeddings_of,
    open_picture,
)
from veriground.adapters.registry import open_model
from veriground.adapters.results import Outcome, result_of
from veriground.core.errors import InputError
from veriground.core.result import Result
from veriground.grounding.grounder import Grounder
from veriground.language.parser import check_phrase
from veriground.media.images import ImageLike


class Guard:
    """Checks each word of the phrase on the box that another model drew.

    Args:
        model: Anything with `ground(image, phrases)`, or a name that `open_model` takes.
        grounder: Whose modules and threshold do the checking; by default `Grounder.load()`.
    """

    def __init__(self, model: GroundingModel | str, grounder: Grounder | None = None) -> None:
        self._model = open_model(model) if isinstance(model, str) else model
        self._grounder = grounder or Grounder.load()
        self.embeddings = embeddings_of(self._model)

    def find(self, image: ImageLike, phrase: str) -> Result:
        """The model's box, or `absent` with the false word. An unreadable reply raises."""
        check_phrase(phrase)
        (outcome,) = results(self, open_picture(image), [phrase])
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        """So that a guarded model can be audited like any other."""
        found = []
        for phrase, answer in zip(phrases, ask(self._model, image, phrases), strict=True):
            checked = answer.box and is_phrase(phrase) and self._check(answer, image, phrase)
            if isinstance(checked, Result):
                answer = replace(prediction_of(checked), attention=answer.attention)
            found.append(answer)
        return found

    def _check(self, answer: Prediction, image: Image.Image, phrase: str) -> Outcome:
        theirs = result_of(answer, image, phrase)
        if isinstance(theirs, InputError) or theirs.box is None:
            return theirs
        ours = self._grounder.verify(scene_for(self._grounder, image), phrase, theirs.box)
        return replace(ours, image=theirs.image)


def results(model: GroundingModel, image: Image.Image, phrases: Sequence[str]) -> list[Outcome]:
    """Any model's answers as Results. A Guard's say which word is false."""
    convert = model._check if isinstance(model, Guard) else result_of
    answers = ask(model._model if isinstance(model, Guard) else model, image, phrases)
    return [convert(answer, image, phrase) for answer, phrase in zip(answers, phrases, strict=True)]
