"""The public face of the library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from PIL import Image

from veriground.core.errors import InputError
from veriground.core.files import PathLike
from veriground.core.masks import Mask
from veriground.core.result import Result
from veriground.grounding import closer, outlining
from veriground.grounding.engine import Engine, load_model, start
from veriground.grounding.examples import Example, ExampleEngine, examples_of, read_example
from veriground.grounding.explanation import sheet
from veriground.grounding.policy import Policy
from veriground.grounding.verification import checked_box
from veriground.language.parser import check_phrase
from veriground.media.images import Frame, ImageLike, read_frame, rereader
from veriground.runtime.cores import single_blas_thread
from veriground.runtime.networks import choose_device
from veriground.vision.encoder import Encoder, Encoding
from veriground.vision.scene import FAST, Scene


@dataclass(frozen=True)
class Options:
    """The arguments of `Grounder.load`."""

    weights: Path | None = None
    device: str = "auto"
    threshold: float | None = None
    unsure: tuple[float, float] | None = None
    fusion: str = "conjunction"
    fast: bool = False
    entity: str | None = None
    thorough: bool = False
    masks: bool = False

    def portable(self) -> "Options":
        """For a process that has another current folder."""
        return replace(self, weights=self.weights and self.weights.absolute())


class Grounder:
    """Finds what a phrase describes, or says which word is false. Make one with `load`.

    It keeps nothing of one call for the next that could change an answer, and threads may share it.
    """

    def __init__(self, engine: Engine, encoder: Encoding, policy: Policy) -> None:
        self._parts, self._policy, self._options = (engine, encoder), policy, Options()

    def __getstate__(self) -> dict[str, Any]:
        """A copy in another process loads the weights again, on first use."""
        state = {"_policy": self._policy, "_options": self._options.portable()}
        return state | {"_examples": examples_of(engine_of(self))}

    @cached_property
    def _parts(self) -> tuple[Engine, Encoding]:
        loaded, examples = Grounder.load(**vars(self._options)), vars(self)["_examples"]
        return (with_examples(loaded, examples) if examples else loaded)._parts

    @classmethod
    def load(
        cls,
        weights: PathLike | None = None,
        *,
        device: str = "auto",
        threshold: float | None = None,
        unsure: tuple[float, float] | None = None,
        fusion: str = "conjunction",
        fast: bool = False,
        entity: str | None = None,
        thorough: bool = False,
        masks: bool = False,
    ) -> "Grounder":
        """The backbones are downloaded on first use, and loaded with the first picture.

        Args:
            weights: A folder of trained modules; any that it lacks are the default ones.
            device: auto, cpu, cuda, mps, or reference (the CPU in PyTorch, without rounding).
            threshold: The least score that counts as found. Raise it for fewer false finds.
                It is 0.5 unless `veriground calibrate` has stored another with the weights.
            unsure: Scores from the first number to the second give the verdict `unsure`.
            fusion: conjunction, or for comparison paper (its equation 1), product or sum.
            fast: Encode two to three times as fast, and miss more of the small things.
            entity: A zero-shot detector, by hub name or folder, to judge the nouns in place of
                our own module. It takes any noun, and is much slower.
            thorough: Also look at every picture in overlapping tiles, which finds more of the
                small things and takes about five times as long.
            masks: Give each match its outline. This downloads one more network.
        """
        model = load_model(weights)
        policy = Policy(
            model.calibration.threshold if threshold is None else threshold, unsure, fusion
        )
        grounder = cls(*start(model, choose_device(device), fast, entity), policy)
        folder = None if weights is None else Path(weights)
        grounder._options = Options(
            folder, device, threshold, unsure, fusion, fast, entity, thorough, masks
        )
        return grounder.with_thorough() if thorough else grounder

    def encode(self, image: ImageLike) -> Scene:
        """Do the costly work once.

        `image` is a path, a file's bytes, a PIL image, or an (H, W, 3) uint8 array in RGB order.
        """
        frame = read_frame(image)
        return replace(encode_frame(self, frame), picture=rereader(image, frame))

    def find(self, image: Scene | ImageLike, phrase: str) -> Result:
        """Give a Scene to ask several phrases of one picture."""
        with single_blas_thread:
            return self._masked(*looked_at(self, self._scene(image, phrase), phrase))

    def verify(self, image: Scene | ImageLike, phrase: str, box: ArrayLike) -> Result:
        """Whether the phrase is true of what lies in one box, (x1, y1, x2, y2) in pixels.

        The box gets a close-up if the picture is at hand. One too small to judge is `unsure`.
        """
        with single_blas_thread:
            scene = self._scene(image, phrase)
            corners = checked_box(box, scene.width, scene.height)
            close = closer.close_up(encoder_of(self), scene, corners)
            return self._masked(scene, engine_of(self).verify(close, phrase, corners, self._policy))

    def explain(self, image: Scene | ImageLike, phrase: str) -> Image.Image:
        """The picture with its answer, beside each word's heat map and score."""
        with single_blas_thread:
            scene, _ = looked_at(self, self._scene(image, phrase), phrase)
            return sheet(scene, *engine_of(self).maps(scene, phrase, self._policy))

    def with_masks(self, masks: bool = True) -> "Grounder":
        """A copy that gives masks, or none. It costs nothing, as it shares the networks."""
        other = Grounder(*self._parts, self._policy)
        other._options = replace(self._options, masks=masks)
        return other

    def with_thorough(self, thorough: bool = True) -> "Grounder":
        """A copy that always looks at tiles, or does not. It shares the networks."""
        engine, encoder = self._parts
        if isinstance(encoder, Encoder):
            encoder = encoder.with_thorough(thorough)
        elif thorough:
            raise InputError("a heat-map model cannot look at tiles; leave out --thorough")
        other = Grounder(engine, encoder, self._policy)
        other._options = replace(self._options, thorough=thorough)
        return other

    def with_example(
        self, phrase: str, image: Scene | ImageLike, box: ArrayLike | None = None
    ) -> "Grounder":
        """A copy for which this exact phrase means "a thing like the one in this picture".

        It serves `find`, labelling and search. `box` is (x1, y1, x2, y2) in pixels; without it,
        the example is the picture's main thing.
        """
        check_phrase(phrase)
        return with_examples(self, {phrase: example_of(self, image, box)})

    def outline(self, image: Scene | ImageLike, boxes: Sequence[ArrayLike]) -> list[Mask]:
        """The mask of the thing in each box, (x1, y1, x2, y2) in pixels. Nothing is encoded."""
        return outlining.outline(device_of(self), image, boxes)

    def add_masks(self, image: Scene | ImageLike, result: Result) -> Result:
        """Any model's Result for this picture, with a mask for each match."""
        return outlining.add_masks(device_of(self), image, result)

    def _masked(self, scene: Scene, result: Result) -> Result:
        if not self._options.masks:
            return result
        outlining.check_picture(scene)
        return self.add_masks(scene, result)

    def _scene(self, image: Scene | ImageLike, phrase: str) -> Scene:
        check_phrase(phrase)
        scene = image if isinstance(image, Scene) else self.encode(image)
        if scene.fingerprint.removesuffix(FAST) != encoder_of(self).fingerprint.removesuffix(FAST):
            raise InputError(f"this Scene was made by another encoder ({scene.fingerprint})")
        return scene


