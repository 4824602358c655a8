"""spaCy's English pipeline: from a folder, an installed package, the hub or conda-forge."""

import asyncio
import logging
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError, VerigroundError, cause, require
from veriground.core.files import cache_folder

log = logging.getLogger(__name__)

_NAME = "en_core_web_sm"


def _from_hub(folder: Path) -> None:
    from huggingface_hub import hf_hub_download, snapshot_download

    hf_hub_download(f"spacy/{_NAME}", "config.cfg")  # Fails sooner than the whole would.
    snapshot_download(f"spacy/{_NAME}", local_dir=folder, ignore_patterns=["*.whl"])


async def _from_conda_forge(folder: Path, series: str) -> None:
    rattler = require("rattler", "audit")
    streaming = require("rattler.package_streaming", "audit")
    gateway = rattler.Gateway(cache_dir=folder / "index")
    spec = f"spacy-model-{_NAME} {series}.*"
    found = await gateway.query(["conda-forge"], ["noarch"], [spec], recursive=False)
    package = max(found[0], key=lambda record: record.version)
    await streaming.download_and_extract(rattler.Client(), package.url, folder, package.sha256)


def _fetched(spacy: Any) -> Any:
    """A pipeline fits only the spaCy of its own minor version."""
    series = ".".join(spacy.__version__.split(".")[:2])
    target, faults = cache_folder() / "spacy" / f"{_NAME}-{series}", []
    with suppress(Exception):  # Not there yet, or damaged.
        return spacy.load(target, exclude=["ner"])
    log.info("Downloading spaCy's %s (13 MB, once)", _NAME)
    sources = {
        "huggingface.co": _from_hub,
        "conda-forge": lambda folder: asyncio.run(_from_conda_forge(folder, series)),
    }
    for name, fetch in sources.items():
        with tempfile.TemporaryDirectory() as folder:
            try:
                fetch(Path(folder))
                found = next(Path(folder).rglob("config.cfg")).parent
                pipeline = spacy.load(found, exclude=["ner"])
            except Exception as error:  # Each client raises what its HTTP library does.
                faults.append(f"{name}: {cause(error)}")
                continue
            with suppress(OSError):  # A copy that is cut short fails to load, and is made again.
                shutil.copytree(found, target, dirs_exist_ok=True)
            return pipeline
    why = "; ".join(faults)
    raise VerigroundError(f"cannot download {_NAME}; give a folder as --spacy ({why})")


def load_pipeline(name: str | None = None) -> Any:
    spacy = require("spacy", "audit")
    if name is None and not spacy.util.is_package(_NAME):
        return _fetched(spacy)
    try:
        pipeline = spacy.load(name or _NAME, exclude=["ner"])
    except (OSError, ValueError) as error:
        raise InputError(f"{name}: is neither a spaCy pipeline's folder nor its package") from error
    if not pipeline.has_pipe("parser"):
        raise InputError(f"{name}: this spaCy pipeline has no dependency parser")
    return pipeline
