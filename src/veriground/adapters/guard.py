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
        (outcome,) = guarded(self, open_picture(image), [phrase])
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        """So that a guarded model can be audited like any other."""
        found = []
        for phrase, answer in zip(phrases, ask(self._model, image, phrases), strict=True):
            checked = (
                self._check(image, phrase, answer) if answer.box and is_phrase(phrase) else None
            )
            verdict = prediction_of(checked) if isinstance(checked, Result) else None
            found.append(replace(verdict, attention=answer.attention) if verdict else answer)
        return found

    def _check(self, image: Image.Image, phrase: str, answer: Prediction) -> Outcome:
        theirs = result_of(answer, image, phrase)
        if isinstance(theirs, InputError) or theirs.box is None:
            return theirs
        ours = self._grounder.verify(scene_for(self._grounder, image), phrase, theirs.box)
        return replace(ours, image=theirs.image)


def guarded(guard: Guard, image: Image.Image, phrases: Sequence[str]) -> list[Outcome]:
    answers = zip(phrases, ask(guard._model, image, phrases), strict=True)
    return [guard._check(image, phrase, answer) for phrase, answer in answers]
