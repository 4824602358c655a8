"""Several phrases on one picture, and on a stream of pictures."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from veriground.adapters.models import Model, loaded, outcomes, resolved, workers_of
from veriground.core.errors import InputError
from veriground.core.files import PathLike
from veriground.core.result import Result
from veriground.language.parser import check_phrase
from veriground.media.folders import PHOTOS, list_folder
from veriground.media.images import ImageLike
from veriground.runtime.cores import side_by_side
from veriground.vision.scene import Scene


def _checked(phrases: str | Iterable[str]) -> list[str]:
    listed = [phrases] if isinstance(phrases, str) else list(phrases)
    for phrase in listed:
        check_phrase(phrase)
    return listed


def find_all(
    model: Model | str, image: Scene | ImageLike, phrases: str | Iterable[str]
) -> list[Result]:
    """One Result for each phrase, in order. The picture is encoded once.

    Args:
        model: A Grounder, any other grounding model, or a name that `open_model` takes.
        image: What `Grounder.encode` takes, or for a Grounder a Scene.
        phrases: No phrase's answer depends on the others.
    """
    results = []
    for outcome in outcomes(resolved(model), image, _checked(phrases)):
        if isinstance(outcome, InputError):  # Another model's reply was unreadable.
            raise outcome
        results.append(outcome)
    return results


def find_many(
    model: Model | str,
    images: PathLike | Iterable[Scene | ImageLike],
    phrases: str | Iterable[str],
    *,
    on_error: Callable[[InputError], object] | None = None,
) -> Iterator[list[Result]]:
    """Yields `find_all` of each picture, in order, using all the cores.

    It reads only a few pictures ahead, so `images` may be endless and memory stays flat.

    Args:
        model: A Grounder, any other grounding model, or a name that `open_model` takes.
        images: Pictures, or a folder, whose photos are taken in the order of their paths.
        phrases: Asked of every picture.
        on_error: Called with the error of a picture that cannot be answered, which then yields
            an empty list. By default the error is raised.
    """
    asked, ready = _checked(phrases), resolved(model)
    loaded(ready)
    if isinstance(images, str | os.PathLike):
        folder = Path(images)
        images = [folder / each.name for each in list_folder(folder, PHOTOS).files]

    def answer(image: Scene | ImageLike) -> list[Result] | InputError:
        try:
            return find_all(ready, image, asked)
        except InputError as error:
            return error

    def handled(outcome: list[Result] | InputError) -> list[Result]:
        if not isinstance(outcome, InputError):
            return outcome
        if on_error is None:
            raise outcome
        on_error(outcome)
        return []

    return (handled(each) for each in side_by_side(answer, images, workers_of(ready)))
