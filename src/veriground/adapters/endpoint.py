"""A vision-language model behind an OpenAI-compatible chat endpoint, such as vLLM or Ollama."""

import json
import os
import re
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from veriground.adapters.completions import Completion, read_completion
from veriground.adapters.dialects import DIALECTS, Size
from veriground.adapters.protocol import Prediction
from veriground.core.drawing import data_address
from veriground.core.errors import InputError, VerigroundError, cause, require

KEY_VARIABLE = "VERIGROUND_API_KEY"
REVISION = 2
"""Part of the stamp of kept answers. Raise it with any change to how models are asked or read."""
MAX_TOKENS, _MAX_TOKENS_UNTHINKING = 4096, 512
_LONGEST_WAIT = 120
_MOST_BYTES = 32_000_000
_PASSING = (408, 429, 500, 502, 503, 504)
_THIS_REQUEST = (400, 413, 422)
_MODERATED = re.compile(
    r"content.?(filter|polic|manage)|moderat|data.?inspection|safety|inappropriate|prohibited"
    r"|flagged|sensitive|usage (polic|guideline)",
    re.IGNORECASE,
)
_EVERY_REQUEST = re.compile(r"api.?key|max_tokens|context length|multi.?modal", re.IGNORECASE)
"""What some servers answer with 400, though no other photo would fare better."""
_COMPLAINTS = {"logprobs": "logprobs", "max_tokens": "max_tokens|context length"}
"""What a server says if it cannot take a setting of ours, which is then left out."""


@dataclass(frozen=True)
class Server:
    endpoint: str | None = None
    dialect: str | None = None
    prompt: str | None = None
    timeout: float = 300.0
    retries: int = 4
    concurrency: int = 4
    max_tokens: int | None = None
    """Of a reply, with its thoughts."""

    def address(self) -> str:
        try:
            parts = urlsplit(self.endpoint or "")
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError("give the server's address as --endpoint, such as http://HOST:PORT/v1")
        if "@" in parts.netloc or parts.query:
            raise InputError(f"the address must hold no password or query; set {KEY_VARIABLE}")
        return parts.geturl().rstrip("/").removesuffix("/chat/completions") + "/chat/completions"


def _wait(attempt: int, asked: str | None = None, body: str = "") -> float:
    """What Retry-After asks for, in seconds or as a date, or Gemini's retryDelay in the body; or
    else twice as long each time."""
    with suppress(ValueError, TypeError):
        return float(max(int(asked or ""), 0))
    with suppress(ValueError, TypeError):
        return max(parsedate_to_datetime(asked or "").timestamp() - time.time(), 0)
    if delay := re.search(r'retryDelay[\\"]*\s*:[\s\\"]*(\d+(?:\.\d+)?)s', body):
        return float(delay[1])
    return float(min(0.5 * 2**attempt, 30))


def _fault(status: int, body: str) -> str:
    return f"HTTP {status}: {' '.join(body.split())[:200]}"


