"""A vision-language model behind an OpenAI-compatible chat endpoint, such as vLLM or Ollama."""

import json
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from PIL import Image

from veriground.adapters.dialects import DIALECTS, Size
from veriground.adapters.protocol import Prediction
from veriground.core.drawing import data_address
from veriground.core.errors import InputError, VerigroundError, cause, require

KEY_VARIABLE = "VERIGROUND_API_KEY"
_LONGEST_WAIT = 120
_MOST_BYTES = 1_000_000
_MOST_TOKENS = 512
_PASSING = (408, 429, 500, 502, 503, 504)
_THIS_REQUEST = (413, 422)


@dataclass(frozen=True)
class Server:
    endpoint: str | None = None
    dialect: str | None = None
    prompt: str | None = None
    timeout: float = 60.0
    retries: int = 4
    concurrency: int = 4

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


def _wait(asked: str | None, attempt: int) -> float:
    """What Retry-After asks for, in seconds or as a date; or else twice as long each time."""
    with suppress(ValueError, TypeError):
        return float(max(int(asked or ""), 0))
    with suppress(ValueError, TypeError):
        return max(parsedate_to_datetime(asked or "").timestamp() - time.time(), 0)
    return float(min(0.5 * 2**attempt, 30))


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
        deadline, received = time.monotonic() + self.server.timeout, b""
        headers = {"Content-Type": "application/json"}
        with self._client.stream("POST", self._address, content=body, headers=headers) as response:
            for block in response.iter_bytes():
                received += block
                if time.monotonic() > deadline:
                    raise self._httpx.ReadTimeout("timed out")
                if len(received) > _MOST_BYTES:
                    break
        return response, self._without_key(received.decode(errors="replace"))

    def _post(self, body: bytes) -> str:
        """A slot is held while waiting too, so that a busy server is not sent more."""
        with self._slots:
            for attempt in range(self.server.retries + 1):
                try:
                    response, text = self._send(body)
                except self._httpx.RequestError as error:
                    fault, wait = self._without_key(cause(error)), _wait(None, attempt)
                else:
                    if response.is_success:
                        return text
                    fault = f"HTTP {response.status_code}: {' '.join(text.split())[:200]}"
                    wait = _wait(response.headers.get("Retry-After"), attempt)
                    if response.status_code in _THIS_REQUEST:
                        raise InputError(f"{self._address}: {fault}")
                    if response.status_code not in _PASSING or wait > _LONGEST_WAIT:
                        break
                time.sleep(wait if attempt < self.server.retries else 0)
        raise VerigroundError(f"{self._address}: {fault}")

    def _ask(self, picture: str, sent: Size, size: Size, phrase: str) -> Prediction:
        content = [
            {"type": "image_url", "image_url": {"url": picture}},
            {"type": "text", "text": self.prompt.replace("{phrase}", phrase)},
        ]
        body = {"model": self.name, "messages": [{"role": "user", "content": content}]}
        options: dict[str, Any] = {"temperature": 0, "max_tokens": _MOST_TOKENS}
        options |= {"skip_special_tokens": False} if self._dialect.special_tokens else {}
        text = self._post(json.dumps(body | options).encode())
        try:
            choice = json.loads(text)["choices"][0]
            reply, ending = choice["message"]["content"], choice.get("finish_reason")
        except (ValueError, LookupError, TypeError, RecursionError):
            fault = f"not a chat completion: {text!r:.200}"
            raise VerigroundError(f"{self._address}: {fault}") from None
        if not isinstance(reply, str) or ending == "content_filter":
            return Prediction(unreadable=f"the server gave no text (finish reason: {ending!r:.40})")
        if ending == "length" and not any(map(str.isdigit, reply)):
            return Prediction(unreadable=f"the reply was cut off: {reply!r:.200}")
        return self._dialect.parse(self._without_key(reply), sent, size)

    def ground(self, image: Image.Image, phrases: Sequence[str]) -> list[Prediction]:
        sent = self._dialect.size_to_send(image.size)
        resized = image.resize(sent, Image.Resampling.BICUBIC)
        picture = data_address(resized.save, "jpeg", quality=92)
        pool = ThreadPoolExecutor(self.server.concurrency)
        try:
            return list(pool.map(partial(self._ask, picture, sent, image.size), phrases))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
