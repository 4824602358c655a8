import base64
import io
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from veriground import Prediction, VerigroundError, open_model
from veriground.adapters import endpoint
from veriground.adapters.dialects import DIALECTS

KEY = "sk-very-secret"
REPLIES = {
    "qwen2-vl": lambda w, h: "<|box_start|>(500,750),(1000,1000)<|box_end|>",
    "qwen2.5-vl": lambda w, h: (
        f'```json\n[{{"bbox_2d": {[w // 2, h * 3 // 4, w, h]}, "label": "x"}}]\n```'
    ),
    "qwen3-vl": lambda w, h: '[{"bbox_2d": [500, 750, 1000, 1000], "label": "x"}]',
    "gemini": lambda w, h: 'Here: [{"box_2d": [750, 500, 1000, 1000], "label": "x"}]',
    "paligemma": lambda w, h: "<loc0768><loc0512><loc1023><loc1023> x",
    "florence-2": lambda w, h: "</s><s>x<loc_500><loc_750><loc_999><loc_999></s>",
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert self.path == "/v1/chat/completions" and body["model"] == "m"
        address = body["messages"][0]["content"][0]["image_url"]["url"]
        size = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).size
        server.requests.append((time.monotonic(), size, self.headers["Authorization"]))
        server.busy.append(1)
        server.most = max(server.most, len(server.busy))
        time.sleep(server.delay)
        server.busy.pop()
        status, headers = server.faults.pop(0) if server.faults else (200, {})
        message = {"role": "assistant", "content": server.reply(*size)}
        answer = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        fault = {"error": {"message": f"bad: {self.headers['Authorization']}"}}
        self.wfile.write(json.dumps(answer if status == 200 else fault).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(endpoint.KEY_VARIABLE, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        own.daemon_threads = False  # So that a late reply ends with its own test.
        own.requests, own.faults, own.busy, own.most, own.delay = [], [], [], 0, 0
        own.reply, own.address = REPLIES["qwen3-vl"], f"http://127.0.0.1:{own.server_port}/v1"
        threading.Thread(target=own.serve_forever, args=(0.02,), daemon=True).start()
        yield own
        own.shutdown()


def ask(server, phrases=("x",), size=(64, 64), dialect="qwen3-vl", **options):
    model = open_model("openai:m", endpoint=server.address, dialect=dialect, **options)
    return model.ground(Image.new("RGB", size), phrases)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_original_pixels(server, dialect):
    server.reply = REPLIES[dialect]
    for width, height in ((1920, 1080), (1080, 1920)):
        (answer,) = ask(server, size=(width, height), dialect=dialect)
        assert answer.box == pytest.approx((width / 2, height * 0.75, width, height), abs=2)
    assert all(side % DIALECTS[dialect].cell == 0 for side in server.requests[0][1])


@pytest.mark.parametrize(
    ("reply", "refusal"),
    [
        ("[]", True),
        ("```json\n[]\n```", True),
        ("There is no dog in the image.", True),
        ("I can’t find a dog.", True),
        ('[{"bbox_2d": [10, 20, 3', False),
        ('[{"bbox_2d": [10, 20, 30]}]', False),
        ('[{"bbox_2d": [10, 20, 30, 4000]}]', False),
        ('[{"bbox_2d": [40, 20, 30, 40]}]', False),
        ("The dog is on the left.", False),
        ("I cannot help with that.", False),
        ("", False),
    ],
)
def test_a_refusal_is_told_from_an_unreadable_reply(reply, refusal):
    answer = DIALECTS["qwen3-vl"].parse(reply, (64, 64), (64, 64))
    assert answer.box is None and (answer == Prediction()) == refusal


PIECES = '[ ] { } ( ) , : "bbox_2d" "box_2d" 1 500 -3 1e999 NaN null <loc0001> <loc_7> <loc no'


@given(st.sampled_from(sorted(DIALECTS)), st.lists(st.sampled_from(PIECES.split()), max_size=14))
def test_no_reply_breaks_a_dialect(dialect, pieces):
    box = DIALECTS[dialect].parse("".join(pieces), (56, 56), (80, 60)).box
    assert box is None or (0 <= box[0] <= box[2] <= 80 and 0 <= box[1] <= box[3] <= 60)


def test_retries_are_bounded_and_honour_retry_after(server):
    server.faults = [(429, {"Retry-After": "1"}), (503, {"Retry-After": "0"})]
    assert ask(server)[0].box and server.requests[1][0] - server.requests[0][0] >= 1
    server.faults, server.requests = [(503, {"Retry-After": "0"})] * 9, []
    with pytest.raises(VerigroundError, match="HTTP 503"):
        ask(server, retries=2)
    assert len(server.requests) == 3


def test_time_outs_and_concurrency(server):
    server.delay = 0.2
    assert len(ask(server, "abcdef", concurrency=3)) == 6 and server.most == 3
    with pytest.raises(VerigroundError, match="timed out"):
        ask(server, timeout=0.05, retries=0)


def test_the_key_is_sent_and_never_shown(cli, server, photos, tmp_path):
    model = "--model", "openai:m", "--dialect", "qwen3-vl"
    find = "find", photos / "cat.png", "a cat", *model
    assert cli(*find).refused("--endpoint")
    server.faults = [(401, {})]
    refused = cli(*find, "--endpoint", server.address)
    assert refused.refused("HTTP 401") and KEY not in refused.err
    assert [each[2] for each in server.requests] == [f"Bearer {KEY}"]
    server.reply = lambda *size: f"your key is {KEY}"
    write_jsonl(tmp_path / "in.jsonl", [{"image": photos / "cat.png", "phrase": "a cat"}])
    done = cli("batch", "in.jsonl", "--out", "out.jsonl", *model, "--endpoint", server.address)
    (row,) = read_jsonl(tmp_path / "out.jsonl")
    assert done.status == 2 and "unreadable" in row["error"] and KEY not in done.err + row["error"]
