"""The options --like and --box, which give a photo in place of a phrase."""

from argparse import Action, ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError
from veriground.grounding.grounder import Grounder


@dataclass
class Like:
    photo: str
    name: str
    """The class that `label` gives to what is found."""
    box: list[float] | None = None

    @property
    def phrase(self) -> str:
        corners = ", ".join(f"{each:g}" for each in self.box or ())
        return f"like {self.photo}" + f" [{corners}]" * bool(corners)


def _like(text: str) -> Like:
    name, sign, photo = text.partition("=")
    return Like(photo, name) if sign and not Path(text).exists() else Like(text, Path(text).stem)


class _Box(Action):
    """Each belongs to the --like before it."""

    def __call__(
        self, parser: ArgumentParser, given: Namespace, box: Any, flag: Any = None
    ) -> None:
        if not given.like or given.like[-1].box:
            parser.error("each --box must follow a --like of its own")
        given.like[-1].box = box


def add_like(parser: ArgumentParser, text: str, metavar: str = "PHOTO") -> None:
    parser.add_argument(
        "--like", type=_like, action="append", default=[], metavar=metavar, help=text
    )
    corners, text = ("X1", "Y1", "X2", "Y2"), "where the example lies in that photo, in pixels"
    parser.add_argument("--box", type=float, nargs=4, action=_Box, metavar=corners, help=text)


def add_phrases(parser: ArgumentParser, name: str, text: str, **more: Any) -> None:
    """A positional that --like may replace. With nargs ? or *, it could not follow a flag."""
    parser.add_argument(name, metavar="phrase", help=text, **more).required = False


def with_likes(model: object, likes: list[Like]) -> Grounder:
    """A Grounder that answers the `phrase` of each."""
    if not isinstance(model, Grounder):
        raise InputError("--like needs our own model; leave out --model and --guard")
    grounder = model
    for like in likes:
        grounder = grounder.with_example(like.phrase, like.photo, like.box)
    return grounder
