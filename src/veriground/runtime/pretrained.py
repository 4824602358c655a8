"""Opens models with transformers: quietly, and running none of their own code."""

from contextlib import suppress
from typing import Any

from veriground.core.errors import InputError, cause, require


def transformers() -> Any:
    require("torch", "models")
    library = require("transformers", "models")
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    return library


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """The network is used only if the model is not in the cache yet."""
    options["trust_remote_code"] = False
    with suppress(Exception):
        return kind.from_pretrained(name, local_files_only=True, **options)
    try:
        return kind.from_pretrained(name, **options)
    except Exception as error:  # It raises whatever its HTTP library and its parsers do.
        raise InputError(
            f"{name}: cannot be loaded as a folder or from the model hub: {cause(error)}"
        ) from error


def torch_device(device: str) -> str:
    return "cpu" if device == "reference" else device
