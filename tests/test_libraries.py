"""A quick use of each library that the tests of file formats do not reach.

`make test-oldest` runs these with the oldest versions that pyproject.toml allows, so they import
nothing from the extras that it leaves out.
"""

import subprocess

import av
import httpx
import pytest
from helpers import COMMAND, write_jsonl
from PIL import Image
from pillow_heif import register_heif_opener

from veriground.datasets.subtitles import read_cues


@pytest.fixture
def cat_clip(photos, tmp_path):
    with av.open(str(path := tmp_path / "cat.mp4"), "w") as container:
        stream = container.add_stream("libx264", 2)
        stream.codec_context.width, stream.codec_context.height = 450, 300
        for _ in range(5):
            container.mux(stream.encode(av.VideoFrame.from_image(Image.open(photos / "cat.png"))))
        container.mux(stream.encode())
    return path


def test_a_heic_photo_is_answered_and_the_answers_are_plotted(cli, photos, tmp_path):
    register_heif_opener()
    Image.open(photos / "cat.png").save("cat.heic")
    cases = [
        {"image": "cat.heic", "phrase": p, "present": p == "a cat"} for p in ("a cat", "a bus")
    ]
    path = write_jsonl(tmp_path / "cases.jsonl", cases)
    done = cli("evaluate", path, "--fast", "--out", "answers.jsonl", "--roc", "roc.png")
    assert done.status == 0 and Image.open("roc.png").width
    assert '"verdict": "found"' in (tmp_path / "answers.jsonl").read_text()


def test_a_clip_is_rendered_and_subtitled(cli, cat_clip, tmp_path):
    (row,) = cli("video", cat_clip, "a cat", "--fast", "--json", "--render", "out.mp4").rows
    assert row["intervals"] == [[0, 2.5]] and (tmp_path / "out.mp4").stat().st_size
    (tmp_path / "lines.txt").write_text("a cat")
    assert cli("align", cat_clip, "lines.txt", "--fast", "--out", "out.srt").status == 0
    assert [cue.end for cue in read_cues(tmp_path / "out.srt")] == [2.5]


def test_the_server_answers(photos):
    command = *COMMAND, "serve", "--port", "0", "--fast"
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = (line for line in process.stderr if line.startswith("Open ") or print(line))
            with httpx.Client(base_url=next(lines).split()[1], timeout=120) as client:
                files = {"image": (photos / "cat.png").read_bytes()}
                (row,) = client.post("/v1/find", files=files, data={"phrase": "a cat"}).json()
                assert row["verdict"] == "found"
                assert all(client.get(page).is_success for page in ("/", "/docs", "/openapi.json"))
        finally:
            process.terminate()