def policy_of(grounder: Grounder) -> Policy:
    return grounder._policy


def options_of(grounder: Grounder) -> Options:
    return grounder._options


def engine_of(grounder: Grounder) -> Engine:
    return grounder._parts[0]


def encoder_of(grounder: Grounder) -> Encoding:
    return grounder._parts[1]


def device_of(grounder: Grounder) -> str:
    return encoder_of(grounder).device


def prepare(grounder: Grounder, phrases: list[str]) -> None:
    """Makes the next `find` of each of the phrases quicker."""
    engine_of(grounder).prepare(phrases)


def encode_frame(grounder: Grounder, frame: Frame) -> Scene:
    with single_blas_thread:
        return encoder_of(grounder).encode(frame)


def looked_at(grounder: Grounder, scene: Scene, phrase: str) -> tuple[Scene, Result]:
    """The answer, after any closer look that it needs, and the Scene that gave it."""
    return closer.answer(*grounder._parts, scene, phrase, grounder._policy)


def find_all(grounder: Grounder, image: Scene | ImageLike, phrases: Sequence[str]) -> list[Result]:
    """`find` for each phrase, encoding the picture once."""
    scene = image if isinstance(image, Scene) else grounder.encode(image)
    prepare(grounder, list(phrases))
    return [grounder.find(scene, phrase) for phrase in phrases]


def example_of(
    grounder: Grounder, image: Scene | ImageLike, box: ArrayLike | None, whole: bool = False
) -> Example:
    if not isinstance(engine := engine_of(grounder), Engine):
        raise InputError("a heat-map model cannot find things by example")
    with single_blas_thread:
        return read_example(grounder.encode, engine.searcher.resources, image, box, whole)


def with_examples(grounder: Grounder, examples: Mapping[str, Example]) -> Grounder:
    """A copy in which each of these phrases stands for its example."""
    engine, encoder = grounder._parts
    engine = ExampleEngine(engine.searcher, {**examples_of(engine), **examples})
    other = Grounder(engine, encoder, grounder._policy)
    other._options = grounder._options
    return other


def with_policy(grounder: Grounder, **changes: Any) -> Grounder:
    """A copy with another `threshold` or `unsure`, which shares the loaded networks."""
    other = Grounder(*grounder._parts, replace(grounder._policy, **changes))
    other._options = replace(grounder._options, **changes)
    return other
