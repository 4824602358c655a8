"""Changes to a dataclass of settings, typed as NAME=VALUE."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from veriground.core.errors import InputError


def _value(setting: str, old: Any) -> Any:
    """The setting's value, parsed to the type of `old`, or to an int if `old` is None."""
    text, kind = setting.partition("=")[2], int if old is None else type(old)
    try:
        if kind is bool:
            return {"true": True, "false": False}[text.lower()]
        return tuple(map(type(old[0]), text.split(","))) if kind is tuple else kind(text)
    except (KeyError, ValueError):
        wanted = "true or false" if kind is bool else "a number"
        raise InputError(f"{setting}: the value must be {wanted}") from None


def check_choice(name: str, value: object, allowed: Sequence[object]) -> None:
    if value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(map(str, allowed))}")


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise InputError(f"the seed must be a whole number from 0, not {seed}")


def changed(settings: Sequence[str], *groups: Any) -> list[Any]:
    """A copy of each dataclass in `groups`, with the NAME=VALUE settings that name its fields."""
    names = [each.name for group in groups for each in fields(group)]
    named = {setting.partition("=")[0]: setting for setting in settings}
    for name in named.keys() - set(names):
        raise InputError(f"{named[name]}: a recipe has no such setting, only {', '.join(names)}")
    return [
        replace(group, **{k: _value(named[k], v) for k, v in vars(group).items() if k in named})
        for group in groups
    ]
