"""The routes for one photo: the API's `find` and `check`, and the page's own."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, Response, UploadFile
from pydantic import BaseModel

from veriground import Grounder, InputError, Result, check_caption, find_all
from veriground.grounding.grounder import engine_of, looked_at, options_of, policy_of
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
    caption: bool = False
    """Check `phrase` as a whole caption, claim by claim."""


def is_denial(grounder: Grounder, phrase: str) -> bool:
    """Whether it says that something is not there, as "no people" does."""
    return engine_of(grounder).plan(phrase).head.noun.negated


def router(grounder: Grounder, photos: Photos) -> APIRouter:
    routes = APIRouter(tags=["photos"])

    def having(masks: bool | None, thorough: bool | None) -> Grounder:
        chosen = grounder if masks is None else grounder.with_masks(masks)
        return chosen if thorough is None else chosen.with_thorough(thorough)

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
        results = find_all(having(masks, thorough), photos[photos.take(image)].scene, phrase)
        return [each.to_dict() | {"image": image.filename} for each in results]

    @routes.post("/check")
    def check(
        image: Upload,
        caption: Annotated[str, Form(description="One or more sentences")],
        masks: Masks = None,
        thorough: Thorough = None,
    ) -> dict[str, Any]:
        """A verdict on each of the caption's `claims`, as `veriground check --json` gives it."""
        scene = photos[photos.take(image)].scene
        row, name = check_caption(having(masks, thorough), scene, caption).to_dict(), image.filename
        return row | {"image": name, "claims": [each | {"image": name} for each in row["claims"]]}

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
        asker, text = having(question.masks, question.thorough), question.phrase
        scene = photos[key].scene
        if question.caption:
            checked = check_caption(asker, scene, text)
            return checked.to_dict() | {"parts": marking.claims_of(checked), "is_statement": True}
        check_phrase(text)
        with single_blas_thread:
            closer, _ = looked_at(asker, scene, text)
            result, maps, _ = engine_of(asker).maps(closer, text, policy_of(asker))
        result = asker.add_masks(scene, result) if options_of(asker).masks else result
        parts = {"parts": marking.words_of(result, maps), "scale": marking.SCALE}
        return result.to_dict() | parts | {"is_statement": is_denial(asker, text)}

    @routes.post("/scenes/{key}/files/{kind}", response_class=Response)
    def download(key: str, kind: downloads.Kind, question: Question) -> Response:
        """The photo with the answer drawn on it, or its matches' crops or masks, at full size."""
        masks = question.masks if kind == "picture" else kind == "masks"
        asker, (scene, file) = having(masks, question.thorough), photos[key]
        results: list[Result] = (
            [*check_caption(asker, scene, question.phrase).claims]
            if question.caption
            else [asker.find(scene, question.phrase)]
        )
        return downloads.response(kind, results, read_frame(file, reduce=False).pixels)

    return routes
