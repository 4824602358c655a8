"""Describes the public interface: commands, HTTP routes and the names in `veriground.__all__`.

A description maps each entry, such as "veriground find", "GET /v1/search" or "Grounder.load", to
its parameters, and each parameter to its facts: required, default, position, choices and so on.
"""

import argparse
import inspect
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from PIL import Image

import veriground
from veriground.cli.main import _parser

COMMAND = (sys.executable, "-m", "veriground")
PAGES = ("/", "/docs", "/openapi.json")
"""Routes that the OpenAPI schema leaves out."""
BUILT_BY_LOAD = ("Grounder",)
"""Classes whose constructors take internal objects, and so are not public."""

Facts = dict[str, Any]
Parameters = dict[str, Facts]
Description = dict[str, Parameters]


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=repr))


def _arguments(parser: argparse.ArgumentParser) -> Parameters:
    found: Parameters = {}
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        facts = {"required": action.required, "nargs": action.nargs}
        facts |= {"default": _plain(action.default)}
        if action.choices is not None:
            facts["choices"] = list(action.choices)
        if isinstance(action, argparse._AppendAction):
            facts["repeats"] = True
        if action in positionals:  # Callers never write its name.
            found[f"positional {positionals.index(action) + 1}"] = facts
        found |= dict.fromkeys(action.option_strings, facts)
    return found


def commands() -> Description:
    parser = _parser()
    (listed,) = (each for each in parser._actions if isinstance(each, argparse._SubParsersAction))
    found = {f"veriground {name}": _arguments(each) for name, each in listed.choices.items()}
    return {"veriground": _arguments(parser)} | found


@contextmanager
def serving(*options: str | Path) -> Iterator[httpx.Client]:
    """A client of `veriground serve`, which runs on a free local port."""
    command = *COMMAND, "serve", "--port", "0", *options
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = ""
            for line in server.stderr or ():
                said += line
                if address := re.search(r"http://\S+", line):
                    with httpx.Client(base_url=address[0], timeout=60, trust_env=False) as client:
                        yield client
                    return
            raise RuntimeError(f"the server did not start: {said}")
        finally:
            server.terminate()


def _request(operation: dict[str, Any], schemas: dict[str, Any]) -> Parameters:
    def facts(schema: dict[str, Any], required: bool) -> Facts:
        kept = {key: schema[key] for key in ("default", "minimum", "maximum") if key in schema}
        return {"required": required} | kept

    found = {
        f"{each['in']} {each['name']}": facts(each["schema"], each["required"])
        for each in operation.get("parameters", ())
    }
    for encoding, content in operation.get("requestBody", {}).get("content", {}).items():
        body = schemas[content["schema"]["$ref"].rpartition("/")[2]]
        for name, schema in body["properties"].items():
            found[f"{encoding} {name}"] = facts(schema, name in body.get("required", ()))
    return found


def routes() -> Description:
    """As a running server lists them. It gets an index, without which some are not offered."""
    with tempfile.TemporaryDirectory() as folder:
        photos, index = Path(folder, "photos"), Path(folder, "index")
        photos.mkdir()
        Image.new("RGB", (64, 64)).save(photos / "blank.png")
        subprocess.run([*COMMAND, "index", photos, "--out", index], check=True)
        with serving("--index", index) as client:
            found: Description = {
                f"GET {each}": {} for each in PAGES if client.get(each).is_success
            }
            schema = client.get("/openapi.json").json()
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            found[f"{method.upper()} {path}"] = _request(operation, schema["components"]["schemas"])
    return found


def _signature(function: Any) -> Parameters:
    found: Parameters = {}
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name.startswith("_"):
            continue
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):  # Callers never write its name.
            found["*" if each.kind is each.VAR_POSITIONAL else "**"] = {"required": False}
            continue
        facts: Facts = {"required": each.default is each.empty}
        if each.kind is not each.POSITIONAL_ONLY:
            facts["keyword"] = True
        if each.kind is not each.KEYWORD_ONLY:
            facts["position"] = position
        if each.default is not each.empty:
            facts["default"] = _plain(each.default)
        found[each.name] = facts
    return found


def _members(name: str, kind: type) -> Description:
    if issubclass(kind, Exception):
        return {f"{name} is a {base.__name__}": {} for base in kind.__mro__[1:-2]}
    found: Description = {}
    if name not in BUILT_BY_LOAD and not getattr(kind, "_is_protocol", False):
        found[f"{name}()"] = _signature(kind)
    for member in sorted({*dir(kind), *getattr(kind, "__dataclass_fields__", ())}):
        if not member.startswith("_"):
            value = getattr(kind, member, None)
            is_method = inspect.isroutine(value)
            found[f"{name}.{member}{'()' * is_method}"] = _signature(value) if is_method else {}
    return found


def names() -> Description:
    found: Description = {}
    for name in veriground.__all__:
        value = getattr(veriground, name)
        found[name] = {}
        if inspect.isclass(value):
            found |= _members(name, value)
        elif callable(value):
            found[f"{name}()"] = _signature(value)
    return found


PARTS = {"commands": commands, "routes": routes, "names": names}


def write(path: Path) -> None:
    """One parameter a line, so that a change reads well in a diff."""
    text = json.dumps({part: describe() for part, describe in PARTS.items()}, indent=1)
    path.write_text(re.sub(r"\n {4,}|\n {3}(?=})", " ", text) + "\n")
