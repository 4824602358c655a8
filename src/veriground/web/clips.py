"""The routes for an uploaded clip."""

import asyncio
import shutil
import tempfile
import threading
import uuid
from collections.abc import Callable, MutableMapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from cachetools import LRUCache
from fastapi import APIRouter, HTTPException, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from veriground import Grounder, InputError, Scene, search_clip
from veriground.language.parser import check_phrase
from veriground.media.images import WORKING_SIDE
from veriground.media.video import Clip
from veriground.web.cache import Cache
from veriground.web.photos import picture_response, shown
from veriground.web.questions import Phrase, is_denial

LONGEST = 600
"""Seconds of a clip that are looked at."""
_MOST_CLIPS = 4
_MOST_ENCODED, _MOST_SCENES = 2, 1000
"""So many clips keep the Scenes of so many frames each."""
Row = dict[str, Any]


class _Upload:
    """Its file goes when it does."""

    def __init__(self, upload: UploadFile) -> None:
        self._folder, self.name = tempfile.TemporaryDirectory(prefix="veriground-"), upload.filename
        self.path = Path(self._folder.name) / "clip"
        with self.path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        try:
            self.duration, self.reached = Clip(self.path).duration, 0.0
        except InputError as error:
            raise InputError(self.renamed(str(error))) from None

    def renamed(self, message: str) -> str:
        return message.replace(str(self.path), self.name or "the clip")


async def _while_awaited(request: Request, work: Callable[[threading.Event], Row]) -> Row:
    """Runs `work` on a thread, with an event that is set if the client closes the connection."""
    abandoned = threading.Event()

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        abandoned.set()

    watcher = asyncio.create_task(watch())
    try:
        return await run_in_threadpool(work, abandoned)
    finally:
        abandoned.set()  # Also when the server stops.
        watcher.cancel()


def router(grounder: Grounder) -> APIRouter:
    routes, grounder = APIRouter(prefix="/clips", tags=["clips"]), grounder.with_masks(False)
    uploads, turn = Cache[_Upload](_MOST_CLIPS), threading.Lock()
    scenes = Cache[MutableMapping[float, Scene]](_MOST_ENCODED)

    @routes.post("")
    def take(clip: UploadFile) -> dict[str, Any]:
        """Keeps a clip of up to 500 MB until others push it out."""
        upload = uploads.get(key := uuid.uuid4().hex, partial(_Upload, clip))
        return {"id": key, "duration": upload.duration}

    def search(key: str, phrase: str, abandoned: threading.Event) -> Row:
        check_phrase(phrase)
        upload = uploads.get(key)

        def report(seconds: float) -> None:
            if abandoned.is_set():
                raise HTTPException(499, "the client has gone")
            upload.reached = seconds

        try:
            with turn:
                report(0)
                (row,) = search_clip(
                    grounder,
                    upload.path,
                    phrase,
                    end=LONGEST,
                    allow_unchecked=True,
                    progress=report,
                    scenes=scenes.get(key, partial(LRUCache, _MOST_SCENES)),
                )
        except InputError as error:
            raise InputError(upload.renamed(str(error))) from None
        fault = {"error": upload.renamed(row["error"])} if "error" in row else {}
        return row | {"clip": upload.name, "is_statement": is_denial(grounder, phrase)} | fault

    @routes.post("/{key}/find")
    async def ask(key: str, question: Phrase, request: Request) -> dict[str, Any]:
        """As `veriground video --json` gives it, for the first ten minutes.

        Closing the connection stops the search.
        """
        return await _while_awaited(request, partial(search, key, question.phrase))

    @routes.get("/{key}/progress")
    def progress(key: str) -> dict[str, float]:
        """How many seconds have been read for the phrase in hand."""
        return {"reached": uploads.get(key).reached}

    @routes.get("/{key}/frame", response_class=Response)
    def frame(key: str, time: Annotated[float, Query(ge=0, le=1e6)] = 0) -> Response:
        """The frame on show at a time, as a JPEG."""
        upload = uploads.get(key)
        if (found := next(Clip(upload.path).frames(time), None)) is None:
            raise HTTPException(404, "the clip has no frame at that time")
        return picture_response(shown(found.image(WORKING_SIDE)))

    return routes
