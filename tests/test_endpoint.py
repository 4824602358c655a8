import base64
import io
import json
import math
import shutil
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from helpers import ROOT, read_jsonl, write_jsonl
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from veriground import Prediction, VerigroundError, evaluate, open_model, run_audit, run_batch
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
    "internvl": lambda w, h: "<ref>x</ref><box>[[500, 750, 1000, 1000], [1, 2, 3, 4]]</box>",
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        assert self.path == "/v1/chat/completions" and body["model"] == "m"
        address = body["messages"][0]["content"][0]["image_url"]["url"]
        size = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).size
        server.requests.append((time.monotonic(), size, self.headers["Authorization"]))
        server.bodies.append(body)
        server.busy.append(1)
        server.most = max(server.most, len(server.busy))
        time.sleep(server.delay)
        server.busy.pop()
        status, headers = server.faults.pop(0) if server.faults else (200, {})
        message = {"role": "assistant", "content": server.reply(*size)}
        answer = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        fault = {"error": {"message": f"bad: {self.headers['Authorization']}"}}
        if scripted := server.script(body):
            status, answer = scripted
            fault = answer
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(answer if status == 200 else fault).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv(endpoint.KEY_VARIABLE, KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as own:
        own.daemon_threads = False  # So that a late reply ends with its own test.
        own.requests, own.faults, own.busy, own.most, own.delay = [], [], [], 0, 0
        own.bodies, own.script = [], lambda body: None  # Or a status and a body to send.
        own.reply, own.address = REPLIES["qwen3-vl"], f"http://127.0.0.1:{own.server_port}/v1"
        threading.Thread(target=own.serve_forever, args=(0.02,), daemon=True).start()
        yield own
        own.shutdown()


def ask(server, phrases=("x",), size=(64, 64), dialect="qwen3-vl", **options):
    model = open_model("openai:m", endpoint=server.address, dialect=dialect, **options)
    return model.ground(Image.new("RGB", size), phrases)


@pytest.mark.parametrize("dialect", [name for name in DIALECTS if DIALECTS[name].draws_boxes])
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
PIECES += " <poly> </poly> <sep> yes"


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


def completion(content, ending="stop", logprobs=None, **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"message": message, "finish_reason": ending, "logprobs": logprobs}]}


def outcome(prediction):
    return "error" if prediction.unreadable else prediction.box


BOX, DRAFT = '[{"bbox_2d": [0, 0, 500, 500]}]', '[{"bbox_2d": [1, 1, 9, 9]}]'
HALF = (0, 0, 32, 32)
PARTS = [{"type": "thinking", "thinking": "[]"}, {"type": "text", "text": BOX}]


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (completion(f"If it is not there I answer []. It is.\n</think>\n\n{BOX}"), HALF),
        (completion(f"Perhaps {DRAFT}. No, that is a cat.\n</think>\n\n[]"), None),
        (completion(f"<think>{DRAFT}</think>{BOX}"), HALF),
        (completion(BOX, reasoning_content="There is no dog? []"), HALF),
        (completion(f"Were it absent I would say []. {BOX}"), HALF),
        (completion(PARTS), HALF),
        (completion(f"[]</think>{BOX} It lies by", "length"), HALF),
        (completion(f"Perhaps {DRAFT}, but", "length"), "error"),
        (completion("There is no dog in area 1, so []", "length"), "error"),
        (completion("Hm.</think>[]", "length"), "error"),
        (completion("", "length", reasoning="The user wants"), "error"),
        (completion(f"<think>Perhaps {DRAFT}"), "error"),
        (completion(f"{DRAFT}</think>"), "error"),
        (completion(None, refusal="I can't find people."), "error"),
        (completion("[]", "content_filter"), "error"),
        (completion('[{"bbox_2d": [0, 0, 0, 0]}]'), None),
    ],
)
def test_only_the_answer_is_read_and_never_the_thought(server, response, expected):
    server.script = lambda body: response
    assert outcome(*ask(server)) == expected


def test_thoughts_have_room_and_the_limit_is_an_option(server):
    ask(server)
    ask(server, max_tokens=9000)
    assert [body["max_tokens"] for body in server.bodies] == [4096, 9000]
    too_long = 400, {"message": "'max_tokens' or 'max_completion_tokens' is too large: 4096."}
    server.script = lambda body: "max_tokens" in body and too_long
    assert ask(server)[0].box
    with pytest.raises(VerigroundError, match="too large"):
        ask(server, max_tokens=4096)


