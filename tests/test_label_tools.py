"""The exports, in the real Ultralytics and Label Studio, each in an environment of its own.

Both run with their analytics, error reports and version checks off, and Label Studio on loopback.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from helpers import ROOT
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from veriground import label

pytestmark = pytest.mark.slow

CLASSES = {"cat": "a cat", "cup & saucer": "a cup", "person": "a person"}
USER, PASSWORD = "tester@example.com", "only-for-this-test"
TRAIN = """
import json, shutil, sys
from matplotlib.font_manager import findfont
from ultralytics import YOLO, settings
from ultralytics.utils import USER_CONFIG_DIR

settings.update(sync=False)
shutil.copy(findfont("DejaVu Sans"), USER_CONFIG_DIR / "Arial.ttf")  # Or it would download one.
model = YOLO(sys.argv[1])
model.train(data=sys.argv[2], epochs=1, imgsz=64, batch=4, workers=0, device="cpu", amp=False,
            pretrained=False, plots=False, project=sys.argv[3])
loaders = model.trainer.train_loader, model.trainer.test_loader
read = [
    {"file": each["im_file"], "size": loader.dataset.load_image(number)[1][::-1],
     "classes": each["cls"].ravel().tolist(), "boxes": each["bboxes"].tolist(),
     "outlines": len(each["segments"])}
    for loader in loaders for number, each in enumerate(loader.dataset.labels)
]
with open(sys.argv[3] + "/read.json", "w") as file:
    json.dump({"names": list(model.names.values()), "photos": read}, file)
