"""The photos that the server keeps, encoded, so that further phrases are quick."""

import hashlib
import threading
from dataclasses import replace
from typing import Any, NamedTuple

from fastapi import Response, UploadFile
from PIL import Image

from veriground import Grounder, InputError, Scene
from veriground.adapters.models import workers_of
from veriground.core.drawing import jpeg
from veriground.media.images import WORKING_SIDE
from veriground.web.cache import Cache

_MOST_PHOTOS = 64
_MOST_BYTES = 512_000_000


class Photo(NamedTuple):
    scene: Scene
    file: bytes
    """As it was sent. The picture to show, and the files to save, are made from it."""


def shown(image: Image.Image) -> bytes:
    image = image.copy()
    image.thumbnail((WORKING_SIDE, WORKING_SIDE))
    image.info = {}
    return jpeg(image)


def picture_response(picture: bytes) -> Response:
    return Response(picture, media_type="image/jpeg")


def _key(file: bytes) -> str:
    return hashlib.sha256(file).hexdigest()[:32]


def _weight(photo: Photo) -> int:
    return max(len(photo.file), _MOST_BYTES // _MOST_PHOTOS)


class Photos:
    """Each is kept under the hash of its file. Tiles are added only when they are asked for."""

    def __init__(self, grounder: Grounder) -> None:
        self._grounder = grounder.with_thorough(False)
        self._cache = Cache[Photo](_MOST_BYTES, _weight)
        self._turn = threading.BoundedSemaphore(workers_of(grounder))

    def __getitem__(self, key: str) -> Photo:
        return self._cache.get(key)

    def describe(self, key: str) -> dict[str, Any]:
        scene = self[key].scene
        return {"id": key, "width": scene.width, "height": scene.height}

    def take(self, upload: UploadFile) -> str:
        """Encodes it unless it is kept already, and gives its key."""
        with self._turn:
            key = _key(file := upload.file.read())
            try:
                self._cache.get(key, lambda: Photo(self._grounder.encode(file), file))
            except InputError as error:
                name = upload.filename or "the image"
                raise InputError(name + str(error).removeprefix("the image")) from None
        return key

    def keep(self, scene: Scene, image: Image.Image) -> dict[str, Any]:
        """Keeps a Scene of an index, with its picture at any scale, and describes it."""
        key = _key(file := jpeg(image))
        self._cache.get(key, lambda: Photo(replace(scene, picture=image.copy), file))
        return self.describe(key)