class Endpoint:
    def __init__(self, model: str, server: Server) -> None:
        self.name, self.server, self._address = model, server, server.address()
        if server.dialect not in DIALECTS:
            raise InputError(f"say how {model} writes boxes, with --dialect {'|'.join(DIALECTS)}")
        self._dialect = DIALECTS[server.dialect]
        self.prompt = server.prompt or self._dialect.prompt
        if "{phrase}" not in self.prompt:
            raise InputError("the prompt must hold {phrase}")
        if not (0 < server.timeout < 1e6 and server.retries >= 0 and server.concurrency > 0):
            raise InputError("the time-out and concurrency must be above 0, and retries no less")
        if server.max_tokens is not None and server.max_tokens < 1:
            raise InputError("max_tokens must be at least 1")
        self._left_out: set[str] = set()
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY_VARIABLE} holds characters that no key has")
        self._httpx = require("httpx", "endpoint")
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._client = self._httpx.Client(headers=headers, timeout=server.timeout)
        self._slots = threading.BoundedSemaphore(server.concurrency)

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _send(self, body: bytes) -> tuple[Any, str]:
        deadline, received = time.monotonic() + self.server.timeout, bytearray()
        headers = {"Content-Type": "application/json"}
        with self._client.stream("POST", self._address, content=body, headers=headers) as response:
            for block in response.iter_bytes():
                received += block
                if time.monotonic() > deadline:
                    raise self._httpx.ReadTimeout("timed out")
                if len(received) > _MOST_BYTES:
                    break
        return response, self._without_key(received.decode(errors="replace"))

    def _post(self, body: bytes) -> tuple[int, str]:
        """The status and body of the first response that is not worth another try.

        A slot is held while waiting too, so that a busy server is not sent more.
        """
        with self._slots:
            for attempt in range(self.server.retries + 1):
                try:
                    response, text = self._send(body)
                except self._httpx.RequestError as error:
                    fault, wait = self._without_key(cause(error)), _wait(attempt)
                else:
                    if response.status_code not in _PASSING:
                        return response.status_code, text
                    fault = _fault(response.status_code, text)
                    wait = _wait(attempt, response.headers.get("Retry-After"), text)
                    if wait > _LONGEST_WAIT:
                        break
                time.sleep(wait if attempt < self.server.retries else 0)
        raise VerigroundError(f"{self._address}: {fault}")

    def _settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {"model": self.name, "temperature": 0}
        if "max_tokens" not in self._left_out:
            usual = MAX_TOKENS if self._dialect.chats else _MAX_TOKENS_UNTHINKING
            settings["max_tokens"] = self.server.max_tokens or usual
        if self._dialect.special_tokens:
            settings["skip_special_tokens"] = False
        if not self._dialect.draws_boxes and "logprobs" not in self._left_out:
            settings |= {"logprobs": True, "top_logprobs": 5}
        return settings

    def _complete(self, content: list[Any]) -> Completion:
        """Raises InputError if only this picture is at fault."""
        settings, messages = self._settings(), [{"role": "user", "content": content}]
        status, text = self._post(json.dumps(settings | {"messages": messages}).encode())
        if 200 <= status < 300:
            if completion := read_completion(text):
                return completion
            raise VerigroundError(f"{self._address}: not a chat completion: {text!r:.200}")
        if status in (*_THIS_REQUEST, 403, 451) and _MODERATED.search(text):
            return Completion(declined=f"the server declined it: {_fault(status, text)}")
        refused = {k for k, said in _COMPLAINTS.items() if k in settings and re.search(said, text)}
        refused -= {"max_tokens"} if self.server.max_tokens else set()
        if status in _THIS_REQUEST and refused:
            self._left_out |= refused
            return self._complete(content)
        only_this = status in _THIS_REQUEST and not _EVERY_REQUEST.search(text)
        kind = InputError if only_this else VerigroundError
        raise kind(f"{self._address}: {_fault(status, text)}")

    def _ask(self, picture: str, sent: Size, size: Size, phrase: str) -> Prediction:
        reply = self._complete(
            [
                {"type": "image_url", "image_url": {"url": picture}},
                {"type": "text", "text": self.prompt.replace("{phrase}", phrase)},
            ]
        )
        if reply.declined:
            return Prediction(unreadable=self._without_key(reply.declined))
        found = self._dialect.parse(self._without_key(reply.answer), sent, size, phrase)
        # What is cut off is never a refusal, and its box may be the draft of an unended thought.
        if reply.cut_off and not (found.box and (reply.has_thought or not self._dialect.chats)):
            return Prediction(unreadable="it was cut off; raise --max-tokens")
        if self._dialect.draws_boxes or found.unreadable or reply.yes is None:
            return found
        return replace(found, box=(0, 0, *size) if reply.yes >= 0.5 else None, confidence=reply.yes)

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        sent = self._dialect.size_to_send(image.size)
        resized = image.resize(sent, Image.Resampling.BICUBIC)
        picture = data_address(resized.save, "jpeg", quality=92)
        pool = ThreadPoolExecutor(self.server.concurrency)
        try:
            return list(pool.map(partial(self._ask, picture, sent, image.size), phrases))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