"""


def tool(name, program):
    folder = Path(os.environ.get("VERIGROUND_TOOLS", ROOT / ".venv-tools")).absolute()
    if not (path := folder / name / "bin" / program).exists():
        pytest.skip(f"needs {name} in {folder}, where make test-slow installs it")
    return path


def environment(**settings):
    return {key: each for key, each in os.environ.items() if key != "PYTHONPATH"} | settings


@pytest.fixture(scope="module")
def album(photos, tmp_path_factory):
    """A turned photo with an awkward name, a motion photo, a format to convert, a negative."""
    folder = tmp_path_factory.mktemp("tools") / "my album"
    (folder / "été #1").mkdir(parents=True)
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = Image.open(photos / "cat.png").rotate(90, expand=True)
    turned.save(folder / "été #1" / "cat & 100%.JPG", exif=exif, quality=95)
    Image.open(photos / "coffee.png").save(folder / "motion.jpg", quality=95)
    with (folder / "motion.jpg").open("ab") as file:
        file.write(b"ftypmp42 and a clip")
    Image.open(photos / "astronaut.png").save(folder / "astronaut.jfif", "JPEG", quality=95)
    Image.new("RGB", (200, 100), "gray").save(folder / "empty.png")
    return folder


@pytest.fixture(params=[False, True], ids=["boxes", "masks"])
def masks(request):
    return request.param


@pytest.fixture
def export(grounder, album, masks, tmp_path):
    def run(out, **choices):
        report = label(grounder.with_masks(masks), album, CLASSES, tmp_path / out, **choices)
        assert (report.labelled, report.negative, report.faults) == (3, 1, [])
        return report

    return run


def test_ultralytics_trains_on_every_photo_and_label(export, album, masks, tmp_path):
    python, runs = tool("ultralytics", "python"), tmp_path / "runs"
    report = export("set", format="yolo", split=0.25)
    originals = {each: each.read_bytes() for each in album.rglob("*.*")}
    runs.mkdir()
    config = "yolo11n-seg.yaml" if masks else "yolo11n.yaml"
    offline = environment(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_CONFIG_DIR=str(runs))
    command = python, "-c", TRAIN, config, report.out / "data.yaml", runs
    subprocess.run(command, env=offline, cwd=runs, check=True, timeout=900)

    read = json.loads((runs / "read.json").read_text())
    assert read["names"] == list(CLASSES) and list(runs.rglob("last.pt"))
    assert len({each["file"] for each in read["photos"]}) == 4
    objects = sum(each.objects for each in report.classes.values())
    assert sum(len(each["classes"]) for each in read["photos"]) == objects
    assert sum(each["outlines"] for each in read["photos"]) == objects * masks
    (cat,) = (each for each in read["photos"] if "cat &" in each["file"])
    assert cat["size"] == [451, 300] and cat["classes"] == [0] and min(cat["boxes"][0][2:]) > 0.6
    assert originals == {each: each.read_bytes() for each in originals}
    export("set", format="yolo", split=0.25)
    assert not list(tmp_path.glob("*backup*"))  # What a trainer leaves behind is no correction.


@pytest.fixture(scope="module")
def label_studio(album, tmp_path_factory):
    """Its address."""
    program, data = tool("label-studio", "label-studio"), tmp_path_factory.mktemp("label-studio")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = environment(
        LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED="true",
        LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT=str(album.parent),
        LABEL_STUDIO_BASE_DATA_DIR=str(data),
        COLLECT_ANALYTICS="false",
        LATEST_VERSION_CHECK="false",
        SENTRY_DSN="",
        FRONTEND_SENTRY_DSN="",
    )
    command = [program, "start", "--no-browser", "--port", str(port)]
    command += ["--internal-host", "127.0.0.1", "--username", USER, "--password", PASSWORD]
    with subprocess.Popen(command, env=settings, cwd=data) as server:
        try:
            address, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 900
            while True:
                assert server.poll() is None and time.monotonic() < deadline
                with suppress(httpx.TransportError):
                    httpx.get(f"{address}/health", trust_env=False)
                    break
                time.sleep(1)
            yield address
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def page(label_studio):
    """Logged in. What it asks of any other host is dropped."""
    if not (program := shutil.which("chromium")):
        pytest.skip("needs Chromium on the PATH")
    names = "gpu quic background-networking component-update sync".split()
    flags = [f"--disable-{each}" for each in names]
    flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as driver:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        browser = driver.chromium.launch(
            executable_path=program, args=flags, chromium_sandbox=not is_root
        )
        page = browser.new_page(base_url=label_studio, viewport={"width": 1400, "height": 900})
        page.set_default_timeout(120_000)
        page.route("**/heidi-tips*", lambda route: route.abort())  # The server would ask GitHub.
        page.goto("/user/login")
        page.fill("#email", USER)
        page.fill("#password", PASSWORD)
        with page.expect_navigation(wait_until="commit"):
            page.keyboard.press("Enter")
        page.goto("about:blank")
        yield page


def post(page, path, data):
    reply = page.request.post(f"/api/{path}", data=data)
    assert reply.ok, reply.text()
    return reply.json()


def test_label_studio_imports_the_tasks_and_shows_their_pictures(export, album, page, tmp_path):
    report = export("tasks.json", format="label-studio")
    assert f"DOCUMENT_ROOT is {album.parent}, the local storage {album}," in report.notes[0]
    interface = (tmp_path / "tasks-interface.xml").read_text()
    project = post(page, "projects", {"title": "Test", "label_config": interface})["id"]
    post(page, "storages/localfiles", {"project": project, "path": str(album)})
    imported = post(page, f"projects/{project}/import", json.loads(report.out.read_text()))
    assert imported["task_count"] == imported["prediction_count"] == 4

    tasks = page.request.get(f"/api/tasks?project={project}&fields=all").json()["tasks"]
    # A task that is opened before its project's list ever was may show without its predictions.
    page.goto(f"/projects/{project}/data")
    expect(page.locator(".lsf-table-row img")).to_have_count(4, timeout=120_000)
    sizes = []
    for task in tasks:
        page.goto(f"/projects/{project}/data?task={task['id']}")
        regions = task["predictions"][0]["result"]
        picture = page.locator(".lsf-main-content img").first
        page.wait_for_function("image => image.naturalWidth", arg=picture.element_handle())
        sizes.append(picture.evaluate("image => [image.naturalWidth, image.naturalHeight]"))
        assert all([r["original_width"], r["original_height"]] == sizes[-1] for r in regions)
        expect(page.locator(".lsf-outliner-item")).to_have_count(len(regions), timeout=120_000)
    assert sorted(sizes) == [[200, 100], [451, 300], [512, 512], [600, 400]]
