"""Serves SmolVLM-256M-Instruct on loopback with `transformers serve`, until Ctrl-C.

usage: python scripts/smolvlm.py [DTYPE]

It needs `pip install ".[smolvlm]"`, and downloads 520 MB.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from huggingface_hub import snapshot_download

REPOSITORY = "HuggingFaceTB/SmolVLM-256M-Instruct"
NAME = "smolvlm"
"""What the server calls it."""
_ONE_TILE = {"do_image_splitting": False, "size": {"longest_edge": 512}}
"""As published it cuts each picture into up to 17 tiles, which a CPU takes a minute over."""
_STARTS_WITHIN = 900


def _link_model(folder: Path) -> None:
    source = Path(snapshot_download(REPOSITORY, ignore_patterns=["onnx/*"]))
    folder.mkdir()
    for file in filter(Path.is_file, source.iterdir()):
        if file.name == "preprocessor_config.json":
            (folder / file.name).write_text(json.dumps(json.loads(file.read_text()) | _ONE_TILE))
        else:
            (folder / file.name).symlink_to(file)


def _wait_for(server: subprocess.Popen[bytes], address: str, log: Path) -> None:
    deadline = time.monotonic() + _STARTS_WITHIN
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{address}/health", trust_env=False).is_success:
                return
        time.sleep(1)
    raise RuntimeError(f"the server did not start:\n{log.read_text()[-3000:]}")


@contextmanager
def serving(dtype: str = "float32") -> Iterator[str]:
    """Yields the address for --endpoint. bfloat16 is quicker on a processor that has it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", NAME]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", dtype]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with tempfile.TemporaryDirectory() as work, (log := Path(work, "log")).open("w") as file:
        _link_model(Path(work, NAME))
        with subprocess.Popen(command, cwd=work, env=offline, stdout=file, stderr=file) as server:
            try:
                _wait_for(server, address, log)
                yield f"{address}/v1"
            finally:
                server.terminate()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), serving(*sys.argv[1:2]) as endpoint:
        print(f"--model openai:{NAME} --dialect yes-no --endpoint {endpoint}", flush=True)
        threading.Event().wait()
