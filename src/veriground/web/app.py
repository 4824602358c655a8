"""Puts the page, the routes and the gate together."""

import json
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from veriground.core.errors import InputError, Outdated, VerigroundError
from veriground.grounding.grounder import Grounder, options_of
from veriground.web import clips, labels, questions, reviews, searches
from veriground.web.gate import COOKIE, Gate
from veriground.web.photos import Photos

_STATIC = Path(__file__).with_name("static")


class _Ascii(JSONResponse):
    """A file name or a phrase may hold what UTF-8 cannot."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"{each['loc'][-1]}: {each['msg']}" for each in error.errors())
        return _Ascii({"detail": "; ".join(faults)}, 422)
    status = 409 if isinstance(error, Outdated) else 400 if isinstance(error, InputError) else 500
    return _Ascii({"detail": str(error)}, status)


def create_app(
    grounder: Grounder,
    index: Path | None = None,
    review_files: Sequence[Path] = (),
    names: Collection[str] = (),
    token: str | None = None,
) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="veriground",
        version=version("veriground"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        default_response_class=_Ascii,
    )
    routes, photos = APIRouter(prefix="/v1"), Photos(grounder)
    opened_reviews = list(map(reviews.Review, review_files))
    routes.include_router(questions.router(grounder, photos))
    routes.include_router(clips.router(grounder))
    routes.include_router(reviews.router(opened_reviews))
    routes.include_router(labels.router(opened_reviews, grounder))
    if index:
        routes.include_router(searches.router(index, grounder, photos))

    @routes.get("/about", tags=["server"])
    def about(response: Response) -> dict[str, Any]:
        """What this server offers. It also turns a bearer token into a cookie, for the page."""
        if token:
            response.set_cookie(COOKIE, token, httponly=True, samesite="strict")
        options = options_of(grounder)
        return {
            "index": bool(index),
            "reviews": [each.progress() for each in opened_reviews],
            "options": {"masks": options.masks, "thorough": options.thorough},
        }

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    app.include_router(routes)
    app.mount("/static", StaticFiles(directory=_STATIC))
    for kind in (VerigroundError, RequestValidationError):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(Gate, names=names, token=token)
    return app