def resized(width, height, least=1024, most=1280):
    """As a server does it for Qwen2.5-VL: to whole cells, and to within its bounds."""
    cells, exact = [round(width / 28), round(height / 28)], width * height / 28**2
    if math.prod(cells) > most:
        cells = [int(side / 28 * (most / exact) ** 0.5) for side in (width, height)]
    elif math.prod(cells) < least:
        cells = [math.ceil(side / 28 * (least / exact) ** 0.5) for side in (width, height)]
    return cells[0] * 28, cells[1] * 28


def test_a_server_that_enlarges_pictures_moves_no_box(server):
    server.reply = lambda *size: REPLIES["qwen2.5-vl"](*resized(*size))
    (answer,) = ask(server, size=(640, 480), dialect="qwen2.5-vl")
    assert answer.box == pytest.approx((320, 360, 640, 480), abs=1)


@given(st.integers(1, 20_000), st.integers(1, 20_000))
def test_qwen_gets_a_size_that_no_server_changes(width, height):
    sent = DIALECTS["qwen2.5-vl"].size_to_send((width, height))
    assert resized(*sent) == sent and max(sent) < 200 * min(sent)
    if 1 / 8 < width / height < 8:
        assert sent[0] / sent[1] == pytest.approx(width / height, rel=0.03)


@pytest.fixture
def cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (64, 64)).save("a.png")
    Image.new("RGB", (64, 48)).save("b.png")
    asked = [("a.png", "a cat", True), ("b.png", "a dog", False), ("a.png", "a cup", True)]
    rows = [
        {"image": i, "phrase": p, "present": t, "boxes": [[1, 1, 9, 9]] * t} for i, p, t in asked
    ]
    return write_jsonl(Path("in.jsonl"), rows)


def asked_in(body):
    return body["messages"][0]["content"][1]["text"]


