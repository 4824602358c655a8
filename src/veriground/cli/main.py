"""Dispatches to a command, and turns failures into one line and exit status 2."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from typing import NoReturn

from veriground import stated_encoding
from veriground.core.errors import VerigroundError, cause

_COMMANDS = (
    "find batch evaluate serve video align index search label check check-labels audit "
    "anisotropy compare baseline words train calibrate counterfactuals retrain reproduce cache"
).split()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"veriground: {message} (see {self.prog} --help)\n")


def _parser(first: str = "") -> argparse.ArgumentParser:
    """If the first argument names a command, no other is imported."""
    about = "Finds what a phrase describes in a photo, or says which word is false."
    parser = _Parser(prog="veriground", description=about)
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('veriground')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [first] if first in _COMMANDS else _COMMANDS:
        module = import_module(f"veriground.cli.{name.replace('-', '_')}")
        text = module.__doc__ or ""
        command = commands.add_parser(
            name, help=text.splitlines()[0], description=text, allow_abbrev=False
        )
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser


def _set_up_output() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("veriground")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    arguments = _parser(*argv[:1]).parse_args(argv)
    _set_up_output()
    try:
        with stated_encoding(getattr(arguments, "encoding", None)):
            status: int = arguments.run(arguments)
        sys.stdout.flush()
        return status
    except VerigroundError as error:
        message = str(error)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        message = f"{error.filename}: {cause(error)}" if error.filename else cause(error)
    except MemoryError:
        message = "out of memory"
    except KeyboardInterrupt:
        print("veriground: interrupted", file=sys.stderr)
        return 130
    print("veriground:", *message.splitlines(), file=sys.stderr)
    return 2
