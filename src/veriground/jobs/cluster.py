"""Joins a Ray cluster, or starts one on this computer."""

import logging
import os
import site
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from veriground.core.errors import VerigroundError, cause, require
from veriground.core.files import cache_folder, write_atomically

_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}


def _start(ray: Any) -> None:
    """Even with its usage reports off, a new Ray asks the clouds' metadata services where it is,
    unless its home folder holds this file. So its processes get a home of their own, in the
    cache: a temporary folder would be left behind by a kill."""
    home = cache_folder().absolute() / "ray-home"
    if not (settings := home / "ray_bootstrap_config.yaml").exists():
        write_atomically(settings, "{}")
    before = os.environ.copy()
    os.environ.setdefault("XDG_CACHE_HOME", str(Path.home() / ".cache"))
    os.environ.setdefault("PYTHONUSERBASE", site.getuserbase())
    os.environ |= dict.fromkeys(("HOME", "USERPROFILE"), str(home))
    try:
        ray.init("local", include_dashboard=False, **_QUIET)
    finally:
        for name in ("HOME", "USERPROFILE"):
            del os.environ[name]
        os.environ.update(before)


def _join(ray: Any, address: str) -> None:
    host, _, port = address.rpartition(":")
    if address.startswith("ray://"):
        raise ValueError("Ray Data needs the head node's HOST:PORT, not a client address")
    if address != "auto":
        if not (host and port.isdigit()):
            raise ValueError("give HOST:PORT, auto or local")
        # Ray itself would try a dead address for many minutes.
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    ray.init(address, **_QUIET)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yields the module `ray`. A connection that exists already is used, and left open."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address == "local":  # Keeps it to loopback, on every system.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    ray = require("ray", "ray")
    ours = not ray.is_initialized()
    try:
        if ours and address == "local":
            _start(ray)
        elif ours:
            _join(ray, address)
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        raise VerigroundError(f"{address}: no Ray cluster: {cause(error)}") from error
    try:
        yield ray
    except ray.exceptions.RayError as error:
        raise VerigroundError(f"Ray: {str(error).strip().splitlines()[-1]}") from error
    finally:
        if ours:
            ray.shutdown()
