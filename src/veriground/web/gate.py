"""Decides, before a request's body is read, whether it may come in."""

import hmac
import ipaddress
import re
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE = "veriground_token"
MOST_BYTES = {
    "/v1/(find|check|scenes)": 50_000_000,
    "/v1/clips": 500_000_000,
    "/v1/labels/.*": 20_000_000,
}
"""By a pattern for the whole path."""
_OTHER_BYTES = 100_000
MOST_AT_ONCE = 32
_OWN_ONLY = (
    "default-src 'self'; img-src 'self' data: blob:; media-src blob:; frame-ancestors 'none'"
)
_API_PAGE = "; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


class Gate:
    """A page elsewhere can point a name of its own at this computer, so only known names pass.

    With a token, any IP address does too.
    """

    def __init__(self, app: ASGIApp, names: Collection[str], token: str | None) -> None:
        self._app, self._names, self._token, self._busy = app, names, token, 0

    def _knows(self, host: str) -> bool:
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            known = is_loopback(name) or name in self._names
            return "@" not in host and (known or bool(self._token and ipaddress.ip_address(name)))
        return False

    def _check(self, request: Request, limit: int) -> None:
        headers, is_api = request.headers, request.scope["path"].startswith("/v1/")
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._knows(host):
            raise HTTPException(403, "the Host header is not this server's; see --allow-host")
        elsewhere = is_api and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        if elsewhere or origin not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "requests from other sites' pages are refused")
        if self._token and is_api:
            bearer = re.sub(r"(?i)^bearer\s+", "", headers.get("authorization", ""))
            given = (bearer or request.cookies.get(COOKIE, "")).encode()
            if not hmac.compare_digest(given, self._token.encode()):
                fault = "the token is wrong" if given else "this server needs its token"
                raise HTTPException(401, fault, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > limit:
            raise _too_large(limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path, received = scope["path"], 0
        limits = (most for paths, most in MOST_BYTES.items() if re.fullmatch(paths, path))
        limit = next(limits, _OTHER_BYTES)
        costly = scope["method"] == "POST" or path == "/v1/search"

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit:
                raise _too_large(limit)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _OWN_ONLY + _API_PAGE * (path == "/docs")
                headers["X-Content-Type-Options"], headers["Cache-Control"] = "nosniff", "no-cache"
            await send(message)

        try:
            self._check(Request(scope), limit)
            if costly and self._busy >= MOST_AT_ONCE:
                raise HTTPException(503, "too many requests at once", {"Retry-After": "5"})
        except HTTPException as error:
            refusal = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
            return await refusal(scope, receive, marked)
        self._busy += costly
        try:
            return await self._app(scope, counted, marked)
        finally:
            self._busy -= costly


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the upload is over the limit of {limit / 10**6:g} MB")
