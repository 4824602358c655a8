"""Errors whose message is meant for the user."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class VerigroundError(Exception):
    """A failure with a one-line message that names the cause."""


class InputError(VerigroundError, ValueError):
    """A picture, phrase, file or option that cannot be used."""


class Outdated(InputError):
    """What a reviewer decided on has changed since it was shown."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which command installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        name, command = module.partition(".")[0], f'pip install ".[{extra}]"'
        message = f"this needs {name}; in a clone of veriground, run: {command}"
        raise VerigroundError(message) from error


@contextmanager
def reported(prefix: object, *kinds: type[Exception]) -> Iterator[None]:
    """Raises errors of these kinds again as the InputError "PREFIX: cause"."""
    try:
        yield
    except kinds as error:
        if isinstance(error, InputError) and InputError not in kinds:
            raise
        why = repr(error) if isinstance(error, KeyError) else cause(error)
        raise InputError(f"{prefix}: {why}") from error


@contextmanager
def users_code(name: str, kind: type[VerigroundError] = VerigroundError) -> Iterator[None]:
    """Whatever somebody else's model raises becomes one line."""
    try:
        yield
    except VerigroundError:
        raise
    except Exception as error:
        raise kind(f"{name}: {type(error).__name__}: {cause(error)}") from error


def cause(error: BaseException) -> str:
    """The first line of an error's own explanation, without the errno and the path."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0]
