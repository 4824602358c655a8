"""Opens models with transformers: quietly, and running none of their own code."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from veriground.core.errors import InputError, cause, require


def transformers() -> Any:
    require("torch", "models")
    library = require("transformers", "models")
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    return library


def _with_vocabulary(loaded: Any) -> Any:
    """Without its files, transformers quietly makes a tokenizer to which every word is unknown."""
    tokenizer = getattr(loaded, "tokenizer", loaded)
    if hasattr(tokenizer, "all_special_ids") and not (
        set(tokenizer.get_vocab().values()) - set(tokenizer.all_special_ids)
    ):
        raise FileNotFoundError("its tokenizer has no vocabulary")
    return loaded


def _lacks_settings(kind: Any, name: str) -> bool:
    """A tokenizer whose settings were never asked for would take defaults in their place."""
    from huggingface_hub import try_to_load_from_cache

    if not kind.__name__.endswith(("Tokenizer", "Processor")) or Path(name).is_dir():
        return False
    return not try_to_load_from_cache(name, "tokenizer_config.json")


def pretrained(kind: Any, name: str, **options: Any) -> Any:
    """The network is used only if the model is not in the cache yet."""
    options["trust_remote_code"] = False
    with suppress(Exception):
        if not _lacks_settings(kind, name):
            return _with_vocabulary(kind.from_pretrained(name, local_files_only=True, **options))
    try:
        return _with_vocabulary(kind.from_pretrained(name, **options))
    except Exception as error:  # It raises whatever its HTTP library and its parsers do.
        raise InputError(
            f"{name}: cannot be loaded as a folder or from the model hub: {cause(error)}"
        ) from error


def torch_device(device: str) -> str:
    return "cpu" if device == "reference" else device
