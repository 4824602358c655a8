"""The routes for one photo: the API's `find` and `check`, and the page's own."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import BaseModel

from veriground import Grounder, InputError, Result, find_all
from veriground.grounding.grounder import engine_of, options_of, policy_of
from veriground.language.parser import check_phrase
from veriground.media.images import read_frame
from veriground.runtime.cores import single_blas_thread
from veriground.web import downloads, marking
from veriground.web.photos import Photos, picture_response, shown

MOST_PHRASES = 64
Upload = Annotated[UploadFile, File(description="A photo of up to 50 MB")]
Masks = Annotated[bool | None, Form(description="Give each match its `mask`")]
Thorough = Annotated[bool | None, Form(description="Also look in tiles, for small things")]


class Phrase(BaseModel):
    phrase: str


class Question(Phrase):
    """An option that is left out is as the server was started."""

    masks: bool | None = None
    thorough: bool | None = None


def is_denial(grounder: Grounder, phrase: str) -> bool:
    """Whether it says that something is not there, as "no people" does."""
    return engine_of(grounder).plan(phrase).head.noun.negated


def router(grounder: Grounder, photos: Photos) -> APIRouter:
    routes = APIRouter(tags=["photos"])

    def having(masks: bool | None) -> Grounder:
        return grounder if masks is None else grounder.with_masks(masks)

    @routes.post("/find")
    def find(
        image: Upload,
        phrase: Annotated[list[str], Form(description="One or more")],
        masks: Masks = None,
        thorough: Thorough = None,
    ) -> list[dict[str, Any]]:
        """An answer for each phrase, as `veriground find --json` gives it."""
        if len(phrase) > MOST_PHRASES:
            raise InputError(f"{len(phrase)} phrases is over the limit of {MOST_PHRASES}")
        for each in phrase:
            check_phrase(each)
        results = find_all(having(masks), photos.scene(photos.take(image), thorough), phrase)
        return [each.to_dict() | {"image": image.filename} for each in results]

    @routes.post("/scenes")
    def encode(image: UploadFile) -> dict[str, Any]:
        """Encodes a photo, and keeps it until others push it out."""
        return photos.describe(photos.take(image))

    @routes.get("/scenes/{key}/picture", response_class=Response)
    def picture(key: str) -> Response:
        """The photo, upright, as a JPEG."""
        return picture_response(shown(read_frame(photos[key].file).pixels))

    @routes.post("/scenes/{key}/find")
    def ask(key: str, question: Question) -> dict[str, Any]:
        """The answer, with `parts`: the text in pieces, with each word's heat map."""
        asker, text = having(question.masks), question.phrase
        scene = photos.scene(key, question.thorough)
        check_phrase(text)
        with single_blas_thread:
            result, maps, _ = engine_of(asker).maps(scene, text, policy_of(asker))
        result = asker.add_masks(scene, result) if options_of(asker).masks else result
        parts = {"parts": marking.words_of(result, maps), "scale": marking.SCALE}
        return result.to_dict() | parts | {"is_statement": is_denial(asker, text)}

    @routes.post("/scenes/{key}/files/{kind}", response_class=Response)
    def download(key: str, kind: downloads.Kind, question: Question) -> Response:
        """The photo with the answer drawn on it, or its matches' crops or masks, at full size."""
        asker = having(kind == "masks" or (kind == "picture" and question.masks))
        scene, text = photos.scene(key, question.thorough), question.phrase
        results: list[Result] = [asker.find(scene, text)]
        return downloads.response(kind, results, read_frame(photos[key].file, reduce=False).pixels)

    return routes
