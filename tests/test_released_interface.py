"""Programs written against a release keep working: its flags, routes and public names remain."""

import json

import pytest
from helpers import ROOT
from record_release.interface import PARTS

RELEASES = sorted((ROOT / "tests" / "released").glob("*/interface.json"))
WIDER_NARGS = {None: ("?", "+", "*"), "?": ("*",), "+": ("*",)}
MISSING = object()


def still_holds(fact, old, new):
    """Whether every call that the old value of a parameter's fact allowed is still allowed."""
    if fact == "required":
        return old or not new
    if fact == "nargs":
        return new == old or new in WIDER_NARGS.get(old, ())
    if fact == "choices":
        return new is MISSING or set(old) <= set(new)
    if fact == "minimum":
        return new is MISSING or new <= old
    if fact == "maximum":
        return new is MISSING or new >= old
    return new == old


def breaks(released, current):
    """What would stop a program that was written against the released description."""
    for entry, parameters in released.items():
        if entry not in current:
            yield f"{entry} is gone"
            continue
        for name, facts in current[entry].items():
            if name not in parameters and facts["required"]:
                yield f"{entry}: {name} is new and required"
        for name, facts in parameters.items():
            if (now := current[entry].get(name)) is None:
                yield f"{entry}: {name} is gone"
                continue
            for limit in sorted({"choices", "minimum", "maximum"} & now.keys() - facts.keys()):
                yield f"{entry}: {name} is newly limited by {limit}"
            for fact, old in facts.items():
                if not still_holds(fact, old, now.get(fact, MISSING)):
                    yield f"{entry}: {name} had {fact} {old!r}, and has {now.get(fact)!r}"


@pytest.mark.parametrize("part", PARTS)
def test_every_released_call_is_still_valid(part):
    current = PARTS[part]()
    assert RELEASES
    for release in RELEASES:
        assert list(breaks(json.loads(release.read_text())[part], current)) == []


OLD = {"required": False, "nargs": "+", "default": 1, "choices": [1, 2], "position": 0}


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"x": OLD}, None),
        ({"x": OLD | {"nargs": "*", "choices": [1, 2, 3]}, "y": {"required": False}}, None),
        (None, "f is gone"),
        ({"renamed": OLD}, "x is gone"),
        ({"x": OLD, "y": {"required": True}}, "y is new and required"),
        ({"x": OLD | {"required": True}}, "had required"),
        ({"x": OLD | {"nargs": None}}, "had nargs"),
        ({"x": OLD | {"default": 2}}, "had default"),
        ({"x": OLD | {"choices": [1]}}, "had choices"),
        ({"x": OLD | {"position": 1}}, "had position"),
        ({"x": OLD | {"maximum": 9}}, "newly limited"),
    ],
)
def test_additions_pass_and_each_kind_of_break_is_named(parameters, expected):
    current = {"added": {}} | ({"f": parameters} if parameters else {})
    found = list(breaks({"f": {"x": OLD}}, current))
    assert [expected in each for each in found] == ([True] if expected else [])
