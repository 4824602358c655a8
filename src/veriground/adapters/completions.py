"""Reads a chat completion: the model's answer apart from its thoughts, and how sure it was."""

import json
import math
import re
from typing import Any, NamedTuple

_THOUGHT = r"think(?:ing)?|thought|reasoning"
_THOUGHT_ENDS = re.compile(rf"</(?:{_THOUGHT})>|\[/THINK\]|◁/think▷")
_THOUGHT_STARTS = re.compile(rf"<(?:{_THOUGHT})>|\[THINK\]|◁think▷")
_CUT_OFF = ("length", "max_tokens")


class Completion(NamedTuple):
    answer: str = ""
    declined: str | None = None
    """Why there is no answer."""
    cut_off: bool = False
    has_thought: bool = False
    """Whether its thoughts are known to be over, so that `answer` is not one of them."""
    yes: float | None = None
    """The probability of yes against no, if the server gave log-probabilities for such a word."""


def _text(content: Any) -> str | None:
    """`content` is a text or a list of parts, of which some may be thoughts."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else None
    parts = [{"text": each} if isinstance(each, str) else each for each in content]
    said = [p for p in parts if p.get("type", "text") in ("text", "output_text")]
    texts = [part["text"] for part in said if not part.get("thought")]
    return "".join(texts) if texts else None


def _word(token: dict[str, Any]) -> str:
    """Without the marks by which tokenizers write a space."""
    return re.sub(r"[\W_Ġ]", "", token["token"]).lower()


def _yes(tokens: list[dict[str, Any]]) -> float | None:
    """From the rivals of the first yes or no after the thoughts."""
    whole, seen = "".join(token["token"] for token in tokens), 0
    start = max((end.end() for end in _THOUGHT_ENDS.finditer(whole)), default=0)
    for token in tokens:
        seen += len(token["token"])
        if seen > start and _word(token) in ("yes", "no"):
            rivals = token.get("top_logprobs") or [token]
            odds = [(_word(each), math.exp(min(each["logprob"], 0))) for each in rivals]
            # A word that is not listed can have no more than the least listed, or than is left.
            unlisted = max(min(1 - sum(p for _, p in odds), *(p for _, p in odds)), 0)
            yes, no = (sum(p for w, p in odds if w == word) or unlisted for word in ("yes", "no"))
            return round(yes / (yes + no), 4) if yes + no > 0 else None
    return None


def _read(body: dict[str, Any]) -> Completion:
    if not body["choices"]:
        return Completion(declined="the server gave no answer")
    choice = body["choices"][0]
    message, ending = choice.get("message") or {}, str(choice.get("finish_reason")).lower()
    text, cut_off = _text(message.get("content")), ending in _CUT_OFF
    if message.get("refusal"):
        return Completion(declined=f"the model declined: {message['refusal']!r:.200}")
    if ending.startswith("content_filter") or (text is None and not cut_off):
        return Completion(declined=f"the server gave no text (finish reason: {ending:.60})")
    # The opening tag is often part of the prompt, so that only the closing one comes back.
    *thoughts, answer = _THOUGHT_ENDS.split(text or "")
    has_thought = bool(thoughts or message.get("reasoning_content") or message.get("reasoning"))
    if _THOUGHT_STARTS.search(answer):
        return Completion(cut_off=True)
    if has_thought and not answer.strip() and not cut_off:
        return Completion(declined="the model thought, and gave no answer")
    yes = _yes((choice.get("logprobs") or {}).get("content") or [])
    return Completion(answer, None, cut_off, has_thought, yes)


def read_completion(text: str) -> Completion | None:
    """None if it is not a chat completion at all."""
    try:
        return _read(json.loads(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