@pytest.mark.parametrize(
    "response",
    [
        (200, {"choices": []}),
        (200, {"choices": [{"message": {"role": "assistant"}, "finish_reason": "stop"}]}),
        (200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        (400, {"error": {"code": "content_policy_violation"}}),
        (400, {"error": {"code": "data_inspection_failed"}}),
        (400, {"error": {"message": "We will not look at this."}}),
        (403, {"error": {"message": "Your input was flagged"}}),
    ],
)
def test_a_declined_photo_is_one_error_row(server, cases, response):
    server.script = lambda body: "dog" in asked_in(body) and response
    model = open_model("openai:m", endpoint=server.address, dialect="qwen3-vl")
    for _ in range(2):
        assert run_batch(model, cases, "out.jsonl") == {"found": 2, "error": 1}
    assert sum("a cat" in asked_in(body) for body in server.bodies) == 1


def test_a_wrong_key_stops_the_run_even_as_a_400(server, cases):
    server.script = lambda body: (400, [{"error": {"message": "API key not valid."}}])
    with pytest.raises(VerigroundError, match="API key"):
        run_batch(open_model("openai:m", endpoint=server.address, dialect="gemini"), cases, "out")
    assert len(server.bodies) == 1


def test_answers_from_an_earlier_way_of_asking_are_not_kept(server, cases, monkeypatch):
    model = open_model("openai:m", endpoint=server.address, dialect="qwen3-vl")
    run_batch(model, cases, "out.jsonl")
    monkeypatch.setattr(endpoint, "REVISION", 0)
    run_batch(model, cases, "out.jsonl")
    assert len(server.bodies) == 6


def test_geminis_wait_is_read_from_the_body(server):
    detail = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1.2s"}
    server.script = lambda body: (
        len(server.bodies) == 1 and (429, [{"error": {"details": [detail]}}])
    )
    assert ask(server)[0].box and server.requests[1][0] - server.requests[0][0] >= 1.2


def tokens(*places):
    return "".join(f"<loc_{each}>" for each in places)


@pytest.mark.parametrize(
    ("dialect", "reply", "expected"),
    [
        (
            "florence-2",
            f"</s><s>a dog<poly>{tokens(100, 200, 102, 201, 500, 90)}<sep>"
            f"{tokens(300, 700, 50, 600, 60, 610)}</poly></s>",
            (50.5, 90.5, 500.5, 700.5),
        ),
        ("florence-2", f"a dog<poly>{tokens(100, 200, 102, 201)}", "error"),
        ("florence-2", "</s><s>A dog</s>", None),
        ("florence-2", "</s><s>A dog lies on the left.</s>", "error"),
        ("paligemma", "<eos>", None),
        ("paligemma", "There is no dog.", None),
        ("paligemma", "Sorry, as a base VLM I am not trained to answer this question.", "error"),
        ("internvl", "a dog[[10, 20, 30, 40]]", (10, 20, 30, 40)),
        ("internvl", "<ref>a dog</ref><box>[[]]</box>", None),
        ("internvl", "None.", None),
        ("internvl", "The coordinates are [x1, y1, x2, y2].", "error"),
        ("yes-no", " Yes.", (0, 0, 1000, 1000)),
        ("yes-no", "**No**, that is a cat.", None),
        ("yes-no", "Nothing but a dog.", "error"),
        ("yes-no", "No idea.", "error"),
    ],
)
def test_outlines_labels_and_prose(dialect, reply, expected):
    assert outcome(DIALECTS[dialect].parse(reply, (56, 56), (1000, 1000), "a dog")) == expected


def token(text, **rivals):
    listed = [{"token": k.replace("_", " "), "logprob": math.log(p)} for k, p in rivals.items()]
    return {"token": text, "logprob": listed[0]["logprob"] if listed else 0, "top_logprobs": listed}


@pytest.mark.parametrize(
    ("said", "confidence"),
    [
        ([token(" Yes", _Yes=0.5, _No=0.2, yes=0.1, _The=0.1), token(".")], 0.75),
        ([token("No", No=0.9, The=0.06, A=0.03)], 0.011),
        ([token("No"), token("</"), token("think>"), token("Yes", Yes=0.8, No=0.2)], 0.8),
    ],
)
def test_yes_or_no_is_scored_by_log_probabilities(server, said, confidence):
    text = "".join(each["token"] for each in said)
    server.script = lambda body: completion(text, logprobs=body["logprobs"] and {"content": said})
    (answer,) = ask(server, dialect="yes-no")
    assert answer == Prediction((0, 0, 64, 64) if confidence > 0.5 else None, confidence)


def test_yes_or_no_needs_no_log_probabilities_and_is_not_measured_by_boxes(server, cases, cli):
    def script(body):
        if "logprobs" in body:
            return 400, [{"error": {"message": 'Unknown name "logprobs"'}}]
        return completion("No." if "dog" in asked_in(body) else "Yes.")

    server.script = script
    figures = evaluate(open_model("openai:m", endpoint=server.address, dialect="yes-no"), cases)
    assert {k: v["value"] for k, v in figures["all"].items() if k not in ("n", "errors")} == {
        "found": 1,
        "rejected": 1,
    }
    model = "--model", "openai:m", "--dialect", "yes-no", "--endpoint", server.address
    assert "says that it is there" in cli("find", "a.png", "a cat", *model).out
    assert cli("find", "a.png", "a cat", *model, "--guard").refused("no box for --guard")


def test_a_model_without_boxes_is_audited_by_its_yes(server, tmp_path):
    released = ROOT / "tests" / "released" / "0.1.0"
    shutil.copytree(released / "audit", earlier := tmp_path / "earlier")
    samples = read_jsonl(earlier / "samples.jsonl")
    for sample in samples:
        sample["image"] = released / "album" / Path(sample["image"]).name
    write_jsonl(earlier / "samples.jsonl", samples)
    true = [f'"{sample["phrase"]}"' for sample in samples]
    server.script = lambda body: completion(
        "Yes" if any(t in asked_in(body) for t in true) else "No"
    )
    model = open_model("openai:m", endpoint=server.address, dialect="yes-no")
    summary = run_audit(model, None, tmp_path / "run", captions=earlier)
    assert summary["true_captions"]["accuracy"]["value"] == 1 and "objectness" not in summary
    assert summary["false_captions"]["rejected"]["value"] > 0.9
    assert "only says yes or no" in summary["findings"][0]

    server.script = lambda body: (400, {"error": "This picture cannot be decoded."})
    summary = run_audit(model, None, tmp_path / "failed", captions=earlier)
    assert summary["images"]["used"] == 0 and "no readable answer" in summary["findings"][0]
