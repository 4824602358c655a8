"""The routes for an uploaded clip."""

import shutil
import tempfile
import threading
import uuid
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response, UploadFile

from veriground.core.errors import InputError
from veriground.grounding.grounder import Grounder
from veriground.jobs.strictness import strict
from veriground.language.parser import check_phrase
from veriground.media.images import WORKING_SIDE
from veriground.media.video import Clip
from veriground.video.sampling import Sampler, TimeRange
from veriground.video.segments import segments_of
from veriground.vision.scene import Scene
from veriground.web.photos import Cache, Question, picture_response, shown

LONGEST = 600
"""Seconds of a clip that are looked at."""
_MOST_CLIPS = 4
_MOST_SCENES = 1000


class _Upload:
    """Its file goes when it does."""

    def __init__(self, upload: UploadFile) -> None:
        self._folder, self.name = tempfile.TemporaryDirectory(prefix="veriground-"), upload.filename
        self.path = Path(self._folder.name) / "clip"
        with self.path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        try:
            self.clip = Clip(self.path)
        except InputError as error:
            raise InputError(self.renamed(str(error))) from None

    def renamed(self, message: str) -> str:
        return message.replace(str(self.path), self.name or "the clip")


def router(grounder: Grounder) -> APIRouter:
    routes, grounder = APIRouter(prefix="/clips", tags=["clips"]), strict(grounder)
    uploads, scenes = Cache[_Upload](_MOST_CLIPS), Cache[Scene](_MOST_SCENES)
    turn = threading.Lock()

    @routes.post("")
    def take(clip: UploadFile) -> dict[str, Any]:
        """Keeps a clip of up to 500 MB until others push it out."""
        upload = uploads.get(key := uuid.uuid4().hex, partial(_Upload, clip))
        return {"id": key, "duration": upload.clip.duration}

    @routes.post("/{key}/find")
    def ask(key: str, question: Question) -> dict[str, Any]:
        """As `veriground video --json` gives it, for the first ten minutes."""
        check_phrase(question.phrase)
        upload = uploads.get(key)
        try:
            with turn:
                upload.clip = Clip(upload.path)
                sampler = Sampler(grounder, upload.clip, [question.phrase], TimeRange(end=LONGEST))
                sampler.journal = {}
                sampler.scene = lambda time, make: scenes.get((key, time), make)
                (row,) = segments_of(sampler)
        except InputError as error:
            raise InputError(upload.renamed(str(error))) from None
        fault = {"error": upload.renamed(row["error"])} if "error" in row else {}
        return row | {"clip": upload.name} | fault

    @routes.get("/{key}/progress")
    def progress(key: str) -> dict[str, float]:
        """How many seconds have been read for the phrase in hand."""
        return {"reached": uploads.get(key).clip.reached}

    @routes.get("/{key}/frame", response_class=Response)
    def frame(key: str, time: Annotated[float, Query(ge=0, le=1e6)] = 0) -> Response:
        """The frame on show at a time, as a JPEG."""
        upload = uploads.get(key)
        if (found := next(Clip(upload.path).frames(time), None)) is None:
            raise HTTPException(404, "the clip has no frame at that time")
        return picture_response(shown(found.image(WORKING_SIDE)))

    return routes
