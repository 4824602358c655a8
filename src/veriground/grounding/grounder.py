"""The public face of the library."""

from PIL import Image

from veriground.core.errors import InputError
from veriground.core.files import PathLike
from veriground.core.result import Result
from veriground.grounding.answer import answer
from veriground.grounding.explanation import explanation
from veriground.grounding.model import Model
from veriground.grounding.policy import Policy
from veriground.grounding.search import Search, Searcher
from veriground.language.parser import check_phrase
from veriground.media.images import ImageLike, read_frame
from veriground.runtime.networks import choose_device
from veriground.runtime.text import TextEncoder
from veriground.vision.encoder import Encoder, fingerprint
from veriground.vision.scene import Scene


class Grounder:
    """Finds what a phrase describes, or says which word is false. Make one with `load`.

    It keeps nothing of one call for the next that could change an answer, and threads may share it.
    """

    def __init__(self, searcher: Searcher, encoder: Encoder, policy: Policy) -> None:
        self._searcher, self._encoder, self._policy = searcher, encoder, policy

    @classmethod
    def load(
        cls,
        weights: PathLike | None = None,
        *,
        device: str = "auto",
        threshold: float = 0.5,
        unsure: tuple[float, float] | None = None,
        fusion: str = "conjunction",
    ) -> "Grounder":
        """The backbones are downloaded on first use, and loaded with the first picture.

        Args:
            weights: A folder of trained modules; any that it lacks are the default ones.
            device: auto, cpu, cuda or mps.
            threshold: The least score that counts as found. Raise it for fewer false finds.
            unsure: Scores from the first number to the second give the verdict `unsure`.
            fusion: conjunction, or for comparison paper (its equation 1), product or sum.
        """
        policy = Policy(threshold, unsure, fusion)
        model, device = Model.load(weights), choose_device(device)
        return cls(Searcher(model, TextEncoder(device)), Encoder(device), policy)

    def encode(self, image: ImageLike) -> Scene:
        """Do the costly work once.

        `image` is a path, a file's bytes, a PIL image, or an (H, W, 3) uint8 array in RGB order.
        """
        return self._encoder.encode(read_frame(image))

    def find(self, image: Scene | ImageLike, phrase: str) -> Result:
        """Give a Scene to ask several phrases of one picture."""
        return self._answer(self._search(image, phrase))

    def explain(self, image: Scene | ImageLike, phrase: str) -> Image.Image:
        """The picture with its answer, beside each word's heat map and score."""
        search = self._search(image, phrase)
        return explanation(self._searcher, search, self._answer(search), self._policy.fusion)

    def _answer(self, search: Search) -> Result:
        return answer(search, self._searcher.rank(search), self._policy)

    def _search(self, image: Scene | ImageLike, phrase: str) -> Search:
        check_phrase(phrase)
        scene = image if isinstance(image, Scene) else self.encode(image)
        if scene.fingerprint != fingerprint():
            raise InputError(f"this Scene was made by another encoder ({scene.fingerprint})")
        return self._searcher.search(scene, phrase, self._policy.fusion)
