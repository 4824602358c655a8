"""The routes for one photo: the API's `find`, and the page's kept Scenes."""

import hashlib
import re
import threading
from collections.abc import Callable, Hashable
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache
from fastapi import APIRouter, File, Form, HTTPException, Response, UploadFile
from PIL import Image
from pydantic import BaseModel

from veriground.adapters.models import workers_of
from veriground.core.boxes import Array
from veriground.core.drawing import data_address, jpeg
from veriground.core.errors import InputError
from veriground.core.result import Result
from veriground.grounding.explanation import Maps, tinted
from veriground.grounding.grounder import Grounder, encode_frame, engine_of, find_all, policy_of
from veriground.language.parser import check_phrase
from veriground.media.images import WORKING_SIDE, read_frame
from veriground.runtime.cores import single_blas_thread
from veriground.vision.scene import Scene

MOST_PHRASES = 64
_MOST_SCENES = 64
_MAP_SIZE = (128, 128)
T = TypeVar("T")


class Cache(Generic[T]):
    """A thread-safe LRU cache. A missing key is a 404, unless `make` can supply its value."""

    def __init__(self, size: int) -> None:
        self._items: LRUCache[Hashable, T] = LRUCache(size)
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T] | None = None) -> T:
        with self._lock:
            value: T | None = self._items.get(key)
        if value is None:
            if make is None:
                raise HTTPException(404, "this is no longer kept; send it again")
            value = make()
            with self._lock:
                self._items[key] = value
        return value


class Question(BaseModel):
    phrase: str


class Photo(NamedTuple):
    scene: Scene
    picture: bytes


def shown(image: Image.Image) -> bytes:
    image = image.copy()
    image.thumbnail((WORKING_SIDE, WORKING_SIDE))
    image.info = {}
    return jpeg(image)


def picture_response(picture: bytes) -> Response:
    return Response(picture, media_type="image/jpeg")


def _map_address(heat: Array) -> str:
    image = Image.fromarray(tinted(heat, _MAP_SIZE).astype(np.uint8))
    return data_address(image.save, "png", compress_level=1)


def parts_of(result: Result, maps: Maps) -> list[dict[str, Any]]:
    """The phrase in pieces, each with its `state`: holds, false, doubtful, unchecked or plain."""
    marked: dict[tuple[int, int], dict[str, Any]] = {}
    for item in result.evidence:
        state = "holds" if item.holds else "false" if item.words in result.failed else "doubtful"
        heat = {"map": _map_address(maps[item.span])} if item.span in maps else {}
        marked[item.span] = {"state": state, "score": item.score, "seen": item.seen} | heat
        marked[item.span]["read_as"] = item.read_as
    for words in result.unchecked:
        for found in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", result.phrase):
            marked.setdefault(found.span(), {"state": "unchecked"})
    parts, done = [], 0
    for (start, end), facts in sorted(marked.items(), key=lambda each: each[0]):
        if start >= done:
            parts += [{"text": result.phrase[done:start], "state": "plain"}]
            parts += [{"text": result.phrase[start:end], **facts}]
            done = end
    return [p for p in (*parts, {"text": result.phrase[done:], "state": "plain"}) if p["text"]]


class Photos:
    def __init__(self, grounder: Grounder) -> None:
        self._grounder, self.cache = grounder, Cache[Photo](_MOST_SCENES)
        self._turn = threading.BoundedSemaphore(workers_of(grounder))

    def take(self, upload: UploadFile) -> tuple[str, Photo]:
        with self._turn:
            data = upload.file.read()

            def encode() -> Photo:
                try:
                    frame = read_frame(data)
                except InputError as error:
                    name = upload.filename or "the image"
                    raise InputError(name + str(error).removeprefix("the image")) from None
                return Photo(encode_frame(self._grounder, frame), shown(frame.pixels))

            key = hashlib.sha256(data).hexdigest()[:32]
            return key, self.cache.get(key, encode)

    def router(self) -> APIRouter:
        router, grounder = APIRouter(tags=["photos"]), self._grounder

        @router.post("/find")
        def find(
            image: Annotated[UploadFile, File(description="A photo of up to 50 MB")],
            phrase: Annotated[list[str], Form(description="One or more")],
        ) -> list[dict[str, Any]]:
            """An answer for each phrase, as `veriground find --json` gives it."""
            if len(phrase) > MOST_PHRASES:
                raise InputError(f"{len(phrase)} phrases is over the limit of {MOST_PHRASES}")
            for each in phrase:
                check_phrase(each)
            results = find_all(grounder, self.take(image)[1].scene, phrase)
            return [each.to_dict() | {"image": image.filename} for each in results]

        @router.post("/scenes")
        def encode(image: UploadFile) -> dict[str, Any]:
            """Encodes a photo, and keeps it until others push it out."""
            key, photo = self.take(image)
            return {"id": key, "width": photo.scene.width, "height": photo.scene.height}

        @router.get("/scenes/{key}/picture", response_class=Response)
        def picture(key: str) -> Response:
            """The photo, upright, as a JPEG."""
            return picture_response(self.cache.get(key).picture)

        @router.post("/scenes/{key}/find")
        def ask(key: str, question: Question) -> dict[str, Any]:
            """The answer, with `parts`: the phrase in pieces, with each word's heat map."""
            check_phrase(question.phrase)
            scene, policy = self.cache.get(key).scene, policy_of(grounder)
            with single_blas_thread:
                result, maps, _ = engine_of(grounder).maps(scene, question.phrase, policy)
            return result.to_dict() | {"parts": parts_of(result, maps)}

        return router
