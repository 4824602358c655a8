"""Serve a web page to ask, search and review on, and an HTTP API."""

import logging
import os
import re
import signal
import socket
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import numpy as np

from veriground.cli import options
from veriground.core.errors import InputError, cause, require

log = logging.getLogger(__name__)

_TOKEN_VARIABLE = "VERIGROUND_TOKEN"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=options.whole, default=8000, metavar="N", help="0 for any (default: 8000)")
    add("--index", type=Path, metavar="INDEX", help="to search: the --out of veriground index")
    options.add_path(parser, "--review", "to answer: review files", "FILE", nargs="+", default=[])
    add("--host", default="127.0.0.1", help="where to listen; any but loopback needs a token")
    add("--token", help=f"what clients must send (default: ${_TOKEN_VARIABLE})")
    add("--allow-host", nargs="+", default=[], metavar="NAME", help="other names of this server")
    options.add_masks(parser)
    options.add_grounder(parser)
    options.add_encoding(parser)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        reason = cause(error).partition(" (")[0]
        raise InputError(f"cannot listen on {host}, port {port}: {reason}") from error


def run(arguments: Namespace) -> int:
    uvicorn = require("uvicorn", "web")
    for name in ("fastapi_offline", "python_multipart"):
        require(name, "web")
    from veriground.web.app import create_app
    from veriground.web.gate import is_loopback

    host, token = arguments.host, arguments.token or os.environ.get(_TOKEN_VARIABLE) or None
    if not is_loopback(host) and not token:
        advice = f"give --token, or set {_TOKEN_VARIABLE}"
        raise InputError(f"listening on {host} needs a token; {advice}")
    if token and not re.fullmatch(r"[!-~]+", token):
        raise InputError("the token must be ASCII, without spaces")
    own = [] if is_loopback(host) else [host, socket.gethostname()]
    names = [name.lower() for name in (*own, *arguments.allow_host)]
    grounder = options.grounder(arguments)
    app = create_app(grounder, arguments.index, arguments.review, names, token)
    with _listen(host, arguments.port) as listening:
        grounder.find(np.zeros((64, 64, 3), np.uint8), "a dog")  # Loads the networks.
        shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        log.info("Open http://%s:%d (Ctrl-C stops)", shown, listening.getsockname()[1])
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # So that uploads are deleted.
        settings = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=2)
        uvicorn.Server(settings).run([listening])
    return 0
