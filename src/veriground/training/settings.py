"""Changes to a dataclass of settings, typed as NAME=VALUE."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from veriground.core.errors import InputError


def _value(setting: str, old: Any) -> Any:
    """Of the type of the old value. One that was None becomes a whole number."""
    text, kind = setting.partition("=")[2], int if old is None else type(old)
    try:
        if kind is bool:
            return {"true": True, "false": False}[text.lower()]
        return tuple(map(type(old[0]), text.split(","))) if kind is tuple else kind(text)
    except (KeyError, ValueError):
        wanted = "true or false" if kind is bool else "a number"
        raise InputError(f"{setting}: the value must be {wanted}") from None


def changed(settings: Sequence[str], *groups: Any) -> list[Any]:
    """Each group with the settings that name one of its fields."""
    names = [each.name for group in groups for each in fields(group)]
    named = {setting.partition("=")[0]: setting for setting in settings}
    for name in named.keys() - set(names):
        raise InputError(f"{named[name]}: a recipe has no such setting, only {', '.join(names)}")
    return [
        replace(group, **{k: _value(named[k], v) for k, v in vars(group).items() if k in named})
        for group in groups
    ]
